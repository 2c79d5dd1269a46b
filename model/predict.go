package model

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/tensor"
)

// Predict returns the model's value, in the data's own units, at each of the
// cells, whose values it ignores. A cell with a [tensor.Unseen] index is
// predicted from the mean and the offsets of its other indices or, in a model
// that has neither, as if that index were the average one.
func (m *Model) Predict(cells tensor.Cells) ([]float64, error) {
	if err := m.exists(); err != nil {
		return nil, err
	}
	if err := cells.CheckIndices(m.Shape()); err != nil {
		return nil, err
	}
	m = m.Expected()
	last := len(m.Factors) - 1
	finish, shape := m.finisher(), m.Shape()
	averages := !m.hasBaseline()
	if averages {
		m = m.withAverageRows(cells)
	}
	values := make([]float64, cells.Len())
	pool.For(len(values), float64(20+len(m.coefficients())), func(lo, hi int) {
		fibres := m.newFibres()
		index := make([]int, last+1)
		for e := lo; e < hi; e++ {
			if !slices.Contains(cells.At(e, index), tensor.Unseen) {
				values[e] = m.cellValue(fibres, index)
			} else if averages {
				values[e] = m.cellValue(fibres, pastTheEnd(index, shape))
			}
			if finish != nil {
				values[e] = finish(index, values[e])
			}
		}
	})
	return values, checkPredictions(values)
}

func (m *Model) hasBaseline() bool { return m.Mean != 0 || len(m.Offsets) > 0 }

// withAverageRows returns m with one more row, the mean of the rest, in each
// mode where some of the cells have an unseen index.
func (m *Model) withAverageRows(cells tensor.Cells) *Model {
	grown := *m
	grown.Factors = slices.Clone(m.Factors)
	for mode, f := range m.Factors {
		if !slices.Contains(cells.Index[mode], tensor.Unseen) {
			continue
		}
		rows, rank := f.Dims()
		grown.Factors[mode] = mat.NewDense(rows+1, rank, nil)
		grown.Factors[mode].Copy(f)
		for i := range rows {
			floats.AddScaled(grown.Factors[mode].RawRowView(rows), 1/float64(rows), f.RawRowView(i))
		}
	}
	return &grown
}

// pastTheEnd returns an index in which each unseen part is its mode's size.
func pastTheEnd(index, shape []int) []int {
	index = slices.Clone(index)
	for mode, i := range index {
		if i == tensor.Unseen {
			index[mode] = shape[mode]
		}
	}
	return index
}

// Dense returns the model's value at every cell, in the data's own units, if
// that fits in memory.
func (m *Model) Dense() (*tensor.Dense, error) {
	x, err := m.Part(nil)
	if err != nil {
		return nil, err
	}
	return x.Load()
}

func checkPredictions(values []float64) error {
	if !numbers.AllFinite(values) {
		return fmt.Errorf("the model predicts values beyond ±%.2g", math.MaxFloat64)
	}
	return nil
}

// finisher returns the map from a cell's multilinear value to the data's
// units, or nil if that changes nothing.
func (m *Model) finisher() func(index []int, value float64) float64 {
	link := links[m.Link]
	if !m.hasBaseline() && link == nil && m.Preprocessing == nil && m.Bounds == nil && !m.HasOverrides() {
		return nil
	}
	undo := m.Preprocessing.Inverse()
	override := m.overrider()
	return func(index []int, value float64) float64 {
		value += m.Mean
		for mode, offsets := range m.Offsets {
			if len(offsets) > 0 && index[mode] != tensor.Unseen {
				value += offsets[index[mode]]
			}
		}
		if link != nil {
			value = link(value)
		}
		return m.Bounds.Clip(override(index, undo(index, value)))
	}
}
