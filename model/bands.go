package model

import (
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

// Bands say how far a model's loadings would move with other samples of the same kind.
// They hold for the factors as they stand, so a model that is rearranged loses them.
type Bands struct {
	// Samples is the mode that was resampled, and Resamples counts the refits.
	Samples   int `json:"samples"`
	Resamples int `json:"resamples"`
	// Level is the chance that a band is meant to have of holding the true loading.
	Level float64 `json:"level"`
	// Congruence holds, for each component, the mean of its match with the refits: the
	// product of its cosines in all modes but the samples'.
	Congruence []float64 `json:"congruence"`
	// Low and High hold a matrix like each factor, or nil for the samples and a fixed mode.
	Low  []*mat.Dense `json:"-"`
	High []*mat.Dense `json:"-"`
}

// Of returns the ends of a mode's bands, or nil if it has none. The bands may be nil.
func (b *Bands) Of(mode int) (low, high *mat.Dense) {
	if b == nil || mode >= min(len(b.Low), len(b.High)) {
		return nil, nil
	}
	return b.Low[mode], b.High[mode]
}

func (m *Model) checkBands() error {
	b := m.Bands
	if b == nil {
		return nil
	}
	sound := len(b.Low) == len(m.Factors) && len(b.High) == len(m.Factors) &&
		b.Samples >= 0 && b.Samples < len(m.Factors) && len(b.Congruence) == m.Rank() && !m.Kind.HasCore()
	for mode, factor := range m.Factors {
		if low, high := b.Of(mode); low != nil || high != nil {
			sound = sound && finiteLike(low, factor) && finiteLike(high, factor)
		}
	}
	if !sound {
		return errors.New("the model's bootstrap bands are damaged")
	}
	return nil
}

// finiteLike reports whether a matrix is finite, and has a factor's shape.
func finiteLike(matrix, factor *mat.Dense) bool {
	if matrix == nil {
		return false
	}
	raw, want := matrix.RawMatrix(), factor.RawMatrix()
	return raw.Rows == want.Rows && raw.Cols == want.Cols && numbers.AllFinite(raw.Data)
}
