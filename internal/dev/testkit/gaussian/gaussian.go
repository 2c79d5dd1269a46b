// Package gaussian draws standard normal test data. It is apart from testkit so that
// the packages below linalg can use that one.
package gaussian

import (
	"math/rand/v2"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Fill draws the values afresh.
func Fill(rng *rand.Rand, values []float64) {
	for k := range values {
		values[k] = rng.NormFloat64()
	}
}

// Values draws n values.
func Values(rng *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	Fill(rng, values)
	return values
}

// Matrix draws a matrix, row by row.
func Matrix(rng *rand.Rand, rows, cols int) linalg.Matrix {
	m := linalg.New(rows, cols)
	Fill(rng, m.Data)
	return m
}

// Factors draws a matrix of that rank for each mode.
func Factors(rng *rand.Rand, shape []int, rank int) []linalg.Matrix {
	factors := make([]linalg.Matrix, len(shape))
	for mode, size := range shape {
		factors[mode] = Matrix(rng, size, rank)
	}
	return factors
}
