package linalg

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/kernel"
)

// AddScaled adds alpha·x to m.
func AddScaled[T kernel.Float](m Mat[T], alpha T, x Mat[T]) {
	mustAgree(m.Rows == x.Rows && m.Cols == x.Cols)
	m, x = flatten(m, x)
	for i := range m.Rows {
		row := m.Row(i)
		if wide := valuesOf(row).Float64; len(wide) > 16 { // gonum has a vector loop
			floats.AddScaled(wide, float64(alpha), valuesOf(x.Row(i)).Float64)
			continue
		}
		for j, v := range x.Row(i)[:len(row)] {
			row[j] += alpha * v
		}
	}
}

// flatten views two matrices as single rows, if neither has gaps.
func flatten[T kernel.Float](a, b Mat[T]) (Mat[T], Mat[T]) {
	if a.Stride != a.Cols || b.Stride != b.Cols {
		return a, b
	}
	return Wrap(1, a.Rows*a.Cols, a.Data), Wrap(1, b.Rows*b.Cols, b.Data)
}

// Inner returns Σ a∘b.
func Inner(p *pool.Pool, a, b Matrix) float64 {
	mustAgree(a.Rows == b.Rows && a.Cols == b.Cols)
	return p.Sum(a.Rows, 0.2*float64(a.Cols), func(lo, hi int) float64 {
		a, b := flatten(a.RowRange(lo, hi), b.RowRange(lo, hi))
		sum := 0.0
		for i := range a.Rows {
			sum += floats.Dot(a.Row(i), b.Row(i))
		}
		return sum
	})
}

// ScaleColumns sets dst, which may be src, to src·diag(scales).
func ScaleColumns(p *pool.Pool, dst, src Matrix, scales []float64) {
	mustAgree(dst.Rows == src.Rows && dst.Cols == src.Cols && len(scales) == src.Cols)
	EachBlock(p, src.Rows, src.Cols, 0.2*float64(src.Cols), func(lo, hi int) {
		terms := kernel.Terms{Data: src.Data[lo*src.Stride:], Row: src.Stride}
		kernel.Active.Contract(dst.Data[lo*dst.Stride:], dst.Stride, terms, scales, 0, hi-lo, src.Cols, 1, false)
	})
}

// Transform overwrites the leading columns of m with m·t.
func Transform(p *pool.Pool, m, t Matrix) {
	if t.Cols == 0 {
		return
	}
	EachBlock(p, m.Rows, m.Cols, float64(m.Cols)*ElementCost(t.Cols), func(lo, hi int) {
		block := Borrow[float64](hi-lo, t.Cols)
		Mul(nil, *block, m.RowRange(lo, hi), t)
		m.RowRange(lo, hi).ColRange(0, t.Cols).CopyFrom(*block)
		Return(block)
	})
}

// EachBlock calls body, in parallel, on ranges of rows small enough to stay in
// cache. A row has cols elements and takes about cost nanoseconds.
func EachBlock(p *pool.Pool, rows, cols int, cost float64, body func(lo, hi int)) {
	step := max(1, 8192/(48*cols)) * 48
	p.Split(rows, cost, func(_, lo, hi int) {
		for ; lo < hi; lo += step {
			body(lo, min(lo+step, hi))
		}
	})
}

// Norm returns the 2-norm of x, free of overflow and underflow. It is NaN or
// Inf if an element is.
func Norm(p *pool.Pool, x []float64) float64 {
	norm := func(scale float64) float64 {
		return math.Sqrt(p.Sum(len(x), 0.1, func(lo, hi int) float64 {
			return kernel.Active.SumSquares(x[lo:hi], scale)
		})) / scale
	}
	switch plain := norm(1); {
	case math.IsInf(plain, 0):
		return norm(0x1p-600)
	case plain < 0x1p-400:
		return norm(0x1p600)
	default:
		return plain
	}
}

// Trace returns the sum of m's diagonal.
func Trace(m Matrix) float64 {
	sum := 0.0
	for i := range m.Rows {
		sum += m.At(i, i)
	}
	return sum
}

// Scale multiplies m by alpha.
func Scale(m Matrix, alpha float64) {
	if m.Rows > 0 && m.Cols > 0 {
		ScaleColumns(nil, m, m, slices.Repeat([]float64{alpha}, m.Cols))
	}
}

// Copy sets dst to src, on several threads if they are large.
func Copy(p *pool.Pool, dst, src Matrix) {
	p.Split(
		src.Rows, 0.2*float64(src.Cols), func(_, lo, hi int) { dst.RowRange(lo, hi).CopyFrom(src.RowRange(lo, hi)) },
	)
}

// Diagonal returns the diagonal matrix with those elements.
func Diagonal(elements []float64) Matrix {
	m := New(len(elements), len(elements))
	for r, v := range elements {
		m.Row(r)[r] = v
	}
	return m
}

// Kronecker returns the Kronecker product of vectors, in which the last one's index runs fastest.
func Kronecker(vectors ...[]float64) []float64 {
	product := []float64{1}
	for _, vector := range vectors {
		next := New(len(product), len(vector))
		for i, v := range product {
			floats.ScaleTo(next.Row(i), v, vector)
		}
		product = next.Data
	}
	return product
}
