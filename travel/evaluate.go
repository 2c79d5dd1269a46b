package travel

import (
	"context"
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
	// Coverage is the share of the trips that lie within their estimates' bounds, and
	// Width the mean distance between those. Both are 0 if there are no bounds.
	Coverage, Width float64
	// LinkMeans scores the sum of the links' mean times in the history. PathMeans
	// scores the mean time of the same path in the same hour of the day, or that
	// sum if there is none, and PathMedians the median.
	LinkMeans, PathMeans, PathMedians model.Score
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
	estimates := make([]Estimate, len(trips))
	err = forEachPath(ctx, len(trips), threads, func(k int) {
		estimates[k], _ = folded.estimate(linksOf(trips[k]), trips[k].Driver, trips[k].Start())
		v.Estimates[k] = estimates[k].Seconds
	})
	if err != nil {
		return nil, err
	}
	v.Coverage, v.Width = scoreBounds(trips, estimates)
	truth := tensor.Cells{Index: make([][]int32, 1)}
	for _, t := range trips {
		truth.Append([]int{int(t.Driver)}, t.Seconds())
	}
	history := fittedOf(e.trips)
	byLink := linkMeans(history, trips)
	means, medians := byPathAndHour(history, trips, byLink)
	// Every trip has a finite time, so scoring cannot fail.
	v.Score, _ = model.NewScore(truth, v.Estimates)
	v.LinkMeans, _ = model.NewScore(truth, byLink)
	v.PathMeans, _ = model.NewScore(truth, means)
	v.PathMedians, _ = model.NewScore(truth, medians)
	return v, nil
}

func scoreBounds(trips []Trip, estimates []Estimate) (coverage, width float64) {
	for k, estimate := range estimates {
		if estimate.High > 0 && estimate.Low <= trips[k].Seconds() && trips[k].Seconds() <= estimate.High {
			coverage++
		}
		width += estimate.High - estimate.Low
	}
	return coverage / float64(len(trips)), width / float64(len(trips))
}

func linksOf(t Trip) []int32 {
	links := make([]int32, len(t.Passes))
	for k, p := range t.Passes {
		links[k] = p.Link
	}
	return links
}
