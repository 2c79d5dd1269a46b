package layout

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// Narrowable is a layout whose passes can be taken in float32.
type Narrowable interface {
	Complete
	// Single returns the layout with such passes, whose arguments and results are still
	// float64. It is the same value each time. Where they would be slower, or the data's
	// range rules them out, it takes float64 passes.
	Single() Complete
	// SinglePays reports whether they save a good share of a sweep at that rank.
	SinglePays(rank int) bool
	// SingleNoise is about the relative error that they leave in the data's inner product with a model.
	SingleNoise() float64
}

// A NarrowableProjector is to a Projector what Narrowable is to Complete.
type NarrowableProjector interface {
	Projector
	Single() Projector
	SinglePays(ranks []int) bool
	SingleNoise() float64
}

// The noise of float32 passes is mostly that of their sums. A sparse row adds thousands of
// like terms one by one, while the errors of a dense product's many sums average out.
const (
	denseSingleNoise  = 5e-8
	sparseSingleNoise = 5e-7
)

// SingleNoise implements Narrowable.
func (x *Dense) SingleNoise() float64 { return denseSingleNoise }

// SingleNoise implements Narrowable.
func (x *Sparse) SingleNoise() float64 { return sparseSingleNoise }

// leastSingleCost is the nanoseconds of a pass below which float32 saves nothing worth having.
const leastSingleCost = 2e5

// inSingleRange reports whether float32 has room for sums of products of data whose norm
// is about 1/scale.
func inSingleRange(scale float64) bool { return math.Abs(float64(math.Ilogb(scale))) <= 40 }

// powerOfTwo returns the greatest one that is at most v, or 1 if v is not a positive number.
// Scaling by it rounds nothing.
func powerOfTwo(v float64) float64 {
	if !(v > 0 && v <= math.MaxFloat64) {
		return 1
	}
	return math.Ldexp(1, math.Ilogb(v))
}

// narrows reports whether a float32 product of scale·values with so many columns is possible,
// and faster than a float64 one. Float64 data must be converted, so that needs enough
// arithmetic for each value. A stream's pace is set by reading it.
func narrows(values linalg.Values, scale float64, columns int) bool {
	if values.Stream != nil {
		return false
	}
	if values.Single() {
		return inSingleRange(scale)
	}
	return float64(columns) > kernel.Active.SingleFrom
}

// Single implements Narrowable.
func (x *Dense) Single() Complete { return singleDense{x} }

// SinglePays implements Narrowable. Copying a factor's row costs what float32 saves on many cells.
func (x *Dense) SinglePays(rank int) bool {
	const cellsPerRow = 100
	worthCopying := x.values.Len() >= cellsPerRow*numbers.Sum(x.shape) && x.Cost(rank) >= leastSingleCost
	return worthCopying && narrows(x.values, x.scale, rank)
}

type singleDense struct{ *Dense }

func (x singleDense) MTTKRP(out linalg.Matrix, mode int, factors []linalg.Matrix) {
	if !narrows(x.values, x.scale, out.Cols) {
		x.Dense.MTTKRP(out, mode, factors)
		return
	}
	alpha := passScale(x.values, x.scale)
	result := x.narrowed.set(factors, mode, out.Rows, out.Cols, out.Cols)
	densePass[float32]{x.Dense, alpha}.mttkrp(result, mode, x.narrowed.copies)
	x.narrowed.widen(out, result, x.scale/alpha)
}

// passScale returns the part of the data's scale that a float32 pass must apply itself.
func passScale(values linalg.Values, scale float64) float64 {
	if values.Single() {
		return 1
	}
	return powerOfTwo(scale)
}

// Single implements Narrowable.
func (x *Sparse) Single() Complete { return singleSparse{x} }

// SinglePays implements Narrowable.
func (x *Sparse) SinglePays(rank int) bool {
	return singleEntriesPay(x.shape, x.scale, x.entries, rank)
}

// singleEntriesPay is SinglePays for listed entries. Copying a factor's row costs about as much as a few.
func singleEntriesPay(shape []int, scale float64, entries, rank int) bool {
	const entriesPerRow, leastRank = 24, 5
	cost := float64(entries) * entryCost(len(shape), rank)
	worthCopying := entries >= entriesPerRow*numbers.Sum(shape) && cost >= leastSingleCost
	return entriesNarrow(shape, scale) && worthCopying && rank >= leastRank && !math.IsInf(kernel.Active.SingleFrom, 1)
}

// entriesNarrow reports whether float32 has room for the products of an entry's value and rows.
func entriesNarrow(shape []int, scale float64) bool {
	const mostModes = 6
	return inSingleRange(scale) && len(shape) <= mostModes
}

type singleSparse struct{ *Sparse }

func (x singleSparse) MTTKRP(out linalg.Matrix, mode int, factors []linalg.Matrix) {
	if !entriesNarrow(x.shape, x.scale) {
		x.Sparse.MTTKRP(out, mode, factors)
		return
	}
	result := x.narrowed.set(factors, mode, out.Rows, out.Cols, kernel.Active.PaddedWidth(out.Cols))
	sparsePass(x.Sparse, result, 1, mode, x.narrowed.copies)
	x.narrowed.widen(out, result, x.scale)
}

// Single implements NarrowableProjector.
func (x *DenseProjector) Single() Projector { return singleProjector{x} }

// SinglePays implements NarrowableProjector.
func (x *DenseProjector) SinglePays(ranks []int) bool {
	rank := slices.Min(ranks)
	return narrows(x.data.Stored(), x.scale, rank) && float64(x.data.Len())*linalg.ElementCost(rank) >= leastSingleCost
}

// SingleNoise implements NarrowableProjector.
func (x *DenseProjector) SingleNoise() float64 { return denseSingleNoise }

type singleProjector struct{ *DenseProjector }

func (x singleProjector) Project(mode int, factors []linalg.Matrix, visit func(part, first int, y linalg.Matrix)) {
	visit(0, 0, x.unfold(x.projection(mode, factors, true), mode))
}

// singleMultiplier takes products with u in float32, and widens them while they are in cache.
func (x *DenseProjector) singleMultiplier(u linalg.Matrix) multiplier {
	const blockElements = 1 << 15
	var narrowed linalg.Mat[float32]
	alpha := passScale(x.data.Stored(), x.scale)
	undo := narrowColumns(x.pool, &narrowed, u, u.Cols)
	floats.Scale(x.scale/alpha, undo)
	step := max(blockElements/u.Cols/48, 1) * 48
	return func(p *pool.Pool, form linalg.Form, out linalg.Matrix, data linalg.Stored) {
		operand := data.RowRange
		if form.TransA {
			operand = data.ColRange
		}
		p.Split(out.Rows, float64(u.Rows)*linalg.ElementCost(u.Cols), func(_, lo, end int) {
			block := linalg.Borrow[float32](min(step, end-lo), u.Cols)
			defer linalg.Return(block)
			for ; lo < end; lo += step {
				hi := min(lo+step, end)
				linalg.StoredProduct(nil, form, block.RowRange(0, hi-lo), alpha, operand(lo, hi), narrowed)
				widenColumns(nil, out.RowRange(lo, hi), *block, undo)
			}
		})
	}
}
