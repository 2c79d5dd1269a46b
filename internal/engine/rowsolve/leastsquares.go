package rowsolve

import (
	"sync/atomic"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// LeastSquares solves problems with no constraint: aG = b, by Cholesky, or for
// the solution of least norm where G is singular.
type LeastSquares struct {
	// Singular is set once a shared G has been singular.
	Singular atomic.Bool
}

// Solve implements Solver.
func (s *LeastSquares) Solve(p *pool.Pool, b Block) { s.solve(p, b, false) }

// Draw replaces each row of A, which holds standard normal noise, with a draw
// from the normal distribution of precision G whose mean is the solution:
// a = G⁻¹b + L⁻ᵀ·noise, where G = LLᵀ.
func (s *LeastSquares) Draw(p *pool.Pool, b Block) { s.solve(p, b, true) }

func (s *LeastSquares) solve(p *pool.Pool, b Block, noisy bool) {
	if !b.Shared() {
		solveEach(p, b, noisy)
		return
	}
	rank := b.A.Cols
	root := linalg.Borrow[float64](rank, rank)
	defer linalg.Return(root)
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
		if noisy {
			linalg.AddScaled(*half, 1, b.A.RowRange(lo, hi))
		}
		linalg.Mul(nil, b.A.RowRange(lo, hi), *half, *transposed)
		linalg.Return(half)
	})
}
