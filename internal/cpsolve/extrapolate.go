package cpsolve

import (
	"github.com/polyad-go/polyad/internal/driver"
	"github.com/polyad-go/polyad/internal/linalg"
	"github.com/polyad-go/polyad/internal/rowsolve"
)

// Extrapolated is alternation that moves each factor on past its solution, and
// restarts when the objective rises: the HER of Ang, Cohen, Gillis and Hien
// (arXiv 2001.04321). It costs no pass over the data.
type Extrapolated struct {
	*Alternating
	solved        []linalg.Matrix // each factor's last solution
	step, ceiling float64
	fresh, rose   bool
}

// NewExtrapolated returns the method, which takes over the start.
func NewExtrapolated(pr *Problem, start []linalg.Matrix, pass Pass) *Extrapolated {
	return &Extrapolated{
		Alternating: NewAlternating(pr, start, pass),
		solved:      make([]linalg.Matrix, len(start)), step: 0.5, ceiling: 1, fresh: true,
	}
}

var Momentum = true

// Step implements driver.Method.
func (m *Extrapolated) Step() driver.Report {
	before := m.last
	if m.fresh {
		// A start says nothing of the direction in which the solution lies.
		m.sweep(m.remember)
		m.remember(m.Order[len(m.Order)-1])
		m.fresh, m.rose = false, false
		return m.last
	}
	m.prepare()
	report := m.sweep(m.extrapolate)
	if m.rose = report.Objective > before.Objective+max(report.Noise, before.Noise); m.rose {
		m.step, m.ceiling = m.step/1.5, m.step
		report.Verdict = driver.Unsettled
	} else {
		m.ceiling = min(1, 1.01*m.ceiling)
		m.step = min(m.ceiling, 1.05*m.step)
	}
	return report
}

// prepare finishes the sweep before, whose model had to stay as it was reported.
func (m *Extrapolated) prepare() {
	last := m.Order[len(m.Order)-1]
	if !m.rose {
		m.extrapolate(last)
		m.refresh(m.at, last)
		if !Momentum {
			for _, n := range m.Order {
				m.remember(n)
			}
		}
		return
	}
	m.remember(last)
	for _, n := range m.Order[:len(m.Order)-1] {
		m.at.Factors[n].CopyFrom(m.solved[n])
		m.refresh(m.at, n)
	}
}

func (m *Extrapolated) remember(n int) {
	a := m.at.Factors[n]
	m.solved[n].Reshape(a.Rows, a.Cols)
	m.solved[n].CopyFrom(a)
}

// extrapolate sets Â = A + β(A − A_old), kept feasible.
func (m *Extrapolated) extrapolate(n int) {
	a, c := m.at.Factors[n], m.Modes[n].Constraint
	if c.Shape != rowsolve.Free || c.L1 {
		m.remember(n) // the projection costs as much as a solve, or loses the zeros
		return
	}
	linalg.EachBlock(m.Pool, a.Rows, a.Cols, 0.5*float64(a.Cols), func(lo, hi int) {
		rows, old, step := a.Data[lo*a.Cols:hi*a.Cols], m.solved[n].Data[lo*a.Cols:hi*a.Cols], m.step
		for k, v := range rows {
			rows[k], old[k] = v+step*(v-old[k]), v
		}
		c.Project(a.RowRange(lo, hi))
	})
}
