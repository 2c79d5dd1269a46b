package model

import (
	"cmp"
	"errors"
	"sort"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/tensor"
)

// Overrides come from single cells of the data, so they are among a model's records.
const (
	// overridesRecord has a row for each cell, in row-major order: its indices and then its value.
	overridesRecord = "overrides"
	// otherScaleRecord holds the one number that multiplies every other cell.
	otherScaleRecord = "other_scale"
)

// Override makes [Model.Predict] and [Model.Part] give x's values at the cells that it lists, and
// the usual values times otherScale at the rest. X has the model's shape, and at least one cell.
// The components do not change, nor does anything that is worked out from them alone.
func (m *Model) Override(x *tensor.Observed, otherScale float64) {
	order := len(m.Factors)
	rows := make([]float64, 0, len(x.Values())*(order+1))
	for index, v := range x.All() {
		for _, i := range index {
			rows = append(rows, float64(i))
		}
		rows = append(rows, v)
	}
	if m.Records == nil {
		m.Records = map[string]*mat.Dense{}
	}
	m.Records[overridesRecord] = mat.NewDense(len(x.Values()), order+1, rows)
	m.Records[otherScaleRecord] = mat.NewDense(1, 1, []float64{otherScale})
}

// Overrides returns the cells and the scale of [Model.Override], or no cells and 1.
func (m *Model) Overrides() (cells tensor.Cells, otherScale float64) {
	order := len(m.Factors)
	cells.Index = make([][]int32, order)
	if !m.HasOverrides() {
		return cells, 1
	}
	rows := m.Records[overridesRecord]
	for mode := range order {
		for _, i := range mat.Col(nil, mode, rows) {
			cells.Index[mode] = append(cells.Index[mode], int32(i))
		}
	}
	cells.Values = mat.Col(nil, order, rows)
	return cells, m.Records[otherScaleRecord].At(0, 0)
}

// HasOverrides reports whether the model has the values of [Model.Override] at hand.
func (m *Model) HasOverrides() bool { return m.Records[overridesRecord] != nil }

// LostOverrides reports whether the model had such values, and was read without them.
func (m *Model) LostOverrides() bool { return m.HadRecord(overridesRecord) && !m.HasOverrides() }

// overrider returns the map from a cell's usual value to its final one.
func (m *Model) overrider() func(index []int, value float64) float64 {
	if !m.HasOverrides() {
		return func(_ []int, value float64) float64 { return value }
	}
	cells, otherScale := m.Records[overridesRecord], m.Records[otherScaleRecord].At(0, 0)
	return func(index []int, value float64) float64 {
		row, found := sort.Find(cells.RawMatrix().Rows, func(row int) int {
			for mode, i := range index {
				if order := cmp.Compare(float64(i), cells.At(row, mode)); order != 0 {
					return order
				}
			}
			return 0
		})
		if found {
			return cells.At(row, len(index))
		}
		return otherScale * value
	}
}

func (m *Model) checkOverrides() error {
	if !m.HasOverrides() {
		return nil
	}
	damaged := errors.New("the model's values of single cells are damaged")
	scale := m.Records[otherScaleRecord]
	if m.Records[overridesRecord].RawMatrix().Cols != len(m.Factors)+1 || scale == nil || scale.IsEmpty() {
		return damaged
	}
	cells, otherScale := m.Overrides()
	if cells.CheckIndices(m.Shape()) != nil || !numbers.AllFinite(cells.Values) || !numbers.Finite(otherScale) {
		return damaged
	}
	return nil
}
