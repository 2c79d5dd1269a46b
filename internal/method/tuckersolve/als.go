package tuckersolve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// ALS is a fit by alternating least squares.
type ALS struct {
	*Problem
	terms   []*term
	factors []*factor
	// equations is the storage of each factor's row problems.
	equations normal.Equations
	sweeps    int
	// warmth counts the sweeps under a learnt penalty in which the misfit did not plunge.
	warmth int
	// interpolates says that the model has numbers enough to fit any data.
	interpolates bool
	// last is the last sweep's part of the objective under a learnt penalty.
	last float64
}

// NewALS returns the fit from a start. It finds the cores that the start lacks.
func NewALS(p *Problem, start Start) *ALS {
	a := &ALS{Problem: p}
	for k, rows := range start.Factors {
		a.factors = append(a.factors, a.newFactor(k, rows))
	}
	for k := range p.Terms {
		a.terms = append(a.terms, a.newTerm(p.Terms[k], start.Cores[k]))
	}
	for _, f := range a.factors {
		f.setMoments(make([]float64, linalg.TriangleSize(f.rows.Cols)))
	}
	for k, t := range a.terms {
		if start.Cores[k] == nil {
			t.updateCore(false)
		} else {
			t.measure()
		}
	}
	spare, _ := a.freedom(a.terms[0])
	a.interpolates = spare <= 0
	return a
}

func (a *ALS) newFactor(index int, rows linalg.Matrix) *factor {
	spec := &a.Factors[index]
	size := a.Split.OverRows(index).Total(float64(rows.Rows))
	rank, method := rows.Cols, rowsolve.Auto
	if a.Terms[0].Fixed {
		method = rowsolve.ActiveSet // nothing else will move, so solve to the end
	}
	// Sweeps are dear beside row solvers, and these constraints are always possible.
	const budget = 1000
	solver, _ := rowsolve.New(rowsolve.Constraint{NonNegative: spec.NonNegative}, method, budget)
	f := &factor{
		Factor:    spec,
		pool:      a.Pool,
		solver:    solver,
		split:     a.Split,
		index:     index,
		size:      size,
		rows:      rows,
		gram:      linalg.New(rank, rank),
		roughness: linalg.New(rank, rank),
		mean:      linalg.New(1, rank),
		precision: linalg.Diagonal(slices.Repeat([]float64{a.Ridge / size}, rank)),
	}
	if spec.Penalty.Rows > 0 {
		f.precision = spec.Penalty
	}
	if like := spec.Like; a.Learn && like.Rows > 0 {
		f.learnPrior(float64(like.Rows), linalg.ColumnMeans(like), linalg.NewProduct(transA, like, like))
	}
	return f
}

func (a *ALS) newTerm(spec Term, core []float64) *term {
	spec.Values = layout.InCommonOrder(spec.Values, a.Split)
	spec.Weights = layout.InCommonOrder(spec.Weights, a.Split)
	t := &term{
		Term:      &spec,
		pool:      a.Pool,
		split:     a.Split,
		tables:    make([][]int32, len(spec.Factors)),
		precision: spec.Weight / spec.Count,
		ridge:     spec.Weight * a.Ridge,
	}
	var ranks []int
	cells := 1
	for mode, k := range spec.Factors {
		f := a.factors[k]
		t.factors = append(t.factors, f)
		f.uses = append(f.uses, use{t, mode})
		ranks = append(ranks, f.rows.Cols)
		cells *= f.rows.Cols
	}
	t.core = layout.NewArray(ranks, make([]float64, cells))
	t.variance = layout.NewArray(ranks, make([]float64, cells))
	copy(t.core.Values, core)
	t.last = t.lastMode(a.Order)
	return t
}

// Step implements driver.Method.
func (a *ALS) Step() driver.Report {
	a.sweeps++
	before := a.terms[0].misfit
	if a.Learn {
		a.learnNoise()
	}
	doubts := a.Learn && (a.warmth > 0 || a.interpolates || a.terms[0].Fixed)
	for _, k := range a.Order {
		f := a.factors[k]
		f.changeBasis(!a.Learn && a.Ridge > 0)
		if a.Learn && f.Like.Rows == 0 {
			f.learnPrior(f.size, f.meanRow(), f.gram)
		}
		f.update(&a.equations, doubts)
	}
	for _, t := range a.terms {
		t.updateCore(doubts)
	}
	if !a.Learn {
		return a.report()
	}
	report := a.learntReport()
	a.warmUp(before)
	if !a.learnCorePriors(before) {
		report.Verdict = driver.Unsettled
	}
	return report
}

// report gives the objective under a fixed ridge.
func (a *ALS) report() driver.Report {
	r := driver.Report{Error: math.Sqrt(a.terms[0].misfit), Noise: noise, Monotone: true}
	for _, t := range a.terms {
		r.Objective += t.Weight * (t.misfit + a.Ridge*floats.Dot(t.core.Values, t.core.Values))
	}
	for _, f := range a.factors {
		r.Objective += linalg.Inner(nil, f.precision, f.squares())
	}
	return r
}

// Model implements driver.Method. It lists the factors, and then each row-major
// core as one row.
func (a *ALS) Model() []linalg.Matrix {
	var matrices []linalg.Matrix
	for _, f := range a.factors {
		matrices = append(matrices, f.rows)
	}
	for _, t := range a.terms {
		matrices = append(matrices, linalg.Wrap(1, len(t.core.Values), t.core.Values))
	}
	return matrices
}
