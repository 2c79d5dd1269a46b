package fitting

import (
	"slices"

	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// mostRemembered is the most cells that a model keeps, so that saving stays quick.
const mostRemembered = 1 << 22

// Remember gives a fitted model what a list of recommendations needs. It records
// the modes, if any, that are the two ends of a network's links. It keeps the
// cells of x where some are left to recommend and they are not too many to save.
func Remember(m *model.Model, x tensor.Tensor, united []int) {
	if len(united) > 0 {
		m.Run.United = slices.Clone(united)
	}
	if m.Seen != nil || !canRemember(x) {
		return
	}
	if len(united) > 0 || leavesCells(x) {
		_ = m.Remember(x) // side matrices may have changed the shape, and then recommend asks for the data
	}
}

// leavesCells reports whether data is of a kind that leaves cells to recommend.
func leavesCells(x tensor.Tensor) bool {
	return !distributed.Is[*tensor.Dense](x) || len(x.Shape()) == 2 && x.Missing() > 0
}

// RememberSymmetric is Remember for a fit in which some modes, if any, share a
// factor. A link has then been seen from both of its ends. Unlike Remember, it takes in
// data that processes share, and so is collective.
func RememberSymmetric(m *model.Model, x tensor.Tensor, symmetric []int) {
	if distributed.Group(x) != nil && leavesCells(x) {
		x = ToRemember(x)
	}
	if len(symmetric) > 0 && canRemember(x) {
		if mirrored, _, err := tensor.Symmetrize(x, symmetric); err == nil {
			x = mirrored
		}
	}
	Remember(m, x, symmetric)
}

func canRemember(x tensor.Tensor) bool {
	return distributed.Group(x) == nil && tensor.Len(x) <= mostRemembered
}

// ToRemember returns data that processes share as one tensor, unless it has too many cells
// for a model to keep. It is collective. Other data is returned as it is.
func ToRemember(x tensor.Tensor) tensor.Tensor {
	if distributed.Len(x) > mostRemembered {
		return x
	}
	if whole, err := distributed.Whole(x); err == nil {
		return whole
	}
	return x
}
