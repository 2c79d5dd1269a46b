package descent

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A penalty on second differences D makes rough directions far stiffer than smooth ones.
// In a column's square roots u it multiplies the curvature by about I + c·U·DᵀD·U, where
// U = diag(u). With that as RᵀR, the metric M becomes RᵀMR, which is still symmetric.

// Roughness describes such a penalty on one factor.
type Roughness struct {
	// Weights holds c for each column, or is nil if there is no penalty.
	Weights []float64
	// Split may cut the factor's Mode. The differences then reach across processes.
	Split *group.Split
	Mode  int
}

// roughnessFactors holds R for each column of the whole factor.
type roughnessFactors struct {
	Roughness
	columns []blas64.TriangularBand
}

// factor returns the factors at this process's rows of the roots, or nil if there is no penalty.
func (penalty Roughness) factor(roots linalg.Matrix) *roughnessFactors {
	if penalty.Weights == nil {
		return nil
	}
	const bands = 3
	difference := [bands]float64{1, -2, 1}
	roots = linalg.Whole(penalty.Split, penalty.Mode, roots, 1)
	factors := &roughnessFactors{Roughness: penalty}
	for r, weight := range penalty.Weights {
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
		factors.columns = append(factors.columns, factor)
	}
	return factors
}

// solve divides each column of a by its R, or by the transpose.
func (f *roughnessFactors) solve(transpose blas.Transpose, a linalg.Matrix) {
	if f == nil {
		return
	}
	whole := linalg.Whole(f.Split, f.Mode, a, 1)
	for r, factor := range f.columns {
		blas64.Tbsv(transpose, factor, blas64.Vector{N: whole.Rows, Inc: whole.Stride, Data: whole.Data[r:]})
	}
	if f.Split.Cuts(f.Mode) {
		a.CopyFrom(linalg.Part(f.Split, f.Mode, whole, a.Rows))
	}
}
