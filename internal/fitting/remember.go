package fitting

import (
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Remember gives a fitted model what a list of recommendations needs. It records
// the modes, if any, that are the two ends of a network's links. It keeps the
// cells of x where some are left to recommend and they are not too many to save.
func Remember(m *model.Model, x tensor.Tensor, united []int) {
	const mostCells = 1 << 22
	if len(united) > 0 {
		m.Run.United = united
	}
	if _, shared := x.(*Block); shared || m.Seen != nil || len(x.Values()) > mostCells {
		return
	}
	_, dense := x.(*tensor.Dense)
	if !dense || len(united) > 0 || len(x.Shape()) == 2 && x.Missing() > 0 {
		_ = m.Remember(x) // side matrices may have changed the shape, and then recommend asks for the data
	}
}
