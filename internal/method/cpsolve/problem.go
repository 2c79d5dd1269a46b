// Package cpsolve holds the methods that fit a CP model by least squares.
//
// It works on factors alone, whose columns carry the components' sizes, and on
// data scaled so that the zero model has objective 1.
package cpsolve

import (
	"slices"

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

// inner returns Σ a∘b for matrices with the rows of factor n.
func (pr *Problem) inner(n int, a, b linalg.Matrix) float64 {
	return pr.Split.OverRows(n).Total(linalg.Inner(pr.Pool, a, b))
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
