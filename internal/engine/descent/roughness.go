package descent

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A penalty on second differences D makes rough directions far stiffer than smooth ones.
// In a column's square roots u it multiplies the curvature by about I + c·U·DᵀD·U, where
// U = diag(u). With that as RᵀR, the metric M becomes RᵀMR, which is still symmetric.

// roughnessFactors holds R for each column.
type roughnessFactors []blas64.TriangularBand

// factorRoughness returns the factors for the weights c, or none if there are no weights.
func factorRoughness(roots linalg.Matrix, weights []float64) (factors roughnessFactors) {
	const bands = 3
	difference := [bands]float64{1, -2, 1}
	for r, weight := range weights {
		curvature := blas64.SymmetricBand{
			Uplo: blas.Upper, N: roots.Rows, K: bands - 1, Stride: bands, Data: make([]float64, roots.Rows*bands),
		}
		for i := range roots.Rows {
			curvature.Data[i*bands] = 1
		}
		for i := range roots.Rows - 2 {
			for p := range bands {
				for q := p; q < bands; q++ {
					term := difference[p] * roots.At(i+p, r) * difference[q] * roots.At(i+q, r)
					curvature.Data[(i+p)*bands+q-p] += weight * term
				}
			}
		}
		factor, ok := lapack64.Pbtrf(curvature)
		if !ok { // the weight is so large that rounding has lost the identity
			return nil
		}
		factors = append(factors, factor)
	}
	return factors
}

// solve divides each column of a by its R, or by the transpose.
func (factors roughnessFactors) solve(transpose blas.Transpose, a linalg.Matrix) {
	for r, factor := range factors {
		blas64.Tbsv(transpose, factor, blas64.Vector{N: a.Rows, Inc: a.Stride, Data: a.Data[r:]})
	}
}
