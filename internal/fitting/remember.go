package fitting

import (
	"slices"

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
	_, dense := x.(*tensor.Dense)
	if !dense || len(united) > 0 || len(x.Shape()) == 2 && x.Missing() > 0 {
		_ = m.Remember(x) // side matrices may have changed the shape, and then recommend asks for the data
	}
}

// RememberSymmetric is Remember for a fit in which some modes, if any, share a
// factor. A link has then been seen from both of its ends.
func RememberSymmetric(m *model.Model, x tensor.Tensor, symmetric []int) {
	if len(symmetric) > 0 && canRemember(x) {
		if mirrored, _, err := tensor.Symmetrize(x, symmetric); err == nil {
			x = mirrored
		}
	}
	Remember(m, x, symmetric)
}

func canRemember(x tensor.Tensor) bool {
	_, shared := x.(*Block)
	return !shared && tensor.Len(x) <= mostRemembered
}
