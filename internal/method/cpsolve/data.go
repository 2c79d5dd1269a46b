package cpsolve

import (
	"math"
	"sync"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
)

// Data is a tensor under a squared error, Σ w·(x − m)² over its cells.
type Data interface {
	// AddRows adds the row problems of a mode.
	AddRows(eq *normal.Equations, at Point, mode int)
	// SquaredError returns the sum, and Exact().
	SquaredError(at Point) (sum float64, exact bool)
	// Exact reports whether that sum is taken cell by cell, free of cancellation.
	Exact() bool
	// Cost is about how many nanoseconds one thread takes to build a mode's rows.
	Cost(mode, rank int) float64
}

// Complete is data with one weight for all cells, so that all rows share one G.
type Complete struct {
	Pool   *pool.Pool
	Layout layout.Complete
	Weight float64
	// SquaredNorm is that of the layout, without the weight. Of layouts that
	// several processes hold, only the sum need be right.
	SquaredNorm float64
}

// AddRows implements Data: b is the MTTKRP, and G the product of the other Grams.
func (x *Complete) AddRows(eq *normal.Equations, at Point, mode int) {
	eq.AddB(func(b linalg.Matrix) {
		at.Pass(x.layoutAt(at), b, mode, at.Factors)
		if x.Weight != 1 {
			linalg.Scale(b, x.Weight)
		}
	})
	addEveryCell(eq, at, mode, x.Weight)
}

// addEveryCell adds the G of all cells, each with that weight.
func addEveryCell(eq *normal.Equations, at Point, mode int, weight float64) {
	gamma := linalg.Borrow[float64](eq.G.Rows, eq.G.Cols)
	defer linalg.Return(gamma)
	at.gamma(*gamma, mode)
	linalg.AddScaled(eq.G, weight, *gamma)
}

// Exact implements Data.
func (x *Complete) Exact() bool {
	_, exact := x.Layout.(layout.Exact)
	return exact
}

// SquaredError implements Data.
func (x *Complete) SquaredError(at Point) (float64, bool) {
	if exact, ok := x.Layout.(layout.Exact); ok {
		return x.Weight * exact.SquaredError(at.Factors), true
	}
	return x.expandedError(at), false
}

// expandedError returns the sum as ‖X‖² − 2⟨X,M⟩ + ‖M‖², from one MTTKRP in float64.
func (x *Complete) expandedError(at Point) float64 {
	mode := x.Layout.AnyMode()
	b := linalg.Borrow[float64](at.Factors[mode].Rows, at.Factors[mode].Cols)
	defer linalg.Return(b)
	at.Pass(x.Layout, *b, mode, at.Factors)
	norm, _ := at.squaredNorm()
	return x.Weight * (x.SquaredNorm - 2*linalg.Inner(x.Pool, *b, at.Factors[mode]) + norm)
}

// Cost implements Data.
func (x *Complete) Cost(_, rank int) float64 { return x.Layout.Cost(rank) }

// Listed is data of which only the listed entries count.
type Listed struct {
	Pool          *pool.Pool
	Slices        *layout.Slices
	Weight, Scale float64

	// others holds, for each mode of a matrix, its normal.OtherIndex once that is needed.
	others [2]struct {
		once  sync.Once
		index []int32
	}
}

func (x *Listed) rows(at Point, mode int) normal.Listed {
	rows := x.Slices.Mode(mode)
	return normal.Listed{Rows: rows, Gather: rows.Gatherer(at.Factors), Weight: x.Weight, Scale: x.Scale}
}

// AddRows implements Data.
func (x *Listed) AddRows(eq *normal.Equations, at Point, mode int) {
	rows := x.rows(at, mode)
	if eq.Implicit && len(at.Factors) == 2 {
		other := &x.others[mode]
		other.once.Do(func() { other.index = normal.OtherIndex(x.Pool, rows.Rows, 1-mode) })
		rows.Other, rows.Index = at.Factors[1-mode], other.index
	}
	eq.AddOwn(rows)
}

// Exact implements Data.
func (x *Listed) Exact() bool { return true }

// SquaredError implements Data.
func (x *Listed) SquaredError(at Point) (float64, bool) {
	mode := x.Slices.AnyMode()
	return x.rows(at, mode).SquaredError(x.Pool, at.Factors[mode]), true
}

// Cost implements Data.
func (x *Listed) Cost(mode, rank int) float64 {
	return float64(x.Slices.Mode(mode).Len()) * normal.EntryCost(rank)
}

// Amended is complete data in which some cells have another weight, such as 0
// for a hole. They are listed with the difference, so that a few holes cost little.
type Amended struct {
	Whole   *Complete
	Changes *Listed
	// Cells, if not nil, holds the same data for an exact error.
	Cells *Incomplete
}

// AddRows implements Data.
func (x *Amended) AddRows(eq *normal.Equations, at Point, mode int) {
	x.Whole.AddRows(eq, at, mode)
	x.Changes.AddRows(eq, at, mode)
}

// Exact implements Data.
func (x *Amended) Exact() bool { return x.Cells != nil }

// SquaredError implements Data.
func (x *Amended) SquaredError(at Point) (float64, bool) {
	if x.Cells != nil {
		return x.Cells.SquaredError(at)
	}
	whole, _ := x.Whole.SquaredError(at)
	changes, _ := x.Changes.SquaredError(at)
	return whole + changes, false
}

// Cost implements Data.
func (x *Amended) Cost(mode, rank int) float64 {
	return x.Whole.Cost(mode, rank) + x.Changes.Cost(mode, rank)
}

// WeightedZeros is sparse data whose zeros have a Weight of their own, as in Hu, Koren and
// Volinsky (ICDM 2008). All cells count as such zeros, and Changes lists the others with the
// difference in weight. Its values are scaled so that it gives the whole of b.
type WeightedZeros struct {
	Weight  float64
	Changes *Listed
	// SquaredNorm is the error of the zero model, shared out as for Complete.
	SquaredNorm float64
}

// AddRows implements Data.
func (x *WeightedZeros) AddRows(eq *normal.Equations, at Point, mode int) {
	addEveryCell(eq, at, mode, x.Weight)
	x.Changes.AddRows(eq, at, mode)
}

// Exact implements Data.
func (x *WeightedZeros) Exact() bool { return false }

// SquaredError implements Data.
func (x *WeightedZeros) SquaredError(at Point) (float64, bool) {
	mode := x.Changes.Slices.AnyMode()
	norm, _ := at.squaredNorm()
	return x.SquaredNorm + x.Weight*norm + x.Changes.rows(at, mode).Value(x.Changes.Pool, at.Factors[mode]), false
}

// Cost implements Data.
func (x *WeightedZeros) Cost(mode, rank int) float64 { return x.Changes.Cost(mode, rank) }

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
