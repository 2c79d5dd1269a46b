package forecast

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// An adjustment suits the factors of counts to events that have not happened yet.
// With a smoothing and a recency of 1, it leaves little but the product of the labels' recent activity.
type adjustment struct {
	// smoothing is the share of each component that is spread over all labels, by their
	// activity. A Poisson fit gives a rate of zero to most cells that it has not seen.
	smoothing float64
	// recency is the power to which a label's recent activity, over that expected of it,
	// is raised to scale its row. People come and go sooner than their groups change.
	recency float64
	activityRule
}

const leastSmoothing = 0.002

// sharesOf gives d the factors of m with columns that sum to 1, and returns the events of each component.
func (d *decomposition) sharesOf(m *model.Model) []float64 {
	events := slices.Clone(m.Weights)
	for mode, f := range m.Factors {
		floats.Mul(events, columnSums(f))
		if mode != d.Time {
			d.factors[mode] = toShares(mat.DenseCopyOf(f))
		}
	}
	return events
}

func toShares(f *mat.Dense) *mat.Dense {
	sums := columnSums(f)
	linalg.ScaleColumns(nil, linalg.View(f), linalg.View(f), linalg.Reciprocals(sums, sums))
	return f
}

// countEvents sets the time factor to the events of each component in each slice.
func (d *decomposition) countEvents() {
	end, rank := d.series.Dims()
	cost := float64(countingSteps*rank*tensor.Len(d.data)) / float64(len(d.slices))
	pool.For(end, cost, func(lo, hi int) {
		for t := lo; t < hi; t++ {
			d.countEventsIn(t)
		}
	})
}

const countingSteps = 15

// countEventsIn finds a slice's row of the time factor, by expectation-maximisation from equal shares.
func (d *decomposition) countEventsIn(t int) {
	row, cells := d.series.RawRowView(t), d.slices[t].known
	if d.knownCells(t) == 0 {
		floats.AddConst(math.NaN(), row)
		return
	}
	// Each component has a row here, so that the steps work on long vectors.
	loadings := linalg.New(len(row), cells.Len())
	z := make([]float64, len(row))
	for e := range cells.Len() {
		for r, v := range d.loadings(z, cells, e) {
			loadings.Row(r)[e] = v
		}
	}
	exposure := d.exposure(t)
	ratios := make([]float64, cells.Len()) // of each count to its rate
	floats.AddConst(1, row)
	for range countingSteps {
		clear(ratios)
		for r, events := range row {
			floats.AddScaled(ratios, events, loadings.Row(r))
		}
		for e, rate := range ratios {
			if rate > 0 {
				ratios[e] = cells.Values[e] / rate
			}
		}
		for r := range row {
			row[r] *= floats.Dot(ratios, loadings.Row(r)) / exposure[r]
		}
	}
}

// exposure returns the share of each component that falls on the known cells of slice t.
func (d *decomposition) exposure(t int) []float64 {
	const least = 1e-6
	rank, _ := d.gram.Dims()
	cells, sign, start := d.slices[t].holes, -1.0, 1.0
	if d.observed {
		cells, sign, start = d.slices[t].known, 1, 0
	}
	shares := slices.Repeat([]float64{start + least}, rank)
	z := make([]float64, rank)
	for e := range cells.Len() {
		floats.AddScaled(shares, sign, d.loadings(z, cells, e))
	}
	return shares
}

// smoothed returns the factors with a share of each component spread over all labels,
// by their activity, given the events of each component.
func (d *decomposition) smoothed(share float64, events []float64) []*mat.Dense {
	factors := slices.Clone(d.factors)
	for mode, f := range d.factors {
		if f == nil {
			continue
		}
		factors[mode] = new(mat.Dense)
		factors[mode].Scale(1-share, f)
		for i, activity := range activityOf(f, events) {
			floats.AddConst(share*activity, factors[mode].RawRowView(i))
		}
		toShares(factors[mode])
	}
	return factors
}

// adjusted returns the factors under an adjustment, given the events of each component.
func (d *decomposition) adjusted(a adjustment, events []float64) []*mat.Dense {
	factors := d.smoothed(a.smoothing, events)
	if a.recency == 0 {
		return factors
	}
	for mode, ratios := range d.recentRatios(a.activityRule) {
		for i, ratio := range ratios {
			floats.Scale(math.Pow(ratio, a.recency), factors[mode].RawRowView(i))
		}
		if ratios != nil {
			toShares(factors[mode])
		}
	}
	return factors
}
