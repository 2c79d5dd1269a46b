package gcp

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Collapsed fits Bayesian Poisson CP by collapsed variational Bayes of order zero, which
// topic models call CVB0. Each column is a distribution over its mode, under a Dirichlet
// prior α. A sweep shares each event among the components by
//
//	z[r] ∝ N[r] · Π (N[n][i][r] − z[r] + α) / (N[r] + α·size[n]),
//
// over the modes n, where N counts the events of a component, in all or with the event's
// index i. An event is left out of its own counts, so a rare label cannot vouch for itself
// as it does under maximum likelihood. The model is the mean of the posterior.
type Collapsed struct {
	problem *Problem
	counts  layout.Entries
	// scale is the size of the problem's data beside the counts.
	scale, tol float64

	// shares has a row z for each entry, and events holds N[n].
	shares  linalg.Matrix
	events  []linalg.Matrix
	totals  []float64
	factors []linalg.Matrix
}

// pseudoCount is α, in the range that is usual for topic models.
const pseudoCount = 0.2

// NewCollapsed returns the method for the counts of a problem. It takes over the factors,
// and has settled when a sweep moves less than a share tol of the events.
func NewCollapsed(p *Problem, counts layout.Entries, scale, tol float64, factors []linalg.Matrix) *Collapsed {
	rank := factors[0].Cols
	c := &Collapsed{problem: p, counts: counts, scale: scale, tol: tol, factors: factors}
	c.shares = linalg.New(len(counts.Values), rank)
	c.events = linalg.CloneAll(factors)
	for e := range counts.Values {
		z := c.shares.Row(e)
		floats.AddConst(1, z)
		for mode, index := range counts.Index {
			floats.Mul(z, factors[mode].Row(int(index[e])))
		}
		if floats.Sum(z) == 0 { // the start rules the event out
			floats.AddConst(1, z)
		}
		floats.Scale(1/floats.Sum(z), z)
	}
	c.count()
	return c
}

// Step shares every event afresh, from the counts as they were.
func (c *Collapsed) Step() driver.Report {
	common := c.commonPart()
	cost := float64(len(common) * len(c.events))
	moved := c.problem.Pool.Sum(c.shares.Rows, cost, func(lo, hi int) (moved float64) {
		next := make([]float64, len(common))
		for e := lo; e < hi; e++ {
			copy(next, common)
			moved += c.share(e, next)
		}
		return moved
	})
	c.count()
	c.setFactors()
	report := c.problem.Measure(c.factors)
	report.Monotone = true // it minimises no objective, so each model supersedes the last
	report.Verdict = driver.Unsettled
	if moved <= c.tol*floats.Sum(c.totals) {
		report.Verdict = driver.Settled
	}
	return report
}

// Model returns the posterior mean.
func (c *Collapsed) Model() []linalg.Matrix { return c.factors }

// commonPart returns the part of z that is the same for all events, up to a factor.
func (c *Collapsed) commonPart() []float64 {
	common := make([]float64, len(c.totals))
	for r, total := range c.totals {
		common[r] = math.Log(total + pseudoCount)
		for _, events := range c.events {
			common[r] -= math.Log(total + pseudoCount*float64(events.Rows))
		}
	}
	largest := floats.Max(common)
	for r, logarithm := range common {
		common[r] = math.Exp(logarithm - largest)
	}
	return common
}

// share updates an entry's z from the common part, and returns how many events moved.
func (c *Collapsed) share(e int, next []float64) float64 {
	z, count := c.shares.Row(e)[:len(next)], c.counts.Values[e]
	own := min(count, 1)
	for mode, index := range c.counts.Index {
		for r, events := range c.events[mode].Row(int(index[e]))[:len(next)] {
			next[r] *= events - own*z[r] + pseudoCount
		}
	}
	floats.Scale(1/floats.Sum(next), next)
	moved := count * floats.Distance(next, z, 1) / 2
	copy(z, next)
	return moved
}

func (c *Collapsed) count() {
	c.problem.Pool.Run(len(c.events), func(mode int) {
		c.events[mode].Zero()
		for e, i := range c.counts.Index[mode] {
			floats.AddScaled(c.events[mode].Row(int(i)), c.counts.Values[e], c.shares.Row(e))
		}
	})
	c.totals = linalg.ColumnSums(nil, c.events[0])
}

// setFactors makes each column sum to 1, but those of the first mode to their events.
func (c *Collapsed) setFactors() {
	scales := make([]float64, len(c.totals))
	for mode, factor := range c.factors {
		for r, total := range c.totals {
			scales[r] = 1 / (total + pseudoCount*float64(factor.Rows))
			if mode == 0 {
				scales[r] *= c.scale * total
			}
		}
		for i := range factor.Rows {
			for r, events := range c.events[mode].Row(i) {
				factor.Row(i)[r] = (events + pseudoCount) * scales[r]
			}
		}
	}
}
