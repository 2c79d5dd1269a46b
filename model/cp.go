package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

func validateCP(m *Model) error {
	for mode, rank := range m.Ranks() {
		if rank != len(m.Weights) {
			return fmt.Errorf("the factor of mode %d has %d columns, but there are %d weights",
				mode+1, rank, len(m.Weights))
		}
	}
	if !numbers.AllFinite(m.Weights) {
		return errors.New("the model's weights are not finite")
	}
	return nil
}

func validateNMF(m *Model) error {
	if len(m.Factors) != 2 {
		return fmt.Errorf("an NMF model has 2 modes, not %d", len(m.Factors))
	}
	return validateCP(m)
}

// cpAlgebra is that of Σᵣ w[r] · A[:,r] ∘ B[:,r] ∘ ….
type cpAlgebra struct{}

func (cpAlgebra) coefficients(m *Model) []float64 { return m.Weights }

func (cpAlgebra) newFibres(m *Model) fibres {
	f := &cpFibres{newContraction(m)}
	for range f.index {
		f.partial = append(f.partial, make([]float64, len(m.Weights)))
	}
	return f
}

type cpFibres struct{ contraction }

func (f *cpFibres) at(index []int) []float64 {
	for mode := f.moveTo(index); mode < len(f.index); mode++ {
		floats.MulTo(f.partial[mode+1], f.partial[mode], f.factors[mode].RawRowView(index[mode]))
	}
	return f.partial[len(f.index)]
}

func (cpAlgebra) applyGram(unit *Model) []float64 {
	rank := len(unit.Weights)
	product := make([]float64, rank)
	mat.NewVecDense(rank, product).MulVec(congruence(unit, unit, nil), mat.NewVecDense(rank, unit.Weights))
	return product
}

func (cpAlgebra) sizes(unit *Model, _ int) []float64 { return unit.Weights }

func (cpAlgebra) sliceMetric(m *Model, mode int) linalg.Matrix {
	metric := congruence(m, m, []int{mode})
	metric.Apply(func(r, s int, c float64) float64 { return c * m.Weights[r] * m.Weights[s] }, metric)
	return linalg.View(metric)
}

func (cpAlgebra) absorb(m *Model, divisors [][]float64, free []int) {
	for r, w := range m.Weights {
		m.Weights[r] = product(w, divisors, func(int) int { return r })
	}
	if len(free) == 0 {
		return
	}
	signs := make([]float64, len(m.Weights))
	for r, w := range m.Weights {
		signs[r] = sign(w)
		m.Weights[r] = math.Abs(w)
	}
	divideColumns(m.Factors[free[0]], signs)
}

func (cpAlgebra) fixSigns(m *Model, free []int) {
	if len(free) == 0 {
		return
	}
	first := m.Factors[free[0]]
	flips := slices.Repeat([]float64{1}, first.RawMatrix().Cols)
	for _, mode := range free[1:] {
		signs := leadingSigns(m.Factors[mode])
		divideColumns(m.Factors[mode], signs)
		floats.Mul(flips, signs)
	}
	divideColumns(first, flips)
}
