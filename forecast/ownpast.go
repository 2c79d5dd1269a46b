package forecast

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// In data such as a timetable, each cell keeps a level of its own, which a model of low rank has no room for.
// So the forecast may be a weighted average of the model's and of each cell's own past (Bates and Granger 1969).

// An ownPast gives some weight to the discounted mean of each cell's known values in the same phase.
type ownPast struct {
	weight float64
	period int
	// discount multiplies a value's weight for each later one. With 0, the last value is repeated.
	discount float64
}

const (
	// mostOwnWeight leaves a rate to the cells that have had no event.
	mostOwnWeight   = 0.99
	mostPeriodsBack = 16
)

// chooseOwnPast returns the average that has the least squared error in the back-test, and that error.
// It is the model alone unless the gain is clear.
func (s *search) chooseOwnPast(ctx context.Context, c setting, period int) (best ownPast, least float64, err error) {
	const clearGain = 0.05
	trials := newTrials(period)
	var ofModel float64
	for _, origin := range s.origins {
		m, err := s.forecastFrom(ctx, origin, c)
		if err != nil {
			return best, 0, err
		}
		ofModel += s.squaredError(m, origin)
		s.tryOwnPast(trials, m, origin)
	}
	least = ofModel
	for _, t := range trials {
		weight := min(t.cross/t.square, mostOwnWeight)
		if s.counts { // or a few bursts would take the rate of all new cells
			weight = min(weight, t.likeliestWeight())
		}
		mixed := max(0, ofModel-2*weight*t.cross+weight*weight*t.square)
		if weight > 0 && mixed < min(least, (1-clearGain)*ofModel) {
			least = mixed
			best = t.rule
			best.weight = weight
		}
	}
	return best, least, nil
}

// newTrials returns an empty trial for each rule.
func newTrials(period int) (trials []*trial) {
	for _, period := range slices.Compact([]int{1, max(period, 1)}) {
		for _, discount := range []float64{0, 0.3, 0.6, 0.85} {
			trials = append(trials, &trial{rule: ownPast{period: period, discount: discount}})
		}
	}
	return trials
}

// A trial sums over the back-test's cells, with the data x, the model m and the own past p.
// Under the weight w, the squared error is the model's − 2w·cross + w²·square.
type trial struct {
	rule ownPast
	// cross is Σ (x − m)(p − m), square is Σ (p − m)², and excess is Σ (p − m).
	cross, square, excess float64
	// For counts, events lists each x that is not zero, and ratios its (p − m)/m.
	events, ratios []float64
}

// likeliestWeight bisects on the slope of Poisson's log-likelihood, which is concave.
func (t *trial) likeliestWeight() float64 {
	const halvings = 14
	low, high := 0.0, mostOwnWeight
	for range halvings {
		weight := (low + high) / 2
		slope := -t.excess
		for e, count := range t.events {
			slope += count * t.ratios[e] / (1 + weight*t.ratios[e])
		}
		if slope > 0 {
			low = weight
		} else {
			high = weight
		}
	}
	return low
}

// add adds cells to the sums, but for those that are missing or have no own past.
func (t *trial) add(actual, modelled, own []float64, counts bool) {
	const leastRate = 1e-100
	for e, x := range actual {
		if math.IsNaN(x + own[e]) {
			continue
		}
		excess := own[e] - modelled[e]
		t.cross += (x - modelled[e]) * excess
		t.square += excess * excess
		t.excess += excess
		if counts && x > 0 {
			t.events = append(t.events, x)
			t.ratios = append(t.ratios, own[e]/max(modelled[e], leastRate)-1)
		}
	}
}

// tryOwnPast adds to each trial the slices that m forecasts from an origin.
func (s *search) tryOwnPast(trials []*trial, m *model.Model, origin int) {
	// These are the model's sums over the cells of sparse data that are always zero.
	unlisted, unlistedSquares := sumOfCells(m), m.Norm()*m.Norm()
	for step := range s.horizon {
		modelled := s.predict(m, s.distinct, step)
		actual := s.distinctValues(origin + step)
		listed := slices.Concat(modelled, s.inUnlistedHoles(m, origin+step, step))
		unlisted -= floats.Sum(listed)
		unlistedSquares -= floats.Dot(listed, listed)
		pool.For(len(trials), float64(mostPeriodsBack*len(actual)), func(lo, hi int) {
			for _, t := range trials[lo:hi] {
				t.add(actual, modelled, s.ownMeans(origin+step, origin, t.rule), s.counts)
			}
		})
	}
	if !s.sparse {
		return
	}
	for _, t := range trials {
		t.cross += max(unlistedSquares, 0)
		t.square += max(unlistedSquares, 0)
		t.excess -= unlisted
	}
}

// inUnlistedHoles returns a forecast's values in the holes of slice t that are not distinct cells.
func (h *history) inUnlistedHoles(m *model.Model, t, step int) (values []float64) {
	for e, value := range h.predict(m, h.slices[t].holes, step) {
		if _, listed := h.places[h.slices[t].holeKeys[e]]; !listed {
			values = append(values, value)
		}
	}
	return values
}

// distinctValues returns each distinct cell's value in slice t, or NaN.
func (h *history) distinctValues(t int) []float64 {
	values := make([]float64, h.distinct.Len())
	if !h.sparse {
		floats.AddConst(math.NaN(), values)
	}
	s := &h.slices[t]
	for e, place := range s.places {
		values[place] = s.known.Values[e]
	}
	for _, key := range s.holeKeys {
		if place, listed := h.places[key]; listed {
			values[place] = math.NaN()
		}
	}
	return values
}

// ownMeans returns a rule's forecast of each distinct cell in slice t, from the slices before
// the origin. It is NaN for a cell that has no recent known value in that phase.
func (h *history) ownMeans(t, origin int, rule ownPast) []float64 {
	sums := make([]float64, h.distinct.Len())
	weights := make([]float64, h.distinct.Len())
	latest := latestInPhase(t, origin, rule.period)
	for back := mostPeriodsBack - 1; back >= 0; back-- {
		u := latest - back*rule.period
		if u < 0 {
			continue
		}
		for e, v := range h.distinctValues(u) {
			if !math.IsNaN(v) {
				sums[e] = rule.discount*sums[e] + v
				weights[e] = rule.discount*weights[e] + 1
			}
		}
	}
	floats.Div(sums, weights)
	return sums
}

// averageWithOwnPast overrides the distinct cells of a forecast of the slices after the data.
func (h *history) averageWithOwnPast(m *model.Model, rule ownPast) error {
	if rule.weight == 0 {
		return nil
	}
	shape := m.Shape()
	count := float64(h.distinct.Len()) * float64(shape[h.Time])
	if err := memory.Check("the forecasts of single cells", count*float64(16*len(shape)+24)); err != nil {
		return err
	}
	cells := tensor.Cells{Index: make([][]int32, len(shape))}
	index := make([]int, len(shape))
	end := len(h.slices)
	for step := range shape[h.Time] {
		values := h.predict(m, h.distinct, step)
		for e, own := range h.ownMeans(end+step, end, rule) {
			if !math.IsNaN(own) {
				values[e] += rule.weight * (own - values[e])
			}
			h.distinct.At(e, index)[h.Time] = step
			cells.Append(index, values[e])
		}
	}
	averages, err := tensor.NewObserved(shape, cells)
	if err != nil {
		return err
	}
	otherScale := 1.0
	if h.sparse { // the past of the other cells is zero
		otherScale = 1 - rule.weight
	}
	m.Override(averages, otherScale)
	return nil
}
