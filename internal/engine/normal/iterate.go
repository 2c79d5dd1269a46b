package normal

import (
	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
	"github.com/polyad-go/polyad/internal/kernel"
)

// An Iteration improves rows by a few steps from where they are. It forms no G for any row,
// so an entry's cost grows with the rank and not with its square. No step raises the
// objective, and only the solution is left as it is.
type Iteration struct {
	Steps int
	// Typical is the mean zᵀz over all cells, listed or not.
	Typical linalg.Matrix
	// Learnt lists the columns that may change, and Origin holds their values in a row of
	// which nothing is known.
	Learnt []int
	Origin []float64
	// NonNegative, if not nil, is the solver that keeps the rows so. Then all columns are
	// learnt, and MeanWeight is about the total weight of a row's entries.
	NonNegative rowsolve.Solver
	MeanWeight  float64
}

// IterationCost is about how many nanoseconds one thread takes for an Iteration.
func IterationCost(entries, rows float64, rank, steps int) float64 {
	const leastCost = 1e5 // keeps small problems exact
	r, passes := float64(rank), float64(steps)+0.5
	return leastCost + 10*r*r*r + passes*rows*stepCost(rank) + entries*(2+passes*passCost(rank))
}

// stepCost is about how many nanoseconds a row takes in a step, apart from its entries.
func stepCost(rank int) float64 { return float64(rank) * (2*linalg.ElementCost(rank) + 2) }

// Iterate improves a, and returns Σ aGaᵀ − 2a·b over its rows. The problems must be Implicit.
func (e *Equations) Iterate(p *pool.Pool, it Iteration, a linalg.Matrix) float64 {
	const mostRows = 2 * kernel.Lanes
	listed, rank := e.own[0].(Listed), a.Cols
	shared := block{equations: e, listed: listed, steps: it.Steps}
	if linalg.Trace(e.G) != 0 {
		shared.g = newPanels(e.G)
	}
	var improve func(*block) float64
	leastRows := 1
	if it.NonNegative == nil {
		improve = newConjugate(e.G, it).improve
	} else {
		improve, leastRows = newProjected(e.G, it).improve, kernel.Lanes // its solver takes that many at once
	}
	if e.unsummed != nil { // each step ends in a sum, so all rows take it together
		shared.pool, shared.a = p, a
		return improve(&shared)
	}
	passes := float64(it.Steps + 1)
	return listed.Rows.Sum(p, passes*passCost(rank), passes*stepCost(rank), func(lo, hi int) (sum float64) {
		kept := kernel.Active.Cache / 2 / (8 * rank) // entries whose z stay in cache from step to step
		b := shared
		b.walk = listed.newWalk(rank, kept)
		defer b.walk.close()
		for lo < hi {
			end, room := lo+leastRows, listed.Rows.Before(lo)+kept
			for end+leastRows <= min(lo+mostRows, hi) && listed.Rows.Before(end+leastRows) <= room {
				end += leastRows
			}
			b.first, b.a = lo, a.RowRange(lo, min(end, hi))
			sum += improve(&b)
			lo = end
		}
		return sum
	})
}

// A block is some rows that take their steps side by side: one thread's, which has a
// walk, or else the whole factor, for the pool.
type block struct {
	equations *Equations
	listed    Listed
	g         panels // the shared G, unless it is zero
	steps     int
	walk      *walk
	pool      *pool.Pool

	first int
	a     linalg.Matrix
	// move and product are like a, and sums has a number for each row.
	move, product linalg.Matrix
	sums          []float64
	// spare is what is left of the storage.
	storage linalg.Matrix
	spare   []float64
	// fetched and partial have the rows that this process touches.
	fetched, partial linalg.Matrix
}

// begin makes room for that many more columns. It sets product to the residuals b − aG and
// sums to the total weights of the rows' entries, and returns the rows' value.
func (b *block) begin(columns int) float64 {
	b.storage.Reshape(b.a.Rows, 2*b.a.Cols+1+columns)
	b.spare = b.storage.Data
	b.move = b.take(b.a.Cols)
	b.product = b.take(b.a.Cols)
	b.sums = b.take(1).Data
	value := b.overEntries(b.product, b.a, (*walk).addResiduals)
	if b.g != nil {
		b.g.mul(b.pool, b.move, b.a)
		linalg.AddScaled(b.product, -1, b.move)
		value += linalg.Inner(b.pool, b.a, b.move)
	}
	if !b.equations.empty {
		side := b.equations.b.RowRange(b.first, b.first+b.a.Rows)
		linalg.AddScaled(b.product, 1, side)
		value -= 2 * linalg.Inner(b.pool, b.a, side)
	}
	b.totalWeights()
	return value
}

// totalWeights sets sums to the total weights of the rows' entries, in all processes.
func (b *block) totalWeights() {
	rows, totals := b.equations.unsummed, b.sums
	if rows.Owned() {
		totals = make([]float64, rows.Touched(len(totals)))
	}
	for i := range totals {
		totals[i] = b.listed.totalWeight(b.first + i)
	}
	if rows != nil {
		copy(b.sums, rows.Sum(totals, 1))
	}
}

// take returns a matrix of the block's rows from the room that begin made.
func (b *block) take(columns int) linalg.Matrix {
	m := linalg.Wrap(b.a.Rows, columns, b.spare[:b.a.Rows*columns])
	b.spare = b.spare[len(m.Data):]
	return m
}

// multiply sets sums to the entries' curvature along each row's move. Unless the step is the
// last, it sets product to their part of move·G. Both are without the entries' Weight.
func (b *block) multiply(last bool) {
	if last {
		sums := linalg.Wrap(len(b.sums), 1, b.sums)
		b.overEntries(sums, b.move, func(w *walk, first int, out, in linalg.Matrix) float64 {
			w.addCurvatures(first, out.Data, in)
			return 0
		})
		return
	}
	b.overEntries(b.product, b.move, func(w *walk, first int, out, in linalg.Matrix) float64 {
		w.addProducts(first, out, in)
		return 0
	})
	for i := range b.sums {
		b.sums[i] = floats.Dot(row(&b.product, i), row(&b.move, i))
	}
}

// An entryPass adds to out what the entries make of in, for the rows from first on.
type entryPass func(w *walk, first int, out, in linalg.Matrix) float64

// overEntries sets out by a pass over the entries of the block's rows, in all processes.
// It returns the block's part of what the pass returns.
func (b *block) overEntries(out, in linalg.Matrix, pass entryPass) float64 {
	if b.walk != nil {
		clear(out.Data)
		return pass(b.walk, b.first, out, in)
	}
	rows := b.equations.unsummed
	in = linalg.Touched(rows, &b.fetched, in)
	b.partial.Reshape(in.Rows, out.Cols)
	b.partial.Zero()
	sum := b.listed.overRows(b.pool, in.Cols, func(w *walk, lo, hi int) float64 {
		return pass(w, lo, b.partial.RowRange(lo, hi), in.RowRange(lo, hi))
	})
	copy(out.Data, rows.Sum(b.partial.Data, out.Cols))
	return rows.Total(sum)
}

// row is Matrix.Row without the copy of the matrix, which would show in these short loops.
func row(m *linalg.Matrix, i int) []float64 { return m.Data[i*m.Stride:][:m.Cols] }
