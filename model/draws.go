package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/tensor"
)

// Draws are CP models drawn from a posterior distribution, side by side: each has
// an equal run of the weights and of every factor's columns. A model that has
// them predicts by their mean, and its own weights and factors are only the
// nearest CP model to that. A draw's last components may hold its departure from
// the model's offsets.
type Draws struct {
	Weights []float64
	// Factors are saved in single precision.
	Factors []*mat.Dense
	// Noise holds each draw's standard deviation of a cell about its value.
	Noise []float64
}

// Count returns the number of draws, of which nil has none.
func (d *Draws) Count() int {
	if d == nil {
		return 0
	}
	return len(d.Noise)
}

// Expected returns a model with the same values that is neither complex nor has
// draws: m itself if it is such. The result may have more than MaxRank components.
func (m *Model) Expected() *Model {
	if m.Draws == nil {
		return m.Real()
	}
	mean := *m
	mean.Weights = floats.ScaleTo(make([]float64, len(m.Draws.Weights)), 1/float64(m.Draws.Count()), m.Draws.Weights)
	mean.Factors, mean.Draws = m.Draws.Factors, nil
	return &mean
}

var errNoDraws = errors.New("the model has no posterior draws: fit it with the method gibbs, and save it as .npz")

// Interval returns bounds, in the data's own units, within which each cell's
// value lies with the given probability. They allow for the spread of the draws
// and for noise, taken together as normal.
func (m *Model) Interval(cells tensor.Cells, probability float64) (low, high []float64, err error) {
	switch {
	case m == nil || m.Draws == nil:
		return nil, nil, errNoDraws
	case !(probability > 0 && probability < 1):
		return nil, nil, fmt.Errorf("the probability must be between 0 and 1, such as 0.9, not %v", probability)
	}
	if err := cells.CheckIndices(m.Shape()); err != nil {
		return nil, nil, err
	}
	count := m.Draws.Count()
	quantile := distuv.UnitNormal.Quantile((1 + probability) / 2)
	finish := m.finisher()
	noise := floats.Norm(m.Draws.Noise, 2) / math.Sqrt(float64(count))
	low, high = make([]float64, cells.Len()), make([]float64, cells.Len())
	pool.For(len(low), float64(len(m.Draws.Weights)), func(lo, hi int) {
		index := make([]int, len(m.Factors))
		values := make([]float64, count)
		terms := make([]float64, len(m.Draws.Weights)/count)
		for e := lo; e < hi; e++ {
			cells.At(e, index)
			for draw := range values {
				values[draw] = m.drawn(draw, index, terms) / noise
			}
			centre, variance := stat.PopMeanVariance(values, nil)
			if m.hasBaseline() && slices.Contains(index, tensor.Unseen) {
				centre = 0
			}
			reach := quantile * math.Sqrt(1+variance*float64(count+1)/float64(max(1, count-1)))
			low[e], high[e] = noise*(centre-reach), noise*(centre+reach)
			if finish != nil {
				low[e], high[e] = finish(index, low[e]), finish(index, high[e])
			}
		}
	})
	return low, high, errors.Join(checkPredictions(low), checkPredictions(high))
}

// drawn returns one draw's multilinear value at a cell. An unseen label may be
// like any other, so each draw lends it a different one, with its offset.
func (m *Model) drawn(draw int, index []int, terms []float64) (value float64) {
	first := draw * len(terms)
	copy(terms, m.Draws.Weights[first:])
	for mode, i := range index {
		factor := m.Draws.Factors[mode]
		if i == tensor.Unseen {
			i = draw * factor.RawMatrix().Rows / m.Draws.Count()
			if len(m.Offsets) > 0 && len(m.Offsets[mode]) > 0 {
				value += m.Offsets[mode][i]
			}
		}
		floats.Mul(terms, factor.RawRowView(i)[first:][:len(terms)])
	}
	return value + floats.Sum(terms)
}

func (m *Model) checkDraws() error {
	d := m.Draws
	if d == nil {
		return nil
	}
	sound := m.Kind == CP && d.Count() > 0 && len(d.Weights)%d.Count() == 0 && len(d.Factors) == len(m.Factors) &&
		numbers.AllFinite(d.Weights, d.Noise) && slices.Min(d.Noise) > 0
	for mode, size := range m.Shape() {
		sound = sound && d.Factors[mode] != nil
		if sound {
			raw := d.Factors[mode].RawMatrix()
			sound = raw.Rows == size && raw.Cols == len(d.Weights) && numbers.AllFinite(raw.Data)
		}
	}
	if !sound {
		return errors.New("the model's posterior draws are damaged")
	}
	return nil
}
