// Package spectral finds the leading left singular vectors of a tensor's
// unfoldings, without forming them.
//
// It works with the Gram matrix YYᵀ of an unfolding Y: explicitly where that is
// cheap, and otherwise by iteration on its products. So singular values below
// about 10⁻⁷ of the largest are not resolved, and count as zero. Results repeat
// exactly for a given number of threads.
package spectral

import (
	"math"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Resolution is the share of a Gram matrix's largest eigenvalue below which the
// others are rounding error.
const Resolution = 1e-14

// Effort lets a caller that knows the answer roughly, or needs it only roughly,
// save work. The zero value asks for full accuracy.
type Effort struct {
	// Start has columns that nearly span the answer, or none.
	Start linalg.Matrix
	// Tolerance is the residual of an eigenvector, relative to its eigenvalue, at
	// which iteration stops.
	Tolerance float64
	// Products limits the products with the Gram matrix.
	Products int
}

// singularPairs turns eigenpairs of a Gram matrix into singular pairs.
func singularPairs(vectors linalg.Matrix, values []float64) (linalg.Matrix, []float64) {
	singular := make([]float64, resolved(values[:vectors.Cols]))
	for j := range singular {
		singular[j] = math.Sqrt(values[j])
	}
	if len(singular) < vectors.Cols || vectors.Stride != vectors.Cols {
		vectors = vectors.ColRange(0, len(singular)).Clone()
	}
	SettleSigns(vectors)
	return vectors, singular
}

// resolved counts the leading eigenvalues that are more than rounding error.
func resolved(values []float64) int {
	for j, v := range values {
		if !(v > Resolution*values[0]) {
			return j
		}
	}
	return len(values)
}

// SettleSigns makes each column's largest element positive, and returns the
// signs by which it multiplied them. Of elements that differ only by rounding,
// the first decides.
func SettleSigns(m linalg.Matrix) []float64 {
	signs := make([]float64, m.Cols)
	if m.Cols == 0 {
		return signs
	}
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			if math.Abs(v) > (1+1e-6)*math.Abs(signs[j]) {
				signs[j] = v
			}
		}
	}
	for j, largest := range signs {
		signs[j] = math.Copysign(1, largest)
	}
	linalg.ScaleColumns(nil, m, m, signs)
	return signs
}
