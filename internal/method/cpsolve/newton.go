package cpsolve

import (
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// Newton is the damped Gauss-Newton method of Levenberg and Marquardt, which
// moves all factors at once and so crosses swamps. The damping follows the ratio
// of the gain to the gain foreseen (Nielsen 1999).
type Newton struct {
	*Problem
	at, trial       gradientPoint
	eq              normal.Equations
	damping, growth float64
	gain            float64 // of the last step that was accepted
	// work is about how many nanoseconds the last step's linear system took.
	work float64
}

// A gradientPoint is a point with its report and, for each free factor, B − A·G, which is
// minus half the gradient.
type gradientPoint struct {
	Point
	descent []linalg.Matrix
	report  driver.Report
}

// SuitsNewton reports whether Newton can solve the problem: complete data with
// no constraint or penalty.
func (pr *Problem) SuitsNewton() bool {
	_, complete := pr.Terms[0].Data.(*Complete)
	constrained := slices.ContainsFunc(pr.Order, func(n int) bool {
		return pr.Modes[n].Constraint != rowsolve.Constraint{}
	})
	return complete && len(pr.Terms) == 1 && len(pr.Order) > 1 && !constrained && !pr.penalised()
}

// Dampings are relative to the diagonal of JᵀJ.
const firstDamping, leastDamping = 1e-3, 1e-14

// NewNewton returns the method, which takes over the start.
func NewNewton(pr *Problem, start []linalg.Matrix, pass Pass) *Newton {
	m := &Newton{Problem: pr, damping: firstDamping, growth: 2}
	m.at.Point = pr.newPoint(start, pass)
	m.trial.Point = pr.newPoint(linalg.CloneAll(start), pass)
	return m
}

// Model implements driver.Method.
func (m *Newton) Model() []linalg.Matrix { return m.at.Factors }

// Step implements driver.Method. The first only finds the slope at the start.
func (m *Newton) Step() driver.Report {
	if m.at.descent == nil {
		m.evaluate(&m.at, math.Inf(1))
		return unsettled(m.at.report)
	}
	system := newSystem(m.Problem, m.at, m.damping)
	step, foreseen := system.solve()
	m.work = system.work
	for k, n := range m.Order {
		to, rank := m.trial.Factors[n], step[k].Cols
		to.CopyFrom(m.at.Factors[n])
		linalg.Product(m.Pool, linalg.Form{Add: true}, to, 1, m.at.Factors[n], step[k].RowRange(0, rank))
		linalg.Product(m.Pool, linalg.Form{Add: true}, to, 1, m.at.descent[n], step[k].RowRange(rank, 2*rank))
		m.refresh(m.trial.Point, n)
	}
	m.evaluate(&m.trial, m.at.report.Objective)
	gain := m.at.report.Objective - m.trial.report.Objective
	noise := m.at.report.Noise
	if !(gain > 0) {
		m.damping = min(m.damping*m.growth, 1/leastDamping)
		m.growth *= 2
		if foreseen <= noise || m.damping == 1/leastDamping { // there is nothing left to gain
			return m.at.report
		}
		return unsettled(m.at.report)
	}
	m.at, m.trial = m.trial, m.at
	ratio := 2*gain/foreseen - 1
	m.damping = max(leastDamping, m.damping*max(0.25, 1-ratio*ratio*ratio))
	m.growth = 2
	// A gain that is as foreseen and does not shrink is held back by the damping.
	held := ratio > 0.5 && gain > max(m.gain, 10*noise)
	m.gain = gain
	if held {
		return unsettled(m.at.report)
	}
	return m.at.report
}

func unsettled(report driver.Report) driver.Report {
	report.Verdict = driver.Unsettled
	return report
}

// evaluate finds the report and the descent directions at a point.
func (m *Newton) evaluate(at *gradientPoint, before float64) {
	if at.descent == nil {
		at.descent = make([]linalg.Matrix, len(at.Factors))
	}
	var squared float64
	for _, n := range m.Order {
		a, descent := at.Factors[n], &at.descent[n]
		m.build(&m.eq, at.Point, n)
		squared = 1 + linalg.Inner(nil, m.eq.G, at.Grams[n]) - 2*m.inner(n, a, m.eq.B())
		descent.Reshape(a.Rows, a.Cols)
		descent.CopyFrom(m.eq.B())
		linalg.Product(m.Pool, linalg.Form{Add: true}, *descent, -1, a, m.eq.G)
	}
	at.report = m.estimate(at.Point, squared, before)
}
