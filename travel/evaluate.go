package travel

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// An Evaluation compares estimates of whole trips with their summed seconds.
type Evaluation struct {
	// Estimates holds one for each trip, but for the Early ones that began before
	// the history ended: the fit has seen their future.
	Estimates []float64
	Early     int
	// Score is theirs. It counts as Unseen the trips of unknown drivers.
	Score model.Score
	// LinkMeans scores the sum of the links' mean times in the history. PathMeans
	// scores the mean time of the same path in the same hour of the day, or that
	// sum if there is none.
	LinkMeans, PathMeans model.Score
	// Unknown lists the links that the model lacks. They count as average ones.
	Unknown []string
}

// Evaluate estimates each test trip from the history and from those trips, test
// ones too, that had ended before it began. Threads is 0 for one for each CPU.
func (e *Estimator) Evaluate(ctx context.Context, test *Trips, threads int) (_ *Evaluation, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(threads)()
	if err := fitting.NotNegative("threads", threads); err != nil {
		return nil, err
	}
	folded, unknown, err := e.Fold(test)
	if err != nil {
		return nil, err
	}
	trips, _ := test.renumbered(e.findLink, e.findDriver)
	trips = slices.DeleteFunc(trips, func(t Trip) bool { return t.Start() <= e.historyEnd })
	if len(trips) == 0 {
		return nil, fmt.Errorf(
			"every trip began before the model's history ended, at %s, and a trip may use only earlier ones",
			FormatTime(e.historyEnd),
		)
	}
	v := &Evaluation{Estimates: make([]float64, len(trips)), Early: len(test.List) - len(trips), Unknown: unknown}
	workers := pool.New(threads)
	defer workers.Close()
	const cost = 1e5
	workers.Split(len(trips), cost, func(_, lo, hi int) {
		for k := lo; k < hi && ctx.Err() == nil; k++ {
			for _, piece := range folded.concatenate(linksOf(trips[k]), trips[k].Driver, trips[k].Start()) {
				v.Estimates[k] += piece.Seconds
			}
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	truth := tensor.Cells{Index: make([][]int32, 1)}
	for _, t := range trips {
		truth.Append([]int{int(t.Driver)}, t.Seconds())
	}
	history := fittedOf(e.trips)
	byLink := linkMeans(history, trips)
	// Every trip has a finite time, so scoring cannot fail.
	v.Score, _ = model.NewScore(truth, v.Estimates)
	v.LinkMeans, _ = model.NewScore(truth, byLink)
	v.PathMeans, _ = model.NewScore(truth, pathMeans(history, trips, byLink))
	return v, nil
}

func linksOf(t Trip) []int32 {
	links := make([]int32, len(t.Passes))
	for k, p := range t.Passes {
		links[k] = p.Link
	}
	return links
}

// linkMeans gives a link with no history the mean of all passes.
func linkMeans(history, trips []Trip) []float64 {
	var all weighted
	links := map[int32]weighted{}
	for _, t := range history {
		for _, p := range t.Passes {
			w := links[p.Link]
			w.add(1, p.Seconds)
			all.add(1, p.Seconds)
			links[p.Link] = w
		}
	}
	sums := make([]float64, len(trips))
	for k, t := range trips {
		for _, p := range t.Passes {
			sums[k] += links[p.Link].meanOr(all.meanOr(0))
		}
	}
	return sums
}

func pathMeans(history, trips []Trip, otherwise []float64) []float64 {
	key := func(t Trip) string {
		bytes := []byte{byte(slotOf(t.Start(), day/hour))}
		for _, p := range t.Passes {
			bytes = binary.AppendVarint(bytes, int64(p.Link))
		}
		return string(bytes)
	}
	paths := map[string]weighted{}
	for _, t := range history {
		w := paths[key(t)]
		w.add(1, t.Seconds())
		paths[key(t)] = w
	}
	means := make([]float64, len(trips))
	for k, t := range trips {
		means[k] = paths[key(t)].meanOr(otherwise[k])
	}
	return means
}
