package tensor

import (
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
)

// WithValues returns a tensor of x's kind, shape and axes that lists the same
// cells, with other values. It shares x's indices.
func WithValues(x Tensor, values []float64) (Tensor, error) {
	if err := Check(x); err != nil {
		return nil, err
	}
	if len(values) != Len(x) {
		return nil, fmt.Errorf("the tensor lists %d cells, not %d", Len(x), len(values))
	}
	f := frameOf(x)
	switch x := x.(type) {
	case *Sparse:
		return &Sparse{listed{f, Cells{slices.Clone(x.cells.Index), values}}}, nil
	case *Observed:
		return &Observed{listed{f, Cells{slices.Clone(x.cells.Index), values}}}, nil
	}
	return &Dense{frame: f, values: values}, nil
}

// Clone returns a tensor like x whose values and axes can be changed freely.
func Clone(x Tensor) (Tensor, error) {
	if err := memory.Check("a copy of the tensor", 8*float64(Len(x))); err != nil {
		return nil, err
	}
	d, dense := x.(*Dense)
	if !dense {
		return WithValues(x, clone(x.Values()))
	}
	return WithValues(x, d.Storage().rowMajor(d.shape))
}

func clone[T memory.Number](s []T) []T {
	c := memory.Make[T](len(s))
	pool.For(len(s), 1, func(lo, hi int) { copy(c[lo:hi], s[lo:hi]) })
	return c
}

// frameOf returns a copy of x's shape and axes.
func frameOf(x Tensor) frame {
	return frame{shape: slices.Clone(x.Shape()), axes: slices.Clone(x.Axes())}
}
