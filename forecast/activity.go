package forecast

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

// An activityRule says how past events measure a label's present activity.
type activityRule struct {
	// decay weighs a slice by (1 + age)^−decay. Unlike a half-life, that favours the
	// last slices and still tells apart the many labels that have long been quiet.
	decay float64
	// once counts each cell of a slice once, so that activity means many partners and not one busy tie.
	once bool
	// pooled counts a node's events at both ends of a link. Those who write are written to.
	pooled bool
}

// decays are the values of activityRule.decay that the back-test tries.
var decays = []float64{1, 1.5, 2, 3}

// evenShare is the part of a mode's activity that all of its labels share, even those with no event.
const evenShare = 0.02

// decayedWeights returns the weight of each slice before end. Empty slices have none, and add no age.
func (h *history) decayedWeights(end int, decay float64) []float64 {
	weights := make([]float64, end)
	times := h.active(end)
	for k, t := range times {
		weights[t] = math.Pow(float64(len(times)-k), -decay)
	}
	return weights
}

// ends returns a mode and the others that have its labels, but for time.
func (h *history) ends(mode int) (ends []int) {
	shape, axes := h.data.Shape(), h.data.Axes()
	for other := range shape {
		if other != h.Time && shape[other] == shape[mode] && slices.Equal(axes[other].Labels, axes[mode].Labels) {
			ends = append(ends, other)
		}
	}
	return ends
}

// endsOfLinks returns the first modes of sparse data that have the same labels, or nil.
func (h *history) endsOfLinks() []int {
	for _, mode := range numbers.BelowExcept(len(h.data.Shape()), h.Time) {
		if ends := h.ends(mode); h.sparse && len(ends) > 1 {
			return ends
		}
	}
	return nil
}

// recentRatios returns, for each mode but time, each label's share of the recent activity
// over the share that the model gives it.
func (d *decomposition) recentRatios(rule activityRule) [][]float64 {
	if ratios, done := d.ratios[rule]; done {
		return ratios
	}
	times, rank := d.series.Dims()
	weights := d.decayedWeights(times, rule.decay)
	events := make([]float64, rank)
	for t, weight := range weights {
		if weight > 0 {
			floats.AddScaled(events, weight, d.series.RawRowView(t))
		}
	}
	observed := d.recentShares(weights, rule.once)
	ratios := make([][]float64, len(d.factors))
	for mode, f := range d.factors {
		if f == nil {
			continue
		}
		ends := []int{mode}
		if rule.pooled {
			ends = d.ends(mode)
		}
		ratios[mode] = make([]float64, len(observed[mode]))
		for _, end := range ends {
			floats.AddScaled(ratios[mode], 1/float64(len(ends)), observed[end])
		}
		floats.Div(ratios[mode], activityOf(f, events))
	}
	d.ratios[rule] = ratios
	return ratios
}

// recentShares returns each label's share of its mode's weighted events. The model stands in for missing cells.
func (d *decomposition) recentShares(weights []float64, once bool) [][]float64 {
	shares := make([][]float64, len(d.factors))
	for mode, size := range d.data.Shape() {
		shares[mode] = make([]float64, size)
	}
	add := func(index [][]int32, e int, weight, count float64) {
		if once {
			count = min(count, 1)
		}
		for mode, sums := range shares {
			sums[index[mode][e]] += weight * count
		}
	}
	z := make([]float64, d.series.RawMatrix().Cols)
	for t, weight := range weights {
		if weight == 0 {
			continue
		}
		s := d.slices[t]
		for e, count := range s.known.Values {
			add(s.known.Index, e, weight, count)
		}
		for e := range s.holes.Len() {
			add(s.holes.Index, e, weight, floats.Dot(d.loadings(z, s.holes, e), d.series.RawRowView(t)))
		}
	}
	for _, sums := range shares {
		toActivity(sums)
	}
	return shares
}

// activityOf returns each label's share of the events of all components.
func activityOf(f *mat.Dense, events []float64) []float64 {
	var sums mat.VecDense
	sums.MulVec(f, mat.NewVecDense(len(events), events))
	return toActivity(sums.RawVector().Data)
}

// toActivity turns the events of a mode's labels into positive shares.
func toActivity(events []float64) []float64 {
	if total := floats.Sum(events); total > 0 {
		floats.Scale((1-evenShare)/total, events)
	}
	floats.AddConst(evenShare/float64(len(events)), events)
	return events
}
