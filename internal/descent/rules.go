package descent

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// pairs is how many steps LBFGS remembers.
const pairs = 8

// LBFGS is the limited-memory BFGS rule (Nocedal and Wright, algorithm 7.4), on
// the variables that no bound holds.
type LBFGS struct {
	memory  []pair // the oldest first
	spare   pair
	scratch []float64
}

// A pair is a step s, the change y in the gradient, and s·y.
type pair struct {
	s, y []float64
	sy   float64
}

func (*LBFGS) flatness() float64 { return 0.9 }

func (r *LBFGS) forget() { r.memory = r.memory[:0] }

func (r *LBFGS) direct(m *Method, d, gradient []float64) float64 {
	if r.scratch == nil {
		r.scratch = m.vector()
	}
	q := floats.ScaleTo(r.scratch, -1, gradient)
	if len(r.memory) == 0 {
		m.precondition(d, q)
		return 0
	}
	var shares [pairs]float64
	for k, p := range slices.Backward(r.memory) {
		shares[k] = m.dot(p.s, q) / p.sy
		m.addScaled(q, q, -shares[k], p.y)
	}
	newest := r.memory[len(r.memory)-1]
	m.precondition(d, newest.y)
	scale := newest.sy / m.dot(d, newest.y)
	m.precondition(d, m.hold(q))
	floats.Scale(scale, d)
	for k, p := range r.memory {
		m.addScaled(d, d, shares[k]-m.dot(p.y, d)/p.sy, p.s)
	}
	m.hold(d)
	return 1
}

func (r *LBFGS) learn(m *Method, from, to *point) {
	p := &r.spare
	if p.s == nil {
		p.s, p.y = m.vector(), m.vector()
	}
	m.addScaled(p.s, to.x, -1, from.x)
	m.addScaled(p.y, to.gradient, -1, from.gradient)
	m.eachProjected(func(k int) {
		if p.s[k] == 0 {
			p.y[k] = 0
		}
	})
	if p.sy = m.dot(p.s, p.y); !(p.sy > 0) {
		return
	}
	learnt := *p
	if *p = (pair{}); len(r.memory) == pairs {
		*p, r.memory = r.memory[0], slices.Delete(r.memory, 0, 1)
	}
	r.memory = append(r.memory, learnt)
}

// NCG is the conjugate gradient rule of Polak and Ribière, restarted whenever its
// coefficient would be negative.
type NCG struct {
	steepest, previous []float64 // the preconditioned gradient, and the last gradient
	// norm is the last product of those two, and fall the first-order gain of the
	// last step. It is 0 after a restart.
	norm, fall float64
}

func (*NCG) flatness() float64 { return 0.2 }

func (r *NCG) forget() { r.fall = 0 }

func (r *NCG) direct(m *Method, d, gradient []float64) float64 {
	if r.steepest == nil {
		r.steepest, r.previous = m.vector(), m.vector()
	}
	m.precondition(r.steepest, gradient)
	norm := m.dot(r.steepest, gradient)
	if r.fall > 0 {
		beta := max(0, (norm-m.dot(r.steepest, r.previous))/r.norm)
		floats.Scale(beta, m.hold(d))
	} else {
		clear(d)
	}
	floats.Sub(d, r.steepest)
	copy(r.previous, gradient)
	if r.norm = norm; r.fall <= 0 {
		return 0
	}
	return r.fall / -m.dot(d, gradient)
}

func (r *NCG) learn(m *Method, from, to *point) {
	m.addScaled(r.steepest, from.x, -1, to.x)
	r.fall = m.dot(r.steepest, from.gradient)
}
