package cpsolve

import (
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// Extrapolated is alternation that moves each factor on past its solution, and
// restarts when the objective rises: the HER of Ang, Cohen, Gillis and Hien
// (arXiv 2001.04321). It costs no pass over the data.
type Extrapolated struct {
	*Alternating
	// other holds each factor as it was before its update, and then its solution.
	other []linalg.Matrix
	step  float64    // β
	gains [2]float64 // of the last sweeps
	// fresh is set until there has been a sweep, since a start says nothing of the
	// direction in which the solution lies, and moved once a sweep has extrapolated.
	fresh, moved bool
	rose         bool
}

// NewExtrapolated returns the method, which takes over the start.
func NewExtrapolated(pr *Problem, start []linalg.Matrix, pass Pass) *Extrapolated {
	m := &Extrapolated{Alternating: NewAlternating(pr, start, pass), other: make([]linalg.Matrix, len(start))}
	m.step, m.fresh = 0.5, true
	m.tradeScales()
	m.traded = func(n int, scales []float64) {
		if m.other[n].Rows > 0 {
			linalg.ScaleColumns(m.Pool, m.other[n], m.other[n], scales)
		}
	}
	return m
}

// Step implements driver.Method.
func (m *Extrapolated) Step() driver.Report {
	if m.fresh {
		m.fresh, m.moved, m.rose = false, false, false
		return m.sweep(nil)
	}
	m.prepare()
	before := m.last
	report := m.sweep(m.extrapolate)
	m.moved = true
	gain := before.Objective - report.Objective
	m.rose = gain < -max(report.Noise, before.Noise)
	if m.rose {
		m.step, m.gains = m.step/1.5, [2]float64{}
		return unsettled(report)
	}
	// Over-relaxation by β shrinks the distance left by no less than β a sweep, and
	// gains go as its square. While they shrink more slowly than with β^¾, a larger
	// β would do better (Hageman and Young 1981).
	const change, least, most = 0.85, 0.1, 0.99
	if gain >= m.gains[0]*m.step*m.step*m.step {
		m.step = min(most, 1-(1-m.step)*change)
	} else {
		m.step = max(least, 1-(1-m.step)/change)
	}
	m.gains = [2]float64{m.gains[1], gain}
	return report
}

// extrapolates reports whether a factor moves on. It does not where projecting
// it costs as much as solving, or where it would lose its zeros.
func (m *Extrapolated) extrapolates(n int) bool {
	c := m.Modes[n].Constraint
	return (c.Shape == rowsolve.Free || c.Shape == rowsolve.Simplex) && !c.L1
}

// prepare finishes the sweep before, whose model had to stay as it was reported,
// and keeps the factors from which the next sets out.
func (m *Extrapolated) prepare() {
	for k, n := range m.Order {
		a, last := m.at.Factors[n], k == len(m.Order)-1
		if !m.extrapolates(n) {
			continue
		}
		if m.rose && !last {
			linalg.Copy(m.Pool, a, m.other[n])
			m.refresh(m.at, n)
			continue
		}
		if m.moved && !m.rose && last {
			m.extrapolate(n)
			m.refresh(m.at, n)
		}
		m.other[n].Reshape(a.Rows, a.Cols)
		linalg.Copy(m.Pool, m.other[n], a)
	}
}

// extrapolate sets Â = A + β(A − A_old), kept feasible.
func (m *Extrapolated) extrapolate(n int) {
	if !m.extrapolates(n) {
		return
	}
	a := m.at.Factors[n]
	linalg.EachBlock(m.Pool, a.Rows, a.Cols, 0.5*float64(a.Cols), func(lo, hi int) {
		rows := a.Data[lo*a.Cols : hi*a.Cols]
		old := m.other[n].Data[lo*a.Cols : hi*a.Cols]
		step := m.step
		for k, v := range rows {
			rows[k], old[k] = v+step*(v-old[k]), v
		}
		m.Modes[n].Constraint.Project(a.RowRange(lo, hi))
	})
}
