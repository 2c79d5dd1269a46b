package gcp

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/descent"
	"github.com/polyad-go/polyad/internal/driver"
	"github.com/polyad-go/polyad/internal/linalg"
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
}

// Stochastic descends on mini-batches, and moves only the rows that a batch
// touches. It judges each epoch by the problem's objective: a better one raises the
// rate a little, and a worse one is undone and halves it.
type Stochastic struct {
	*Problem
	Schedule
	batch          *batch
	factors, saved []linalg.Matrix
	movers         []*mover
	best           driver.Report
}

// The changes of the rate, and the rate at which steps are lost in rounding.
const rateUp, rateDown, leastRate = 1.1, 0.5, 1e-14

// NewStochastic returns the method, which takes over the start.
func NewStochastic(pr *Problem, pop *Population, s Schedule, start []linalg.Matrix) *Stochastic {
	m := &Stochastic{Problem: pr, Schedule: s, batch: newBatch(pop, s.Batch), factors: start, saved: linalg.CloneAll(start)}
	for _, v := range pr.Free {
		m.movers = append(m.movers, m.newMover(v))
	}
	return m
}

// Model implements driver.Method.
func (m *Stochastic) Model() []linalg.Matrix { return m.factors }

// Step implements driver.Method: it runs an epoch.
func (m *Stochastic) Step() driver.Report {
	if !m.best.Monotone {
		m.best = m.Measure(m.factors)
	}
	m.epoch()
	report := m.Measure(m.factors)
	from, to := m.factors, m.saved
	if rise := report.Objective - m.best.Objective; rise <= 0 {
		m.Rate = min(1, rateUp*m.Rate)
	} else {
		from, to, report, m.Rate = to, from, m.best, rateDown*m.Rate
		for _, mv := range m.movers {
			mv.forget()
		}
		if report.Verdict = driver.ByGain; !(rise <= max(m.Tol*report.Objective, report.Noise)) && m.Rate > leastRate {
			report.Verdict = driver.Unsettled
		}
	}
	for _, v := range m.Free {
		to[v.Factor].CopyFrom(from[v.Factor])
	}
	report.Monotone = true
	m.best = report
	return report
}

func (m *Stochastic) epoch() {
	m.Epoch++
	rng, factors, rows := rand.New(rand.NewPCG(m.Seed, m.Epoch)), m.byMode(m.factors), 0
	for _, mv := range m.movers {
		mv.size, rows = rms(mv.a.Data), rows+mv.a.Rows
	}
	each := func(body func(*mover)) {
		cost := float64(m.Batch) * EntryCost(factors[0].Cols)
		if m.Pool.Parts(len(m.movers), cost) == 1 {
			for _, mv := range m.movers {
				body(mv)
			}
			return
		}
		m.Pool.Run(len(m.movers), func(k int) { body(m.movers[k]) })
	}
	var ridges [][]float64
	for step := range m.Steps {
		if m.L2 > 0 && step%(1+rows/m.Batch) == 0 { // as often as costs no more than the steps
			ridges = m.ridges(m.factors)
		}
		m.batch.draw(m.Pool, rng)
		m.batch.differentiate(m.Pool, factors)
		each(func(mv *mover) { mv.collect(m.batch, factors, ridges, m.Unit) })
		each(func(mv *mover) { mv.move(m.Rate) })
	}
}

// A mover updates one factor.
type mover struct {
	descent.Variable
	modes       []int
	a, gradient linalg.Matrix
	// expected is how often a batch holds each row, and seen whether this one does.
	expected []float64
	seen     []bool
	touched  []uint32

	size float64 // of a typical element
	gain float64 // 1 over a typical gradient, for plain descent
	// Adam's running means, and the weights that each row has gathered in them.
	mean, square linalg.Matrix
	gathered     [][2]float64
}

func (m *Stochastic) newMover(v descent.Variable) *mover {
	a := m.factors[v.Factor]
	mv := &mover{Variable: v, a: a, gradient: linalg.New(a.Rows, a.Cols), expected: make([]float64, a.Rows), seen: make([]bool, a.Rows)}
	for mode, n := range m.Factors {
		if n == v.Factor {
			mv.modes = append(mv.modes, mode)
			floats.Add(mv.expected, m.batch.expected(mode, m.Batch))
		}
	}
	if m.Adam {
		mv.mean, mv.square, mv.gathered = linalg.New(a.Rows, a.Cols), linalg.New(a.Rows, a.Cols), make([][2]float64, a.Rows)
	}
	return mv
}

func (mv *mover) forget() {
	clear(mv.mean.Data)
	clear(mv.square.Data)
	clear(mv.gathered)
}

// collect sets the gradient of the rows that a batch touches. Each gets the
// penalty's gradient over the chance of that, so that the estimate is unbiased.
func (mv *mover) collect(b *batch, factors []linalg.Matrix, ridges [][]float64, unit float64) {
	mv.touched = mv.touched[:0]
	for _, mode := range mv.modes {
		b.addGradient(mv.gradient, factors, mode)
		for _, run := range b.runs[mode] {
			if !mv.seen[run.Row] {
				mv.seen[run.Row], mv.touched = true, append(mv.touched, run.Row)
			}
		}
	}
	for _, i := range mv.touched {
		if mv.seen[i] = false; ridges != nil {
			weight, g := unit/-math.Expm1(-mv.expected[i]), mv.gradient.Row(int(i))
			for r, v := range mv.a.Row(int(i)) {
				g[r] += weight * ridges[mv.Factor][r] * v
			}
		}
	}
}

// move steps the touched rows, and clears their gradient.
func (mv *mover) move(rate float64) {
	if mv.gathered == nil && mv.gain == 0 {
		mv.calibrate()
	}
	for _, i := range mv.touched {
		a, step := mv.a.Row(int(i)), mv.gradient.Row(int(i))
		length := rate * mv.size
		if mv.gathered != nil {
			length *= mv.adapt(int(i), step)
		} else {
			length *= mv.gain / max(1, mv.expected[i])
		}
		for r, v := range a {
			// One cell's slope may be huge, and must not throw a row far.
			change := length * step[r]
			if math.Abs(change) > mv.size {
				change = math.Copysign(mv.size, change)
			}
			a[r], step[r] = v-change, 0
			switch {
			case mv.Bound == descent.Projected && change > v:
				a[r] = 0
			case mv.Bound == descent.Squared && change > v/2:
				a[r] = max(v/2, leastElement*mv.size)
			}
		}
	}
}

// leastElement, as a share of a typical one, keeps clear of m = 0 where a loss is infinite.
const leastElement = 1e-8

// calibrate measures a typical gradient, per cell of a row.
func (mv *mover) calibrate() {
	sizes := make([]float64, len(mv.touched))
	for k, i := range mv.touched {
		sizes[k] = rms(mv.gradient.Row(int(i))) / max(1, mv.expected[i])
	}
	if mean := floats.Sum(sizes) / float64(len(sizes)); mean > 0 {
		mv.gain = 1 / mean
	}
}

// adapt turns the gradient of row i into Adam's direction, but for the factor
// that it returns.
func (mv *mover) adapt(i int, g []float64) float64 {
	const forMean, forSquare = 0.1, 0.001
	mean, square, gathered := mv.mean.Row(i)[:len(g)], mv.square.Row(i)[:len(g)], &mv.gathered[i]
	gathered[0] += forMean * (1 - gathered[0])
	gathered[1] += forSquare * (1 - gathered[1])
	for r, v := range g {
		mean[r] += forMean * (v - mean[r])
		square[r] += forSquare * (v*v - square[r])
		g[r] = mean[r] / math.Sqrt(square[r]+0x1p-1000)
	}
	return math.Sqrt(gathered[1]) / gathered[0]
}
