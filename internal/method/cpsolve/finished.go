package cpsolve

import (
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// Finished makes multiplicative updates until they crawl, and then turns to
// coordinate descent. They move a value in proportion to its size, so they stall
// short of the optimum, and near an exact fit's zeros only as 1/sweeps.
type Finished struct {
	*Alternating
	finishing bool
}

// NewFinished returns the method, which takes over the start.
func NewFinished(pr *Problem, start []linalg.Matrix, pass Pass) *Finished {
	return &Finished{Alternating: NewAlternating(pr, start, pass)}
}

// Step implements driver.Method.
func (m *Finished) Step() driver.Report {
	// Below this error, a sweep that keeps this share of the objective crawls.
	const nearlyExact, kept = 1e-2, 0.98
	before, report := m.last, m.Alternating.Step()
	if report.Error < nearlyExact && report.Objective > kept*before.Objective {
		m.Escape()
	}
	return report
}

// Escape implements driver.Escaper.
func (m *Finished) Escape() bool {
	if m.finishing {
		return false
	}
	m.finishing = true
	for _, n := range m.Order {
		m.use(n, rowsolve.HALS)
	}
	return true
}
