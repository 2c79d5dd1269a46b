package rowsolve

import (
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// columnwise solves for one whole column at a time, the others held fixed. That
// suits constraints on a column's form: unimodal and smooth.
type columnwise struct {
	Constraint
	budget float64
}

// A column is the problem of minimising Σ ½·weight·x² − side·x over x.
type column struct{ x, weight, side []float64 }

// NeedsWholeFactor implements WholeSolver.
func (columnwise) NeedsWholeFactor() {}

// Solve implements Solver.
func (s columnwise) Solve(_ *pool.Pool, b Block) {
	rows, rank := b.A.Rows, b.A.Cols
	work := linalg.Borrow[float64](3, rows)
	defer linalg.Return(work)
	c := column{work.Row(0), work.Row(1), work.Row(2)}
	var (
		peak  unimodalFit
		curve smoothFit
	)
	repeat(rounds(s.budget, float64(rank*(30+rank))), func() (change float64) {
		for r := range rank {
			c.read(b, r)
			bounds := s.coordinate(&b, r, 1)
			if s.Shape == Unimodal && r < rank-s.Free {
				peak.solve(c, bounds.High)
			} else {
				curve.solve(c, bounds, strength(b.Rough, r))
			}
			change += c.write(b.A, r)
		}
		return change
	})
}

// read sets up the problem of column r. It anchors the column faintly to its
// present values, which settles those on which nothing else depends.
func (c column) read(b Block, r int) {
	heaviest := 0.0
	for i := range c.x {
		a, g := b.A.Row(i), b.Gram(i).Row(r)
		c.x[i], c.weight[i] = a[r], max(g[r], 0)
		c.side[i] = b.B.At(i, r) - linalg.Dot(a[:r], g) - linalg.Dot(a[r+1:], g[r+1:])
		heaviest = max(heaviest, g[r])
	}
	if !(heaviest > smallest) {
		heaviest = 1
	}
	pull := anchor*heaviest + 1e-14*strength(b.Rough, r)
	for i, x := range c.x {
		c.weight[i] += pull
		c.side[i] += pull * x
	}
}

// write stores x as column r and returns the weighted squared change.
func (c column) write(a linalg.Matrix, r int) (change float64) {
	for i, x := range c.x {
		row := a.Row(i)
		change += c.weight[i] * (x - row[r]) * (x - row[r])
		row[r] = x
	}
	return change
}
