// Package cpsolve holds the methods that fit a CP model by least squares.
//
// It works on factors alone, whose columns carry the components' sizes, and on
// data scaled so that the zero model has objective 1.
package cpsolve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// A Problem is what to minimise: a sum of squared errors and penalties.
type Problem struct {
	Pool *pool.Pool
	// Split says which of the tensor's slices the term holds, if not all.
	Split *group.Split
	// Terms holds the tensor, and then any side matrices.
	Terms []Term
	// Modes describes each factor: the tensor's, and then the side matrices' own.
	Modes []Mode
	// Order lists the factors that a sweep updates. The rest are fixed.
	Order []int
	// L2 adds L2·Σ w², where w is a component's size.
	L2 float64
	// Offsets, if not nil, holds the ridge on each mode's offsets: see offsets.go.
	Offsets []float64
	// Tol is the smallest relative gain that the objective must resolve.
	Tol float64
	// Endless says that no gain is small enough to end the fit.
	Endless bool
	// Precision is the least that the passes of alternating sweeps may have.
	Precision driver.Precision
}

// A Term is data, with the factor that goes with each of its modes.
type Term struct {
	Data
	Factors []int
}

// A Mode holds the constraint and the penalties on one factor. Penalties apply
// to its columns with the components' sizes moved into them, so that no other
// mode can take up the scale.
type Mode struct {
	// Rows counts those of all processes.
	Rows       int
	Constraint rowsolve.Constraint
	// Solver must be able to honour the constraint.
	Solver rowsolve.Method
	// L1 weighs the sum of magnitudes, and Smooth the squared second differences.
	L1, Smooth float64
	// Similar, if not nil, adds its roughness.
	Similar *normal.Graph
	// Given adds a penalty on each component. It is only for a problem's one free mode.
	Given RowPenalty
}

// A Point is a set of factors with their Gram matrices, and the means by which
// its start reads the data.
type Point struct {
	Factors, Grams []linalg.Matrix
	Pass           Pass
	// share is the part of the split mode's Gram that this process's rows give.
	share *linalg.Matrix
	// touched holds, for each factor whose rows have owners, those that this process's cells touch.
	touched []touchedRows
	// single asks for the row problems' passes in float32.
	single bool
}

// touchedRows are fetched when they are next read, since a factor may change twice before that.
type touchedRows struct {
	linalg.Matrix
	stale bool
}

func (pr *Problem) newPoint(factors []linalg.Matrix, pass Pass) Point {
	at := Point{
		Factors: factors,
		Grams:   make([]linalg.Matrix, len(factors)),
		Pass:    pass,
		share:   new(linalg.Matrix),
		touched: make([]touchedRows, len(factors)),
	}
	for n := range factors {
		pr.refresh(at, n)
	}
	return at
}

// refresh recomputes the Gram matrix of a factor that has changed.
func (pr *Problem) refresh(at Point, n int) {
	rank := at.Factors[n].Cols
	at.Grams[n].Reshape(rank, rank)
	linalg.Gram(pr.Pool, at.Grams[n], at.Factors[n])
	if pr.Split.Cuts(n) {
		*at.share = at.Grams[n].Clone()
	}
	pr.Split.OverRows(n).Sum(at.Grams[n].Data)
	at.touched[n].stale = true
}

// own returns the point as this process's part of a term sees it. Of a factor that is
// unread, only the shape need be right.
func (pr *Problem) own(at Point, t Term, unread ...int) Point {
	own := at.of(t)
	if pr.Split == nil {
		return own
	}
	own.Grams[pr.Split.Mode] = *at.share
	for mode, n := range t.Factors {
		rows := pr.Split.Rows(n)
		if !rows.Owned() {
			continue
		}
		held, touched := at.Factors[n], &at.touched[n]
		switch {
		case slices.Contains(unread, n):
			touched.Reshape(rows.Touched(held.Rows), held.Cols)
		case touched.stale:
			linalg.Touched(rows, &touched.Matrix, held)
			touched.stale = false
		}
		own.Factors[mode] = touched.Matrix
	}
	return own
}

// inner returns Σ a∘b for matrices with the rows of factor n.
func (pr *Problem) inner(n int, a, b linalg.Matrix) float64 {
	return pr.Split.OverRows(n).Total(linalg.Inner(pr.Pool, a, b))
}

// of returns the point as a term sees it.
func (at Point) of(t Term) Point {
	picked := Point{
		Factors: make([]linalg.Matrix, len(t.Factors)),
		Grams:   make([]linalg.Matrix, len(t.Factors)),
		Pass:    at.Pass,
		single:  at.single,
	}
	for mode, n := range t.Factors {
		picked.Factors[mode], picked.Grams[mode] = at.Factors[n], at.Grams[n]
	}
	return picked
}

// gamma sets out to the elementwise product of the Grams, but for those skipped.
func (at Point) gamma(out linalg.Matrix, skip ...int) {
	out.Fill(1)
	for n, gram := range at.Grams {
		if !slices.Contains(skip, n) {
			floats.Mul(out.Data, gram.Data)
		}
	}
}

// squaredNorm returns the model's squared norm, and what it would be if no
// components cancelled, which sets the size of rounding errors.
func (at Point) squaredNorm() (norm, magnitude float64) {
	for k := range at.Grams[0].Data {
		v := 1.0
		for _, gram := range at.Grams {
			v *= gram.Data[k]
		}
		norm, magnitude = norm+v, magnitude+math.Abs(v)
	}
	return norm, magnitude
}

// build sets the row problems of factor n, and returns the diagonal that
// penalties have added to their G.
func (pr *Problem) build(eq *normal.Equations, at Point, n int) []float64 {
	pr.collect(eq, at, n, pr.Terms)
	return pr.penalise(eq, at, n)
}

// collect sets the row problems of factor n to those of some terms, over all processes.
func (pr *Problem) collect(eq *normal.Equations, at Point, n int, terms []Term) {
	rows := pr.Split.Rows(n)
	eq.Reset(rows.Touched(at.Factors[n].Rows), at.Factors[n].Cols)
	for _, t := range terms {
		if mode := slices.Index(t.Factors, n); mode >= 0 {
			t.AddRows(eq, pr.own(at, t, n), mode)
		}
	}
	eq.Sum(pr.Pool, rows)
}

// SweepCost is about how many nanoseconds a sweep takes on one thread.
func (pr *Problem) SweepCost(rank int) float64 {
	cost := pr.SolveCost(rank)
	for _, n := range pr.Order {
		cost += pr.buildCost(n, rank)
	}
	return cost
}

// SolveCost is the part of SweepCost that does not read the data.
func (pr *Problem) SolveCost(rank int) float64 {
	cost, row := 0.0, normal.RowCost(rank)
	if _, shared := pr.Terms[0].Data.(*Complete); shared {
		row = 3 * float64(rank) * linalg.ElementCost(rank)
	}
	for _, n := range pr.Order {
		cost += 1500 + float64(pr.Modes[n].Rows)*row
	}
	return cost
}

func (pr *Problem) buildCost(n, rank int) float64 {
	cost := 0.0
	for _, t := range pr.Terms {
		if mode := slices.Index(t.Factors, n); mode >= 0 {
			cost += t.Cost(mode, rank)
		}
	}
	return pr.Split.All().Total(cost)
}

// Measure returns the report on some factors, cell by cell where that can be done.
func (pr *Problem) Measure(factors []linalg.Matrix) driver.Report {
	return pr.measure(pr.newPoint(factors, Direct))
}

func (pr *Problem) measure(at Point) driver.Report {
	squared, exact := pr.Terms[0].SquaredError(pr.own(at, pr.Terms[0]))
	squared = pr.Split.All().Total(squared)
	noise := expansionNoise(at.of(pr.Terms[0]))
	if exact {
		noise = 0.4 * math.Sqrt(squared*rounding*noise)
	}
	report := pr.report(at, squared, noise)
	for _, t := range pr.Terms[1:] {
		side, _ := t.SquaredError(at.of(t))
		report.Objective += side
	}
	return report
}

// rounding is the relative error of a sum that passes through a few products.
const rounding = 1e-15

// expansionNoise is the rounding error of ‖X‖² − 2⟨X,M⟩ + ‖M‖².
func expansionNoise(at Point) float64 {
	_, magnitude := at.squaredNorm()
	return rounding * max(1, magnitude)
}

// estimate returns the report on a point whose squared error has come free,
// from that expansion. Where the rounding error would hide the gain over the
// objective before, it measures the point afresh.
func (pr *Problem) estimate(at Point, squared, before float64) driver.Report {
	report := pr.report(at, squared, expansionNoise(at))
	blurred := min(math.Abs(before-report.Objective), squared) < 1000*report.Noise
	if blurred && report.Noise > 0.1*pr.Tol*report.Objective && pr.Terms[0].Exact() {
		return pr.measure(at)
	}
	return report
}

func (pr *Problem) report(at Point, squared, noise float64) driver.Report {
	squared = max(squared, 0)
	if squared == 0 && noise >= rounding {
		squared = noise / 100 // too small to tell, which is not to say exact
	}
	return driver.Report{Objective: squared + pr.penalty(at), Error: math.Sqrt(squared), Noise: noise}
}
