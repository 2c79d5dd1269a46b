package rowsolve

import (
	"sync/atomic"

	"github.com/polyad-go/polyad/internal/linalg"
	"github.com/polyad-go/polyad/internal/pool"
)

// LeastSquares solves problems with no constraint: aG = b, by Cholesky, or for
// the solution of least norm where G is singular.
type LeastSquares struct {
	// Singular is set once a shared G has been singular.
	Singular atomic.Bool
}

// Solve implements Solver.
func (s *LeastSquares) Solve(p *pool.Pool, b Block) {
	rank := b.A.Cols
	root := linalg.Borrow[float64](rank, rank)
	defer linalg.Return(root)
	if !b.Shared() {
		for i := range b.A.Rows {
			solveRow(b.A.Row(i), b.Gram(i), b.B.Row(i), *root)
		}
		return
	}
	if !linalg.InverseRoot(*root, b.G) {
		s.Singular.Store(true)
	}
	// A = (B·W)·Wᵀ is as accurate as two triangular solves; B·G⁻¹ is not.
	transposed := linalg.Borrow[float64](rank, rank)
	defer linalg.Return(transposed)
	transposed.TransposeFrom(*root)
	linalg.EachBlock(p, b.A.Rows, rank, 2*float64(rank)*linalg.ElementCost(rank), func(lo, hi int) {
		half := linalg.Borrow[float64](hi-lo, rank)
		linalg.Mul(nil, *half, b.B.RowRange(lo, hi), *root)
		linalg.Mul(nil, b.A.RowRange(lo, hi), *half, *transposed)
		linalg.Return(half)
	})
}

// solveRow solves one problem. Rows with fewer observations than the rank are
// common, so a singular G gets a ridge just large enough to factor it: in the
// limit that is the solution of least norm too, at a tenth of the cost.
func solveRow(a []float64, g linalg.Matrix, b []float64, l linalg.Matrix) {
	l.CopyFrom(g)
	if !linalg.Cholesky(l) {
		l.CopyFrom(g)
		ridge := 1e-11 * linalg.Trace(g)
		for r := range a {
			l.Row(r)[r] += ridge
		}
		if !linalg.Cholesky(l) {
			clear(a)
			return
		}
	}
	copy(a, b)
	linalg.SolveLower(l, a)
	linalg.SolveUpper(l, a)
}
