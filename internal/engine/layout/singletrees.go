package layout

import (
	"slices"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// Single implements NarrowableProjector.
func (x *Trees) Single() Projector {
	if !entriesNarrow(x.shape, x.scale) {
		return x
	}
	return singleTrees{x}
}

// SinglePays implements NarrowableProjector.
func (x *Trees) SinglePays(ranks []int) bool {
	return singleEntriesPay(x.shape, x.scale, x.entries, slices.Min(ranks))
}

// SingleNoise implements NarrowableProjector.
func (x *Trees) SingleNoise() float64 { return sparseSingleNoise }

type singleTrees struct{ *Trees }

func (x singleTrees) Project(mode int, factors []linalg.Matrix, visit func(part, first int, y linalg.Matrix)) {
	copies := make([]linalg.Mat[float32], len(factors))
	undo := []float64{x.scale} // for each column of the projection
	for _, n := range x.Others(mode) {
		narrowed := linalg.Borrow[float32](0, 0)
		defer linalg.Return(narrowed)
		sizes := narrowColumns(x.pool, narrowed, factors[n], kernel.Active.PaddedWidth(factors[n].Cols))
		copies[n] = *narrowed
		undo = linalg.Kronecker(undo, sizes)
	}
	walkTree(x.Trees, mode, 1, factors, copies, func(part, first int, y linalg.Mat[float32]) {
		wide := linalg.Borrow[float64](y.Rows, len(undo))
		defer linalg.Return(wide)
		widenColumns(nil, *wide, y, undo)
		visit(part, first, *wide)
	})
}
