// Package rowsolve solves row problems: minimise ½aGaᵀ − a·b over each row a of
// a factor, under a constraint. Nearly every update of a factor is a set of
// them. The data, penalties and priors build G and b; the constraint picks the
// solver.
package rowsolve

import (
	"github.com/polyad-go/polyad/internal/linalg"
	"github.com/polyad-go/polyad/internal/pool"
)

// A Block is the problems of some consecutive rows of a factor.
type Block struct {
	// First is the index of the first row in its factor.
	First int
	// A holds the rows: a solver starts from them and overwrites them.
	A, B linalg.Matrix
	// G is one rank × rank matrix for all rows or, stacked, one for each row.
	// Each is positive semidefinite, and may be singular or zero.
	G linalg.Matrix
}

// Shared reports whether one G serves all rows.
func (b Block) Shared() bool { return b.G.Rows == b.G.Cols }

// Gram returns the G of row i.
func (b Block) Gram(i int) linalg.Matrix {
	if b.Shared() {
		return b.G
	}
	return b.G.RowRange(i*b.G.Cols, (i+1)*b.G.Cols)
}

// Value returns Σ aGaᵀ − 2a·b over the rows, which is the squared error less
// the data's squared norm.
func (b Block) Value() float64 {
	sum := 0.0
	for i := range b.A.Rows {
		a, g := b.A.Row(i), b.Gram(i)
		for r, v := range a {
			sum += v * (linalg.Dot(a, g.Row(r)) - 2*b.B.At(i, r))
		}
	}
	return sum
}

// A Solver lowers the objective of every row of a block, leaving its G and B
// as they were. It may be called on several blocks of a factor at once.
type Solver interface {
	Solve(p *pool.Pool, b Block)
}

// A WholeSolver is a Solver whose constraint ties rows together, so that it
// must be given the whole factor as one block.
type WholeSolver interface {
	Solver
	NeedsWholeFactor()
}
