package gcp

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/descent"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A Problem is what to minimise: (Σ Terms − Least)/Unit + L2·Σ w², where w is a
// component's size, plus any profile penalties.
type Problem struct {
	Pool  *pool.Pool
	Terms []Term
	// Split says which of the tensor's slices the terms hold, if not all.
	Split *group.Split
	// Least is the sum for a model that fits every cell, and Noise its rounding error.
	Least, Unit, Noise float64
	L2                 float64
	// Profiles, if not nil, holds a penalty for each mode, which only Gradient respects. ProfileUnit
	// is what the objective gains if the model is off by a small share h, over h².
	Profiles    []ProfilePenalty
	ProfileUnit float64
	// Given, if not nil, stands in for the profile penalties of an earlier fit.
	Given *GivenSlope
	// Offsets, if not nil, says that the last columns are offsets, one for each
	// factor and constant in the others, which only Stochastic respects. Each gets
	// that share of L2, about its mean.
	Offsets []float64

	// Factors gives each mode's factor. Modes may share one.
	Factors []int
	// Free lists the factors that are fitted, in the order of their updates.
	Free []descent.Variable
	// Coverage, if not nil, holds how much each slice of each mode curves the objective:
	// the share of it that is known, and the penalty's part.
	Coverage [][]float64
	// Exposure, if not nil, holds the terms of a loss that needs m ≥ 0, were all data zero.
	Exposure []Term
	// Error, if not nil, gives the error of every report, from each mode's factor.
	Error func(factors []linalg.Matrix) float64
}

// ByMode returns the matrix of each mode's factor, or empty ones for nil.
func (pr *Problem) ByMode(matrices []linalg.Matrix) []linalg.Matrix {
	picked := make([]linalg.Matrix, len(pr.Factors))
	for mode, n := range pr.Factors {
		if matrices != nil {
			picked[mode] = matrices[n]
		}
	}
	return picked
}

// sum sets those of grads that are not empty to the gradient of the terms, and
// returns their value if asked. Every sum over the data passes through here.
func (pr *Problem) sum(terms []Term, grads, factors []linalg.Matrix, value bool) (sum float64) {
	for _, g := range grads {
		clear(g.Data)
	}
	grads, factors = pr.ByMode(grads), pr.ByMode(factors)
	for _, t := range terms {
		sum += t.Add(grads, factors, value)
	}
	for mode, g := range grads {
		pr.Split.OverData(mode).Sum(g.Data)
	}
	return pr.Split.All().Total(sum)
}

// overRows returns a sum over the rows of each mode's factor. Apart from those
// within terms, every such sum passes through here.
func (pr *Problem) overRows(sum func(*pool.Pool, linalg.Matrix) []float64, factors []linalg.Matrix) [][]float64 {
	sums := make([][]float64, len(pr.Factors))
	for mode, n := range pr.Factors {
		sums[mode] = pr.Split.OverRows(mode).Sum(sum(pr.Pool, factors[n]))
	}
	return sums
}

// Cost is about how many nanoseconds one thread takes for a whole gradient.
func (pr *Problem) Cost(rank int) (cost float64) {
	for _, t := range pr.Terms {
		cost += t.Cost(rank)
	}
	return (6000 + pr.Split.All().Total(cost)) * float64(max(1, len(pr.Free)))
}

// Measure returns the report on some factors.
func (pr *Problem) Measure(factors []linalg.Matrix) driver.Report {
	return pr.withError(pr.report(pr.sum(pr.Terms, nil, factors, true), factors), factors)
}

func (pr *Problem) report(sum float64, factors []linalg.Matrix) driver.Report {
	// An objective below the rounding error is too small to tell, not exact.
	r := driver.Report{
		Objective: max(sum-pr.Least, pr.Noise/100) / pr.Unit,
		Error:     math.NaN(),
		Noise:     pr.Noise / pr.Unit,
	}
	r.Objective += pr.Penalty(factors) + pr.ProfileCost(factors)
	return r
}

// Penalty returns L2's part of the objective.
func (pr *Problem) Penalty(factors []linalg.Matrix) float64 {
	if pr.L2 == 0 {
		return 0
	}
	return floats.Sum(productBut(pr.L2, pr.penalised(factors), -1))
}

// penalised returns the squared norm of each column, as the penalty counts it.
func (pr *Problem) penalised(factors []linalg.Matrix) [][]float64 {
	squares := pr.overRows(linalg.ColumnSquares, factors)
	for n, share := range pr.Offsets {
		own := factors[n].Cols - len(pr.Offsets) + n
		processes := pr.Split.OverRows(n)
		sum := processes.Total(linalg.ColumnSums(pr.Pool, factors[n])[own])
		rows := processes.Total(float64(factors[n].Rows))
		squares[n][own] = share * max(0, squares[n][own]-sum*sum/rows)
	}
	return squares
}

func (pr *Problem) withError(r driver.Report, factors []linalg.Matrix) driver.Report {
	if pr.Error != nil {
		r.Error = pr.Error(pr.ByMode(factors))
	}
	return r
}

// ridges returns, for each factor, the c for which the gradient of weight times the
// penalty by a column is c times that column.
func (pr *Problem) ridges(weight float64, factors []linalg.Matrix) [][]float64 {
	return pr.overModes(2*weight*pr.L2, pr.overRows(linalg.ColumnSquares, factors), len(factors))
}

// overModes returns, for each factor, the sum over its modes of c times the
// product of the other modes' vectors.
func (pr *Problem) overModes(c float64, vectors [][]float64, factors int) [][]float64 {
	sums := make([][]float64, factors)
	for mode, n := range pr.Factors {
		product := productBut(c, vectors, mode)
		if sums[n] != nil {
			floats.Add(product, sums[n])
		}
		sums[n] = product
	}
	return sums
}

// addPenalty adds weight times the penalty's gradient to those of grads that are not empty.
func (pr *Problem) addPenalty(grads, factors []linalg.Matrix, weight float64) {
	if pr.L2 > 0 {
		for n, ridge := range pr.ridges(weight, factors) {
			addScaledColumns(pr.Pool, grads[n], factors[n], ridge)
		}
	}
}

// Gradient implements descent.Objective.
func (pr *Problem) Gradient(grads, factors []linalg.Matrix) driver.Report {
	report := pr.report(pr.sum(pr.Terms, grads, factors, true), factors)
	for _, g := range grads {
		pr.Pool.Split(len(g.Data), 0.3, func(_, lo, hi int) { floats.Scale(1/pr.Unit, g.Data[lo:hi]) })
	}
	pr.addPenalty(grads, factors, 1)
	pr.addProfileSlopes(grads, factors)
	return pr.withError(report, factors)
}
