package forecast

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/model"
)

// An adjustment suits the factors of counts to events that have not happened yet.
type adjustment struct {
	// smoothing is the share of each component that is spread over all labels, by their
	// activity. A Poisson fit gives a rate of zero to most cells that it has not seen.
	smoothing float64
	// recency is the power to which a label's recent events, over those expected of it,
	// are raised to scale its row. People come and go sooner than their groups change.
	recency float64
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

// countEvents sets the time factor to the events of each component in each slice,
// by expectation-maximisation from equal shares.
func (d *decomposition) countEvents() {
	const steps = 15
	end, rank := d.series.Dims()
	next := make([]float64, rank)
	for t, s := range d.slices[:end] {
		row := d.series.RawRowView(t)
		if d.knownCells(t) == 0 {
			floats.AddConst(math.NaN(), row)
			continue
		}
		z := linalg.New(s.known.Len(), rank)
		for e := range z.Rows {
			d.loadings(z.Row(e), s.known, e)
		}
		exposure := d.exposure(t)
		floats.AddConst(1, row)
		for range steps {
			clear(next)
			for e, count := range s.known.Values {
				if rate := floats.Dot(z.Row(e), row); rate > 0 {
					floats.AddScaled(next, count/rate, z.Row(e))
				}
			}
			floats.Mul(row, next)
			floats.Div(row, exposure)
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

// adjusted returns the factors under an adjustment, given the events of each component.
func (d *decomposition) adjusted(a adjustment, events []float64) []*mat.Dense {
	const evenShare = 0.02 // of the smoothing, for labels with no recent event
	factors := slices.Clone(d.factors)
	total := max(floats.Sum(events), math.SmallestNonzeroFloat64)
	for mode, f := range factors {
		if f == nil {
			continue
		}
		f = mat.DenseCopyOf(f)
		size, _ := f.Dims()
		for i := range size {
			row := f.RawRowView(i)
			activity := (1-evenShare)*floats.Dot(row, events)/total + evenShare/float64(size)
			floats.Scale(1-a.smoothing, row)
			floats.AddConst(a.smoothing*activity, row)
		}
		if a.recency > 0 {
			for i, ratio := range d.recentRatios(mode) {
				floats.Scale(math.Pow(ratio, a.recency), f.RawRowView(i))
			}
		}
		factors[mode] = toShares(f)
	}
	return factors
}

// recentRatios returns, for each label of a mode, its recent events over those that the
// model expects. A slice counts half as much as the next one that has events.
func (d *decomposition) recentRatios(mode int) []float64 {
	const recentSlices, prior = 12, 0.25
	end, rank := d.series.Dims()
	f := d.factors[mode]
	ratios := make([]float64, d.data.Shape()[mode])
	missed := make([]float64, len(ratios))
	events := make([]float64, rank)
	z := make([]float64, rank)
	times := d.active(end)
	for age := range min(recentSlices, len(times)) {
		t, weight := times[len(times)-1-age], math.Exp2(-float64(age))
		s, row := d.slices[t], d.series.RawRowView(t)
		floats.AddScaled(events, weight, row)
		for e, count := range s.known.Values {
			ratios[s.known.Index[mode][e]] += weight * count
		}
		for e := range s.holes.Len() {
			missed[s.holes.Index[mode][e]] += weight * floats.Dot(d.loadings(z, s.holes, e), row)
		}
	}
	for i := range ratios {
		ratios[i] = (ratios[i] + missed[i] + prior) / (floats.Dot(f.RawRowView(i), events) + prior)
	}
	return ratios
}
