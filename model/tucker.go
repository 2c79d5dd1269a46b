package model

import (
	"errors"
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
	"github.com/polyad-go/polyad/tensor"
)

func validateTucker(m *Model) error {
	switch {
	case m.Core == nil:
		return errors.New("the Tucker model has no core")
	case !slices.Equal(m.Core.Shape(), m.Ranks()):
		return fmt.Errorf("the core is %s, but the factors have %s columns",
			tensor.FormatShape(m.Core.Shape()), tensor.FormatShape(m.Ranks()))
	case !numbers.AllFinite(m.Core.Values()):
		return errors.New("the model's core is not finite")
	}
	return nil
}

// tuckerAlgebra is that of core ×₁ A ×₂ B ….
type tuckerAlgebra struct{}

func (tuckerAlgebra) coefficients(m *Model) []float64 { return m.Core.Values() }

func (tuckerAlgebra) newFibres(m *Model) fibres {
	f := &tuckerFibres{contraction: newContraction(m)}
	for mode, rank := range m.Ranks()[:len(f.index)] {
		f.partial = append(f.partial, make([]float64, len(f.partial[mode])/rank))
	}
	return f
}

type tuckerFibres struct {
	contraction
	run [1]kernel.Run
}

func (f *tuckerFibres) at(index []int) []float64 {
	for mode := f.moveTo(index); mode < len(f.index); mode++ {
		row := f.factors[mode].RawRowView(index[mode])
		from, to := f.partial[mode], f.partial[mode+1]
		clear(to)
		f.run[0].Count = uint32(len(row))
		kernel.Active.Combine(to, from, row, f.run[:], len(to))
	}
	return f.partial[len(f.index)]
}

func (tuckerAlgebra) applyGram(unit *Model) []float64 {
	for mode, f := range unit.Factors {
		unit.Factors[mode] = crossProduct(f, f)
	}
	product := make([]float64, len(unit.Core.Values()))
	unit.newFiller().fill(0, product)
	return product
}

func (tuckerAlgebra) sizes(unit *Model, mode int) []float64 {
	core := unfolded(unit.Core, mode)
	sizes := make([]float64, core.Rows)
	for r := range sizes {
		sizes[r] = linalg.Norm(nil, core.Row(r))
	}
	return sizes
}

func (tuckerAlgebra) sliceMetric(m *Model, mode int) linalg.Matrix {
	joined := m.Core
	for _, other := range m.free([]int{mode}) {
		gram := crossProduct(m.Factors[other], m.Factors[other])
		joined, _ = tensor.TimesMatrix(joined, other, gram) // the sizes agree
	}
	core := unfolded(m.Core, mode)
	metric := linalg.New(core.Rows, core.Rows)
	linalg.MulTransB(nil, metric, core, unfolded(joined, mode))
	return metric
}

func (tuckerAlgebra) absorb(m *Model, divisors [][]float64, _ []int) {
	for index, v := range m.Core.All() {
		m.Core.Set(product(v, divisors, func(mode int) int { return index[mode] }), index...)
	}
}

func (a tuckerAlgebra) fixSigns(m *Model, free []int) {
	signs := make([][]float64, len(m.Factors))
	for mode, rank := range m.Ranks() {
		signs[mode] = slices.Repeat([]float64{1}, rank)
	}
	for _, mode := range free {
		signs[mode] = leadingSigns(m.Factors[mode])
		divideColumns(m.Factors[mode], signs[mode])
	}
	a.absorb(m, signs, free)
}

func unfolded(core *tensor.Dense, mode int) linalg.Matrix {
	rows, _ := tensor.Unfold(core, mode) // the mode exists
	return linalg.Wrap(rows.Shape()[0], rows.Shape()[1], rows.Values())
}
