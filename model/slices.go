package model

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/tensor"
)

// Leverage returns the diagonal of F(FᵀF)⁺Fᵀ for the factor F of a mode: how
// far each slice decides its own fit, from 0 to 1. It sums to F's rank.
func (m *Model) Leverage(mode int) ([]float64, error) {
	if err := m.checkMode(mode); err != nil {
		return nil, err
	}
	alone := &Model{Kind: CP, Factors: m.Real().Factors[mode : mode+1]}
	f := alone.normalized().Factors[0]
	w, _ := whitening(f)
	return mapRows(f, w, func(_, white []float64) float64 { return min(1, floats.Dot(white, white)) }), nil
}

// Scores returns the factor of a mode with the components' sizes moved into it,
// so that the other modes have unit columns. A Tucker component's size is the
// norm of its slice of the core.
func (m *Model) Scores(mode int) (*mat.Dense, error) {
	if err := m.checkMode(mode); err != nil {
		return nil, err
	}
	unit := m.normalized()
	sizes := unit.Kind.algebra().sizes(unit, mode)
	f := linalg.View(unit.Factors[mode])
	scores := linalg.Wrap(f.Rows, f.Cols, memory.Make[float64](f.Rows*f.Cols))
	pool.For(f.Rows, float64(f.Cols), func(lo, hi int) {
		linalg.ScaleColumns(nil, scores.RowRange(lo, hi), f.RowRange(lo, hi), sizes)
	})
	return linalg.Gonum(scores), nil
}

// divide divides the weights or the core by a scale, unless that is 0.
func (m *Model) divide(scale float64) {
	for k, c := range m.coefficients() {
		if scale != 0 {
			m.coefficients()[k] = c / scale
		}
	}
}

// sliceEnergies returns the squared norm of each slice of the multilinear part.
func (m *Model) sliceEnergies(mode int) []float64 {
	if m.Profiles != nil {
		return m.profileEnergies(mode)
	}
	return mapRows(m.Factors[mode], m.Kind.algebra().sliceMetric(m, mode), floats.Dot)
}

func (m *Model) checkMode(mode int) error {
	if err := m.checkCopy(); err != nil {
		return err
	}
	return tensor.CheckMode(mode, len(m.Factors))
}
