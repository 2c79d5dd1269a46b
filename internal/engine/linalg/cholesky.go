package linalg

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// PivotFloor is the share of a diagonal element below which what is left of it
// in a factorisation is rounding error.
const PivotFloor = 1e-13

// Cholesky overwrites the lower triangle of the symmetric matrix g with L, where
// g = LLᵀ, but for the diagonal, which gets the reciprocals of L's. It reports
// false, leaving g spoilt, if g is singular to working precision.
func Cholesky(g Matrix) bool {
	for i := range g.Rows {
		row := g.Row(i)[:i+1]
		for j := range i {
			other := g.Row(j)[:j+1]
			row[j] = (row[j] - longDot(row[:j], other)) * other[j]
		}
		pivot := row[i] - Dot(row[:i], row)
		if !(pivot > PivotFloor*row[i]) {
			return false
		}
		row[i] = 1 / math.Sqrt(pivot)
	}
	return true
}

// Dot returns the inner product of a short x with the start of y.
func Dot(x, y []float64) float64 {
	y = y[:len(x)]
	var even, odd float64
	i := 1
	for ; i < len(x); i += 2 {
		even += x[i-1] * y[i-1]
		odd += x[i] * y[i]
	}
	if i == len(x) {
		even += x[i-1] * y[i-1]
	}
	return even + odd
}

// long is the length from which a call of vector code pays.
const long = 24

func longDot(x, y []float64) float64 {
	if len(x) >= long {
		return floats.Dot(x, y[:len(x)])
	}
	return Dot(x, y)
}

// SolveLower overwrites x with L⁻¹x, for l as Cholesky left it.
func SolveLower(l Matrix, x []float64) {
	for i := range x {
		row := l.Row(i)
		x[i] = (x[i] - longDot(x[:i], row)) * row[i]
	}
}

// SolveUpper overwrites x with L⁻ᵀx.
func SolveUpper(l Matrix, x []float64) {
	for i := len(x) - 1; i >= 0; i-- {
		row := l.Row(i)
		x[i] *= row[i]
		xi := x[i]
		if i >= long {
			floats.AddScaled(x[:i], -xi, row[:i])
			continue
		}
		for j, v := range row[:i] {
			x[j] -= v * xi
		}
	}
}

// InverseRoot sets w so that w·wᵀ is the inverse of the positive semidefinite
// matrix g. If g is singular it reports false, and w·wᵀ is the pseudo-inverse,
// which gives the solutions of least norm.
func InverseRoot(w, g Matrix) (regular bool) {
	n := g.Rows
	l := Borrow[float64](n, n)
	defer Return(l)
	l.CopyFrom(g)
	w.Zero()
	if Cholesky(*l) {
		for i := range n { // row i of L⁻ᵀ solves a system that starts at (i, i)
			row := w.Row(i)[i:]
			row[0] = 1
			SolveLower(l.block(i, i, n-i, n-i), row)
		}
		return true
	}
	values, vectors := Eigen(g)
	scales := make([]float64, n)
	for j, v := range values {
		if v > PivotFloor*values[0] {
			scales[j] = 1 / math.Sqrt(v)
		}
	}
	ScaleColumns(nil, w, vectors, scales)
	return false
}
