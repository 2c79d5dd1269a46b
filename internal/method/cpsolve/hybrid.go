package cpsolve

import (
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Hybrid alternates with extrapolation while that does well, and turns to
// Gauss-Newton when it slows down. It turns back if that gains less for its cost.
type Hybrid struct {
	*Extrapolated
	newton *Newton // nil while alternating

	objectives []float64 // the best so far after each step of this turn
	spent      []float64 // and the cost up to there
	wait       int       // how many sweeps must pass before Gauss-Newton's turn
	toBeat     float64   // alternation's last gain for its cost
	sweepCost  float64
	escaping   bool
}

const (
	// A method's turn is at least turn steps, and its pace is judged over window.
	turn, window = 12, 3
	// A method is slow if its pace keeps this share from one window to the next.
	slow = 0.2
	// Gauss-Newton's pace in a swamp picks up late, so it keeps its turn while it
	// has this share of alternation's.
	patience = 0.1
)

// NewHybrid returns the method, which takes over the start. The problem must
// suit Newton.
func NewHybrid(pr *Problem, start []linalg.Matrix, pass Pass) *Hybrid {
	return &Hybrid{Extrapolated: NewExtrapolated(pr, start, pass), wait: turn, sweepCost: pr.SweepCost(start[0].Cols)}
}

// Model implements driver.Method.
func (m *Hybrid) Model() []linalg.Matrix {
	if m.newton != nil {
		return m.newton.Model()
	}
	return m.Extrapolated.Model()
}

// Step implements driver.Method.
func (m *Hybrid) Step() driver.Report {
	switch steps := len(m.objectives); {
	case m.newton == nil && steps >= m.wait && !m.rose && m.slow():
		m.turnToNewton()
	case m.newton != nil && steps >= turn && m.pace(0) < patience*m.toBeat && !m.escaping && m.slow():
		m.turnBack()
	}
	var report driver.Report
	cost := m.sweepCost
	if m.newton == nil {
		report = m.Extrapolated.Step()
	} else {
		report = m.newton.Step()
		cost = 1.5*cost + m.newton.work
	}
	best := report.Objective
	if last := len(m.objectives) - 1; last >= 0 {
		best = min(best, m.objectives[last])
		cost += m.spent[last]
	}
	m.objectives = append(m.objectives, best)
	m.spent = append(m.spent, cost)
	return report
}

func (m *Hybrid) slow() bool { return m.pace(0) > slow*m.pace(window) }

// pace returns the gain for its cost over the window that ended some steps ago.
func (m *Hybrid) pace(ago int) float64 {
	end := len(m.objectives) - 1 - ago
	return (m.objectives[end-window] - m.objectives[end]) / (m.spent[end] - m.spent[end-window])
}

// Escape implements driver.Escaper: only Gauss-Newton's stall is final.
func (m *Hybrid) Escape() bool {
	if m.newton != nil {
		return false
	}
	m.escaping = true
	m.turnToNewton()
	return true
}

func (m *Hybrid) turnToNewton() {
	m.passes.Refine()
	m.toBeat = 0
	if len(m.objectives) > window {
		m.toBeat = m.pace(0)
	}
	m.newton = NewNewton(m.Problem, m.at.Factors, m.at.Pass)
	m.objectives, m.spent = nil, nil
}

func (m *Hybrid) turnBack() {
	m.at = m.newton.at.Point
	m.last = m.newton.at.report
	m.fresh = true
	m.newton = nil
	m.objectives = nil
	m.spent = nil
	m.wait *= 2
}
