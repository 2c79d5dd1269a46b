package forecast

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A Backtest says how forecasts of the data's last slices did, on their known cells.
// Those slices also chose the settings, so expect a little more error of the future.
type Backtest struct {
	// Origins is the number of forecasts, and Ahead the slices in each.
	Origins, Ahead int
	RMSE           float64
	// LastSlice is the RMSE of repeating each cell's last known value. PeriodAgo is
	// that of its last known value in the same phase, or NaN if there is no period.
	LastSlice, PeriodAgo float64
}

// backtest sets the forecast's squared error beside those of repeating earlier slices.
func (s *search) backtest(own float64, period int) Backtest {
	var last, periodAgo, cells float64
	for _, origin := range s.origins {
		for t := origin; t < origin+s.horizon; t++ {
			cells += s.knownCells(t)
			last += s.errorOfRepeating(t, origin, 1)
			periodAgo += s.errorOfRepeating(t, origin, max(period, 1))
		}
	}
	if period == 0 {
		periodAgo = math.NaN()
	}
	rms := func(sum float64) float64 { return math.Sqrt(sum / cells) }
	return Backtest{len(s.origins), s.horizon, rms(own), rms(last), rms(periodAgo)}
}

// latestInPhase returns the last time before the origin that is a whole number of periods before t.
func latestInPhase(t, origin, period int) int { return t - period*((t-origin)/period+1) }

// errorOfRepeating returns the squared error in slice t of each cell's last known value
// before the origin, a whole number of periods earlier. Failing that, it takes the last at any time, or 0.
func (h *history) errorOfRepeating(t, origin, period int) (sum float64) {
	latest := latestInPhase(t, origin, period)
	repeated := func(key uint64) float64 {
		for _, from := range [][2]int{{latest, period}, {origin - 1, 1}} {
			for u := from[0]; u >= 0; u -= from[1] {
				if v := h.at(u, key); !math.IsNaN(v) {
					return v
				}
			}
		}
		return 0
	}
	keys := h.slices[t].keys
	if h.sparse { // a cell that neither slice lists is zero in both
		source := &h.slices[origin-1]
		if latest >= 0 {
			source = &h.slices[latest]
		}
		keys = slices.Concat(keys, source.keys, source.holeKeys)
		slices.Sort(keys)
		keys = slices.Compact(keys)
	}
	for _, key := range keys {
		if v := h.at(t, key); !math.IsNaN(v) {
			miss := v - repeated(key)
			sum += miss * miss
		}
	}
	return sum
}

// predict returns the values of a forecast for cells of one of its slices.
func (h *history) predict(m *model.Model, cells tensor.Cells, step int) []float64 {
	index := slices.Clone(cells.Index)
	index[h.Time] = slices.Repeat([]int32{int32(step)}, cells.Len())
	values, err := m.Predict(tensor.Cells{Index: index})
	if err != nil {
		return slices.Repeat([]float64{math.Inf(1)}, cells.Len())
	}
	return values
}

// squaredError sums over the known cells of the slices that m forecasts from an origin.
func (h *history) squaredError(m *model.Model, origin int) (sum float64) {
	if h.sparse { // as if all cells were zero, which the listed ones correct
		sum = m.Norm() * m.Norm()
	}
	for step, s := range h.slices[origin : origin+m.Shape()[h.Time]] {
		predicted := h.predict(m, s.known, step)
		miss := floats.Distance(predicted, s.known.Values, 2)
		sum += miss * miss
		if h.sparse {
			holes := h.predict(m, s.holes, step)
			sum -= floats.Dot(predicted, predicted) + floats.Dot(holes, holes)
		}
	}
	return max(sum, 0)
}

// eventLoss judges a forecast of counts by where it puts them. It is the mean of two
// cross-entropies: of the events among all cells, and of the cells that have their first
// event among those that have had none. Repeats would otherwise drown the new links.
func (h *history) eventLoss(m *model.Model, origin int) float64 {
	const tiny, enoughNew = 1e-300, 20
	whole := overAllSteps(m, h.Time)
	total := sumOfCells(whole)
	var events, eventLogs, fresh, freshLogs, exposed float64
	for step, s := range h.slices[origin : origin+m.Shape()[h.Time]] {
		rates := h.predict(m, s.known, step)
		overall := h.predict(whole, s.known, 0)
		for e, count := range s.known.Values {
			events += count
			eventLogs += count * math.Log(rates[e]+tiny)
			if h.sparse && int(h.distinct.Values[s.places[e]]) == origin+step {
				fresh++
				freshLogs += math.Log(overall[e] + tiny)
			}
		}
		if h.sparse {
			exposed -= floats.Sum(h.predict(m, s.holes, step))
		} else {
			exposed += floats.Sum(rates)
		}
	}
	if h.sparse {
		exposed += total
	}
	loss := math.Log(max(exposed, tiny)) - eventLogs/events
	if fresh == 0 {
		return loss / 2
	}
	seen, _ := slices.BinarySearch(h.distinct.Values, float64(origin))
	unseenRate := total - floats.Sum(h.predict(whole, h.distinct, 0)[:seen])
	freshLoss := math.Log(max(unseenRate, 1e-12*total)) - freshLogs/fresh
	return (loss + freshLoss*fresh/(fresh+enoughNew)) / 2
}

// overAllSteps returns the sum of a CP model's slices, as a model with one slice.
func overAllSteps(m *model.Model, mode int) *model.Model {
	sum := &model.Model{Kind: m.Kind, Weights: m.Weights, Factors: slices.Clone(m.Factors)}
	sum.Factors[mode] = mat.NewDense(1, m.Rank(), columnSums(m.Factors[mode]))
	return sum
}

func sumOfCells(m *model.Model) float64 {
	sums := slices.Clone(m.Weights)
	for _, f := range m.Factors {
		floats.Mul(sums, columnSums(f))
	}
	return numbers.ZeroIfNaN(floats.Sum(sums))
}
