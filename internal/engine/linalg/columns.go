package linalg

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/kernel"
)

// Repeated returns a view, not to be written, in which one row stands that many times.
func Repeated(row []float64, times int) Matrix { return Matrix{Rows: times, Cols: len(row), Data: row} }

// ColumnSums returns the sum of a's rows.
func ColumnSums(p *pool.Pool, a Matrix) []float64 {
	return ColumnProducts(p, a, Repeated(slices.Repeat([]float64{1}, a.Cols), a.Rows))
}

// ColumnMeans returns the mean of a's rows.
func ColumnMeans(a Matrix) []float64 {
	means := ColumnSums(nil, a)
	floats.Scale(1/float64(a.Rows), means)
	return means
}

// ColumnSquares returns the squared norms of a's columns.
func ColumnSquares(p *pool.Pool, a Matrix) []float64 { return ColumnProducts(p, a, a) }

// ColumnNorms returns the norms of a's columns, whose squares must not overflow.
func ColumnNorms(a Matrix) []float64 {
	norms := ColumnSquares(nil, a)
	for r, squares := range norms {
		norms[r] = math.Sqrt(squares)
	}
	return norms
}

// ColumnProducts returns the inner product of each column of a with that of b.
func ColumnProducts(p *pool.Pool, a, b Matrix) []float64 {
	sum := New(1, a.Cols)
	SumInParts(p, sum, a.Rows, float64(a.Rows)*(1+0.2*float64(a.Cols)), func(own Matrix, lo, hi int) {
		kernel.Active.Contract(own.Data, 0, kernel.Terms{Data: a.Data[lo*a.Stride:], Term: a.Stride},
			b.Data[lo*b.Stride:], b.Stride, 1, a.Cols, hi-lo, false)
	})
	return sum.Data
}

// DiagonalOf returns a copy of a square matrix's diagonal.
func DiagonalOf(g Matrix) []float64 {
	d := make([]float64, g.Rows)
	for r := range d {
		d[r] = g.At(r, r)
	}
	return d
}
