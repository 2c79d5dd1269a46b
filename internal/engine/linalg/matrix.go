// Package linalg is the dense linear algebra of the hot paths: row-major
// matrices, their product on the vector kernels, and small factorisations.
// Shapes that do not agree are a programming error, and panic.
package linalg

import (
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/kernel"
)

// A Mat is a view of a row-major matrix: row i starts at Data[i·Stride].
type Mat[T kernel.Float] struct {
	Rows, Cols, Stride int
	Data               []T
}

// Matrix is the usual Mat.
type Matrix = Mat[float64]

// New returns a matrix of zeros with no gaps between its rows.
func New(rows, cols int) Matrix { return Wrap(rows, cols, memory.Make[float64](rows*cols)) }

// Wrap returns the matrix with no gaps that lies at the start of data.
func Wrap[T kernel.Float](rows, cols int, data []T) Mat[T] {
	return Mat[T]{Rows: rows, Cols: cols, Stride: cols, Data: data[:rows*cols]}
}

// View returns a gonum matrix's storage as a Matrix.
func View(m *mat.Dense) Matrix {
	raw := m.RawMatrix()
	return Matrix{Rows: raw.Rows, Cols: raw.Cols, Stride: raw.Stride, Data: raw.Data}
}

// Gonum returns m's storage as a gonum matrix.
func Gonum(m Matrix) *mat.Dense {
	var d mat.Dense
	d.SetRawMatrix(blas64.General{Rows: m.Rows, Cols: m.Cols, Stride: m.Stride, Data: m.Data})
	return &d
}

// Reshape makes m a matrix of that shape with no gaps, reusing its storage if
// that is large enough. The elements are left undefined.
func (m *Mat[T]) Reshape(rows, cols int) {
	if cap(m.Data) < rows*cols {
		m.Data = memory.Make[T](rows * cols)
	}
	*m = Wrap(rows, cols, m.Data)
}

// Row returns row i.
func (m Mat[T]) Row(i int) []T { return m.Data[i*m.Stride:][:m.Cols] }

// At returns element (i, j).
func (m Mat[T]) At(i, j int) T { return m.Data[i*m.Stride+j] }

// RowRange returns a view of rows lo to hi−1.
func (m Mat[T]) RowRange(lo, hi int) Mat[T] { return m.block(lo, 0, hi-lo, m.Cols) }

// ColRange returns a view of columns lo to hi−1.
func (m Mat[T]) ColRange(lo, hi int) Mat[T] { return m.block(0, lo, m.Rows, hi-lo) }

func (m Mat[T]) block(i, j, rows, cols int) Mat[T] {
	if rows == 0 || cols == 0 {
		return Mat[T]{Rows: rows, Cols: cols}
	}
	return Mat[T]{rows, cols, m.Stride, m.Data[i*m.Stride+j:][:(rows-1)*m.Stride+cols]}
}

// CopyFrom sets m to src, which has the same shape.
func (m Mat[T]) CopyFrom(src Mat[T]) {
	mustAgree(m.Rows == src.Rows && m.Cols == src.Cols)
	if m.Stride == m.Cols && src.Stride == src.Cols {
		copy(m.Data, src.Data)
		return
	}
	for i := range m.Rows {
		copy(m.Row(i), src.Row(i))
	}
}

// TransposeFrom sets m to srcᵀ.
func (m Mat[T]) TransposeFrom(src Mat[T]) {
	mustAgree(m.Rows == src.Cols && m.Cols == src.Rows)
	const band = 16 // rows of src, so that both sides use whole cache lines
	to, wide := any(&m.Data).(*[]float64)
	from, _ := any(&src.Data).(*[]float64)
	for lo := 0; lo < src.Rows && src.Cols > 0; lo += band {
		if wide {
			const width = 64 // columns, so that those lines stay in cache
			for j := 0; j < src.Cols; j += width {
				kernel.Active.Transpose((*to)[j*m.Stride+lo:], m.Stride, (*from)[lo*src.Stride+j:], src.Stride,
					min(band, src.Rows-lo), min(width, src.Cols-j))
			}
			continue
		}
		for j := range src.Cols {
			row := m.Row(j)[lo:min(lo+band, src.Rows)]
			from := lo*src.Stride + j
			for i := range row {
				row[i] = src.Data[from]
				from += src.Stride
			}
		}
	}
}

// Clone returns a copy of m with no gaps.
func (m Mat[T]) Clone() Mat[T] {
	var c Mat[T]
	c.Reshape(m.Rows, m.Cols)
	c.CopyFrom(m)
	return c
}

// Fill sets every element to v.
func (m Mat[T]) Fill(v T) {
	for i := range m.Rows {
		row := m.Row(i)
		for j := range row {
			row[j] = v
		}
	}
}

// Zero sets every element to 0.
func (m Mat[T]) Zero() {
	if m.Stride == m.Cols {
		clear(m.Data)
		return
	}
	m.Fill(0)
}

func mustAgree(ok bool) {
	if !ok {
		panic("linalg: shapes do not agree")
	}
}

// CloneAll returns a copy of each matrix.
func CloneAll(matrices []Matrix) []Matrix {
	clones := make([]Matrix, len(matrices))
	for n, m := range matrices {
		clones[n] = m.Clone()
	}
	return clones
}
