package layout

import (
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// SquaredError implements Exact.
func (x *Dense) SquaredError(factors []linalg.Matrix) float64 {
	return x.SumOverBlocks(factors, func(_, _ int, data, model linalg.Matrix) float64 {
		linalg.AddScaled(model, -x.scale, data)
		return kernel.Active.SumSquares(model.Data, 1)
	})
}

// SumOverBlocks returns the sum of f over small blocks that cover the tensor,
// seen as a matrix. f is given where the block's first cell is stored, how far apart its
// rows are stored, the block of data (not scaled) and that of the CP model, which it may overwrite.
func (x *Dense) SumOverBlocks(
	factors []linalg.Matrix, f func(first, stride int, data, model linalg.Matrix) float64,
) float64 {
	factors = numbers.Pick(factors, x.modes)
	if x.values.Stream == nil {
		return x.sumOverHeld(factors, 0, f)
	}
	sum := 0.0
	for slab, part := range x.slabs {
		sum += part.sumOverHeld(rowsOfEach(slab, factors), slab.Start, f)
	}
	return sum
}

// sumOverHeld is SumOverBlocks for values in memory, which are those of the tensor from start
// on. The factors are in the order in which their modes are stored.
func (x *Dense) sumOverHeld(
	factors []linalg.Matrix, start int, f func(first, stride int, data, model linalg.Matrix) float64,
) float64 {
	const width, cells = 512, 1 << 14
	cut, rank := len(x.sizes)-1, factors[0].Cols
	for cut > 1 && numbers.Product(x.sizes[cut:]) < width/8 {
		cut--
	}
	all := x.values.Matrix(0, numbers.Product(x.sizes[:cut]), numbers.Product(x.sizes[cut:]))
	return x.pool.Sum(all.Rows, float64(all.Cols)*(0.5+linalg.ElementCost(rank)), func(top, bottom int) float64 {
		var left, right, transposed, model, data linalg.Matrix
		sum := 0.0
		for j := 0; j < all.Cols; j += width {
			cols := min(width, all.Cols-j)
			right.Reshape(cols, rank)
			khatriRaoRows(right, factors[cut:], j)
			transposed.Reshape(rank, cols)
			transposed.TransposeFrom(right)
			for i := top; i < bottom; i += cells / cols {
				rows := min(cells/cols, bottom-i)
				left.Reshape(rows, rank)
				khatriRaoRows(left, factors[:cut], i)
				model.Reshape(rows, cols)
				linalg.Mul(nil, model, left, transposed)
				sum += f(start+i*all.Cols+j, all.Cols, all.RowRange(i, i+rows).ColRange(j, j+cols).Wide(&data), model)
			}
		}
		return sum
	})
}
