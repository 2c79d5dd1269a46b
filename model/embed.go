package model

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Embed returns a point for each index of a mode: the rows of U·√Σ, where UΣVᵀ is the
// multilinear part, unfolded along that mode. Unlike the factor's rows, they have angles
// that do not depend on how a fit happened to turn or scale its components.
func (m *Model) Embed(mode int) (*mat.Dense, error) {
	if err := m.checkMode(mode); err != nil {
		return nil, err
	}
	m = m.Real()
	// The unfolding is A·Kᵀ. If KᵀK = SSᵀ, then A·S has the same U and Σ.
	root := scaledEigenvectors(m.Kind.algebra().sliceMetric(m, mode), 0.5)
	rows := linalg.NewProduct(linalg.Form{}, linalg.View(m.Factors[mode]), root)
	gram := linalg.NewProduct(linalg.Form{TransA: true}, rows, rows)
	return linalg.Gonum(linalg.NewProduct(linalg.Form{}, rows, scaledEigenvectors(gram, -0.25))), nil
}

// scaledEigenvectors returns those of a positive semidefinite matrix, each times a power
// of its eigenvalue. Those whose eigenvalue is lost in rounding are zero.
func scaledEigenvectors(g linalg.Matrix, power float64) linalg.Matrix {
	const leastShare = 1e-12
	values, vectors := linalg.Eigen(g)
	scales := make([]float64, len(values))
	for k, v := range values {
		if v > leastShare*values[0] {
			scales[k] = math.Pow(v, power)
		}
	}
	linalg.ScaleColumns(nil, vectors, vectors, scales)
	return vectors
}
