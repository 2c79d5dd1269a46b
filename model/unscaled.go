package model

import (
	"errors"
	"slices"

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
	factors := make([]*mat.Dense, len(m.Factors))
	for mode := range factors {
		factors[mode] = m.UnscaledFactor(mode)
	}
	return factors, nil
}

// UnscaledFactor returns a copy of a mode's factor, with any scaling within that mode undone.
func (m *Model) UnscaledFactor(mode int) *mat.Dense {
	if m.Factors[mode] == nil { // a start may leave the mode out
		return nil
	}
	f := cloneFactor(m.Factors[mode])
	if p := m.Preprocessing; p != nil && slices.Contains(p.Scale, mode) {
		scales := p.Scales[slices.Index(p.Scale, mode)]
		f.Apply(func(i, _ int, v float64) float64 { return v * scales[i] }, f)
	}
	return f
}
