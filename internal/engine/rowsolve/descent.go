package rowsolve

import (
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// descent solves problems whose only constraints are signs and L1.
type descent struct {
	Constraint
	method Method
	budget float64
}

const (
	// settled is the share of the first round's squared change at which
	// repeating stops.
	settled = 1e-2
	// mostRounds bounds the repeats however dear G and b were.
	mostRounds = 100
)

// rounds returns how many rounds of the given cost a row may have.
func rounds(budget, cost float64) int { return int(min(2+0.5*budget/cost, mostRounds)) }

// fixedRounds is rounds for a tile of several rows. It takes them all, so that a
// row's solution does not depend on which rows share its tile, or its process.
func fixedRounds(budget, cost float64) int { return int(min(2+0.1*budget/cost, 16)) }

// repeat calls round, which returns its squared change, until that has settled.
func repeat(most int, round func() float64) {
	first := round()
	for k := 1; k < most && first > 0 && round() > settled*first; k++ {
	}
}

// Solve implements Solver.
func (s descent) Solve(p *pool.Pool, b Block) {
	rank, lanes := float64(b.A.Cols), kernel.Lanes
	cost := rank * (0.1 + 0.035*rank)
	most := fixedRounds(s.budget, cost)
	if !b.Shared() {
		lanes, cost = 1, rank*(3+0.4*rank)
		most = rounds(s.budget, cost)
	}
	count := (b.A.Rows + lanes - 1) / lanes
	if s.method == ActiveSet {
		cost += rank * rank
	}
	p.Split(count, float64(lanes)*(rank+3*cost), func(_, lo, hi int) {
		s.solveRows(b.rowRange(lo*lanes, min(hi*lanes, b.A.Rows)), lanes, most)
	})
}

// solveRows solves a tile of rows at a time. A tile is one row where each has
// its own G.
func (s descent) solveRows(b Block, lanes, most int) {
	t := borrowTile(b.A.Cols, lanes)
	defer tiles.Put(t)
	for lo := 0; lo < b.A.Rows; lo += lanes {
		hi := min(lo+lanes, b.A.Rows)
		a, side := b.A.RowRange(lo, hi), b.B.RowRange(lo, hi)
		g := b.Gram(lo)
		if lo == 0 || !b.Shared() {
			if lanes == 1 && linalg.Trace(g) == 0 {
				a.Zero() // nothing was observed in this row
				continue
			}
			s.prepare(t, &b, g)
		}
		t.load(a, side)
		switch s.method {
		case ProjectedGradient:
			t.accelerate(most)
		case Multiplicative:
			t.multiply()
		default:
			t.repeat(most, func() float64 { return t.step(t.a, t.a) })
		}
		fromLanes(a, t.a, lanes)
		if s.method == ActiveSet {
			t.pivot.solve(a, side)
		} else if s.NonNegative && s.Free == 0 {
			clearNegative(a, side)
		}
	}
}

// prepare sets the tile to take the step a ← shrink(a + (b − aG)/d), where d is
// G's diagonal or, for gradient steps, a diagonal that bounds G.
func (s descent) prepare(t *tile, b *Block, g linalg.Matrix) {
	roots := t.spare[:g.Rows]
	if s.method == ProjectedGradient {
		inverseRoots(roots, g)
	}
	for r := range g.Rows {
		row := g.Row(r)
		d := row[r]
		if s.method == ProjectedGradient {
			d = diagonalBound(g, roots, r)
		}
		// A column on which nothing depends keeps its values, so that the other
		// modes can bring its component back, unless L1 charges for them.
		dead := !(row[r] > smallest)
		if dead {
			d = 1
		}
		t.coordinates[r] = s.coordinate(b, r, 1/d)
		h := t.h[r*g.Rows:][:len(row)]
		for k, v := range row {
			h[k] = -v * t.coordinates[r].Scale
		}
		h[r] = 1 - row[r]/d
		if dead && strength(b.L1, r) > 0 {
			h[r] = 0
		}
	}
	switch s.method {
	case Multiplicative:
		t.prepareRatios()
	case ActiveSet:
		t.pivot.prepare(s.Constraint, b, g)
	}
}

// smallest is the least diagonal element that is safe to divide by.
const smallest = 0x1p-960

// inverseRoots sets the scales that give g a unit diagonal, and 1 where it is zero.
func inverseRoots(scales []float64, g linalg.Matrix) {
	for r := range scales {
		scales[r] = 1
		if d := g.At(r, r); d > smallest {
			scales[r] = 1 / math.Sqrt(d)
		}
	}
}

// clearNegative zeroes the rows whose right side is all negative. Zero is their
// optimum, which some methods reach only in the limit.
func clearNegative(a, b linalg.Matrix) {
	for i := range a.Rows {
		if b.At(i, 0) < 0 && slices.Max(b.Row(i)) < 0 {
			clear(a.Row(i))
		}
	}
}
