package tensor

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/memory"
)

// ToDense returns x with every cell listed, if that fits in memory: x itself if
// it is dense already.
func ToDense(x Tensor) (*Dense, error) {
	if err := Check(x); err != nil {
		return nil, err
	}
	if d, ok := x.(*Dense); ok {
		return d, nil
	}
	d, err := zeros(frameOf(x))
	if err != nil {
		return nil, err
	}
	if _, ok := x.(*Observed); ok {
		for k := range d.values {
			d.values[k] = math.NaN()
		}
	}
	for index, v := range x.All() {
		d.Set(v, index...)
	}
	return d, nil
}

// ToSparse returns x with its zeros unlisted: x itself if it is sparse already.
// Missing cells stay missing, and so are listed.
func ToSparse(x Tensor) (*Sparse, error) {
	if s, ok := x.(*Sparse); ok {
		return s, nil
	}
	l, err := list(x, isZero)
	if err != nil {
		return nil, err
	}
	return &Sparse{l}, nil
}

// ToObserved returns x with its missing cells unlisted: x itself if it is of
// that kind already. Zeros stay known, and so are listed.
func ToObserved(x Tensor) (*Observed, error) {
	if o, ok := x.(*Observed); ok {
		return o, nil
	}
	l, err := list(x, math.IsNaN)
	if err != nil {
		return nil, err
	}
	return &Observed{l}, nil
}

func isZero(v float64) bool { return v == 0 }

// list returns all the cells of x whose value is not to be left out.
func list(x Tensor, leftOut func(float64) bool) (listed, error) {
	d, err := ToDense(x)
	if err != nil {
		return listed{}, err
	}
	n := 0
	for block := range blocksOf(d) {
		n += len(block) - floats.Count(leftOut, block)
	}
	cells, err := NewCells(len(d.shape), float64(n))
	if err != nil {
		return listed{}, err
	}
	for index, v := range d.All() {
		if !leftOut(v) {
			cells.Append(index, v)
		}
	}
	return listed{frameOf(x), cells}, nil
}

// FromMatrix returns a copy of a as a tensor of order 2.
func FromMatrix(a mat.Matrix) (*Dense, error) {
	rows, cols := a.Dims()
	x, err := NewDense([]int{rows, cols}, nil)
	if err != nil {
		return nil, err
	}
	mat.NewDense(rows, cols, x.values).Copy(a)
	return x, nil
}

// Matrix returns a tensor of order 2 as a matrix over the same values.
func (x *Dense) Matrix() (*mat.Dense, error) {
	if len(x.shape) != 2 {
		return nil, fmt.Errorf("a matrix has 2 modes, not %d", len(x.shape))
	}
	return mat.NewDense(x.shape[0], x.shape[1], x.Values()), nil
}

// cellsOf returns the cells of a tensor that is not dense.
func cellsOf(x Tensor) (cells Cells, ok bool) {
	if l, ok := x.(interface{ Cells() Cells }); ok {
		return l.Cells(), true
	}
	return Cells{}, false
}

// listedLike returns a tensor over cells: observed if x is, and otherwise sparse.
func listedLike(x Tensor, f frame, cells Cells) (y Tensor, err error) {
	if _, ok := x.(*Observed); ok {
		y, err = AdoptObserved(f.shape, cells)
	} else {
		y, err = AdoptSparse(f.shape, cells)
	}
	if err != nil {
		return nil, err
	}
	copy(y.Axes(), f.axes)
	return y, nil
}

// zeros returns a dense tensor of zeros with f's shape and axes.
func zeros(f frame) (*Dense, error) {
	x, err := NewDense(f.shape, nil)
	if err != nil {
		return nil, err
	}
	copy(x.axes, f.axes)
	return x, nil
}

// newMatrix returns a matrix of zeros, if it fits in memory.
func newMatrix(rows, cols float64) (*mat.Dense, error) {
	if err := memory.Check(fmt.Sprintf("a %.0f×%.0f matrix", rows, cols), 8*rows*cols); err != nil {
		return nil, err
	}
	return mat.NewDense(int(rows), int(cols), memory.Make[float64](int(rows*cols))), nil
}
