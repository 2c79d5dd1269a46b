package tensor

import (
	"errors"
	"fmt"
	"math"
)

// Stack returns the three-way tensor whose slices along the first mode are the matrices,
// which must have the same number of columns. Those with fewer rows than the longest end in
// missing cells. The other two modes take the longest one's axes.
func Stack(matrices ...*Dense) (*Dense, error) {
	if len(matrices) == 0 {
		return nil, errors.New("there are no matrices to stack")
	}
	longest := matrices[0]
	for i, x := range matrices {
		if err := Check(x); err != nil {
			return nil, err
		}
		if len(x.Shape()) != 2 || x.Shape()[1] != matrices[0].Shape()[1] {
			return nil, fmt.Errorf("slice %d is %s, but each must be a matrix with as many columns as the first",
				i+1, FormatShape(x.Shape()))
		}
		if x.Shape()[0] > longest.Shape()[0] {
			longest = x
		}
	}
	stacked, err := NewDense(append([]int{len(matrices)}, longest.Shape()...), nil)
	if err != nil {
		return nil, err
	}
	copy(stacked.Axes()[1:], longest.Axes())
	size := Len(longest)
	for i, x := range matrices {
		slice := stacked.Values()[i*size:][:size]
		x.CopyValues(slice[:Len(x)], 0)
		for k := Len(x); k < size; k++ {
			slice[k] = math.NaN()
		}
	}
	return stacked, nil
}
