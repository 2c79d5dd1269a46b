package gcp

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Regrouping is Hybrid with a way out of poor local minima, of which sparse counts
// have many. Once converged, it drops a light component and splits a heavy one in
// its place, as in split-and-merge EM (Ueda et al., Neural Computation 12, 2000).
// It goes on from there if that soon does better, and otherwise tries another pair.
type Regrouping struct {
	*Hybrid
	Attempts
	rng *rand.Rand

	settled         []linalg.Matrix // the best minimum so far
	toBeat          float64
	trial           []float64 // the objectives of the attempt under way
	trying          bool
	steps, failures int
}

// Attempts bounds Regrouping.
type Attempts struct {
	// Failures is how many may fail in a row, and none begins after Steps steps.
	Failures, Steps int
	Seed            uint64
	// Index gives the slice of a factor's row, which keys its random numbers, so
	// that they do not depend on the process that holds it.
	Index func(factor, row int) int
}

// worthwhile is the share of the objective that makes another minimum better.
const worthwhile = 1e-4

// NewRegrouping returns the method. Every factor must be free, and the rank above 1.
func NewRegrouping(h *Hybrid, a Attempts) *Regrouping {
	return &Regrouping{Hybrid: h, Attempts: a, rng: rand.New(rand.NewPCG(a.Seed, 0))}
}

// Step implements driver.Method.
func (m *Regrouping) Step() driver.Report {
	m.steps++
	if m.trying && len(m.trial) == 0 {
		m.Hybrid = NewHybrid(m.problem, m.tol, m.regrouped())
	}
	report := m.Hybrid.Step()
	if !m.trying {
		return report
	}
	m.trial = append(m.trial, report.Objective)
	report.Verdict = driver.Unsettled
	switch {
	case report.Objective < m.toBeat:
		m.trying, m.failures = false, 0
	case m.hopeless():
		m.failures, m.trial = m.failures+1, m.trial[:0]
		if !m.mayTry() {
			report.Verdict = driver.Settled
		}
	}
	return report
}

// hopeless reports whether the attempt's pace would not close the gap.
func (m *Regrouping) hopeless() bool {
	const window, windowsAhead = 5, 3
	last := len(m.trial) - 1
	return last > window && windowsAhead*(m.trial[last-window]-m.trial[last]) < m.trial[last]-m.toBeat
}

func (m *Regrouping) mayTry() bool { return m.failures < m.Failures && m.steps < m.Steps }

// Escape implements driver.Escaper.
func (m *Regrouping) Escape() bool {
	if m.Hybrid.Escape() {
		return true
	}
	m.settled = m.Model()
	m.toBeat = (1 - worthwhile) * m.best
	m.trial = m.trial[:0]
	m.trying = m.mayTry() && worthwhile*m.best > m.problem.Noise/m.problem.Unit
	return m.trying
}

// regrouped returns the start of the next attempt. All columns get a little of
// their mean, so that the counts of the dropped component can find a new home.
func (m *Regrouping) regrouped() []linalg.Matrix {
	const blur = 0.1
	factors := linalg.CloneAll(m.settled)
	sums := m.problem.overRows(linalg.ColumnSums, factors)
	rank := factors[0].Cols
	byMass := make([]int, rank)
	floats.ArgsortStable(productBut(1, sums, -1), byMass)
	light, heavy := byMass[0], byMass[rank-1]
	if m.failures > 0 {
		light, heavy = byMass[m.rng.IntN(rank/2)], byMass[rank-1-m.rng.IntN(rank/2)]
	}
	for n, a := range factors {
		means := sums[slices.Index(m.problem.Factors, n)]
		floats.Scale(1/m.problem.Split.OverRows(n).Total(float64(a.Rows)), means)
		stream := m.rng.Uint64()
		for i := range a.Rows {
			row := a.Row(i)
			floats.AddScaled(row, blur, means)
			var jitter rand.PCG
			jitter.Seed(stream, uint64(m.Index(n, i)))
			row[light] = row[heavy] * (0.5 + 0x1p-64*float64(jitter.Uint64()))
		}
	}
	return factors
}
