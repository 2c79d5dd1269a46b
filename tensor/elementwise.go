package tensor

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Inner returns Σ x·y over the cells that are missing from neither.
func Inner(x, y Tensor) (float64, error) {
	x, y, err := shorterFirst(x, y)
	if err != nil {
		return 0, err
	}
	if _, dense := x.(*Dense); !dense {
		return sum(listedProducts(x, y)), nil
	}
	return floats.Sum(scan(len(x.Values()), func(lo, hi int) float64 {
		a, b := x.Values()[lo:hi], y.Values()[lo:hi]
		if dot := floats.Dot(a, b); !math.IsNaN(dot) {
			return dot
		}
		return sum(floats.MulTo(make([]float64, hi-lo), a, b))
	})), nil
}

// Hadamard returns the product of x and y cell by cell, with x's axes. A cell
// missing from either is missing. The result is [Observed] if either is, and
// otherwise [Sparse] if either is.
func Hadamard(x, y Tensor) (Tensor, error) {
	f := frameOf(x)
	x, y, err := shorterFirst(x, y)
	if err != nil {
		return nil, err
	}
	old, ok := cellsOf(x)
	if !ok {
		z, err := zeros(f)
		if err != nil {
			return nil, err
		}
		floats.MulTo(z.values, x.Values(), y.Values())
		return z, nil
	}
	holes := countNaN(y.Values())
	cells, err := Cells{old.Index, listedProducts(x, y)}.copyWithRoom(holes)
	if err != nil {
		return nil, err
	}
	if holes > 0 {
		for index, v := range y.All() {
			if math.IsNaN(v) {
				cells.Append(index, v)
			}
		}
	}
	return listedLike(x, f, cells)
}

// shorterFirst orders two tensors of one shape so that their product is zero or
// missing wherever the first lists no cell.
func shorterFirst(x, y Tensor) (first, second Tensor, err error) {
	if !slices.Equal(x.Shape(), y.Shape()) {
		return nil, nil, fmt.Errorf("the shapes %s and %s differ", FormatShape(x.Shape()), FormatShape(y.Shape()))
	}
	_, dense := x.(*Dense)
	if _, observed := y.(*Observed); dense || observed {
		return y, x, nil
	}
	return x, y, nil
}

// listedProducts returns x·y at each cell that x lists.
func listedProducts(x, y Tensor) []float64 {
	products := make([]float64, 0, len(x.Values()))
	for index, v := range x.All() {
		products = append(products, v*y.At(index...))
	}
	return products
}
