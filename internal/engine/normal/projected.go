package normal

import (
	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// projected improves nonnegative rows by scaled gradient projection (Bertsekas, Nonlinear
// Programming, section 2.3). A step takes a row's G to be a multiple of one metric, so that
// the solver finds all rows' targets from a shared G. The row's own G then says how far to go.
type projected struct {
	solver rowsolve.Solver
	metric linalg.Matrix
	packed panels
	// A row whose entries have the total weight c first takes the multiple shared + c·typical.
	shared, typical float64
}

func newProjected(g linalg.Matrix, it Iteration) *projected {
	p := &projected{solver: it.NonNegative, metric: g.Clone()}
	linalg.AddScaled(p.metric, it.MeanWeight, it.Typical)
	p.packed = newPanels(p.metric)
	for r, d := range linalg.DiagonalOf(p.metric) {
		if d > 0 {
			p.shared += g.At(r, r) / d / float64(g.Rows)
			p.typical += it.Typical.At(r, r) / d / float64(g.Rows)
		}
	}
	return p
}

// improve takes a block's steps, and returns its value.
func (p *projected) improve(b *block) float64 {
	value := b.begin(2*b.a.Cols + 1)
	residual := b.take(b.a.Cols)
	work := b.take(b.a.Cols)
	multiples := b.take(1).Data
	residual.CopyFrom(b.product)
	for i, weight := range b.sums {
		multiples[i] = p.shared + weight*p.typical
		if !(multiples[i] > negligible*p.shared) { // nothing is known of the row
			clear(row(&b.a, i))
			clear(row(&residual, i))
			multiples[i] = 1
		}
	}
	for step := range b.steps {
		last := step == b.steps-1
		p.packed.mul(b.pool, work, b.a)
		for i, multiple := range multiples {
			floats.AddScaled(row(&work, i), 1/multiple, row(&residual, i))
		}
		b.move.CopyFrom(b.a)
		p.solver.Solve(b.pool, rowsolve.Block{A: b.move, B: work, G: p.metric})
		linalg.AddScaled(b.move, -1, b.a)
		b.multiply(last)
		if b.g == nil {
			work.Zero()
		} else {
			b.g.mul(b.pool, work, b.move)
		}
		for i := range multiples {
			move, pulled, left := row(&b.move, i), row(&work, i), row(&residual, i)
			slope := floats.Dot(move, left)
			curvature := floats.Dot(move, pulled) + b.listed.Weight*b.sums[i]
			if !(slope > 0 && curvature > 0) {
				continue
			}
			length := stepLength(slope / curvature)
			floats.AddScaled(row(&b.a, i), length, move)
			value -= length * (2*slope - length*curvature)
			if !last {
				floats.AddScaled(left, -length, pulled)
				floats.AddScaled(left, -length*b.listed.Weight, row(&b.product, i))
				multiples[i] /= min(slope/curvature, mostGrowth)
			}
		}
	}
	return value
}

// mostGrowth is how much longer than the last a step may aim to be.
const mostGrowth = 2

// stepLength returns the share of a move to take, given the best. Only the whole move
// reaches the target's zeros, so that is taken if it has most of the gain.
func stepLength(best float64) float64 {
	const nearlyWhole = 0.7
	if best > nearlyWhole {
		return 1
	}
	return best
}
