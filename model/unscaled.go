package model

import (
	"errors"

	"gonum.org/v1/gonum/mat"
)

// UnscaledFactors returns a copy of the factors with any scaling of the data
// undone, so that with the weights or core they give the data's own units. That
// cannot be done for a link, a transform, or a step that treats each fibre apart.
func (m *Model) UnscaledFactors() ([]*mat.Dense, error) {
	if err := m.exists(); err != nil {
		return nil, err
	}
	p := m.Preprocessing
	if m.Link != Identity || p != nil && (p.Transform != "" || len(p.Normalise)+len(p.CLR)+len(p.Center) > 0) {
		return nil, errors.New("the components of a model with a link, normalising, centring or a transform " +
			"are not in the data's units")
	}
	factors := m.Clone().Factors
	for k := 0; p != nil && k < len(p.Scale); k++ {
		f := factors[p.Scale[k]]
		f.Apply(func(i, _ int, v float64) float64 { return v * p.Scales[k][i] }, f)
	}
	return factors, nil
}
