package cpsolve

import (
	"math"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
)

// Incomplete is a dense array in which NaN is missing, for sums cell by cell.
type Incomplete struct {
	Layout *layout.Dense
	// Weights holds each cell's weight, or is nil.
	Weights       []float64
	Weight, Scale float64
}

// Exact reports true, as Data.
func (x *Incomplete) Exact() bool { return true }

// SquaredError returns the sum, as Data.
func (x *Incomplete) SquaredError(at Point) (float64, bool) {
	return x.Weight * x.Layout.SumOverBlocks(at.Factors, func(first, stride int, data, model linalg.Matrix) float64 {
		sum := 0.0
		for i := range data.Rows {
			predicted := model.Row(i)
			for j, v := range data.Row(i) {
				e := x.Scale*v - predicted[j]
				switch {
				case math.IsNaN(v):
				case x.Weights == nil:
					sum += e * e
				default:
					sum += x.Weights[first+i*stride+j] * e * e
				}
			}
		}
		return sum
	}), true
}

// Weighted is dense data with a weight W for each cell. Element (r, s) of the
// rows' G is the MTTKRP of W with the products of columns r and s, so that all
// of it runs at the speed of a matrix product, on the dimension tree.
type Weighted struct {
	*Incomplete
	Pool *pool.Pool
	// Products holds W∘X, and Weights holds W.
	Products, Weights layout.Complete
}

// AddRows implements Data.
func (x *Weighted) AddRows(eq *normal.Equations, at Point, mode int) {
	eq.AddB(func(b linalg.Matrix) { at.Pass(x.Products, b, mode, at.Factors) })
	pairs := make([]linalg.Matrix, len(at.Factors))
	for n, f := range at.Factors {
		if n != mode {
			squares := linalg.Borrow[float64](f.Rows, linalg.TriangleSize(f.Cols))
			defer linalg.Return(squares)
			x.Pool.Split(f.Rows, float64(squares.Cols), func(_, lo, hi int) {
				multiplyColumns(squares.RowRange(lo, hi), f.RowRange(lo, hi))
			})
			pairs[n] = *squares
		}
	}
	pairs[mode] = eq.AddTriangles()
	at.Pass(x.Weights, pairs[mode], mode, pairs)
}

// multiplyColumns sets each row of pairs to the lower triangle of aᵀa, by rows,
// for that row a of f.
func multiplyColumns(pairs, f linalg.Matrix) {
	for i := range f.Rows {
		a, to := f.Row(i), pairs.Row(i)
		for r, v := range a {
			for s, w := range a[:r+1] {
				to[s] = v * w
			}
			to = to[r+1:]
		}
	}
}

// Cost implements Data.
func (x *Weighted) Cost(_, rank int) float64 {
	return x.Products.Cost(rank) + x.Weights.Cost(linalg.TriangleSize(rank))
}
