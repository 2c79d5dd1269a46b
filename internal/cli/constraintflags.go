package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/tensor"
)

// Words that stand for a list of modes.
const (
	allModes = "all"
	noModes  = "none"
)

// constraintFlags are the fitFlags that constrain and penalise the factors.
type constraintFlags struct {
	nonneg, constraints []string
	l1, l2, smoothness  float64
}

func (f *constraintFlags) define(set *pflag.FlagSet) {
	set.StringSliceVar(&f.nonneg, "nonneg", nil, "keep the factors nonnegative, in all modes or in these `MODES`")
	set.Lookup("nonneg").NoOptDefVal = allModes
	set.StringArrayVar(
		&f.constraints,
		"constraint",
		nil,
		"constrain a factor by `MODE=KIND`: nonneg, unimodal, orthogonal, simplex, smooth or l1, or several joined by +; repeatable",
	)
	set.Float64Var(&f.l2, "l2", 0, "add `PENALTY` times the squared weights to the squared error")
	set.Float64Var(&f.l1, "l1", 0, "the `PENALTY` that makes factors sparse: those with the constraint l1, or else all")
	set.Float64Var(
		&f.smoothness, "smoothness", 0, "the `PENALTY` on roughness in modes with the constraint smooth (default 1)",
	)
}

// apply changes the options whose flags were given.
func (f *constraintFlags) apply(set *pflag.FlagSet, o *cp.Options, axes []tensor.Axis) error {
	given(set, "l1", &o.L1, f.l1)
	given(set, "l2", &o.L2, f.l2)
	given(set, "smoothness", &o.Smoothness, f.smoothness)
	if f.constraints != nil {
		lift(o, ^cp.NonNegative)
	}
	if f.nonneg != nil {
		lift(o, cp.NonNegative)
		if err := impose(o, cp.NonNegative, "nonneg", f.nonneg, axes); err != nil {
			return err
		}
	}
	for _, spec := range f.constraints {
		if err := imposeSpec(o, spec, axes); err != nil {
			return err
		}
	}
	return nil
}

// lift removes constraints that a replayed run had.
func lift(o *cp.Options, kinds cp.Constraint) {
	o.Constraint &^= kinds
	for mode := range o.Constraints {
		o.Constraints[mode] &^= kinds
		if o.Constraints[mode] == 0 {
			delete(o.Constraints, mode)
		}
	}
}

// imposeSpec reads forms such as "2=unimodal", "2,3=smooth+nonneg" and
// "1=simplex,2=smooth".
func imposeSpec(o *cp.Options, spec string, axes []tensor.Axis) error {
	var names []string
	for item := range strings.SplitSeq(spec, ",") {
		name, kinds, complete := strings.Cut(item, "=")
		names = append(names, name)
		if !complete {
			continue
		}
		var c cp.Constraint
		if err := c.UnmarshalText([]byte(cmp.Or(strings.TrimSpace(kinds), " "))); err != nil {
			return usagef("--constraint: %w", err)
		}
		if err := impose(o, c, "constraint", names, axes); err != nil {
			return err
		}
		names = nil
	}
	if names != nil && spec != noModes {
		return usagef("--constraint takes MODE=KIND, as in 2=unimodal or all=nonneg, not %q", spec)
	}
	return nil
}

func impose(o *cp.Options, c cp.Constraint, flag string, names []string, axes []tensor.Axis) error {
	switch {
	case slices.Equal(names, []string{noModes}):
		return nil
	case slices.Equal(names, []string{allModes}):
		o.Constraint |= c
		return nil
	}
	modes, err := findModes(flag, names, axes)
	if o.Constraints == nil {
		o.Constraints = map[int]cp.Constraint{}
	}
	for _, mode := range modes {
		o.Constraints[mode] |= c
	}
	return err
}
