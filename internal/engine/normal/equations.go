// Package normal builds the row problems of a factor, ½aGaᵀ − a·b for each row
// a, and streams them through a solver. Data, side matrices, penalties and
// priors each add their part, so that they combine freely.
package normal

import (
	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
	"github.com/polyad-go/polyad/internal/kernel"
)

// Equations are the row problems of one factor. The zero value is ready for
// Reset, which reuses the storage.
type Equations struct {
	// G is the part that all rows share.
	G linalg.Matrix
	// L1 and Rough are those of a rowsolve.Block.
	L1, Rough []float64
	// Implicit says that the problems are for Iterate, and so have one Own, a Listed.
	// Reset leaves it as it is.
	Implicit bool

	b     linalg.Matrix
	empty bool // b is not written yet
	own   []Own
	// packed holds the storage of AddTriangles.
	packed []linalg.Matrix
	// summed holds that of Sum.
	summed linalg.Matrix
	// unsummed holds the rows over which an implicit Own is still to be summed.
	unsummed *group.Rows
}

// An Own is a part of the problems that gives each row a G of its own.
type Own interface {
	// Add adds to the stacked G and the b of the rows from first on. It is
	// called from several goroutines.
	Add(first int, g, b linalg.Matrix)
	// Work is about how many nanoseconds Add takes for the rows before row.
	Work(row, rank int) float64
}

// Reset makes the problems of a factor of that shape, with nothing in them.
func (e *Equations) Reset(rows, rank int) {
	e.G.Reshape(rank, rank)
	e.G.Zero()
	e.b.Reshape(rows, rank)
	e.L1 = nil
	e.Rough = nil
	e.empty = true
	e.own = e.own[:0]
	e.unsummed = nil
}

// AddB adds to b what set writes into a matrix of b's shape.
func (e *Equations) AddB(set func(b linalg.Matrix)) {
	if e.empty {
		set(e.b)
		e.empty = false
		return
	}
	part := linalg.Borrow[float64](e.b.Rows, e.b.Cols)
	defer linalg.Return(part)
	set(*part)
	linalg.AddScaled(e.b, 1, *part)
}

// AddOwn adds a part that differs by row.
func (e *Equations) AddOwn(part Own) { e.own = append(e.own, part) }

// AddDiagonal adds d to the diagonal of every row's G.
func (e *Equations) AddDiagonal(d []float64) {
	for r, v := range d {
		e.G.Row(r)[r] += v
	}
}

// Shared reports whether G and B are the whole problems.
func (e *Equations) Shared() bool { return len(e.own) == 0 }

// B returns what AddB has added.
func (e *Equations) B() linalg.Matrix {
	if e.empty {
		e.AddB(linalg.Matrix.Zero)
	}
	return e.b
}

// Solve updates a, and calls seen, if it is not nil, on each block once that is
// solved. It returns the sum of what seen returns.
func (e *Equations) Solve(
	p *pool.Pool, solver rowsolve.Solver, a linalg.Matrix, seen func(rowsolve.Block) float64,
) float64 {
	solve := func(p *pool.Pool, block rowsolve.Block) float64 {
		solver.Solve(p, block)
		if seen == nil {
			return 0
		}
		return seen(block)
	}
	whole := rowsolve.Block{A: a, B: e.B(), G: e.G, Stacked: !e.Shared(), L1: e.L1, Rough: e.Rough}
	if e.Shared() {
		return solve(p, whole)
	}
	if _, tied := solver.(rowsolve.WholeSolver); tied {
		g := linalg.Borrow[float64](a.Rows*a.Cols, a.Cols)
		defer linalg.Return(g)
		whole.G = *g
		e.buildAll(p, *g)
		return solve(p, whole)
	}
	return e.overBlocks(p, func(lo, hi int, g linalg.Matrix) float64 {
		block := whole
		block.First = lo
		block.A = a.RowRange(lo, hi)
		block.B = e.b.RowRange(lo, hi)
		block.G = g
		e.build(lo, block.G, block.B)
		return solve(nil, block)
	})
}

// overBlocks cuts the rows into blocks, and returns the sum of body over them. It gives
// body room for the stacked G of the rows lo to hi−1.
func (e *Equations) overBlocks(p *pool.Pool, body func(lo, hi int, g linalg.Matrix) float64) float64 {
	rank := e.b.Cols
	return e.overRanges(p, func(first, end int) float64 {
		step := min(end-first, blockRows(rank))
		g := linalg.Borrow[float64](step*rank, rank)
		defer linalg.Return(g)
		sum := 0.0
		for lo := first; lo < end; lo += step {
			hi := min(lo+step, end)
			sum += body(lo, hi, g.RowRange(0, (hi-lo)*rank))
		}
		return sum
	})
}

// blockRows is how many rows' G stay in the second-level cache, in whole vectors.
func blockRows(rank int) int { return 8 * min(8, max(1, (1<<12)/(rank*rank))) }

// buildAll sets g to the G of all rows, stacked, and completes their b.
func (e *Equations) buildAll(p *pool.Pool, g linalg.Matrix) {
	b := e.B()
	e.overRanges(p, func(lo, hi int) float64 {
		e.build(lo, g.RowRange(lo*b.Cols, hi*b.Cols), b.RowRange(lo, hi))
		return 0
	})
}

func (e *Equations) build(first int, g, b linalg.Matrix) {
	for i := range b.Rows {
		copy(g.Data[i*len(e.G.Data):], e.G.Data)
	}
	for _, part := range e.own {
		part.Add(first, g, b)
	}
	// Where holes have taken away all of the shared G, only rounding error is left.
	least := 1e-13 * linalg.Trace(e.G)
	for i := 0; least > 0 && i < b.Rows; i++ {
		if own := g.RowRange(i*b.Cols, (i+1)*b.Cols); linalg.Trace(own) < least {
			own.Zero()
		}
	}
}

// overRanges cuts the rows into ranges of about equal work, and returns the sum
// of body over them.
func (e *Equations) overRanges(p *pool.Pool, body func(lo, hi int) float64) float64 {
	rank := e.b.Cols
	return p.SumByWork(e.b.Rows, func(row int) float64 {
		sum := float64(row) * RowCost(rank)
		for _, part := range e.own {
			sum += part.Work(row, rank)
		}
		return sum
	}, body)
}

// RowCost is about how many nanoseconds it takes to solve a row with its own G.
func RowCost(rank int) float64 {
	return 30 + float64(rank*rank)*kernel.Active.SolveCost.At(rank)
}
