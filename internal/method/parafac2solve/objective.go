package parafac2solve

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/descent"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// rounding is the error of an objective that is worked out from Gram matrices.
const rounding = 2e-15

// Constraints say what a fit may do with each matrix.
type Constraints struct {
	NonNegativeAmounts, NonNegativeLoadings bool
	FixedCrossRoot, FixedLoadings           bool
	// NonNegativeProfiles is for [Flexible] alone.
	NonNegativeProfiles bool
}

func (c Constraints) variables() []descent.Variable {
	variable := func(factor int, nonNegative bool) descent.Variable {
		if nonNegative {
			return descent.Variable{Factor: factor, Bound: descent.Projected}
		}
		return descent.Variable{Factor: factor}
	}
	free := []descent.Variable{variable(Amounts, c.NonNegativeAmounts)}
	if !c.FixedCrossRoot {
		free = append(free, variable(CrossRoot, false))
	}
	if !c.FixedLoadings {
		free = append(free, variable(Loadings, c.NonNegativeLoadings))
	}
	return free
}

// An objective is the squared error on a core, with each Pᵢ at its best. So its gradient is
// that of the CP model (A, H, C) of the matrices PᵢᵀZᵢ.
type objective struct {
	*Core
	procrustes
	// Each of these has a block for each sample: ZᵢVᵀC, Pᵢ and PᵢH. The first and last end
	// up times the sample's amounts.
	targets, bases, profiles linalg.Matrix
	// grams holds, for each of A, H and C, the product of the others' Gram matrices.
	grams [3]linalg.Matrix
}

func (c *Core) newObjective(rank int) *objective {
	return &objective{
		Core:       c,
		procrustes: newProcrustes(c.samples(), rank),
		targets:    linalg.New(c.roots.Rows, rank),
		bases:      linalg.New(c.roots.Rows, rank),
		profiles:   linalg.New(c.roots.Rows, rank),
	}
}

// SweepCost is about how many nanoseconds a step on the core takes on one thread.
func (c *Core) SweepCost(rank int) float64 { return float64(c.samples()) * c.sampleCost(rank) }

func (c *Core) sampleCost(rank int) float64 { return 500 + 10*float64(rank*rank*c.basis.Cols) }

func (o *objective) setTargets(loadings linalg.Matrix) {
	linalg.Mul(o.data.pool, o.targets, o.roots, linalg.NewProduct(linalg.Form{TransA: true}, o.basis, loadings))
}

// Gradient implements descent.Objective.
func (o *objective) Gradient(grads, factors []linalg.Matrix) driver.Report {
	p, a, h := o.data.pool, factors[Amounts], factors[CrossRoot]
	o.setTargets(factors[Loadings])
	products := [3]linalg.Matrix{Amounts: linalg.New(a.Rows, a.Cols)}
	p.Split(a.Rows, o.sampleCost(a.Cols), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			target, basis, profile := o.blockOf(i, o.targets), o.blockOf(i, o.bases), o.blockOf(i, o.profiles)
			o.solve(i, basis, target, h, a.Row(i))
			linalg.Mul(nil, profile, basis, h)
			addColumnProducts(products[Amounts].Row(i), profile, target)
			linalg.ScaleColumns(nil, target, target, a.Row(i))
			linalg.ScaleColumns(nil, profile, profile, a.Row(i))
		}
	})
	products[CrossRoot] = linalg.NewProduct(linalg.Form{TransA: true}, o.bases, o.targets)
	inBasis := linalg.NewProduct(linalg.Form{TransA: true}, o.roots, o.profiles)
	products[Loadings] = linalg.NewProduct(linalg.Form{}, o.basis, inBasis)

	own := [3]linalg.Matrix{gramOf(a), gramOf(h), gramOf(factors[Loadings])}
	for k, product := range products {
		o.grams[k] = own[(k+1)%3].Clone()
		floats.Mul(o.grams[k].Data, own[(k+2)%3].Data)
		if grads[k].Rows > 0 {
			linalg.Product(nil, linalg.Form{}, grads[k], 2, factors[k], o.grams[k])
			linalg.AddScaled(grads[k], -2, product)
		}
	}
	squares := o.total - 2*linalg.Inner(nil, products[Amounts], a) + linalg.Inner(nil, own[Amounts], o.grams[Amounts])
	return driver.Report{Objective: squares, Error: math.Sqrt(max(squares, 0)), Noise: rounding}
}

// Metrics implements descent.Objective. They are those of alternating least squares.
func (o *objective) Metrics([]linalg.Matrix) []descent.Metric {
	return []descent.Metric{{G: o.grams[Amounts]}, {G: o.grams[CrossRoot]}, {G: o.grams[Loadings]}}
}

// addColumnProducts adds to sums the inner product of each column of a with that of b.
func addColumnProducts(sums []float64, a, b linalg.Matrix) {
	for j := range a.Rows {
		row := b.Row(j)
		for r, v := range a.Row(j) {
			sums[r] += v * row[r]
		}
	}
}

// Descend returns the method that fits the core by L-BFGS. It takes over the start.
func (c *Core) Descend(start []linalg.Matrix, constraints Constraints) driver.Method {
	objective := c.newObjective(start[Amounts].Cols)
	return descent.New(c.data.pool, objective, constraints.variables(), new(descent.LBFGS), start[:Profiles])
}
