package cpsolve

import (
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// MUThenHALS makes multiplicative updates until they crawl, and then turns to
// coordinate descent. They move a value in proportion to its size, so they stall
// short of the optimum, and near an exact fit's zeros only as 1/sweeps.
type MUThenHALS struct {
	*Alternating
	usesHALS bool
}

// NewMUThenHALS returns the method, which takes over the start.
func NewMUThenHALS(pr *Problem, start []linalg.Matrix, pass Pass) *MUThenHALS {
	return &MUThenHALS{Alternating: NewAlternating(pr, start, pass)}
}

// Step implements driver.Method.
func (m *MUThenHALS) Step() driver.Report {
	// Below this error, a sweep that keeps this share of the objective crawls.
	const nearlyExact, kept = 1e-2, 0.98
	before, report := m.last, m.Alternating.Step()
	if report.Error < nearlyExact && report.Objective > kept*before.Objective {
		m.Escape()
	}
	return report
}

// Escape implements driver.Escaper.
func (m *MUThenHALS) Escape() bool {
	if m.usesHALS {
		return false
	}
	m.usesHALS = true
	for _, n := range m.Order {
		m.use(n, rowsolve.HALS)
	}
	return true
}
