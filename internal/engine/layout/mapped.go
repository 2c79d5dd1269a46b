package layout

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A CellMap is given a CP model's values at consecutive cells, from first on. It
// overwrites them, and returns a number. It is called from several goroutines.
type CellMap func(first int, model []float64) float64

// The blocks of AddMapped, which stay in the second-level cache with their factors.
const mappedWidth, mappedCells = 512, 24 * 512

// AddMapped returns the sum of f over all cells, and adds the MTTKRPs of the
// tensor that f makes to those of out that are not empty. That tensor exists only
// a block at a time: seen as a matrix it is Y = f(L·Rᵀ), where L and R are
// Khatri-Rao products, and Y·R and Yᵀ·L are the partial tensors of all modes.
// The layout must be row-major, and its values are not read.
func (x *Dense) AddMapped(out, factors []linalg.Matrix, f CellMap) float64 {
	cut, rank := x.evenCut(), factors[0].Cols
	rows, cols := numbers.Product(x.sizes[:cut]), numbers.Product(x.sizes[cut:])
	partial := func(out []linalg.Matrix, size int) *linalg.Matrix {
		if !slices.ContainsFunc(out, func(m linalg.Matrix) bool { return m.Rows > 0 }) {
			size = 0
		}
		return linalg.Borrow[float64](size, rank)
	}
	byRows, byCols := partial(out[:cut], rows), partial(out[cut:], cols)
	defer linalg.Return(byRows)
	defer linalg.Return(byCols)
	cost := float64(cols) * (1 + 2*linalg.ElementCost(rank))
	sums := make([]float64, x.pool.Parts(rows, cost))
	others := make([]*linalg.Matrix, x.pool.Parts(rows, cost))
	x.pool.Split(rows, cost, func(part, top, bottom int) {
		others[part] = byCols
		if part > 0 {
			others[part] = linalg.Borrow[float64](byCols.Rows, rank)
		}
		sums[part] = mapRows(*byRows, *others[part], factors[:cut], factors[cut:], top, bottom, cols, f)
	})
	for _, other := range others[1:] {
		linalg.AddScaled(*byCols, 1, *other)
		linalg.Return(other)
	}
	x.addFinished(out[:cut], factors[:cut], *byRows)
	x.addFinished(out[cut:], factors[cut:], *byCols)
	return floats.Sum(sums)
}

// evenCut returns how many modes to count as rows for the squarest matrix.
func (x *Dense) evenCut() int {
	best := 1
	sides := func(cut int) int { return numbers.Product(x.sizes[:cut]) + numbers.Product(x.sizes[cut:]) }
	for cut := 2; cut < len(x.sizes); cut++ {
		if sides(cut) <= sides(best) {
			best = cut
		}
	}
	return best
}

// mapRows sets rows top to bottom−1 of Y·R, and their share of Yᵀ·L, unless those are empty.
func mapRows(
	byRows, byCols linalg.Matrix, before, after []linalg.Matrix, top, bottom, cols int, f CellMap,
) (sum float64) {
	rank := byRows.Cols
	panels := (cols + mappedWidth - 1) / mappedWidth
	width := min(cols, ((cols+panels-1)/panels+31)&^31)
	height := min(bottom-top, mappedCells/width/24*24)
	left := linalg.Borrow[float64](height, rank)
	right := linalg.Borrow[float64](width, rank)
	transposed := linalg.Borrow[float64](rank, width)
	y := linalg.Borrow[float64](height, width)
	for j := 0; j < cols; j += width {
		n := min(width, cols-j)
		right.Reshape(n, rank)
		khatriRaoRows(*right, after, j)
		transposed.Reshape(rank, n)
		transposed.TransposeFrom(*right)
		for i := top; i < bottom; i += height {
			m := min(height, bottom-i)
			left.Reshape(m, rank)
			khatriRaoRows(*left, before, i)
			y.Reshape(m, n)
			linalg.Mul(nil, *y, *left, *transposed)
			sum += mapBlock(*y, i*cols+j, cols, f)
			if byRows.Rows > 0 {
				linalg.Product(nil, linalg.Form{Add: j > 0}, byRows.RowRange(i, i+m), 1, *y, *right)
			}
			if byCols.Rows > 0 {
				linalg.Product(nil, linalg.Form{TransA: true, Add: i > top}, byCols.RowRange(j, j+n), 1, *y, *left)
			}
		}
	}
	for _, m := range []*linalg.Matrix{left, right, transposed, y} {
		linalg.Return(m)
	}
	return sum
}

// mapBlock calls f on a block whose rows lie stride cells apart in the tensor.
func mapBlock(y linalg.Matrix, first, stride int, f CellMap) (sum float64) {
	step := y.Cols
	if stride == y.Cols {
		step, stride = mappedWidth, mappedWidth
	}
	for run := range slices.Chunk(y.Data[:y.Rows*y.Cols], step) {
		sum += f(first, run)
		first += stride
	}
	return sum
}

// addFinished adds the MTTKRPs that follow from the partial tensor of some modes.
func (x *Dense) addFinished(out, factors []linalg.Matrix, partial linalg.Matrix) {
	for mode, sum := range out {
		switch {
		case sum.Rows == 0:
		case len(out) == 1:
			linalg.AddScaled(sum, 1, partial)
		default:
			part := linalg.Borrow[float64](sum.Rows, sum.Cols)
			reducePartial(x.pool, *part, partial, factors[:mode], factors[mode+1:])
			linalg.AddScaled(sum, 1, *part)
			linalg.Return(part)
		}
	}
}
