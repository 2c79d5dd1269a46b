package anomaly

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// mostEmptyPlaces bounds the places of a kind that are visited although they have no event.
const mostEmptyPlaces = 1 << 21

// leastExpected is what counts as expected of a place of which a model expects less.
const leastExpected = 0.05

// leastDispersion allows for a model that is out by a tenth.
const leastDispersion = 0.01

// deviation returns the root of the deviance under a negative binomial distribution,
// whose variance is expected + dispersion·expected².
func deviation(observed, expected, dispersion float64) float64 {
	expected = max(expected, leastExpected)
	size := 1 / dispersion
	half := (observed + size) * math.Log((expected+size)/(observed+size))
	if observed > 0 {
		half += observed * math.Log(observed/expected)
	}
	return math.Sqrt(max(0, 2*half))
}

// dispersionOf matches the median squared residual of the larger counts.
func dispersionOf(observed, expected []float64) float64 {
	const large, medianOfChiSquare, most = 5, 0.455, 0.25
	estimates := []float64{leastDispersion}
	for k, e := range expected {
		if e >= large {
			estimates = append(estimates, ((observed[k]-e)*(observed[k]-e)/medianOfChiSquare-e)/(e*e))
		}
	}
	slices.Sort(estimates)
	return min(max(estimates[len(estimates)/2], leastDispersion), most)
}

// amongCounts judges cells, and the totals of fibres and slices. Excess and lack have a tail each.
func (c *comparison) amongCounts() (found []Anomaly, err error) {
	shape := c.data.Shape()
	cells := totals{observed: c.cells.Values, expected: c.expected}
	cells.eachSide(func(e int, score float64) { found = append(found, c.cell(e, score)) })
	for mode := range shape {
		kinds := []*partition{newPartition(shape, mode)}
		if len(shape) > 2 {
			kinds = append(kinds, newPartition(shape, numbers.BelowExcept(len(shape), mode)...))
		}
		for _, p := range kinds {
			more, err := c.amongTotals(p)
			if err != nil {
				return nil, err
			}
			found = append(found, more...)
		}
	}
	return withoutExplained(found), nil
}

// totals holds the counts of the places of one kind.
type totals struct {
	observed, expected []float64
	// An excess counts only as far as it is there without the part in spared, which may be nil.
	spared []float64
	// faint counts further places, which are empty and expect at most leastExpected.
	// They all have one deviation, which is too small to report.
	faint int
}

// eachSide reports the totals that stand out above, and those that stand out below.
func (t totals) eachSide(report func(k int, score float64)) {
	dispersion := dispersionOf(t.observed, t.expected)
	for _, side := range []Reason{High, Low} {
		var members []int
		var deviations []float64
		for k, o := range t.observed {
			if direction(o, t.expected[k]) != side {
				continue
			}
			spread := dispersion
			if side == High && t.spared != nil {
				o = max(o-t.spared[k], t.expected[k])
				spread = leastDispersion
			}
			members = append(members, k)
			deviations = append(deviations, deviation(o, t.expected[k], spread))
		}
		if side == Low {
			deviations = append(deviations, slices.Repeat([]float64{deviation(0, 0, dispersion)}, t.faint)...)
		}
		standOut(deviations, func(k int, score float64) { report(members[k], score) })
	}
}

func (c *comparison) amongTotals(p *partition) (found []Anomaly, err error) {
	places := p.assign(c.cells)
	var expected []float64
	faint := 0
	if c.unlistedZeros {
		expected, faint, err = c.expectedTotals(p)
	} else {
		expected = p.sum(places, c.expected)
	}
	if err != nil {
		return nil, err
	}
	observed := p.sum(places, c.cells.Values)
	totals{observed, expected, p.sum(places, c.spikes()), faint}.eachSide(func(k int, score float64) {
		found = append(found, Anomaly{p.where(k), observed[k], expected[k], score, direction(observed[k], expected[k])})
	})
	found = slices.DeleteFunc(found, c.lacksSelfLinks)
	if len(p.spanned) == 1 && c.unlistedZeros {
		if time := timeMode(c.model); time >= 0 && time != p.spanned[0] {
			found = append(found, c.newTimeline(p, places, observed, time).amongSilences()...)
		}
	}
	return found, nil
}

// spikes returns the part of each count that is far above what is expected. A total is judged
// without it, so that many cells make a burst, and one busy cell is judged by itself.
func (c *comparison) spikes() []float64 {
	const times, plus = 2, 3
	spikes := make([]float64, len(c.expected))
	for e, count := range c.cells.Values {
		spikes[e] = max(0, count-times*c.expected[e]-plus)
	}
	return spikes
}

// lacksSelfLinks reports whether a is an empty place on the diagonal of a network.
func (c *comparison) lacksSelfLinks(a Anomaly) bool {
	shape := c.data.Shape()
	for mode, i := range a.Where {
		for other := range mode {
			if a.Observed == 0 && i != All && i == a.Where[other] && shape[mode] == shape[other] {
				return true
			}
		}
	}
	return false
}

// expectedTotals sums the model over the known cells of each place. Unless they are too many,
// it first adds the places with no event to the partition, but only counts the faint ones.
func (c *comparison) expectedTotals(p *partition) (expected []float64, faint int, err error) {
	holes := p.assign(c.holes)
	overridden, otherScale := c.model.Overrides()
	overrides := p.assign(overridden)
	summed := &model.Model{Kind: c.model.Kind, Factors: slices.Clone(c.model.Factors)}
	summed.Weights = floats.ScaleTo(make([]float64, c.model.Rank()), otherScale, c.model.Weights)
	replaced, err := summed.Predict(overridden)
	if err != nil {
		return nil, 0, err
	}
	for _, mode := range p.spanned {
		summed.Factors[mode] = mat.NewDense(1, summed.Rank(), linalg.ColumnSums(nil, linalg.View(summed.Factors[mode])))
	}
	if tensor.Size(p.shape) <= mostEmptyPlaces {
		expected, faint, err = p.addEmpty(summed)
	} else {
		expected, err = summed.Predict(p.cells())
	}
	if err != nil {
		return nil, 0, err
	}
	unknown, err := c.model.Predict(c.holes)
	if err != nil {
		return nil, 0, err
	}
	floats.Sub(expected, p.sum(holes, unknown))
	floats.Sub(overridden.Values, replaced)
	floats.Add(expected, p.sum(overrides, overridden.Values))
	return expected, faint, nil
}

// addEmpty adds the places that p lacks, but for the faint ones, which it counts. It returns
// what a model of p's shape expects of each place that p then has. No cell lies in the new
// places, so they are left out of p.places.
func (p *partition) addEmpty(summed *model.Model) (expected []float64, faint int, err error) {
	whole, err := summed.Dense()
	if err != nil {
		return nil, 0, err
	}
	all := whole.Values()
	expected = numbers.Pick(all, p.keys)
	for _, key := range p.keys {
		all[key] = 0 // so that it is not added again
	}
	for key, total := range all {
		if total > leastExpected || total < 0 {
			p.keys = append(p.keys, key)
			expected = append(expected, total)
		}
	}
	return expected, len(all) - len(p.keys), nil
}

// cells returns the index of each place in p's shape.
func (p *partition) cells() tensor.Cells {
	cells := tensor.Cells{Index: make([][]int32, len(p.shape))}
	index := make([]int, len(p.shape))
	for _, key := range p.keys {
		cells.Append(tensor.Unravel(index, p.shape, key), 0)
	}
	return cells
}

// withoutExplained drops a place if half of its excess or lack lies in one smaller anomaly within it.
func withoutExplained(found []Anomaly) (kept []Anomaly) {
	for _, a := range found {
		explains := func(b Anomaly) bool {
			return b.spans() < a.spans() && a.contains(b) && (b.Observed-b.Expected)/(a.Observed-a.Expected) > 0.5
		}
		if a.spans() == 0 || !slices.ContainsFunc(found, explains) {
			kept = append(kept, a)
		}
	}
	return kept
}
