package cp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// A Constraint is a set of demands on a factor, joined with |.
type Constraint uint8

// The constraints.
const (
	// NonNegative allows no element below zero.
	NonNegative Constraint = 1 << iota
	// Unimodal makes each column nonnegative, with a single peak.
	Unimodal
	// Orthogonal makes the columns orthonormal.
	Orthogonal
	// Simplex makes each row nonnegative, summing to one.
	Simplex
	// Smooth penalises the columns' second differences, by Options.Smoothness.
	Smooth
	// L1 penalises the elements' magnitudes, by Options.L1, so that many are zero.
	L1
)

var constraintNames = []string{"nonneg", "unimodal", "orthogonal", "simplex", "smooth", "l1"}

// String returns the constraint's names, joined with "+".
func (c Constraint) String() string {
	var names []string
	for bit, name := range constraintNames {
		if c&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, "+")
}

// MarshalText returns what String does.
func (c Constraint) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads what String returns, in any letter case.
func (c *Constraint) UnmarshalText(text []byte) error {
	*c = 0
	for name := range strings.FieldsFuncSeq(strings.ToLower(string(text)), func(r rune) bool { return r == '+' }) {
		bit := slices.Index(constraintNames, strings.Replace(name, "nonnegative", "nonneg", 1))
		if bit < 0 {
			return fmt.Errorf("%q is not one of %s", name, strings.Join(constraintNames, ", "))
		}
		*c |= 1 << bit
	}
	return nil
}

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
		if k := slices.IndexFunc(free, func(mode int) bool { return !constraints[mode].has(unfit) }); k >= 0 {
			return free[k]
		}
	}
	return -1
}

func (c Constraint) has(oneOf Constraint) bool { return c&oneOf != 0 }

func (c Constraint) forSolver() rowsolve.Constraint {
	shape := map[Constraint]rowsolve.Shape{
		Unimodal:   rowsolve.Unimodal,
		Orthogonal: rowsolve.Orthogonal,
		Simplex:    rowsolve.Simplex,
	}
	return rowsolve.Constraint{
		NonNegative: c.has(NonNegative),
		L1:          c.has(L1),
		Smooth:      c.has(Smooth),
		Shape:       shape[c&shapes],
	}
}

// forCarrier is forSolver for the mode that carries the components' sizes.
func (c Constraint) forCarrier() rowsolve.Constraint {
	carrying := c.forSolver()
	carrying.Scaled = c.has(Orthogonal)
	return carrying
}
