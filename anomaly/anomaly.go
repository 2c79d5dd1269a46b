// Package anomaly finds the cells, fibres and slices of a tensor that a model explains worst.
//
// Counts are judged by their negative binomial deviance, and measurements by their residuals in
// units of the local noise. Real errors have heavier tails than either likelihood, so
// each place is then scored against a tail fitted to the places of its own kind.
package anomaly

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// All is the index of a mode that an anomaly spans.
const All = -1

// A Reason says in what way a place is anomalous.
type Reason string

// The reasons.
const (
	High   Reason = "high"
	Low    Reason = "low"
	Misfit Reason = "poor fit" // neither above nor below on the whole
	Silent Reason = "silent"   // a fibre has no event, after fibres that have many
	Stuck  Reason = "stuck"    // one value is repeated along the fibre
)

// An Anomaly is a cell, a fibre or a slice.
type Anomaly struct {
	// Where holds an index, or All, for each mode.
	Where []int
	// Observed and Expected are totals over its known cells for counts, and otherwise means.
	Observed, Expected float64
	// Score is −log₁₀ of how many places of its kind would be as surprising by chance.
	// It is below 1, or even negative, for one of many such places in the data.
	Score  float64
	Reason Reason
}

// leastScore lists a place if one data set in ten would have its like.
const leastScore = 1

// contains reports whether all of b's cells are a's.
func (a Anomaly) contains(b Anomaly) bool {
	for mode, i := range a.Where {
		if i != All && i != b.Where[mode] {
			return false
		}
	}
	return true
}

// isRare reports whether a stands out even among the largest deviations of its kind.
func (a Anomaly) isRare() bool { return a.Score >= leastScore }

// spans counts the modes that a runs along.
func (a Anomaly) spans() (n int) {
	for _, i := range a.Where {
		if i == All {
			n++
		}
	}
	return n
}

// mirrors reports whether b is a with two ends of a link exchanged, as symmetric data has it.
func (a Anomaly) mirrors(b Anomaly) bool {
	return a.Observed == b.Observed && a.Reason == b.Reason && math.Abs(a.Expected-b.Expected) <= 0.2*a.Expected+1 &&
		slices.Equal(slices.Sorted(slices.Values(a.Where)), slices.Sorted(slices.Values(b.Where)))
}

// list returns the anomalies of data that has the model's slices, the most surprising first.
// If the model was fitted to the data, a slice can lack events only because the fit is inexact.
func list(ctx context.Context, m *model.Model, x tensor.Tensor, counts, fitted bool) ([]Anomaly, error) {
	c, err := compare(m, x, counts)
	if err != nil {
		return nil, err
	}
	var found []Anomaly
	if counts {
		found, err = c.amongCounts()
		lacking := func(a Anomaly) bool { return fitted && a.Reason == Low && a.spans() == len(a.Where)-1 }
		found = slices.DeleteFunc(found, lacking)
	} else {
		found, err = c.amongMeasurements(ctx)
	}
	if err != nil {
		return nil, err
	}
	return distinct(found, counts), ctx.Err()
}

// isStuck reports whether a repeats one value for longer than chance allows.
func (a Anomaly) isStuck() bool { return a.Reason == Stuck && a.isRare() }

// isOnlyStuckIn reports whether a is stuck, and nothing else that was found within a slice is.
func (a Anomaly) isOnlyStuckIn(slice Anomaly, found []Anomaly) bool {
	isOtherStuck := func(b Anomaly) bool { return b.isStuck() && slice.contains(b) && !a.contains(b) }
	return a.isStuck() && !slices.ContainsFunc(found, isOtherStuck)
}

// distinct names each event once: a place takes in those within it, and the best of their scores.
func distinct(found []Anomaly, counts bool) (kept []Anomaly) {
	const most = 2000
	byScore := func(a, b Anomaly) int { return cmp.Compare(b.Score, a.Score) }
	slices.SortStableFunc(found, byScore)
	found = found[:min(len(found), most)]
	slices.SortStableFunc(found, func(a, b Anomaly) int { return b.spans() - a.spans() })
	for _, a := range found {
		k := slices.IndexFunc(kept, func(b Anomaly) bool {
			buries := a.isRare() && !b.isRare()
			return b.contains(a) && !buries || counts && b.mirrors(a)
		})
		switch {
		case k < 0:
			kept = append(kept, a)
		case a.isRare() && a.Score > 2*kept[k].Score && kept[k].contains(a) && a.spans() > 0:
			kept = append(kept, a) // a fibre that stands out even within its slice
		case kept[k].spans() > a.spans() && a.isOnlyStuckIn(kept[k], found):
			kept = append(kept, a) // the slice would not say which sensor is at fault
		case kept[k].spans() == a.spans() && a.isStuck():
			kept[k].Reason = Stuck // which says more than high or low
		default:
			kept[k].Score = max(kept[k].Score, a.Score)
		}
	}
	slices.SortStableFunc(kept, byScore)
	return kept
}
