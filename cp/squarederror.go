package cp

import (
	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/model"
)

// squaredError is (x − link(m))². Only its value is used.
type squaredError struct {
	Loss
	link model.Link
}

func newSquaredError(link model.Link) Loss {
	if link == model.Identity {
		return Gaussian
	}
	return squaredError{Gaussian, link}
}

func (l squaredError) Value(dst, x, m []float64) {
	copy(dst, m)
	l.link.Apply(dst)
	floats.Mul(floats.SubTo(dst, dst, x), dst)
}
