package cpsolve

import (
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// At a high rank, rows that each have a G of their own are improved by a normal.Iteration
// and not solved. Such a sweep may gain little only because it is inexact. So when one
// stalls the next is exact, and if that does not stall too, later ones take more steps.
type inexactness struct {
	steps int
	// affordable holds, for each factor, the most steps that are worth taking.
	affordable []int
	// meanWeights holds about the total weight of the entries in one of its rows.
	meanWeights []float64
	// checking is set for the exact sweep, and confirmed is the objective at which one stalled.
	checking  bool
	confirmed float64
}

const (
	firstSteps = 2
	// An Iteration must be that many times cheaper than solving, since it gains less.
	leastSaving = 1.5
)

func (pr *Problem) newInexactness(rank int) inexactness {
	x := inexactness{
		steps:       firstSteps,
		affordable:  make([]int, len(pr.Modes)),
		meanWeights: make([]float64, len(pr.Modes)),
		confirmed:   math.Inf(1),
	}
	for _, n := range pr.Order {
		listed := pr.iterable(n)
		if listed == nil {
			continue
		}
		mode := slices.Index(pr.Terms[0].Factors, n)
		rows := float64(pr.Modes[n].Rows)
		entries := pr.Split.All().Total(float64(listed.Slices.Mode(mode).Len()))
		x.meanWeights[n] = listed.Weight * entries / rows
		exact := entries*normal.EntryCost(rank) + rows*normal.RowCost(rank)
		for leastSaving*normal.IterationCost(entries, rows, rank, x.affordable[n]+1) < exact {
			x.affordable[n]++
		}
	}
	return x
}

// iterable returns the tensor's listed entries, if they are all that sets the rows of
// factor n apart, and those have no constraint but perhaps a sign that is left to the default
// solver. One free factor is solved at once.
func (pr *Problem) iterable(n int) *Listed {
	m := pr.Modes[n]
	free := m.Constraint == rowsolve.Constraint{Free: m.Constraint.Free}
	signed := m.Constraint == rowsolve.Constraint{NonNegative: true} && m.Solver == rowsolve.Auto
	if !free && !signed || m.Similar != nil || len(pr.Order) < 2 || !slices.Contains(pr.Terms[0].Factors, n) {
		return nil
	}
	for _, side := range pr.Terms[1:] {
		if _, shared := side.Data.(*Complete); !shared && slices.Contains(side.Factors, n) {
			return nil
		}
	}
	switch x := pr.Terms[0].Data.(type) {
	case *Listed:
		return x
	case *Amended:
		return x.Changes
	case *WeightedZeros:
		return x.Changes
	}
	return nil
}

// iterates reports whether the next sweep improves factor n without solving it.
func (x *inexactness) iterates(n int) bool { return !x.checking && x.steps <= x.affordable[n] }

// review returns the report on a sweep, with no verdict of convergence that exact solves
// would not give. Its test of a stall is the driver's, with room to spare.
func (x *inexactness) review(report driver.Report, before, tol float64) driver.Report {
	if x.steps > slices.Max(x.affordable) {
		return report
	}
	const room, stallsTrusted = 2, 30
	least := max(room*tol*min(report.Objective, math.Abs(1-report.Objective)), report.Noise)
	gain := before - report.Objective
	switch stalled := math.Abs(gain) <= least; {
	case x.checking && stalled:
		x.checking, x.confirmed = false, report.Objective
	case x.checking && gain > 0:
		x.checking, x.steps = false, 2*x.steps
	case stalled && x.confirmed-report.Objective > stallsTrusted*least:
		x.checking = true
		return unsettled(report)
	}
	return report
}

// iterate improves factor n from the row problems, and returns Σ aGaᵀ − 2a·b over its rows.
func (m *Alternating) iterate(n int) float64 {
	a, tensor := m.at.Factors[n], m.Terms[0]
	rank := m.components(a)
	it := normal.Iteration{
		Steps:   m.inexact.steps,
		Typical: linalg.New(a.Cols, a.Cols),
		Learnt:  numbers.Below(rank),
		Origin:  make([]float64, rank),
	}
	m.at.of(tensor).gamma(it.Typical, slices.Index(tensor.Factors, n))
	for _, other := range tensor.Factors {
		if other != n {
			linalg.Scale(it.Typical, 1/float64(m.Modes[other].Rows))
		}
	}
	if c := m.Modes[n].Constraint; c.NonNegative {
		it.NonNegative, _ = rowsolve.New(c, rowsolve.Auto, 0) // iterable has checked the constraint
		it.MeanWeight = m.inexact.meanWeights[n]
	}
	if m.Offsets == nil {
		return m.eq.Iterate(m.Pool, it, a)
	}
	// The ridge draws the offsets toward their mean, as in offsetSolver. It is no part of the value.
	own, ridge := rank+n, m.Offsets[n]
	level := m.meanOffset(a, n)
	it.Learnt = append(it.Learnt, own)
	it.Origin = append(it.Origin, level)
	m.eq.G.Row(own)[own] += ridge
	b := m.eq.B()
	for i := range b.Rows {
		b.Row(i)[own] += ridge * level
	}
	value := m.eq.Iterate(m.Pool, it, a)
	for _, offset := range column(a, own) {
		value -= ridge * offset * (offset - 2*level)
	}
	return value
}
