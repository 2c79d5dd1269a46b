package gcp

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// productBut returns c times the elementwise product of the vectors, but for one.
func productBut(c float64, vectors [][]float64, skip int) []float64 {
	product := slices.Repeat([]float64{c}, len(vectors[0]))
	for n, v := range vectors {
		if n != skip {
			floats.Mul(product, v)
		}
	}
	return product
}

// addToRows adds v to every row of a.
func addToRows(p *pool.Pool, a linalg.Matrix, v []float64) {
	ones := slices.Repeat([]float64{1}, a.Cols)
	linalg.EachBlock(p, a.Rows, a.Cols, 0.2*float64(a.Cols), func(lo, hi int) {
		kernel.Active.Contract(a.Data[lo*a.Cols:], a.Cols, kernel.Terms{Data: v}, ones, 0, hi-lo, a.Cols, 1, true)
	})
}

// addStacked adds to a the matrices that lie one above the other in stack, whose
// rows may be longer.
func addStacked(p *pool.Pool, a, stack linalg.Matrix) {
	ones := slices.Repeat([]float64{1}, a.Cols)
	count := stack.Rows / a.Rows
	linalg.EachBlock(p, a.Rows, a.Cols, 0.3*float64(count*a.Cols), func(lo, hi int) {
		terms := kernel.Terms{Data: stack.Data[lo*stack.Stride:], Row: stack.Stride, Term: a.Rows * stack.Stride}
		kernel.Active.Contract(a.Data[lo*a.Cols:], a.Cols, terms, ones, 0, hi-lo, a.Cols, count, true)
	})
}

// addScaledColumns adds b·diag(scales) to a, which may be empty.
func addScaledColumns(p *pool.Pool, a, b linalg.Matrix, scales []float64) {
	linalg.EachBlock(p, a.Rows, b.Cols, 0.3*float64(b.Cols), func(lo, hi int) {
		kernel.Active.Contract(a.Data[lo*a.Cols:], a.Cols,
			kernel.Terms{Data: b.Data[lo*b.Cols:], Row: b.Cols}, scales, 0, hi-lo, a.Cols, 1, true)
	})
}
