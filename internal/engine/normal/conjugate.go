package normal

import (
	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// conjugate improves unconstrained rows by preconditioned conjugate gradients (Takács,
// Pilászy and Tikk, RecSys 2011).
type conjugate struct {
	preconditioner
	learnt []int
	origin []float64
}

func newConjugate(g linalg.Matrix, it Iteration) *conjugate {
	return &conjugate{newPreconditioner(g, it.Typical, it.Learnt), it.Learnt, it.Origin}
}

// conjugateSteps is the state of one block. Its matrices are in the preconditioner's basis.
type conjugateSteps struct {
	*conjugate
	*block
	residual, direction, inverses, change linalg.Matrix
	// For each row: the residual's squared norm under the inverse preconditioner, and the
	// direction's under the preconditioner.
	norms, lengths []float64
}

// improve takes a block's steps, and returns its value.
func (c *conjugate) improve(b *block) float64 {
	k := len(c.learnt)
	value := b.begin(4*k + 2)
	s := conjugateSteps{
		conjugate: c,
		block:     b,
		residual:  b.take(k),
		direction: b.take(k),
		inverses:  b.take(k),
		change:    b.take(k),
		norms:     b.take(1).Data,
		lengths:   b.take(1).Data,
	}
	c.basis.mul(b.pool, s.residual, b.product)
	for i, weight := range b.sums {
		if !c.invert(row(&s.inverses, i), weight) {
			for j, column := range c.learnt {
				row(&b.a, i)[column] = c.origin[j]
			}
		}
	}
	clear(s.norms)
	for step := range b.steps {
		last := step == b.steps-1
		s.direct()
		b.multiply(last)
		if !last {
			c.basis.mul(b.pool, s.change, b.product)
		}
		value -= s.advance(last)
	}
	return value
}

// direct sets each row's next direction, and move to the same in the factor's own basis.
func (s *conjugateSteps) direct() {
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

// advance takes each row to the least value along its move, and returns the gain.
func (s *conjugateSteps) advance(last bool) (gain float64) {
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
