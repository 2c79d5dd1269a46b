package rowsolve

import (
	"math"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// procrustes keeps the columns orthonormal. With a shared G the quadratic term
// is then constant, and the optimum is B's polar factor. With one G a row it
// bounds them all by one diagonal and repeats that step (Kiers 1997).
// If scaled is set, each column may have any length.
type procrustes struct{ scaled bool }

// NeedsWholeFactor implements WholeSolver.
func (procrustes) NeedsWholeFactor() {}

// Solve implements Solver.
func (s procrustes) Solve(p *pool.Pool, b Block) {
	if b.Shared() {
		s.step(p, b.A, b.A, b.B, linalg.DiagonalOf(b.G))
		return
	}
	s.step(p, b.A, b.A, b.A, nil)
	bound := columnBounds(b)
	target := linalg.Borrow[float64](b.A.Rows, b.A.Cols)
	defer linalg.Return(target)
	repeat(mostRounds/5, func() float64 {
		for i := range b.A.Rows {
			a, g := b.A.Row(i), b.Gram(i)
			for r, v := range a {
				target.Row(i)[r] = b.B.At(i, r) - linalg.Dot(a, g.Row(r)) + bound[r]*v
			}
		}
		s.step(p, *target, b.A, *target, bound)
		change := distance(b.A, *target)
		b.A.CopyFrom(*target)
		return change
	})
}

// step sets out, which may be a or b, to orthogonal columns that lower
// Σ ½d[r]·‖column r‖² − column r·bᵣ from its value at a. A nil d is all ones.
// With free lengths it solves for the directions, and then for the lengths.
func (s procrustes) step(p *pool.Pool, out, a, b linalg.Matrix, d []float64) {
	if !s.scaled {
		polar(p, out, b)
		return
	}
	lengths := linalg.ColumnNorms(a)
	directions := linalg.Borrow[float64](b.Rows, b.Cols)
	defer linalg.Return(directions)
	linalg.ScaleColumns(p, *directions, b, lengths)
	polar(p, *directions, *directions)
	lengths = linalg.ColumnProducts(nil, *directions, b)
	for r, v := range d {
		lengths[r] /= v
		if !(v > smallest) {
			lengths[r] = 0
		}
	}
	linalg.ScaleColumns(p, out, *directions, lengths)
}

// columnBounds returns a diagonal that bounds every row's G.
func columnBounds(b Block) []float64 {
	bound, scales := make([]float64, b.A.Cols), make([]float64, b.A.Cols)
	for i := range b.A.Rows {
		g := b.Gram(i)
		inverseRoots(scales, g)
		for r := range bound {
			bound[r] = max(bound[r], diagonalBound(g, scales, r))
		}
	}
	return bound
}

// diagonalBound returns element r of a diagonal matrix d with d − g positive
// semidefinite, given any positive scales.
func diagonalBound(g linalg.Matrix, scales []float64, r int) float64 {
	sum := 0.0
	for k, v := range g.Row(r) {
		sum += math.Abs(v) * scales[k]
	}
	return sum / scales[r]
}

// distance returns ‖a − b‖².
func distance(a, b linalg.Matrix) float64 {
	sum := 0.0
	for i := range a.Rows {
		for r, v := range a.Row(i) {
			sum += (v - b.At(i, r)) * (v - b.At(i, r))
		}
	}
	return sum
}

// polar sets a, which may be b, to the nearest matrix to b with orthonormal
// columns: b·(bᵀb)^−½ where that is accurate, and otherwise by the SVD.
func polar(p *pool.Pool, a, b linalg.Matrix) {
	rank := b.Cols
	gram := linalg.New(rank, rank)
	linalg.Gram(p, gram, b)
	values, vectors := linalg.Eigen(gram)
	if least := values[rank-1]; least < 1e-8*values[0] || least < smallest {
		if u, _, v, ok := linalg.ThinSVD(linalg.Gonum(b)); ok {
			linalg.MulTransB(p, a, linalg.View(u), linalg.View(v))
		}
		return
	}
	again := values[rank-1] < 1e-2*values[0] // the Gram matrix squared the condition
	for r, v := range values {
		values[r] = math.Pow(v, -0.25)
	}
	linalg.ScaleColumns(nil, vectors, vectors, values)
	linalg.MulTransB(nil, gram, vectors, vectors)
	product := linalg.Borrow[float64](b.Rows, rank)
	linalg.Mul(p, *product, b, gram)
	a.CopyFrom(*product)
	linalg.Return(product)
	if again {
		polar(p, a, a)
	}
}
