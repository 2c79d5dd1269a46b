package cp

import (
	"slices"

	"github.com/polyad-go/polyad/internal/engine/rowsolve"
	"github.com/polyad-go/polyad/option"
)

// A Constraint is a set of demands on a factor, joined with |. It prints as their
// names joined with "+", and reads that back as text.
type Constraint = option.Constraint

// The constraints.
const (
	// NonNegative allows no element below zero.
	NonNegative = option.NonNegative
	// Unimodal makes each column nonnegative, with a single peak.
	Unimodal = option.Unimodal
	// Orthogonal makes the columns orthonormal.
	Orthogonal = option.Orthogonal
	// Simplex makes each row nonnegative, summing to one.
	Simplex = option.Simplex
	// Smooth penalises the columns' second differences, by Options.Smoothness.
	Smooth = option.Smooth
	// L1 penalises the elements' magnitudes, by Options.L1, so that many are zero.
	L1 = option.L1
)

const (
	shapes = Unimodal | Orthogonal | Simplex
	// signed constraints settle the signs of a factor's columns.
	signed = NonNegative | Unimodal | Simplex
	// sized constraints settle their sizes, so that another mode must carry the weights.
	sized = Orthogonal | Simplex
)

// carrier returns the first of the free modes whose columns can take the
// components' sizes, or else an orthogonal one, which then must. It returns −1
// if they are all simplices.
func carrier(constraints []Constraint, free []int) int {
	for _, unfit := range []Constraint{sized, Simplex} {
		if k := slices.IndexFunc(free, func(mode int) bool { return !constraints[mode].Has(unfit) }); k >= 0 {
			return free[k]
		}
	}
	return -1
}

func forSolver(c Constraint) rowsolve.Constraint {
	shape := map[Constraint]rowsolve.Shape{
		Unimodal:   rowsolve.Unimodal,
		Orthogonal: rowsolve.Orthogonal,
		Simplex:    rowsolve.Simplex,
	}
	return rowsolve.Constraint{
		NonNegative: c.Has(NonNegative),
		L1:          c.Has(L1),
		Smooth:      c.Has(Smooth),
		Shape:       shape[c&shapes],
	}
}

// forCarrier is forSolver for the mode that carries the components' sizes.
func forCarrier(c Constraint) rowsolve.Constraint {
	carrying := forSolver(c)
	carrying.Scaled = c.Has(Orthogonal)
	return carrying
}
