package gcp

import (
	"math"

	"github.com/polyad-go/polyad/internal/engine/descent"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Hybrid fits Poisson's loss by L-BFGS after one multiplicative sweep, which gives
// every row its right total. When that stalls it makes another such sweep, since
// L-BFGS is slow to leave an inadmissible zero.
type Hybrid struct {
	driver.Method
	problem *Problem
	tol     float64
	swept   bool
	// best is the least objective so far, and stalled that at the last stall.
	best, stalled float64
}

// NewHybrid returns the method, which takes over the start. The problem must suit
// Alternating. A stall is final if the gain since the last is below a share tol.
func NewHybrid(pr *Problem, tol float64, start []linalg.Matrix) *Hybrid {
	return &Hybrid{
		Method:  NewAlternating(pr, Updates{}, start),
		problem: pr,
		tol:     tol,
		best:    math.Inf(1),
		stalled: math.Inf(1),
	}
}

// Step implements driver.Method.
func (m *Hybrid) Step() driver.Report {
	if m.swept {
		m.Method = descent.New(m.problem.Pool, m.problem, m.problem.Free, &descent.LBFGS{}, m.Model())
	}
	_, m.swept = m.Method.(*Alternating)
	report := m.Method.Step()
	report.Monotone = false
	m.best = min(m.best, report.Objective)
	return report
}

// Escape implements driver.Escaper.
func (m *Hybrid) Escape() bool {
	const steps = 10 // about how many it takes to stall again
	if m.stalled-m.best <= steps*m.tol*m.best {
		return false
	}
	m.Method = NewAlternating(m.problem, Updates{}, m.Model())
	m.stalled = m.best
	m.swept = false
	return true
}
