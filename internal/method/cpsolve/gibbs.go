package cpsolve

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// A Chain says how Gibbs samples.
type Chain struct {
	// Seed returns the seed of the random numbers for a row of a mode in a sweep.
	// Row −1 stands for the mode's prior, and mode −1 for the noise.
	Seed func(sweep, mode, row int) uint64
	// Cells counts the known cells, and Spread is the squared error of a model
	// without components.
	Cells, Spread float64
	// Counts holds the known cells of each slice, by mode. A mode's is nil if all are.
	Counts [][]float64
	// Of that many Sweeps, Keep are kept, evenly spaced after the first third.
	Sweeps, Keep int
}

// A Draw is one model from the posterior.
type Draw struct {
	Factors []linalg.Matrix
	// Variance is that of a cell's noise, as the squared error counts it.
	Variance float64
}

// Gibbs samples Bayesian CP: a sweep draws each factor's prior, and then its rows,
// whose problems are those of ALS with the prior added. It has no penalties or
// constraints, but a mode with Smooth above 0 gets an autoregressive prior.
type Gibbs struct {
	*Problem
	Chain
	at         Point
	eq         normal.Equations
	priors     []*prior
	reductions []reduction
	variance   float64
	sweep      int
	kept       []Draw
}

// leastNoise is the share of Spread that keeps the row problems of noiseless data within working precision.
const leastNoise = 1e-10

// NewGibbs returns the method, which takes over the start.
func NewGibbs(pr *Problem, c Chain, start []linalg.Matrix, pass Pass) *Gibbs {
	m := &Gibbs{Problem: pr, Chain: c, variance: c.Spread / c.Cells}
	rank := pr.components(start[0])
	balance(start, rank)
	for n, a := range start {
		d, rows := reduction{rank: rank, own: rank + n}, linalg.New(a.Rows, pr.learnt(a))
		unit := slices.Repeat(
			[]float64{math.Pow(c.Spread/float64(rank), 1/float64(len(start))) / float64(a.Rows)}, rows.Cols,
		)
		if pr.Offsets != nil {
			d.level, unit[rank] = stat.Mean(column(a, d.own), nil), c.Spread/float64(a.Rows)
		}
		for i := range a.Rows {
			d.take(rows.Row(i), a.Row(i))
		}
		m.reductions = append(m.reductions, d)
		m.priors = append(m.priors, newPrior(pr.Pool, rows, unit, c.Counts[n], pr.Modes[n].Smooth > 0))
	}
	m.at = pr.newPoint(start, pass)
	// A good start would be lost under the noise of a model without components.
	if squared, _ := pr.Terms[0].SquaredError(m.at); squared < c.Spread/2 {
		m.variance = max(squared, leastNoise*c.Spread) / c.Cells
	}
	return m
}

// balance gives each component's columns one norm, as the priors expect.
func balance(factors []linalg.Matrix, rank int) {
	norms := make([]float64, len(factors))
	for r := range rank {
		for n, a := range factors {
			norms[n] = floats.Norm(column(a, r), 2)
		}
		for n, a := range factors {
			if floats.Min(norms) > 0 {
				linalg.Scale(a.ColRange(r, r+1), stat.GeometricMean(norms, nil)/norms[n])
			}
		}
	}
}

// Model implements driver.Method: it returns the last draw.
func (m *Gibbs) Model() []linalg.Matrix { return m.at.Factors }

// Draws returns the draws kept so far or, before the first, the present state.
func (m *Gibbs) Draws() []Draw {
	if m.kept == nil {
		return []Draw{{m.at.Factors, m.variance}}
	}
	return m.kept
}

// Step implements driver.Method.
func (m *Gibbs) Step() driver.Report {
	m.sweep++
	squared := 1.0
	for k, n := range m.Order {
		var value func(rowsolve.Block) float64
		if k == len(m.Order)-1 {
			value = rowsolve.Block.Value
		}
		m.priors[n].update(m.random(n))
		m.eq.Reset(m.at.Factors[n].Rows, m.at.Factors[n].Cols)
		m.addRows(n)
		var solver rowsolve.Solver = sampler{m, n}
		if m.priors[n].carry != nil {
			solver = wholeSolver{solver}
		}
		squared += m.eq.Solve(m.Pool, solver, m.at.Factors[n], value)
		m.refresh(m.at, n)
	}
	if squared < 1e4*expansionNoise(m.at) {
		squared, _ = m.Terms[0].SquaredError(m.at)
	}
	m.variance = max(squared, leastNoise*m.Spread) / distuv.ChiSquared{K: m.Cells + 1, Src: m.random(-1)}.Rand()
	after := m.Sweeps - m.Sweeps/3
	if left := m.Sweeps - m.sweep; left < after && left*m.Keep%after < m.Keep {
		m.kept = append(m.kept, Draw{linalg.CloneAll(m.at.Factors), m.variance})
	}
	return driver.Report{Objective: squared, Error: math.Sqrt(squared), Monotone: true, Verdict: driver.Unsettled}
}

// addRows adds the data's part of a factor's problems. A pass over listed cells is in float32
// while the data's noise dwarfs that rounding, so that the priors outweigh it too.
func (m *Gibbs) addRows(n int) {
	const leastSquaredError = 1e-3
	x, listed := m.Terms[0].Data.(*Listed)
	single := listed && m.Precision != driver.Double && m.variance*m.Cells > leastSquaredError
	if !single || x.Slices.Mode(n).Weights != nil || !x.Slices.SinglePays(m.at.Factors[n].Cols) {
		m.Terms[0].AddRows(&m.eq, m.at, n)
		return
	}
	gatherer := x.Slices.SingleGatherer(m.Pool, n, m.at.Factors)
	m.eq.AddOwn(normal.SingleListed{Listed: x.rows(m.at, n), Single: gatherer})
}

func (m *Gibbs) random(mode int) *rand.Rand {
	return rand.New(rand.NewPCG(m.Seed(m.sweep, mode, -1), 0))
}

// A sampler is the solver that draws the rows of one factor.
type sampler struct {
	*Gibbs
	mode int
}

// Solve implements rowsolve.Solver. Rows further apart than the prior's lags are
// independent, and are drawn together.
func (s sampler) Solve(p *pool.Pool, b rowsolve.Block) {
	const batch = 32
	stride := len(s.priors[s.mode].carry) + 1
	for colour := range stride {
		count := (b.A.Rows - colour + stride - 1) / stride
		p.Split(count, 3*normal.RowCost(b.A.Cols), func(_, lo, hi int) {
			for ; lo < hi; lo += batch {
				s.draw(b, colour+lo*stride, stride, min(batch, hi-lo))
			}
		})
	}
}

// draw draws count rows of a block, a stride apart. It overrelaxes (Adler 1981):
// a ← mean + α(a − mean) + √(1−α²)·noise keeps the distribution, and for α below
// zero crosses the narrow valleys of CP sooner than α = 0 does.
func (s sampler) draw(b rowsolve.Block, first, stride, count int) {
	const plainSweeps = 5 // a start is not worth reflecting
	alpha := -0.5
	if s.sweep <= plainSweeps {
		alpha = 0
	}
	prior, d := s.priors[s.mode], s.reductions[s.mode]
	k := prior.rows.Cols
	work := linalg.Borrow[float64](count*(k+2), k)
	defer linalg.Return(work)
	own := rowsolve.Block{
		A: work.RowRange(0, count),
		B: work.RowRange(count, 2*count),
		G: work.RowRange(2*count, work.Rows),
	}
	var source rand.PCG
	rng := rand.New(&source)
	for c := range count {
		i, g := first+c*stride, own.G.RowRange(c*k, (c+1)*k)
		d.gram(g, b.Gram(i))
		d.side(own.B.Row(c), b, i)
		prior.add(g, own.B.Row(c), b.First+i, s.variance)
		source.Seed(s.Seed(s.sweep, s.mode, b.First+i), 0)
		fillNormal(rng, own.A.Row(c))
	}
	linalg.Scale(own.A, math.Sqrt((1-alpha*alpha)*s.variance))
	linalg.Scale(own.B, 1-alpha)
	new(rowsolve.LeastSquares).Draw(nil, own)
	for c := range count {
		i := first + c*stride
		row := prior.rows.Row(b.First + i)
		d.put(b.A.Row(i), floats.AddScaledTo(row, own.A.Row(c), alpha, row))
	}
}
