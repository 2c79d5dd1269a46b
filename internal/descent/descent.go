// Package descent minimises a smooth function of all factors at once, by
// limited-memory BFGS or nonlinear conjugate gradients (Acar, Dunlavy and Kolda,
// J. Chemometrics 25, 2011). Both are preconditioned, so that they do not depend
// on how the components' sizes are spread over the factors.
package descent

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/driver"
	"github.com/polyad-go/polyad/internal/group"
	"github.com/polyad-go/polyad/internal/linalg"
	"github.com/polyad-go/polyad/internal/pool"
)

// An Objective is a function of some factors.
type Objective interface {
	// Gradient sets those of grads that are not empty, and reports on the factors.
	Gradient(grads, factors []linalg.Matrix) driver.Report
	// Metrics returns each factor's metric at the point of the last gradient.
	Metrics(factors []linalg.Matrix) []Metric
}

// A Variable is a factor that is fitted.
type Variable struct {
	Factor int
	Bound  Bound
	// Group is the processes over which its rows are spread, or nil.
	Group *group.Group
}

// A Bound is a way to keep a factor from being negative.
type Bound int

// The bounds.
const (
	Unbounded Bound = iota
	// Projected clips steps at zero.
	Projected
	// Squared fits the square roots of the elements. It suits a loss that is
	// infinite at m = 0, into which a clipped step would run.
	Squared
)

// A Rule chooses directions.
type Rule interface {
	// direct sets d, given the gradient by the variables that are free to move. It
	// returns the first step length to try, or 0 if it has no idea of that.
	direct(m *Method, d, gradient []float64) float64
	// learn is told of each step. It may keep the slices in exchange for others.
	learn(m *Method, from, to *point)
	forget()
	// flatness is the share of the slope that a line search may leave.
	flatness() float64
}

// A point holds the variables, their factors and the gradient.
type point struct {
	x, gradient    []float64
	factors, grads []linalg.Matrix
	report         driver.Report
}

// A Method takes one line search a step.
type Method struct {
	pool      *pool.Pool
	objective Objective
	free      []Variable
	rule      Rule

	at, trial       *point
	direction, open []float64 // open is the gradient by the variables that may move
	metrics         []Metric
	begun           bool
}

// Vectors is about how many copies of the factors a Method holds.
const Vectors = 2*pairs + 10

// New returns the method, which takes over the start.
func New(p *pool.Pool, objective Objective, free []Variable, rule Rule, start []linalg.Matrix) *Method {
	m := &Method{pool: p, objective: objective, free: free, rule: rule}
	m.at, m.trial = m.newPoint(start), m.newPoint(start)
	m.direction, m.open = m.vector(), m.vector()
	m.each(func(v Variable, lo, hi int) {
		copy(m.at.x[lo:hi], start[v.Factor].Data)
		if v.Bound == Squared {
			takeRoots(linalg.Wrap(start[v.Factor].Rows, start[v.Factor].Cols, m.at.x[lo:hi]), v.Group)
		}
	})
	return m
}

// takeRoots replaces a's elements by their square roots. It lifts zeros a little,
// since they have no gradient.
func takeRoots(a linalg.Matrix, g *group.Group) {
	const least = 1e-5
	peaks, peak := make([]float64, a.Cols), math.Sqrt(floats.Max(a.Data))
	for k, v := range a.Data {
		a.Data[k] = math.Sqrt(v)
		peaks[k%a.Cols] = max(peaks[k%a.Cols], a.Data[k], least*peak)
	}
	g.Max(peaks)
	for k, v := range a.Data {
		if v == 0 {
			a.Data[k] = least * peaks[k%a.Cols]
		}
	}
}

func (m *Method) newPoint(start []linalg.Matrix) *point {
	size := 0
	for _, v := range m.free {
		size += start[v.Factor].Rows * start[v.Factor].Cols
	}
	p := &point{
		x: make([]float64, size), gradient: make([]float64, size),
		factors: append([]linalg.Matrix(nil), start...), grads: make([]linalg.Matrix, len(start)),
	}
	lo := 0
	for _, v := range m.free {
		rows, cols := start[v.Factor].Rows, start[v.Factor].Cols
		p.factors[v.Factor], p.grads[v.Factor] = linalg.Wrap(rows, cols, p.x[lo:]), linalg.Wrap(rows, cols, p.gradient[lo:])
		if lo += rows * cols; v.Bound == Squared {
			p.factors[v.Factor] = linalg.New(rows, cols)
		}
	}
	return p
}

func (m *Method) vector() []float64 { return make([]float64, len(m.at.x)) }

// each calls use with the range of each free factor in a vector.
func (m *Method) each(use func(v Variable, lo, hi int)) {
	lo := 0
	for _, v := range m.free {
		hi := lo + len(m.at.grads[v.Factor].Data)
		use(v, lo, hi)
		lo = hi
	}
}

// dot returns an inner product. Every sum over the variables passes through here.
func (m *Method) dot(a, b []float64) (sum float64) {
	m.each(func(v Variable, lo, hi int) {
		sum += v.Group.Total(m.pool.Sum(hi-lo, 0.3, func(i, j int) float64 { return floats.Dot(a[lo+i:lo+j], b[lo+i:lo+j]) }))
	})
	return sum
}

// addScaled sets dst to a + c·b.
func (m *Method) addScaled(dst, a []float64, c float64, b []float64) {
	m.pool.Split(len(dst), 0.3, func(_, lo, hi int) { floats.AddScaledTo(dst[lo:hi], a[lo:hi], c, b[lo:hi]) })
}

// evaluate completes a point from its variables.
func (m *Method) evaluate(p *point) {
	m.each(func(v Variable, lo, hi int) {
		if v.Bound == Squared {
			const negligible = 1e-60 // keeps products of several squares normal
			squares := p.factors[v.Factor].Data
			for k, u := range p.x[lo:hi] {
				if squares[k] = u * u; squares[k] < negligible {
					squares[k] = 0
				}
			}
		}
	})
	p.report = m.objective.Gradient(p.grads, p.factors)
	m.each(func(v Variable, lo, hi int) {
		for k := lo; v.Bound == Squared && k < hi; k++ {
			p.gradient[k] *= 2 * p.x[k]
		}
	})
}

// eachProjected calls use on the variables that are clipped at zero.
func (m *Method) eachProjected(use func(k int)) {
	m.each(func(v Variable, lo, hi int) {
		for k := lo; v.Bound == Projected && k < hi; k++ {
			use(k)
		}
	})
}

// hold zeroes v at the variables that their gradient presses against the bound.
func (m *Method) hold(v []float64) []float64 {
	m.eachProjected(func(k int) {
		if m.at.x[k] == 0 && m.at.gradient[k] > 0 {
			v[k] = 0
		}
	})
	return v
}

// Model implements driver.Method.
func (m *Method) Model() []linalg.Matrix { return m.at.factors }

// Step implements driver.Method. If not even the steepest direction gains
// anything, it stays where it is.
func (m *Method) Step() driver.Report {
	if !m.begun {
		m.evaluate(m.at)
		m.begun = true
	}
	m.metrics = m.objective.Metrics(m.at.factors)
	copy(m.open, m.at.gradient)
	m.hold(m.open)
	for range 2 {
		length := m.rule.direct(m, m.direction, m.open)
		if m.search(length) {
			m.rule.learn(m, m.at, m.trial)
			m.at, m.trial = m.trial, m.at
			break
		}
		if m.rule.forget(); length == 0 {
			break
		}
	}
	m.at.report.Monotone = true
	return m.at.report
}
