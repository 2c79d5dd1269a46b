package tensor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// TimesMatrix returns x ×ₙ A, which multiplies each fibre along a mode by A. The
// mode keeps its name, and takes the size of A's rows.
func TimesMatrix[T Tensor](x T, mode int, a mat.Matrix) (T, error) {
	return as[T](timesMatrix(x, mode, a))
}

// TimesVector returns the sum of a mode's slices, weighted by v. It has one mode
// fewer than x.
func TimesVector[T Tensor](x T, mode int, v []float64) (T, error) {
	if len(v) == 0 {
		return as[T](nil, errors.New("the vector is empty"))
	}
	y, err := timesMatrix(x, mode, mat.NewDense(1, len(v), v))
	if err == nil {
		y, err = dropMode(y, mode)
	}
	return as[T](y, err)
}

// Outer returns x ∘ y, which has the modes of x and then those of y. It is dense
// if both are, and otherwise sparse.
func Outer(x, y Tensor) (Tensor, error) { return TimesTensor(x, y, nil, nil) }

// TimesTensor sums the product of x and y over mode xModes[k] of x and yModes[k]
// of y, for each k. The result has x's other modes and then y's. It is dense if
// both are, and otherwise sparse. To sum over every mode, use [Inner].
func TimesTensor(x, y Tensor, xModes, yModes []int) (Tensor, error) {
	if err := cmp.Or(checkOperand(x, xModes...), checkOperand(y, yModes...)); err != nil {
		return nil, err
	}
	if a, b := numbers.Pick(x.Shape(), xModes), numbers.Pick(y.Shape(), yModes); !slices.Equal(a, b) {
		return nil, fmt.Errorf("the modes to sum over have sizes [%s] in one tensor and [%s] in the other",
			FormatShape(a), FormatShape(b))
	}
	xKept := numbers.BelowExcept(len(x.Shape()), xModes...)
	yKept := numbers.BelowExcept(len(y.Shape()), yModes...)
	left, right := frameOf(x).pick(xKept), frameOf(y).pick(yKept)
	f := frame{slices.Concat(left.shape, right.shape), slices.Concat(left.axes, right.axes)}
	if err := CheckShape(f.shape); err != nil {
		return nil, fmt.Errorf("the product: %w", err)
	}
	x, err := inOrder(x, slices.Concat(xKept, xModes))
	if err != nil {
		return nil, err
	}
	y, err = inOrder(y, slices.Concat(yModes, yKept))
	if err != nil {
		return nil, err
	}
	_, xListed := cellsOf(x)
	if _, yListed := cellsOf(y); xListed || yListed {
		return contractSparse(f, x, y, len(xModes))
	}
	z, err := zeros(f)
	if err != nil {
		return nil, err
	}
	shared := numbers.Product(y.Shape()[:len(yModes)])
	multiplySlabs(z.values, x.Values(), y.Values(), numbers.Product(left.shape), shared, numbers.Product(right.shape))
	return z, nil
}

// checkOperand returns an error unless x has those modes and no missing cell.
func checkOperand(x Tensor, modes ...int) error {
	if n := x.Missing(); n > 0 {
		return fmt.Errorf("a product needs every cell, but %.0f are missing", n)
	}
	return CheckModes(modes, len(x.Shape()))
}

// inOrder is permute, but returns x itself if no mode moves.
func inOrder(x Tensor, order []int) (Tensor, error) {
	if slices.IsSorted(order) {
		return x, nil
	}
	return permute(x, order)
}

func timesMatrix(x Tensor, mode int, a mat.Matrix) (Tensor, error) {
	if err := checkOperand(x, mode); err != nil {
		return nil, err
	}
	f := frameOf(x)
	rows, cols := a.Dims()
	if cols != f.shape[mode] {
		return nil, fmt.Errorf("mode %d has size %d, but its multiplier has rows of %d", mode+1, f.shape[mode], cols)
	}
	f.shape[mode] = rows
	f.axes[mode] = Axis{Name: f.axes[mode].Name}
	if _, ok := cellsOf(x); ok {
		return listedTimesMatrix(f, x, mode, a)
	}
	y, err := zeros(f)
	if err != nil {
		return nil, err
	}
	before, after := numbers.Product(f.shape[:mode]), numbers.Product(f.shape[mode+1:])
	if after == 1 {
		multiplySlabs(y.values, x.Values(), mat.DenseCopyOf(a.T()).RawMatrix().Data, before, cols, rows)
	} else {
		multiplySlabs(y.values, mat.DenseCopyOf(a).RawMatrix().Data, x.Values(), rows, cols, after)
	}
	return y, nil
}

// multiplySlabs sets each m×n slab of c to the m×k matrix a times the matching
// k×n slab of b.
func multiplySlabs(c, a, b []float64, m, k, n int) {
	threads := pool.NewHelper()
	defer threads.Close()
	// A pool that is busy with many slabs runs each product on one thread.
	threads.Split(len(c)/(m*n), float64(m*k)*linalg.ElementCost(n), func(_, lo, hi int) {
		for slab := lo; slab < hi; slab++ {
			linalg.Mul(threads, linalg.Wrap(m, n, c[slab*m*n:]), linalg.Wrap(m, k, a), linalg.Wrap(k, n, b[slab*k*n:]))
		}
	})
}

func listedTimesMatrix(f frame, x Tensor, mode int, a mat.Matrix) (Tensor, error) {
	multiplier, err := FromMatrix(a)
	if err != nil {
		return nil, err
	}
	y, err := TimesTensor(x, multiplier, []int{mode}, []int{1})
	if err != nil {
		return nil, err
	}
	last := len(f.shape) - 1
	y, err = inOrder(y, slices.Insert(numbers.BelowExcept(last), mode, last))
	if err != nil {
		return nil, err
	}
	copy(y.Axes(), f.axes)
	if _, ok := x.(*Observed); ok {
		return ToObserved(y)
	}
	return y, nil
}
