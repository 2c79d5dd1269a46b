package layout

import (
	"math"
	"slices"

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
}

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

// singleFactors holds float32 copies of the factors that one pass reads, with each column
// scaled to a root mean square near 1, and room for the pass's result.
type singleFactors struct {
	pool   *pool.Pool
	copies []linalg.Mat[float32]
	// undo holds what each column of the result must be multiplied by.
	undo []float64
}

// set copies all factors but a mode's, with zeros up to width columns. It returns the
// room for that mode's result.
func (s *singleFactors) set(factors []linalg.Matrix, mode, rows, rank, width int) linalg.Mat[float32] {
	if s.copies == nil {
		s.copies = make([]linalg.Mat[float32], len(factors))
	}
	s.undo = slices.Repeat([]float64{1}, rank)
	for n, factor := range factors {
		if n != mode {
			for r, size := range narrowColumns(s.pool, &s.copies[n], factor, width) {
				s.undo[r] *= size
			}
		}
	}
	s.copies[mode].Reshape(rows, width)
	return s.copies[mode]
}

// narrowColumns sets dst to src, with each column divided by the size that it returns.
func narrowColumns(p *pool.Pool, dst *linalg.Mat[float32], src linalg.Matrix, width int) (sizes []float64) {
	squares := linalg.New(1, src.Cols)
	linalg.SumInParts(p, squares, src.Rows, 0.2*float64(len(src.Data)), func(sum linalg.Matrix, lo, hi int) {
		sum.Zero()
		const step = 128 // rows, which stay in cache while each panel of columns reads them
		for ; lo < hi; lo += step {
			rows := kernel.Terms{Data: src.Data[lo*src.Stride:], Term: src.Stride}
			kernel.Active.Contract(sum.Data, 0, rows, rows.Data, src.Stride, 1, src.Cols, min(step, hi-lo), true)
		}
	})
	sizes, scales := squares.Data, make([]float64, src.Cols)
	for r, sum := range sizes {
		sizes[r] = powerOfTwo(math.Sqrt(sum / float64(src.Rows)))
		scales[r] = 1 / sizes[r]
	}
	dst.Reshape(src.Rows, width)
	linalg.EachBlock(p, src.Rows, width, 0.4*float64(width), func(lo, hi int) {
		block := linalg.Borrow[float64](hi-lo, width)
		defer linalg.Return(block)
		if width > src.Cols {
			block.Zero()
		}
		linalg.ScaleColumns(nil, block.ColRange(0, src.Cols), src.RowRange(lo, hi), scales)
		kernel.Active.Narrow(dst.Data[lo*width:], block.Data, 1)
	})
	return sizes
}

// widen sets out to scale times a result, with the scaling of the copies undone.
func (s *singleFactors) widen(out linalg.Matrix, result linalg.Mat[float32], scale float64) {
	for r := range s.undo {
		s.undo[r] *= scale
	}
	linalg.EachBlock(s.pool, out.Rows, result.Cols, 0.4*float64(result.Cols), func(lo, hi int) {
		block := linalg.Borrow[float64](hi-lo, result.Cols)
		defer linalg.Return(block)
		kernel.Active.Widen(block.Data, result.RowRange(lo, hi).Data)
		linalg.ScaleColumns(nil, out.RowRange(lo, hi), block.ColRange(0, out.Cols), s.undo)
	})
}

// narrows reports whether a float32 product of scale·values with so many columns is possible,
// and faster than a float64 one. Float64 data must be converted, so that needs enough
// arithmetic for each value.
func narrows(values linalg.Values, scale float64, columns int) bool {
	if values.Single() {
		return inSingleRange(scale)
	}
	return float64(columns) > kernel.Active.SingleFrom
}

// Single implements Narrowable.
func (x *Dense) Single() Complete { return singleDense{x} }

// SinglePays implements Narrowable.
func (x *Dense) SinglePays(rank int) bool {
	return narrows(x.values, x.scale, rank) && x.Cost(rank) >= leastSingleCost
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
