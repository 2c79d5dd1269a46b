package cpsolve

import (
	"math"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// Alternating is the textbook method: a sweep solves for each factor in turn.
// No sweep raises the objective.
type Alternating struct {
	*Problem
	at      Point
	solvers []rowsolve.Solver
	eq      normal.Equations
	inexact inexactness
	sweeps  int
	last    driver.Report
	passes  driver.Schedule
	// trades holds those of the simplex modes, and traded is told how one has scaled its partner.
	trades map[int]scaleTrade
	traded func(partner int, scales []float64)
}

// NewAlternating returns the method, which takes over the start.
func NewAlternating(pr *Problem, start []linalg.Matrix, pass Pass) *Alternating {
	m := &Alternating{Problem: pr, at: pr.newPoint(start, pass), solvers: make([]rowsolve.Solver, len(start))}
	m.last.Objective = math.Inf(1)
	m.passes = driver.NewSchedule(pr.precisionAt(start[0].Cols), pr.Tol)
	m.inexact = pr.newInexactness(start[0].Cols)
	for _, n := range pr.Order {
		m.use(n, pr.Modes[n].Solver)
	}
	return m
}

// use sets the method by which factor n is solved. It must suit the constraint.
func (m *Alternating) use(n int, method rowsolve.Method) {
	c := m.Modes[n].Constraint
	c.Free = min(c.Free, 1) // the solver sees only its own mode's offset
	solver, err := rowsolve.New(c, method, m.buildCost(n, m.at.Factors[n].Cols)/float64(m.Modes[n].Rows))
	if err != nil {
		panic(err)
	}
	m.setSolver(n, solver)
}

func (m *Alternating) setSolver(n int, solver rowsolve.Solver) {
	if whole, tied := solver.(rowsolve.WholeSolver); tied && m.Split.Cuts(n) {
		solver = gathering{whole, m.Split}
	}
	m.solvers[n] = solver
}

// Step implements driver.Method.
func (m *Alternating) Step() driver.Report {
	report := m.sweep(nil)
	report.Monotone = true
	if len(m.Order) == 0 {
		report.Verdict = driver.Settled
	}
	return report
}

// Model implements driver.Method.
func (m *Alternating) Model() []linalg.Matrix { return m.at.Factors }

// Singular reports whether a factor has had many solutions, of which the one of
// least norm was taken.
func (m *Alternating) Singular() bool {
	for _, solver := range m.solvers {
		if plain, ok := solver.(*rowsolve.LeastSquares); ok && plain.Singular.Load() {
			return true
		}
	}
	return false
}

// sweep updates every factor. It calls adjust, which may change it, on each but
// the last.
func (m *Alternating) sweep(adjust func(n int)) driver.Report {
	squared, before := math.NaN(), m.last.Objective
	at := m.at
	at.single = m.passes.Single()
	for k, n := range m.Order {
		m.revive(n)
		m.eq.Implicit = m.inexact.iterates(n)
		diagonal := m.build(&m.eq, at, n)
		if m.sweeps == 0 && k == 0 {
			m.rescale(n)
		}
		if k == len(m.Order)-1 && m.errorIsFree(n) {
			squared = m.solveWithError(n, diagonal)
			m.settleTrade(n)
			break
		}
		m.solve(n, nil)
		m.settleTrade(n)
		if adjust != nil && k < len(m.Order)-1 {
			adjust(n)
		}
		m.refresh(m.at, n)
	}
	m.sweeps++
	switch {
	case math.IsNaN(squared):
		m.last = m.measure(m.at)
	case at.single:
		m.last = m.estimateSingle(m.at, squared, before)
	default:
		m.last = m.estimate(m.at, squared, before)
	}
	if at.single {
		m.last = m.passes.Note(m.last, m.singleNoise(m.at))
	}
	return m.inexact.review(m.last, before, m.Tol)
}

// solve updates factor n from the row problems. If value is not nil, it returns the sum of that.
func (m *Alternating) solve(n int, value func(rowsolve.Block) float64) float64 {
	if m.eq.Implicit {
		return m.iterate(n)
	}
	a := m.at.Factors[n]
	return m.eq.Solve(m.Pool, m.withOffsets(m.solvers[n], a, n), a, value)
}

// errorIsFree reports whether the row problems of factor n hold nothing but the
// tensor's squared error and a diagonal.
func (m *Alternating) errorIsFree(n int) bool {
	_, imputed := m.Terms[0].Data.(Imputed)
	return len(m.Terms) == 1 && m.Modes[n].Similar == nil && !imputed
}

// solveWithError updates factor n, and returns ‖X‖² − 2⟨X,M⟩ + ‖M‖², which is
// 1 + Σ aGaᵀ − 2a·b over its rows.
func (m *Alternating) solveWithError(n int, diagonal []float64) float64 {
	a, value := m.at.Factors[n], rowsolve.Block.Value
	if m.eq.Shared() {
		value = nil
	}
	sum := m.Split.OverRows(n).Total(m.solve(n, value))
	m.refresh(m.at, n)
	if m.eq.Shared() {
		sum = linalg.Inner(nil, m.eq.G, m.at.Grams[n]) - 2*m.inner(n, a, m.eq.B())
	}
	for r, d := range diagonal {
		sum -= d * m.at.Grams[n].At(r, r)
	}
	return 1 + sum
}

// rescale gives a start its best overall size. Coordinate descent from one that
// is too large would zero its first columns (Gillis and Glineur 2012).
func (m *Alternating) rescale(n int) {
	if c := m.Modes[n].Constraint; !m.eq.Shared() || m.Offsets != nil || !c.NonNegative || c.Shape != rowsolve.Free {
		return
	}
	a := m.at.Factors[n]
	if best := m.inner(n, a, m.eq.B()) / linalg.Inner(nil, m.eq.G, m.at.Grams[n]); best > 0 && !math.IsInf(best, 1) {
		linalg.Scale(a, best)
	}
}

// revive lets factor n, if it has no constraint, bring back a component that a
// nonnegative mode has dropped, perhaps only for its sign. It gives that mode a
// flat column, which n's solution is free to leave unused.
func (m *Alternating) revive(n int) {
	if m.Modes[n].Constraint != (rowsolve.Constraint{Free: len(m.Offsets)}) || !m.errorIsFree(n) {
		return
	}
	for _, k := range m.Order {
		a, c := m.at.Factors[k], m.Modes[k].Constraint
		nonNegative := c.NonNegative || c.Shape == rowsolve.Unimodal
		if !nonNegative || c.Shape == rowsolve.Simplex || c.L1 {
			continue
		}
		for r := range m.components(a) {
			if m.at.Grams[k].At(r, r) == 0 {
				a.ColRange(r, r+1).Fill(1 / math.Sqrt(float64(m.Modes[k].Rows)))
				m.refresh(m.at, k)
				return // a second flat column would be its twin
			}
		}
	}
}
