package descent

import (
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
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

// A pair is a step s and the change y in the gradient. sy[k] is the product of y with
// the s of k pairs before.
type pair struct {
	s, y []float64
	sy   [pairs]float64
}

func (*LBFGS) flatness() float64 { return 0.9 }

func (r *LBFGS) forget() { r.memory = r.memory[:0] }

// direct runs the two loops on the pairs' products with each other, so that it reads
// each vector twice and not four times, and processes exchange sums only thrice.
func (r *LBFGS) direct(m *Method, d, gradient []float64) float64 {
	if r.scratch == nil {
		r.scratch = m.vector()
	}
	q := m.scaled(r.scratch, -1, gradient)
	n := len(r.memory)
	if n == 0 {
		m.precondition(d, q)
		return 0
	}
	var steps, changes [][]float64
	for _, p := range r.memory {
		steps = append(steps, p.s)
		changes = append(changes, p.y)
	}
	newest := &r.memory[n-1]
	products := m.dots(steps, q, changes[n-1])
	shares := products[:n]
	for i := n - 1; i >= 0; i-- {
		newest.sy[n-1-i] = products[n+i]
		for j := i + 1; j < n; j++ {
			shares[i] += shares[j] * r.memory[j].sy[j-i]
		}
		shares[i] /= -r.memory[i].sy[0]
	}
	m.combine(q, 1, shares, changes)
	m.precondition(d, newest.y)
	scale := newest.sy[0] / m.dot(d, newest.y)
	m.precondition(d, m.zeroAtBounds(q))
	for i, product := range m.dots(changes, d) {
		product *= scale
		for j := range i {
			product += shares[j] * r.memory[i].sy[i-j]
		}
		shares[i] = -shares[i] - product/r.memory[i].sy[0]
	}
	m.combine(d, scale, shares, steps)
	m.zeroAtBounds(d)
	return 1
}

func (r *LBFGS) learn(m *Method, from, to *point) {
	p := &r.spare
	if p.s == nil {
		p.s, p.y = m.vector(), m.vector()
	}
	m.addScaled(p.s, to.x, -1, from.x)
	m.addScaled(p.y, to.gradient, -1, from.gradient)
	m.eachBounded(Projected, func(_ Variable, _, lo, hi int) {
		words := memory.Words(p.y[lo:hi])
		for k, s := range p.s[lo:hi] {
			words[k] = unless(s == 0, true, words[k])
		}
	})
	p.sy[0] = m.dot(p.s, p.y)
	if !(p.sy[0] > 0) {
		return
	}
	learnt := *p
	*p = (pair{})
	if len(r.memory) == pairs {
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
		m.combine(m.zeroAtBounds(d), beta, []float64{-1}, [][]float64{r.steepest})
	} else {
		m.scaled(d, -1, r.steepest)
	}
	m.scaled(r.previous, 1, gradient)
	r.norm = norm
	if r.fall <= 0 {
		return 0
	}
	return r.fall / -m.dot(d, gradient)
}

func (r *NCG) learn(m *Method, from, to *point) {
	m.addScaled(r.steepest, from.x, -1, to.x)
	r.fall = m.dot(r.steepest, from.gradient)
}
