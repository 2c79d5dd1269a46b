// Package descent minimises a smooth function of all factors at once, by
// limited-memory BFGS or nonlinear conjugate gradients (Acar, Dunlavy and Kolda,
// J. Chemometrics 25, 2011). Both are preconditioned, so that they do not depend
// on how the components' sizes are spread over the factors.
package descent

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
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
	direction, open []float64 // open is room for a gradient, if any variable is Projected
	metrics         []Metric
	steps, renewal  int // renewal is the step at which the metrics are due
}

// Vectors is about how many copies of the factors a Method holds.
const Vectors = 2*pairs + 10

// New returns the method, which takes over the start.
func New(p *pool.Pool, objective Objective, free []Variable, rule Rule, start []linalg.Matrix) *Method {
	m := &Method{pool: p, objective: objective, free: free, rule: rule}
	m.at, m.trial = m.newPoint(start), m.newPoint(start)
	m.direction = m.vector()
	if slices.ContainsFunc(free, func(v Variable) bool { return v.Bound == Projected }) {
		m.open = m.vector()
	}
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
	peaks := make([]float64, a.Cols)
	for row := range slices.Chunk(a.Data, a.Cols) {
		for r, v := range row {
			row[r] = math.Sqrt(v)
			if row[r] > peaks[r] {
				peaks[r] = row[r]
			}
		}
	}
	peak := floats.Max(g.Max(peaks))
	for row := range slices.Chunk(a.Data, a.Cols) {
		for r, v := range row {
			if v == 0 {
				row[r] = least * max(peaks[r], least*peak)
			}
		}
	}
}

func (m *Method) newPoint(start []linalg.Matrix) *point {
	size := 0
	for _, v := range m.free {
		size += start[v.Factor].Rows * start[v.Factor].Cols
	}
	p := &point{
		x:        memory.Make[float64](size),
		gradient: memory.Make[float64](size),
		factors:  slices.Clone(start),
		grads:    make([]linalg.Matrix, len(start)),
	}
	lo := 0
	for _, v := range m.free {
		rows, cols := start[v.Factor].Rows, start[v.Factor].Cols
		p.factors[v.Factor] = linalg.Wrap(rows, cols, p.x[lo:])
		p.grads[v.Factor] = linalg.Wrap(rows, cols, p.gradient[lo:])
		lo += rows * cols
		if v.Bound == Squared {
			p.factors[v.Factor] = linalg.New(rows, cols)
		}
	}
	return p
}

// evaluate completes a point from its variables.
func (m *Method) evaluate(p *point) {
	m.eachBounded(Squared, func(v Variable, first, lo, hi int) {
		const negligible = 1e-60 // keeps products of several squares normal
		squares := p.factors[v.Factor].Data[lo-first : hi-first]
		for k, u := range p.x[lo:hi] {
			squares[k] = u * u
			if u*u < negligible {
				squares[k] = 0
			}
		}
	})
	p.report = m.objective.Gradient(p.grads, p.factors)
	m.eachBounded(Squared, func(_ Variable, _, lo, hi int) {
		gradient := p.gradient[lo:hi]
		for k, u := range p.x[lo:hi] {
			gradient[k] *= 2 * u
		}
	})
}

// zeroAtBounds zeroes v at the variables that their gradient presses against the bound.
func (m *Method) zeroAtBounds(v []float64) []float64 {
	m.eachBounded(Projected, func(_ Variable, _, lo, hi int) {
		words := memory.Words(v[lo:hi])
		gradient := m.at.gradient[lo:hi]
		for k, x := range m.at.x[lo:hi] {
			words[k] = unless(x == 0, gradient[k] > 0, words[k])
		}
	})
	return v
}

// unless returns a word, or 0 if both conditions hold. It takes no branch, since
// which variables lie on their bound cannot be predicted.
func unless(a, b bool, word uint64) uint64 {
	ifA := word
	if b {
		ifA = 0
	}
	if a {
		word = ifA
	}
	return word
}

// Model implements driver.Method.
func (m *Method) Model() []linalg.Matrix { return m.at.factors }

// Step implements driver.Method. If not even the steepest direction gains
// anything, it stays where it is.
func (m *Method) Step() driver.Report {
	if m.steps == 0 {
		m.evaluate(m.at)
	}
	m.renewMetrics()
	m.steps++
	open := m.at.gradient // by the variables that may move
	if m.open != nil {
		open = m.zeroAtBounds(m.scaled(m.open, 1, open))
	}
	for range 2 {
		length := m.rule.direct(m, m.direction, open)
		if m.search(length) {
			m.rule.learn(m, m.at, m.trial)
			m.at, m.trial = m.trial, m.at
			break
		}
		m.rule.forget()
		if length == 0 {
			break
		}
	}
	m.at.report.Monotone = true
	return m.at.report
}
