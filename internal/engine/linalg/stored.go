package linalg

import (
	"math"
	"unsafe"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/kernel"
)

// Values are a tensor's data in the form in which it is kept. Only one field is set.
// They are read a block at a time, so that they need never be converted whole.
type Values struct {
	Float64 []float64
	Float32 []float32
	Stream  Stream
}

// Len returns the number of values.
func (v Values) Len() int {
	if v.Stream != nil {
		return v.Stream.Len()
	}
	return len(v.Float64) + len(v.Float32)
}

// isWide reports whether they are held in float64, and so can be used where they lie.
func (v Values) isWide() bool { return v.Float32 == nil && v.Stream == nil }

// Single reports whether they are float32.
func (v Values) Single() bool { return v.Float32 != nil }

// Slice returns the values lo to hi−1.
func (v Values) Slice(lo, hi int) Values {
	switch {
	case v.Single():
		return Values{Float32: v.Float32[lo:hi]}
	case v.Stream != nil:
		return Values{Stream: section{v.Stream, lo, hi}}
	}
	return Values{Float64: v.Float64[lo:hi]}
}

// At returns one value.
func (v Values) At(k int) float64 {
	switch {
	case v.Single():
		return float64(v.Float32[k])
	case v.Stream != nil:
		value := make([]float64, 1)
		readStream(v.Stream, value, k)
		return value[0]
	}
	return v.Float64[k]
}

// Read sets dst to the values from first on.
func (v Values) Read(dst []float64, first int) {
	switch {
	case v.Single():
		kernel.Active.Widen(dst, v.Float32[first:][:len(dst)])
	case v.Stream != nil:
		readStream(v.Stream, dst, first)
	default:
		copy(dst, v.Float64[first:][:len(dst)])
	}
}

// valuesBlock is how many values are widened at a time: they stay in the first-level cache.
const valuesBlock = 1 << 11

// EachBlock calls use on consecutive blocks that cover the values, which it must not change.
func (v Values) EachBlock(use func(block []float64)) {
	if v.isWide() {
		use(v.Float64)
		return
	}
	step := valuesBlock
	if v.Stream != nil {
		step = streamBlock
	}
	buffer := Borrow[float64](1, step)
	defer Return(buffer)
	for lo := 0; lo < v.Len(); lo += step {
		block := buffer.Data[:min(step, v.Len()-lo)]
		v.Read(block, lo)
		use(block)
	}
}

// Sum returns the total of f over blocks that cover the values, given its nanoseconds for each.
func (v Values) Sum(p *pool.Pool, cost float64, f func(block []float64) float64) float64 {
	return p.Sum(v.Len(), cost, func(lo, hi int) (sum float64) {
		v.Slice(lo, hi).EachBlock(func(block []float64) { sum += f(block) })
		return sum
	})
}

// Norm is the function [Norm] for values that are held in either precision.
func (v Values) Norm(p *pool.Pool) float64 {
	if !v.Single() {
		return Norm(p, v.Float64)
	}
	// The square of any float32 is a normal float64.
	return math.Sqrt(v.Sum(p, 0.1, func(block []float64) float64 { return kernel.Active.SumSquares(block, 1) }))
}

// Matrix returns the matrix with no gaps that starts at value first.
func (v Values) Matrix(first, rows, cols int) Stored {
	return Stored{Rows: rows, Cols: cols, Stride: cols, Values: v.Slice(first, first+rows*cols)}
}

// place returns the address of the first value, and the size of each.
func (v Values) place() (address uintptr, size int) {
	if v.Single() {
		return uintptr(unsafe.Pointer(&v.Float32[0])), 4
	}
	return uintptr(unsafe.Pointer(&v.Float64[0])), 8
}

// valuesAs returns the values if their type is T, and otherwise nil.
func valuesAs[T kernel.Float](v Values) []T {
	if same, ok := any(&v.Float64).(*[]T); ok {
		return *same
	}
	return *any(&v.Float32).(*[]T)
}

// Stored is a [Mat] of data, in any of the forms of [Values].
type Stored struct {
	Rows, Cols, Stride int
	Values             Values
}

// RowRange returns a view of rows lo to hi−1, of which there must be some.
func (m Stored) RowRange(lo, hi int) Stored { return m.block(lo, 0, hi-lo, m.Cols) }

// ColRange returns a view of columns lo to hi−1, of which there must be some.
func (m Stored) ColRange(lo, hi int) Stored { return m.block(0, lo, m.Rows, hi-lo) }

func (m Stored) block(i, j, rows, cols int) Stored {
	first := i*m.Stride + j
	return Stored{rows, cols, m.Stride, m.Values.Slice(first, first+(rows-1)*m.Stride+cols)}
}

// Wide returns the matrix in float64: where it lies if it can, and otherwise in buffer.
func (m Stored) Wide(buffer *Matrix) Matrix {
	if m.Values.isWide() {
		return Matrix{m.Rows, m.Cols, m.Stride, m.Values.Float64}
	}
	buffer.Reshape(m.Rows, m.Cols)
	m.convert(Values{Float64: buffer.Data}, 1)
	return *buffer
}

// convert writes the matrix, with no gaps, to values of another form. It scales what it narrows.
func (m Stored) convert(to Values, scale float64) {
	if m.Stride == m.Cols {
		m.Rows, m.Cols = 1, m.Rows*m.Cols
	}
	for i := range m.Rows {
		if to.Single() {
			kernel.Active.Narrow(to.Float32[i*m.Cols:], m.Values.Float64[i*m.Stride:][:m.Cols], scale)
		} else {
			m.Values.Read(to.Float64[i*m.Cols:][:m.Cols], i*m.Stride)
		}
	}
}

// valuesOf returns a slice as Values.
func valuesOf[T kernel.Float](data []T) Values {
	if wide, ok := any(&data).(*[]float64); ok {
		return Values{Float64: *wide}
	}
	return Values{Float32: *any(&data).(*[]float32)}
}
