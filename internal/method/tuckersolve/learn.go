package tuckersolve

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// At first the misfit is mostly signal. Taking it for noise would shrink the
// weaker components away before they are found, and they do not return. So the noise
// is first taken to be a small share of the misfit, which rises to all of it over
// some sweeps.
const firstShare, warmSweeps = 0.01, 10

// slow is the share of the misfit that a sweep leaves once it has nearly stopped falling.
const slow = 0.99

// warmUp counts a sweep, unless it made the misfit plunge from before. Then a level or a
// strong component is still being fitted, beside which the rest is too small to be seen.
// Until one sweep has counted, rows have no posterior covariance.
func (a *ALS) warmUp(before float64) {
	plunge := 0.5
	if a.terms[0].NonNegative { // its sweeps gain far less
		plunge = slow
	}
	if a.terms[0].misfit > plunge*before || a.interpolates {
		a.warmth++
	}
}

// learnNoise sets each term's precision from its misfit.
//
// A posterior that takes the factors and the core for independent adds one cell's noise
// to the misfit for each number of the model, even for those that only choose a basis.
// Where cells are few, the noise would then grow until it had swallowed the weaker
// components. So those numbers are discounted as far as they would more than double it,
// but by no more than the cells to spare, lest a model that can fit any data find no noise.
func (a *ALS) learnNoise() {
	share := math.Pow(firstShare, max(0, float64(warmSweeps-1-a.warmth)/(warmSweeps-1)))
	for _, t := range a.terms {
		misfit, count := a.misfitAndCount(t)
		spare, redundant := a.freedom(t)
		discount := max(0, min(redundant-spare/2, spare))
		noise := share * misfit * t.Count / (t.Count + discount)
		t.precision = count / t.Count / noise
	}
}

// freedom returns how many more cells a term has than its model needs numbers, and how
// many other numbers only choose a basis: R² for a factor of which the data settles R
// columns. A factor counts with the first term that has it.
func (a *ALS) freedom(t *term) (spare, redundant float64) {
	spare = t.Count
	coreCells := 1.0
	for _, f := range t.factors {
		rank := f.settledRank()
		coreCells *= rank
		if f.uses[0].term == t && slices.Contains(a.Order, f.index) {
			spare -= rank * f.size
			redundant += rank * rank
		}
	}
	if t.Fixed {
		return spare, 0
	}
	return spare - coreCells + redundant, redundant
}

// settledRank returns how many columns the data settles: the trace of E[AᵀA]⁻¹·E[A]ᵀE[A].
func (f *factor) settledRank() float64 {
	whitener := linalg.New(f.rows.Cols, f.rows.Cols)
	linalg.InverseRoot(whitener, f.gram)
	return linalg.Trace(congruent(f.gramOfMeans(), whitener))
}

// misfitAndCount returns a term's misfit, and how many cells it counts for. A side counts for
// no more than its weight gives it beside the tensor, however many cells it has,
// and is never taken for exact, which would freeze its factors.
func (a *ALS) misfitAndCount(t *term) (misfit, count float64) {
	const leastMisfit = 1e-6
	if t == a.terms[0] {
		return t.misfit, t.Count
	}
	return max(t.misfit, leastMisfit), t.Weight * min(t.Count, a.terms[0].Count)
}

// learntReport gives the geometric mean of the terms' misfits, weighted by their
// counts. It takes two sweeps together, since bases and priors can settle into a tiny
// swing to and fro.
func (a *ALS) learntReport() driver.Report {
	logs, counts := 0.0, 0.0
	for _, t := range a.terms {
		misfit, count := a.misfitAndCount(t)
		logs += count * math.Log(misfit)
		counts += count
	}
	misfit, now := a.terms[0].misfit, math.Exp(logs/counts)
	objective := math.Sqrt(cmp.Or(a.last, now) * now)
	a.last = now
	return driver.Report{
		Objective: objective,
		Error:     math.Sqrt(misfit),
		Noise:     noise * objective / min(misfit, 1),
		Monotone:  true,
	}
}

// learnCorePriors reports whether it did so. A component that a core's prior has
// switched off does not return, so it waits until the misfit, which was before,
// has nearly stopped falling.
func (a *ALS) learnCorePriors(before float64) bool {
	const latest = 100
	main := a.terms[0]
	if main.spreads == nil && (a.warmth < warmSweeps || main.misfit < slow*before && a.sweeps < latest) {
		return false
	}
	for _, t := range a.terms {
		if !t.Fixed {
			t.learnSpreads()
		}
	}
	return true
}

// learnPrior sets the prior of a factor's rows to the mean and scatter of size
// rows with that Gram matrix. One more row, of their typical size, keeps the
// scatter of a few rows regular.
func (f *factor) learnPrior(size float64, mean []float64, gram linalg.Matrix) {
	copy(f.mean.Data, mean)
	scatter := f.roughness.Clone()
	linalg.AddScaled(scatter, 1+1/size, gram)
	linalg.Product(nil, linalg.Form{TransA: true, Add: true}, scatter, -size, f.mean, f.mean)
	floor := 1e-10 * linalg.Trace(scatter)
	for r := range scatter.Rows {
		scatter.Row(r)[r] += floor
	}
	root := linalg.New(scatter.Rows, scatter.Rows)
	linalg.InverseRoot(root, scatter)
	linalg.Product(nil, transB, f.precision, size+1, root, root)
}

// learnSpreads fits the prior of a core, a mode at a time, by MacKay's rule
// (Neural Computation 4(3), 1992): a slice's squares are shared among the cells
// that the data, and not the prior, has settled.
func (t *term) learnSpreads() {
	const least = 1e-14 // of a mode's largest spread
	settled := t.priorPrecision().Values
	for at, v := range t.variance.Values {
		settled[at] = max(1-v*settled[at], 1e-6)
	}
	if t.spreads == nil {
		for _, rank := range t.core.Sizes {
			t.spreads = append(t.spreads, slices.Repeat([]float64{1}, rank))
		}
	}
	run := len(settled)
	for _, spreads := range t.spreads {
		rank := len(spreads)
		squares, counts := make([]float64, rank), make([]float64, rank)
		run /= rank
		for at, precision := range t.priorPrecision().Values {
			squares[at/run%rank] += t.core.Values[at] * t.core.Values[at] * precision
			counts[at/run%rank] += settled[at]
		}
		floats.Mul(spreads, floats.DivTo(squares, squares, counts))
		floor := max(least*floats.Max(spreads), 1e-30)
		for r, v := range spreads {
			spreads[r] = max(v, floor)
		}
	}
}
