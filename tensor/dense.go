package tensor

import (
	"fmt"
	"iter"

	"github.com/polyad-go/polyad/internal/base/memory"
)

// Dense lists every cell of a tensor. NaN is a missing value.
type Dense struct {
	frame
	values []float64
}

// NewDense returns a tensor over values, which are in row-major order. With
// nil values it allocates zeros, if they fit in memory.
func NewDense(shape []int, values []float64) (*Dense, error) {
	f, err := newFrame(shape)
	if err != nil {
		return nil, err
	}
	cells := Size(shape)
	if values == nil {
		if err := memory.Check("a dense "+FormatShape(shape)+" tensor", 8*cells); err != nil {
			return nil, err
		}
		values = memory.Make[float64](int(cells))
	}
	if float64(len(values)) != cells {
		return nil, fmt.Errorf("a %s tensor has %.0f cells, not %d", FormatShape(shape), cells, len(values))
	}
	return &Dense{f, values}, nil
}

// Values returns the cells in row-major order. Writing to them changes x.
func (x *Dense) Values() []float64 { return x.values }

// At returns one cell. It panics if there is no such cell.
func (x *Dense) At(index ...int) float64 { return x.values[x.offset(index)] }

// Set changes one cell. It panics if there is no such cell.
func (x *Dense) Set(value float64, index ...int) { x.values[x.offset(index)] = value }

func (f *frame) offset(index []int) int {
	f.mustHold(index)
	offset := 0
	for mode, i := range index {
		offset = offset*f.shape[mode] + i
	}
	return offset
}

// All yields every cell in row-major order. It reuses the index slice.
func (x *Dense) All() iter.Seq2[[]int, float64] {
	return func(yield func([]int, float64) bool) {
		index := make([]int, len(x.shape))
		for _, value := range x.values {
			if !yield(index, value) {
				return
			}
			for mode := len(index) - 1; mode >= 0; mode-- {
				index[mode]++
				if index[mode] < x.shape[mode] {
					break
				}
				index[mode] = 0
			}
		}
	}
}

// Missing counts the cells that are NaN.
func (x *Dense) Missing() float64 { return countNaN(x.values) }

// Norm returns the Frobenius norm of the cells that are not missing.
func (x *Dense) Norm() float64 { return norm(x.values) }

// Sum adds the cells that are not missing.
func (x *Dense) Sum() float64 { return sum(x.values) }

func (f *frame) mustHold(index []int) {
	ok := len(index) == len(f.shape)
	for mode := 0; ok && mode < len(index); mode++ {
		ok = index[mode] >= 0 && index[mode] < f.shape[mode]
	}
	if !ok {
		panic(fmt.Sprintf("tensor: no cell %s in a %s tensor", FormatIndex(index), FormatShape(f.shape)))
	}
}
