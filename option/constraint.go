package option

import (
	"fmt"
	"maps"
	"slices"
	"strings"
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
	// Smooth penalises the columns' second differences, by Set.Smoothness.
	Smooth
	// L1 penalises the elements' magnitudes, by Set.L1, so that many are zero.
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

// Has reports whether c has any of some demands.
func (c Constraint) Has(oneOf Constraint) bool { return c&oneOf != 0 }

// ConstraintOf returns what the options demand of a mode, if it is not fixed.
func (o *Set) ConstraintOf(mode int) Constraint {
	c := o.Constraint | o.Constraints[mode]
	if o.NonNegative || slices.Contains(o.NonNegativeModes, mode) {
		c |= NonNegative
	}
	return c &^ o.weightless()
}

// AnyConstraint returns what the options demand of any mode.
func (o *Set) AnyConstraint() Constraint {
	c := o.Constraint
	for _, own := range o.Constraints {
		c |= own
	}
	if o.NonNegative || len(o.NonNegativeModes) > 0 {
		c |= NonNegative
	}
	return c &^ o.weightless()
}

// weightless returns the constraints whose penalties are Zero.
func (o *Set) weightless() (c Constraint) {
	if o.L1 == Zero {
		c |= L1
	}
	if o.Smoothness == Zero {
		c |= Smooth
	}
	return c
}

// ExpandNonNegative moves NonNegative and NonNegativeModes into Constraint and
// Constraints. It does not change the map that Constraints held.
func (o *Set) ExpandNonNegative() {
	if o.NonNegative {
		o.Constraint |= NonNegative
	}
	if len(o.NonNegativeModes) > 0 {
		byMode := map[int]Constraint{}
		maps.Copy(byMode, o.Constraints)
		for _, mode := range o.NonNegativeModes {
			byMode[mode] |= NonNegative
		}
		o.Constraints = byMode
	}
	o.NonNegative, o.NonNegativeModes = false, nil
}
