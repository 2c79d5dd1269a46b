package model

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/tensor"
)

// NewCP returns the model Σᵣ weights[r] · factors[0][:,r] ∘ factors[1][:,r] ∘ ….
// It keeps its arguments. Nil weights are all 1.
func NewCP(weights []float64, factors ...*mat.Dense) (*Model, error) {
	return validated(&Model{Kind: CP, Weights: weights, Factors: factors})
}

// NewNMF returns the model W · diag(weights) · H, given W and Hᵀ. It keeps its
// arguments. Nil weights are all 1.
func NewNMF(weights []float64, w, ht *mat.Dense) (*Model, error) {
	return validated(&Model{Kind: NMF, Weights: weights, Factors: []*mat.Dense{w, ht}})
}

// NewTucker returns the model core ×₁ factors[0] ×₂ factors[1] …. It keeps its
// arguments.
func NewTucker(core *tensor.Dense, factors ...*mat.Dense) (*Model, error) {
	return validated(&Model{Kind: Tucker, Core: core, Factors: factors})
}

func validated(m *Model) (*Model, error) {
	m.Axes = make([]tensor.Axis, len(m.Factors))
	if m.Kind.IsCP() && m.Weights == nil {
		m.Weights = slices.Repeat([]float64{1}, m.Rank())
	}
	if err := m.Validate(); err != nil {
		return nil, err
	}
	return m, nil
}
