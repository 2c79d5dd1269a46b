package cpsolve

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// WithScaledSlices returns the data with each slice of a mode multiplied by a number. Those
// must leave the norm as it is. A slice that is multiplied by √k counts k times, so this is
// a resample that takes no copy. It reads x through the pass, which a [Fuser] can share
// among several resamples.
func (x *Complete) WithScaledSlices(mode int, scales []float64, pass Pass) *Complete {
	scaled := *x
	scaled.Layout = &scaledSlices{Complete: x.Layout, mode: mode, scales: scales, pass: pass}
	return &scaled
}

// scaledSlices is the layout of X ×ₙ diag(scales). It serves one start.
type scaledSlices struct {
	layout.Complete
	mode   int
	scales []float64
	pass   Pass
	factor linalg.Matrix
}

// MTTKRP moves the scales from the tensor to the rows of the result, or of the mode's factor.
func (s *scaledSlices) MTTKRP(out linalg.Matrix, mode int, factors []linalg.Matrix) {
	if mode == s.mode {
		s.pass(s.Complete, out, mode, factors)
		ScaleRows(out, s.scales)
		return
	}
	s.factor.Reshape(factors[s.mode].Rows, factors[s.mode].Cols)
	s.factor.CopyFrom(factors[s.mode])
	ScaleRows(s.factor, s.scales)
	factors = slices.Clone(factors)
	factors[s.mode] = s.factor
	s.pass(s.Complete, out, mode, factors)
}

// ScaleRows multiplies each row of a matrix by its own number.
func ScaleRows(m linalg.Matrix, scales []float64) {
	for i, scale := range scales {
		floats.Scale(scale, m.Row(i))
	}
}
