package gcp

import (
	"math/rand/v2"

	"github.com/polyad-go/polyad/internal/engine/descent"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A Schedule says how Stochastic steps.
type Schedule struct {
	// Adam divides each element's step by the running size of its gradient (Kingma
	// and Ba, arXiv 1412.6980).
	Adam bool
	// Rate is the size of a typical step, as a share of a typical element.
	Rate float64
	// An epoch is Steps batches, of Batch cells from each stratum.
	Batch, Steps int
	// Seed and Epoch, the number of epochs so far, key the draws.
	Seed, Epoch uint64
	// Tol is the relative rise that counts as no change.
	Tol float64
	// Finish lets L-BFGS take over once the steps are short. Noise ends them on a
	// plateau as it does at a minimum, and whole gradients tell the two apart.
	Finish bool
}

// Stochastic descends on mini-batches, and moves only the rows that a batch
// touches. It judges each epoch by the problem's objective: a better one raises the
// rate a little, and worse ones are undone and halve it.
type Stochastic struct {
	*Problem
	Schedule
	batch          *batch
	factors, saved []linalg.Matrix
	updaters       []*updater
	best           driver.Report
	failures       int // epochs since the best
	finishing      bool
	finisher       *descent.Method
}

// The changes of the rate, and the rates at which steps are short and are lost in rounding.
const rateUp, rateDown, shortRate, leastRate = 1.1, 0.5, 1e-3, 1e-14

// patience is how many steps may pass with no gain: a short epoch often fails by chance.
const patience = 300

// NewStochastic returns the method, which takes over the start.
func NewStochastic(pr *Problem, pop *Population, s Schedule, start []linalg.Matrix) *Stochastic {
	m := &Stochastic{
		Problem:  pr,
		Schedule: s,
		batch:    newBatch(pop, s.Batch),
		factors:  start,
		saved:    linalg.CloneAll(start),
	}
	for _, v := range pr.Free {
		m.updaters = append(m.updaters, m.newUpdater(v))
	}
	return m
}

// Model implements driver.Method.
func (m *Stochastic) Model() []linalg.Matrix {
	if m.finisher != nil {
		return m.finisher.Model()
	}
	return m.saved
}

// Escape implements driver.Escaper.
func (m *Stochastic) Escape() bool {
	escapes := m.Finish && !m.finishing
	m.finishing = m.Finish
	return escapes
}

// Step implements driver.Method: it runs an epoch, and reports the best model.
func (m *Stochastic) Step() driver.Report {
	if m.finishing {
		if m.finisher == nil {
			m.finisher = descent.New(m.Pool, m.Problem, m.Free, &descent.LBFGS{}, m.saved)
		}
		return m.finisher.Step()
	}
	if !m.best.Monotone {
		m.best = m.Measure(m.factors)
	}
	m.epoch()
	report := m.Measure(m.factors)
	rise := report.Objective - m.best.Objective
	m.failures++
	if rise <= 0 {
		m.best = report
		m.failures = 0
		m.Rate = min(1, rateUp*m.Rate)
		m.copyFree(m.saved, m.factors)
	} else if m.failures*m.Steps >= patience || !(rise < m.best.Objective) {
		m.failures, m.Rate = 0, rateDown*m.Rate
		m.finishing = m.Finish && m.Rate < shortRate
		m.copyFree(m.factors, m.saved)
		for _, up := range m.updaters {
			up.forget()
		}
	}
	m.best.Monotone, m.best.Verdict = true, driver.ByGain
	if !(rise <= max(m.Tol*m.best.Objective, m.best.Noise)) && m.Rate > leastRate {
		m.best.Verdict = driver.Unsettled
	}
	return m.best
}

func (m *Stochastic) copyFree(to, from []linalg.Matrix) {
	for _, v := range m.Free {
		to[v.Factor].CopyFrom(from[v.Factor])
	}
}

func (m *Stochastic) epoch() {
	m.Epoch++
	rng := rand.New(rand.NewPCG(m.Seed, m.Epoch))
	factors := m.ByMode(m.factors)
	rows := 0
	for _, up := range m.updaters {
		up.measure()
		rows += int(up.Group.Total(float64(up.a.Rows)))
	}
	p := m.Pool
	cost := float64(2*m.Batch*len(m.updaters)) * EntryCost(factors[0].Cols)
	if m.Split != nil {
		p = nil // the updaters must reach their sums in the same order everywhere
	}
	each := func(body func(*updater)) { runAll(p, len(m.updaters), cost, func(k int) { body(m.updaters[k]) }) }
	ridges := make([][]float64, len(m.factors))
	for step := range m.Steps {
		if m.L2 > 0 && step%(1+rows/m.Batch) == 0 { // as often as costs no more than the steps
			ridges = m.ridges(m.Unit, m.factors)
		}
		m.batch.draw(rng)
		m.batch.measure(m.Pool, factors)
		each(func(up *updater) { up.collect(m.batch, factors) })
		each(func(up *updater) { up.move(m.Rate, ridges[up.Factor]) })
	}
}
