// Package rowsolve solves row problems: minimise ½aGaᵀ − a·b over each row a of
// a factor, under a constraint. Nearly every update of a factor is a set of
// them. The data, penalties and priors build G and b; the constraint picks the
// solver.
package rowsolve

import (
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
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
	// Stacked settles which it is for a block of one row.
	Stacked bool
	// L1, if not nil, adds L1[r]·Σ|a[i,r]| for each column r.
	L1 []float64
	// Rough, if not nil, adds ½·Rough[r]·‖D·column r‖², where D takes second
	// differences down the rows.
	Rough []float64
}

// rowRange returns the problems of rows lo to hi−1.
func (b Block) rowRange(lo, hi int) Block {
	if !b.Shared() {
		b.G = b.G.RowRange(lo*b.G.Cols, hi*b.G.Cols)
	}
	b.First += lo
	b.A = b.A.RowRange(lo, hi)
	b.B = b.B.RowRange(lo, hi)
	return b
}

// strength returns element r of a penalty that may be nil.
func strength(penalty []float64, r int) float64 {
	if penalty == nil {
		return 0
	}
	return penalty[r]
}

// Shared reports whether one G serves all rows.
func (b Block) Shared() bool { return b.G.Rows == b.G.Cols && !b.Stacked }

// Gram returns the G of row i.
func (b Block) Gram(i int) linalg.Matrix {
	if b.Shared() {
		return b.G
	}
	return b.G.RowRange(i*b.G.Cols, (i+1)*b.G.Cols)
}

// Value returns Σ aGaᵀ − 2a·b over the rows, which is the squared error less
// the data's squared norm. It leaves out L1 and Rough.
func (b Block) Value() float64 {
	sum, rank := 0.0, b.A.Cols
	for i := range b.A.Rows {
		a := b.A.Row(i)
		side := b.B.Row(i)
		g := b.Gram(i)
		for r, v := range a { // G is symmetric
			row := g.Data[r*g.Stride:][:rank]
			sum += v * (v*row[r] + 2*(linalg.Dot(a[:r], row)-side[r]))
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
