package normal

import (
	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// An Iteration improves unconstrained rows by a few steps of preconditioned conjugate
// gradients from where they are (Takács, Pilászy and Tikk, RecSys 2011). It forms no G for
// any row, so an entry's cost grows with the rank and not with its square. No step raises
// the objective, and only the solution is left as it is.
type Iteration struct {
	Steps int
	// Typical is the mean zᵀz over all cells, listed or not.
	Typical linalg.Matrix
	// Learnt lists the columns that may change, and Origin holds their values in a row of
	// which nothing is known.
	Learnt []int
	Origin []float64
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
	listed, rank := e.own[0].(Listed), a.Cols
	shared := conjugate{
		Iteration:      it,
		preconditioner: newPreconditioner(e.G, it.Typical, it.Learnt),
		equations:      e,
		listed:         listed,
	}
	if linalg.Trace(e.G) != 0 {
		shared.g = newPanels(e.G)
	}
	if e.unsummed != nil { // each step ends in a sum, so all rows take it together
		shared.pool = p
		return shared.improve(0, a)
	}
	passes := float64(it.Steps + 1)
	return listed.Rows.Sum(p, passes*passCost(rank), passes*stepCost(rank), func(lo, hi int) (sum float64) {
		const mostRows = 48
		kept := kernel.Active.Cache / 2 / (8 * rank) // entries whose z stay in cache from step to step
		s := shared
		s.walk = listed.newWalk(rank, kept)
		defer s.walk.close()
		for lo < hi {
			end := lo + 1
			for end < min(lo+mostRows, hi) && listed.Rows.Before(end+1)-listed.Rows.Before(lo) <= kept {
				end++
			}
			sum += s.improve(lo, a.RowRange(lo, end))
			lo = end
		}
		return sum
	})
}

// conjugate takes the steps of a block of rows side by side.
type conjugate struct {
	Iteration
	preconditioner
	equations *Equations
	listed    Listed
	g         panels // the shared G, unless it is zero
	// A block is one thread's, which has a walk, or else the whole factor, for the pool.
	walk *walk
	pool *pool.Pool

	first int
	a     linalg.Matrix
	// move and product are like a. The others are in the preconditioner's basis.
	move, product                 linalg.Matrix
	residual, direction, inverses linalg.Matrix
	change                        linalg.Matrix
	// For each row: the residual's squared norm under the inverse preconditioner, the
	// direction's under the preconditioner, and a sum over its entries.
	norms, lengths, sums []float64
	storage              linalg.Matrix
}

// improve takes the steps for the rows a, from first on, and returns their value.
func (s *conjugate) improve(first int, a linalg.Matrix) float64 {
	s.layOut(first, a)
	value := s.begin()
	for step := range s.Steps {
		s.direct()
		last := step == s.Steps-1
		s.multiply(last)
		value -= s.advance(last)
	}
	return value
}

func (s *conjugate) layOut(first int, a linalg.Matrix) {
	s.first, s.a = first, a
	k := len(s.Learnt)
	s.storage.Reshape(a.Rows, 2*a.Cols+4*k+3)
	rest := s.storage.Data
	take := func(cols int) linalg.Matrix {
		m := linalg.Wrap(a.Rows, cols, rest[:a.Rows*cols])
		rest = rest[a.Rows*cols:]
		return m
	}
	s.move, s.product = take(a.Cols), take(a.Cols)
	s.residual, s.direction, s.inverses, s.change = take(k), take(k), take(k), take(k)
	s.norms, s.lengths, s.sums = take(1).Data, take(1).Data, take(1).Data
}

// overEntries runs a pass that adds to out, which it first clears, for the block's rows lo
// to hi−1. It sums out and what the pass returns over the processes.
func (s *conjugate) overEntries(out []float64, pass func(w *walk, lo, hi int) float64) float64 {
	clear(out)
	if s.walk != nil {
		return pass(s.walk, 0, s.a.Rows)
	}
	sum := s.listed.overRows(s.pool, s.a.Cols, pass)
	s.equations.unsummed.Sum(out)
	return s.equations.unsummed.Total(sum)
}

// begin sets the residuals b − aG and the preconditioners, and returns the rows' value.
func (s *conjugate) begin() float64 {
	value := s.overEntries(s.product.Data, func(w *walk, lo, hi int) float64 {
		return w.addResiduals(s.first+lo, s.product.RowRange(lo, hi), s.a.RowRange(lo, hi))
	})
	if s.g != nil {
		s.g.mul(s.pool, s.move, s.a)
		linalg.AddScaled(s.product, -1, s.move)
		value += linalg.Inner(s.pool, s.a, s.move)
	}
	if !s.equations.empty {
		b := s.equations.b.RowRange(s.first, s.first+s.a.Rows)
		linalg.AddScaled(s.product, 1, b)
		value -= 2 * linalg.Inner(s.pool, s.a, b)
	}
	s.basis.mul(s.pool, s.residual, s.product)
	for i := range s.sums {
		s.sums[i] = s.listed.totalWeight(s.first + i)
	}
	for i, weight := range s.equations.unsummed.Sum(s.sums) {
		if !s.invert(row(&s.inverses, i), weight) {
			for j, column := range s.Learnt {
				row(&s.a, i)[column] = s.Origin[j]
			}
		}
	}
	clear(s.norms)
	return value
}

// direct sets each row's next direction, and move to the same in the factor's own basis.
func (s *conjugate) direct() {
	for i, before := range s.norms {
		residual, direction := row(&s.residual, i), row(&s.direction, i)
		steepest := floats.MulTo(row(&s.change, i), residual, row(&s.inverses, i))
		s.norms[i] = floats.Dot(residual, steepest)
		if before == 0 {
			copy(direction, steepest)
			s.lengths[i] = s.norms[i]
			continue
		}
		beta := s.norms[i] / before
		floats.AddScaledTo(direction, steepest, beta, direction)
		s.lengths[i] = s.norms[i] + beta*beta*s.lengths[i]
	}
	s.transposed.mul(s.pool, s.move, s.direction)
}

// multiply sets sums to the entries' curvature along each move, without their Weight.
// Unless the step is the last, it sets change to their part of move·G in the same way.
func (s *conjugate) multiply(last bool) {
	if last {
		s.overEntries(s.sums, func(w *walk, lo, hi int) float64 {
			w.addCurvatures(s.first+lo, s.sums[lo:hi], s.move.RowRange(lo, hi))
			return 0
		})
		return
	}
	s.overEntries(s.product.Data, func(w *walk, lo, hi int) float64 {
		w.addProducts(s.first+lo, s.product.RowRange(lo, hi), s.move.RowRange(lo, hi))
		return 0
	})
	for i := range s.sums {
		s.sums[i] = floats.Dot(row(&s.product, i), row(&s.move, i))
	}
	s.basis.mul(s.pool, s.change, s.product)
}

// advance takes each row to the least value along its move, and returns the gain.
func (s *conjugate) advance(last bool) (gain float64) {
	for i, norm := range s.norms {
		direction := row(&s.direction, i)
		pulled := floats.MulTo(row(&s.product, i)[:len(direction)], direction, s.shared)
		curvature := floats.Dot(direction, pulled) + s.listed.Weight*s.sums[i]
		if !(curvature > negligible*s.lengths[i]) { // the row is solved, or nothing holds it that way
			s.norms[i] = 0
			continue
		}
		length := norm / curvature
		floats.AddScaled(row(&s.a, i), length, row(&s.move, i))
		gain += length * norm
		if !last {
			floats.AddScaled(row(&s.residual, i), -length, pulled)
			floats.AddScaled(row(&s.residual, i), -length*s.listed.Weight, row(&s.change, i))
		}
	}
	return gain
}

// row is Matrix.Row without the copy of the matrix, which would show in these short loops.
func row(m *linalg.Matrix, i int) []float64 { return m.Data[i*m.Stride:][:m.Cols] }
