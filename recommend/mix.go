package recommend

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/model"
)

// A mix is what some modes make of a CP model: a weight for each component, and a level.
// The zero value stands for no mode.
type mix struct {
	weights []float64
	level   float64
}

// rowOf returns the row and the offset of an index.
func rowOf(m *model.Model, mode, i int) mix {
	return mix{m.Factors[mode].RawRowView(i), offset(m, mode, i)}
}

func offset(m *model.Model, mode, i int) float64 {
	if mode >= len(m.Offsets) || len(m.Offsets[mode]) == 0 {
		return 0
	}
	return m.Offsets[mode][i]
}

// join takes in the mix of other modes.
func (m *mix) join(other mix) {
	if other.weights != nil {
		floats.Mul(m.weights, other.weights)
	}
	m.level += other.level
}

// joined is join on a copy.
func (m mix) joined(other mix) mix {
	m.weights = slices.Clone(m.weights)
	m.join(other)
	return m
}
