package cpsolve

import (
	"math"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// LineSearch is alternation with Bro's line search (1998): after every second
// sweep t, it tries A_old + t^(1/p)·(A − A_old) in all modes at once.
type LineSearch struct {
	*Alternating
	trial          Point
	root, failures float64
}

// NewLineSearch returns the method, which takes over the start.
func NewLineSearch(pr *Problem, start []linalg.Matrix, pass Pass) *LineSearch {
	return &LineSearch{
		Alternating: NewAlternating(pr, start, pass),
		trial:       pr.newPoint(linalg.CloneAll(start), pass),
		root:        2,
	}
}

// Step implements driver.Method.
func (m *LineSearch) Step() driver.Report {
	const firstTrial, mostFailures = 6, 4
	if t := m.sweeps + 1; t < firstTrial || t%2 == 1 {
		return m.Alternating.Step()
	}
	for _, n := range m.Order {
		m.trial.Factors[n].CopyFrom(m.at.Factors[n])
	}
	report := m.Alternating.Step()
	jump := math.Pow(float64(m.sweeps), 1/m.root)
	for _, n := range m.Order {
		linalg.Scale(m.trial.Factors[n], 1-jump)
		linalg.AddScaled(m.trial.Factors[n], jump, m.at.Factors[n])
		m.Modes[n].Constraint.Project(m.trial.Factors[n])
		m.refresh(m.trial, n)
	}
	if tried := m.measure(m.trial); tried.Objective < report.Objective {
		m.at, m.trial = m.trial, m.at
		m.last = tried
		m.failures = 0
		tried.Monotone = true
		return tried
	}
	m.failures++
	if m.failures == mostFailures {
		m.root, m.failures = m.root+1, 0
	}
	return report
}
