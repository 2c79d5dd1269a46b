package cpsolve

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// A problem with offsets has one more column for each mode, after those of the
// components. Column n of these is learnt in mode n, and constant in the others.

// components returns how many of a factor's columns are components.
func (pr *Problem) components(a linalg.Matrix) int { return a.Cols - len(pr.Offsets) }

// learnt returns how many columns of a factor are learnt.
func (pr *Problem) learnt(a linalg.Matrix) int { return pr.components(a) + min(1, len(pr.Offsets)) }

func column(a linalg.Matrix, r int) []float64 { return mat.Col(nil, r, linalg.Gonum(a)) }

// meanOffset returns the mean of the offsets in factor n, which is a.
func (pr *Problem) meanOffset(a linalg.Matrix, n int) float64 {
	sum := floats.Sum(column(a, pr.components(a)+n))
	return pr.Split.OverRows(n).Total(sum) / float64(pr.Modes[n].Rows)
}

// offsetPenalty returns Σ Offsets[n]·‖mode n's offsets less their mean‖².
func (pr *Problem) offsetPenalty(at Point) (sum float64) {
	for n, ridge := range pr.Offsets {
		a := at.Factors[n]
		deviations := column(a, pr.components(a)+n)
		floats.AddConst(-pr.meanOffset(a, n), deviations)
		sum += ridge * pr.Split.OverRows(n).Total(floats.Dot(deviations, deviations))
	}
	return sum
}

// A reduction takes the constant columns out of a mode's row problems. What is
// left are the components and then, if there is one, the offset less a level.
type reduction struct {
	// rank counts the components, and own is the column of the offset.
	rank, own int
	level     float64
}

// source returns the column of the factor that is column r of the reduction.
func (d reduction) source(r int) int {
	if r < d.rank {
		return r
	}
	return d.own
}

// gram sets to to what is left of g.
func (d reduction) gram(to, g linalg.Matrix) {
	for r := range to.Rows {
		d.pick(to.Data[r*to.Stride:][:to.Cols], g.Data[d.source(r)*g.Stride:])
	}
}

// pick sets to to the columns of a row that are left.
func (d reduction) pick(to, row []float64) {
	copy(to, row[:d.rank])
	if len(to) > d.rank {
		to[d.rank] = row[d.own]
	}
}

// side sets to to the b of row i, less the constant columns' share.
func (d reduction) side(to []float64, b rowsolve.Block, i int) {
	a := b.A.Row(i)
	g := b.Gram(i)
	d.pick(to, b.B.Row(i))
	for c := d.rank; c < len(a); c++ {
		constant, row := a[c], g.Row(c)
		if c == d.own {
			constant = d.level
		}
		for r := range to {
			to[r] -= constant * row[d.source(r)]
		}
	}
}

// take sets to to what is learnt of the factor row a.
func (d reduction) take(to, a []float64) {
	d.pick(to, a)
	if len(to) > d.rank {
		to[d.rank] -= d.level
	}
}

// put is the inverse of take.
func (d reduction) put(a, from []float64) {
	copy(a, from[:d.rank])
	if len(from) > d.rank {
		a[d.own] = from[d.rank] + d.level
	}
}

// offsetSolver has another solver find the components and the offset. Its level
// is the offsets' mean before the update, toward which the ridge draws them.
type offsetSolver struct {
	reduction
	inner rowsolve.Solver
	ridge float64
}

// wholeSolver marks a solver as a rowsolve.WholeSolver.
type wholeSolver struct{ rowsolve.Solver }

func (wholeSolver) NeedsWholeFactor() {}

// withOffsets returns the solver for one update of factor n, which is a.
func (pr *Problem) withOffsets(inner rowsolve.Solver, a linalg.Matrix, n int) rowsolve.Solver {
	if n >= len(pr.Offsets) {
		return inner
	}
	rank := pr.components(a)
	s := offsetSolver{reduction{rank, rank + n, pr.meanOffset(a, n)}, inner, pr.Offsets[n]}
	if pr.Modes[n].Constraint.TiesRows() {
		return wholeSolver{s}
	}
	return s
}

// Solve implements rowsolve.Solver.
func (s offsetSolver) Solve(p *pool.Pool, b rowsolve.Block) {
	k := s.rank + 1
	rows := b.A.Rows
	grams := b.G.Rows / b.G.Cols
	a := linalg.Borrow[float64](rows, k)
	side := linalg.Borrow[float64](rows, k)
	g := linalg.Borrow[float64](grams*k, k)
	defer linalg.Return(a)
	defer linalg.Return(side)
	defer linalg.Return(g)
	for i := range grams {
		s.gram(g.RowRange(i*k, (i+1)*k), b.Gram(i))
		g.Row(i*k + s.rank)[s.rank] += s.ridge
	}
	for i := range rows {
		s.take(a.Row(i), b.A.Row(i))
		s.side(side.Row(i), b, i)
	}
	s.inner.Solve(p, rowsolve.Block{
		First:   b.First,
		A:       *a,
		B:       *side,
		G:       *g,
		Stacked: !b.Shared(),
		L1:      b.L1[:min(k, len(b.L1))],
		Rough:   b.Rough[:min(k, len(b.Rough))],
	})
	for i := range rows {
		s.put(b.A.Row(i), a.Row(i))
	}
}
