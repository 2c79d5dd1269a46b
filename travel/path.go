package travel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/tensor"
)

// A Query asks how long a path will take.
type Query struct {
	// Path lists the links in order.
	Path []string
	// Driver is taken for an average one if the model does not know the name.
	Driver string
	// Depart is when the path is entered. If that is after the model's history,
	// only trips that had ended before it are used.
	Depart int64
}

// An Estimate is the sum of its pieces.
type Estimate struct {
	Seconds float64 `json:"seconds"`
	// Low and High hold a trip's time with the probability [DefaultInterval], or that of
	// [Estimator.WithInterval]. They are 0 if too few trips were fitted to say.
	Low         float64 `json:"low,omitempty"`
	High        float64 `json:"high,omitempty"`
	Pieces      []Piece `json:"pieces"`
	KnownDriver bool    `json:"known_driver"`
	// Gaps lists the steps between links that may not join.
	Gaps []Gap `json:"gaps,omitempty"`
}

// A Piece is a run of a path's links.
type Piece struct {
	Links   []string `json:"links"`
	Seconds float64  `json:"seconds"`
	// Observed says that other trips drove the whole piece. Otherwise it is one
	// link, whose time comes from the completed tensor.
	Observed bool `json:"observed"`
	// Trips counts those that were consulted, and Recent the recent among them.
	Trips  int `json:"trips"`
	Recent int `json:"recent"`
}

// Estimate returns the best concatenation of pieces for a path.
func (e *Estimator) Estimate(q Query) (Estimate, error) {
	if err := e.check(); err != nil {
		return Estimate{}, err
	}
	if len(q.Path) == 0 {
		return Estimate{}, errors.New("the path has no links")
	}
	links := make([]int32, len(q.Path))
	var unknown []string
	for k, label := range q.Path {
		links[k] = int32(e.findLink(label))
		if links[k] == tensor.Unseen {
			unknown = append(unknown, label)
		}
	}
	if len(unknown) > 0 {
		return Estimate{}, fmt.Errorf("the path has %s that the model lacks: %s",
			spell.Count(len(unknown), "link"), table.List(unknown))
	}
	driver := int32(e.findDriver(q.Driver))
	estimate, pieces := e.estimate(links, driver, q.Depart)
	estimate.Gaps = e.gaps(links, q.Path)
	for _, c := range pieces {
		c.Links = slices.Clone(q.Path[c.from:c.to])
		estimate.Pieces = append(estimate.Pieces, c.Piece)
	}
	return estimate, nil
}

// estimate returns the parts of an estimate that need no labels, and its pieces.
func (e *Estimator) estimate(links []int32, driver int32, depart int64) (Estimate, []candidate) {
	r := e.newRoute(links, driver, e.at(depart))
	pieces := r.concatenate()
	estimate := Estimate{Seconds: total(pieces), KnownDriver: driver != tensor.Unseen}
	estimate.Low, estimate.High = e.calibration().bounds(r, estimate.Seconds)
	return estimate, pieces
}

// An Outcome is what [Estimator.Estimate] returns for one of many queries.
type Outcome struct {
	Estimate
	Err error
}

// EstimateAll answers many queries, of which some may fail. Threads is 0 for one for each CPU.
func (e *Estimator) EstimateAll(ctx context.Context, queries []Query, threads int) (_ []Outcome, err error) {
	defer pool.Recover(&err)
	if err := cmp.Or(e.check(), fitting.NotNegative("threads", threads)); err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, len(queries))
	err = forEachPath(ctx, len(queries), threads, func(k int) {
		outcomes[k].Estimate, outcomes[k].Err = e.Estimate(queries[k])
	})
	if err != nil {
		return nil, err
	}
	return outcomes, nil
}

// forEachPath calls estimate with each number below count, from several threads.
func forEachPath(ctx context.Context, count, threads int, estimate func(k int)) error {
	const cost = 1e5
	workers := pool.New(threads)
	defer workers.Close()
	workers.Split(count, cost, func(_, lo, hi int) {
		for k := lo; k < hi && ctx.Err() == nil; k++ {
			estimate(k)
		}
	})
	return ctx.Err()
}
