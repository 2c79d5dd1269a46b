package layout

import (
	"slices"

	"gonum.org/v1/gonum/floats"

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
		undo = kronecker(undo, sizes)
	}
	walkTree(x.Trees, mode, 1, factors, copies, func(part, first int, y linalg.Mat[float32]) {
		wide := linalg.Borrow[float64](y.Rows, len(undo))
		defer linalg.Return(wide)
		widenColumns(nil, *wide, y, undo)
		visit(part, first, *wide)
	})
}

// kronecker returns the product of each element of a with each of b, which runs fastest.
func kronecker(a, b []float64) []float64 {
	products := linalg.New(len(a), len(b))
	for i, v := range a {
		floats.ScaleTo(products.Row(i), v, b)
	}
	return products.Data
}
