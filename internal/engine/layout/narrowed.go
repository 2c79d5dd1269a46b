package layout

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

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
	floats.Scale(scale, s.undo)
	widenColumns(s.pool, out, result, s.undo)
}

// widenColumns sets dst to the leading columns of src, each times its scale.
func widenColumns(p *pool.Pool, dst linalg.Matrix, src linalg.Mat[float32], scales []float64) {
	linalg.EachBlock(p, dst.Rows, src.Cols, 0.4*float64(src.Cols), func(lo, hi int) {
		block := linalg.Borrow[float64](hi-lo, src.Cols)
		defer linalg.Return(block)
		kernel.Active.Widen(block.Data, src.RowRange(lo, hi).Data)
		linalg.ScaleColumns(nil, dst.RowRange(lo, hi), block.ColRange(0, dst.Cols), scales)
	})
}
