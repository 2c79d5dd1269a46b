package tensor

import (
	"fmt"
	"iter"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Dense lists every cell of a tensor. NaN is a missing value.
type Dense struct {
	frame
	// One of these holds the cells: values if they are float64s in row-major order.
	values []float64
	other  *convertible
}

// NewDense returns a tensor over values, which are in row-major order. With
// nil values it allocates zeros, if they fit in memory.
func NewDense(shape []int, values []float64) (*Dense, error) {
	if values == nil && CheckShape(shape) == nil {
		cells := Size(shape)
		if err := memory.Check("a dense "+FormatShape(shape)+" tensor", 8*cells); err != nil {
			return nil, err
		}
		values = memory.Make[float64](int(cells))
	}
	return NewDenseOver(shape, Storage{Float64: values})
}

// Values returns the cells in row-major order. Writing to them changes x.
//
// A tensor of float32s, in column-major order or over a [Stream] first moves its cells to such a
// slice for good, and lets go of its [Storage]. [Dense.CopyValues], [Len] and [FirstWhere]
// read it without that.
func (x *Dense) Values() []float64 {
	if x.other != nil {
		return x.other.convert(x.shape)
	}
	return x.values
}

// At returns one cell. It panics if there is no such cell.
func (x *Dense) At(index ...int) float64 {
	if x.other == nil {
		return x.values[x.offset(index)]
	}
	x.mustHold(index)
	s := x.Storage()
	return s.values().At(s.place(x.shape, index))
}

// Set changes one cell, as a write to [Dense.Values] does. It panics if there is no such cell.
func (x *Dense) Set(value float64, index ...int) { x.Values()[x.offset(index)] = value }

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
		for block := range blocksOf(x) {
			for _, value := range block {
				if !yield(index, value) {
					return
				}
				advance(index, x.shape)
			}
		}
	}
}

// advance moves an index on to the next cell in row-major order.
func advance(index, shape []int) {
	for mode := len(index) - 1; mode >= 0; mode-- {
		index[mode]++
		if index[mode] < shape[mode] {
			return
		}
		index[mode] = 0
	}
}

// Missing counts the cells that are NaN.
func (x *Dense) Missing() float64 {
	if IsStreamed(x) {
		return x.other.measures().missing
	}
	return floats.Sum(measureChunks(x.Storage().values(), countNaN))
}

// Norm returns the Frobenius norm of the cells that are not missing.
func (x *Dense) Norm() float64 {
	if IsStreamed(x) {
		return x.other.measures().norm
	}
	return linalg.Norm(nil, measureChunks(x.Storage().values(), chunkNorm))
}

// Sum adds the cells that are not missing.
func (x *Dense) Sum() float64 {
	if IsStreamed(x) {
		return x.other.measures().sum
	}
	return floats.Sum(measureChunks(x.Storage().values(), sum))
}

// measureChunks returns a measure of each chunk of some values.
func measureChunks[T any](values linalg.Values, measure func([]float64) T) []T {
	return scan(values.Len(), func(lo, hi int) T {
		buffer := linalg.Borrow[float64](0, 0)
		defer linalg.Return(buffer)
		return measure(values.Matrix(lo, 1, hi-lo).Wide(buffer).Data)
	})
}

func (f *frame) mustHold(index []int) {
	ok := len(index) == len(f.shape)
	for mode := 0; ok && mode < len(index); mode++ {
		ok = index[mode] >= 0 && index[mode] < f.shape[mode]
	}
	if !ok {
		panic(fmt.Sprintf("tensor: no cell %s in a %s tensor", FormatIndex(index), FormatShape(f.shape)))
	}
}
