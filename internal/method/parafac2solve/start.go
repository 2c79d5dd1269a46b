package parafac2solve

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Diagonalising returns the loadings that make the profiles orthogonal in two sums of the
// samples: the plain one, and one with the given weights. If no profiles overlap, those are
// the true loadings, for almost any weights.
func (c *Core) Diagonalising(rank int, weights []float64) linalg.Matrix {
	const leastShare = 1e-14
	values, vectors := linalg.Eigen(gramOf(c.roots))
	sizes := make([]float64, rank)
	for r := range sizes {
		sizes[r] = math.Sqrt(max(values[r], leastShare*values[0]))
	}
	leading := vectors.ColRange(0, rank)
	whitening := linalg.New(leading.Rows, rank)
	linalg.ScaleColumns(nil, whitening, leading, linalg.Reciprocals(make([]float64, rank), sizes))
	white := linalg.NewProduct(linalg.Form{}, c.roots, whitening)
	weighted := linalg.New(rank, rank)
	for i, weight := range weights {
		linalg.AddScaled(weighted, weight, gramOf(c.blockOf(i, white)))
	}
	_, rotation := linalg.Eigen(weighted)
	linalg.ScaleColumns(nil, leading, leading, sizes)
	return linalg.NewProduct(linalg.Form{}, c.basis, linalg.NewProduct(linalg.Form{}, leading, rotation))
}

// StartFrom returns a start with those loadings, which it takes over. The amounts and
// the cross product are those of the profiles that fit each sample best on its own.
func (c *Core) StartFrom(loadings linalg.Matrix, constraints Constraints) []linalg.Matrix {
	const ridge = 1e-3 // keeps the profiles of a start apart
	rank := loadings.Cols
	if constraints.NonNegativeLoadings && !constraints.FixedLoadings {
		keepLargerSide(loadings)
	}
	normalize(loadings)
	inBasis := linalg.NewProduct(linalg.Form{TransA: true}, c.basis, loadings)
	root := linalg.New(rank, rank)
	linalg.InverseRoot(root, gramOf(loadings))
	unmixing := linalg.NewProduct(linalg.Form{}, inBasis, linalg.NewProduct(linalg.Form{TransB: true}, root, root))
	profiles := linalg.NewProduct(linalg.Form{}, c.roots, unmixing)
	amounts := linalg.New(c.samples(), rank)
	for i := range amounts.Rows {
		copy(amounts.Row(i), linalg.ColumnNorms(c.blockOf(i, profiles)))
	}
	normalize(profiles)
	cross := gramOf(profiles)
	for r := range rank {
		cross.Row(r)[r] = 1 + ridge
	}
	return []linalg.Matrix{Amounts: amounts, CrossRoot: Root(cross), Loadings: loadings}
}

// keepLargerSide replaces each column by its positive part, or by that of its negative if that is larger.
func keepLargerSide(a linalg.Matrix) {
	for r, lean := range Lean(a) {
		for i := range a.Rows {
			a.Row(i)[r] = max(0, math.Copysign(1, lean)*a.At(i, r))
		}
	}
}

// Lean returns Σ v·|v| / Σ v² for each column: 1 if it is nonnegative, and −1 if it is nonpositive.
func Lean(a linalg.Matrix) []float64 {
	leans := make([]float64, a.Cols)
	for i := range a.Rows {
		for r, v := range a.Row(i) {
			leans[r] += v * math.Abs(v)
		}
	}
	floats.Mul(leans, linalg.Reciprocals(make([]float64, a.Cols), linalg.ColumnSquares(nil, a)))
	return leans
}

// normalize scales a's columns to norm 1, unless they are zero, and returns the norms that they had.
func normalize(a linalg.Matrix) []float64 {
	norms := linalg.ColumnNorms(a)
	linalg.ScaleColumns(nil, a, a, linalg.Reciprocals(make([]float64, a.Cols), norms))
	return norms
}

// Split returns a sample's amounts, and scales its part of a model's Profiles to match: to
// columns of norm 1. The amounts have the signs of the model's own.
func (d *Data) Split(i int, matrices []linalg.Matrix) (amounts []float64, profiles linalg.Matrix) {
	profiles = d.RowsOf(i, matrices[Profiles])
	amounts = linalg.ColumnNorms(profiles)
	scales := linalg.Reciprocals(make([]float64, len(amounts)), amounts)
	for r, own := range matrices[Amounts].Row(i) {
		if own < 0 {
			amounts[r] = -amounts[r]
			scales[r] = -scales[r]
		}
	}
	linalg.ScaleColumns(nil, profiles, profiles, scales)
	return amounts, profiles
}
