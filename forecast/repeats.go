package forecast

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// In a sparse network most events repeat a recent link, and a model of low rank has no room
// for each such tie. So links are forecast by a mixture: a share of the events falls on the
// past's own cells, by their decayed counts, and the rest where the model puts them.

// A mixture gives some share of the coming events to repeats.
type mixture struct {
	share float64
	repeatRule
}

// A repeatRule divides the repeats among the past's cells.
type repeatRule struct {
	decay float64
	// damped counts log(1 + count), since a burst seldom recurs in full.
	damped bool
}

// pastShares returns each distinct cell's share of the decayed events before end.
func (h *history) pastShares(end int, rule repeatRule) []float64 {
	shares := make([]float64, h.distinct.Len())
	for t, weight := range h.decayedWeights(end, rule.decay) {
		for e, place := range h.slices[t].places {
			count := h.slices[t].known.Values[e]
			if rule.damped {
				count = math.Log1p(count)
			}
			shares[place] += weight * count
		}
	}
	floats.Scale(1/floats.Sum(shares), shares)
	return shares
}

// chooseMixture returns the mixture under which the back-test's events are likeliest.
// It has no repeats unless the data is a sparse network with no negative value.
func (s *search) chooseMixture(ctx context.Context, c setting) (best mixture, err error) {
	const steps = 20 // of the share
	if s.signed || s.endsOfLinks() == nil {
		return best, nil
	}
	// These lists hold the distinct cells once for each origin.
	var events, modelled []float64
	for _, origin := range s.origins {
		m, err := s.forecastFrom(ctx, origin, c)
		if err != nil {
			return best, err
		}
		events = append(events, s.totals(origin, origin+s.horizon)...)
		modelled = append(modelled, s.modelShares(m)...)
	}
	least := mixedLoss(events, modelled, modelled, 0) - leastGain
	for _, decay := range decays {
		for _, rule := range []repeatRule{{decay, false}, {decay, true}} {
			var repeated []float64
			for _, origin := range s.origins {
				repeated = append(repeated, s.pastShares(origin, rule)...)
			}
			for step := 1; step < steps; step++ {
				share := float64(step) / steps
				if loss := mixedLoss(events, modelled, repeated, share); loss < least {
					least = loss
					best = mixture{share, rule}
				}
			}
		}
	}
	return best, nil
}

// totals returns each distinct cell's sum over the slices from first to end−1.
func (h *history) totals(first, end int) []float64 {
	totals := make([]float64, h.distinct.Len())
	for _, s := range h.slices[first:end] {
		for e, place := range s.places {
			totals[place] += s.known.Values[e]
		}
	}
	return totals
}

// modelShares returns each distinct cell's share of a forecast. It is positive, even under least squares.
func (h *history) modelShares(m *model.Model) []float64 {
	const least = 1e-12
	whole := overAllSteps(m, h.Time)
	total := sumOfCells(whole)
	shares := h.predict(whole, h.distinct, 0)
	for e, rate := range shares {
		shares[e] = max(numbers.ZeroIfNaN(rate/total), least)
	}
	return shares
}

// mixedLoss returns the cross-entropy of some events under a mixture of two distributions.
func mixedLoss(events, modelled, repeated []float64, share float64) (loss float64) {
	for e, count := range events {
		if count > 0 {
			loss -= count * math.Log((1-share)*modelled[e]+share*repeated[e])
		}
	}
	return loss / floats.Sum(events)
}

// expectedRepeats returns the past's distinct cells, with the events that repeats bring to each.
func (h *history) expectedRepeats(m *model.Model, mix mixture) tensor.Cells {
	events := make([]float64, h.distinct.Len())
	if mix.share > 0 {
		floats.AddScaled(events, mix.share*max(sumOfCells(m), 0), h.pastShares(len(h.slices), mix.repeatRule))
	}
	return tensor.Cells{Index: h.distinct.Index, Values: events}
}
