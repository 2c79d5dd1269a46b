package polyad

import (
	"cmp"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func (f *Fitting) declareConstraints(set *optionSet) {
	nonneg := set.add(&f.Nonneg, "nonneg", "keep the factors nonnegative, in all modes or in these `MODES`")
	nonneg.Bare = string(AllModes)
	set.add(&f.Constraint, "constraint", "constrain a factor by `MODE=KIND`: "+
		"nonneg, unimodal, orthogonal, simplex, smooth or l1, or several joined by +").repeatable()
	set.add(&f.L2, "l2", "add `PENALTY` times the squared weights to the squared error "+
		"(default only where the fit needs one; 0 for none)").atLeast(0)
	set.add(&f.L1, "l1", "the `PENALTY` that makes factors sparse: those with the constraint l1, or else all").
		atLeast(0)
	set.add(&f.Smoothness, "smoothness", "the `PENALTY` on roughness in modes with the constraint smooth (default 1)").
		atLeast(0)
}

// applyConstraints replaces those of a replayed run by the ones that the request gives.
func (f *Fitting) applyConstraints(o *cp.Options, axes []tensor.Axis) error {
	if f.Constraint != nil {
		liftConstraints(o, ^cp.NonNegative)
	}
	if f.Nonneg != nil {
		liftConstraints(o, cp.NonNegative)
		if err := constrain(o, cp.NonNegative, "nonneg", f.Nonneg, axes); err != nil {
			return err
		}
	}
	for _, spec := range f.Constraint {
		if err := constrainBySpec(o, spec, axes); err != nil {
			return err
		}
	}
	return nil
}

func liftConstraints(o *cp.Options, kinds cp.Constraint) {
	o.Constraint &^= kinds
	for mode := range o.Constraints {
		o.Constraints[mode] &^= kinds
		if o.Constraints[mode] == 0 {
			delete(o.Constraints, mode)
		}
	}
}

// constrainBySpec reads forms such as "2=unimodal", "2,3=smooth+nonneg" and
// "1=simplex,2=smooth".
func constrainBySpec(o *cp.Options, spec string, axes []tensor.Axis) error {
	var names []Mode
	for item := range strings.SplitSeq(spec, ",") {
		name, kinds, hasKinds := strings.Cut(item, "=")
		names = append(names, Mode(name))
		if !hasKinds {
			continue
		}
		var c cp.Constraint
		if err := c.UnmarshalText([]byte(cmp.Or(strings.TrimSpace(kinds), " "))); err != nil {
			return usagef("`constraint`: %w", err)
		}
		if err := constrain(o, c, "constraint", names, axes); err != nil {
			return err
		}
		names = nil
	}
	if names != nil && Mode(spec) != NoModes {
		return usagef("`constraint` takes MODE=KIND, as in 2=unimodal or all=nonneg, not %q", spec)
	}
	return nil
}

func constrain(o *cp.Options, c cp.Constraint, option string, names []Mode, axes []tensor.Axis) error {
	switch {
	case slices.Equal(names, []Mode{NoModes}):
		return nil
	case slices.Equal(names, []Mode{AllModes}):
		o.Constraint |= c
		return nil
	}
	modes, err := findModes(option, names, axes)
	if o.Constraints == nil {
		o.Constraints = map[int]cp.Constraint{}
	}
	for _, mode := range modes {
		o.Constraints[mode] |= c
	}
	return err
}

// defaultsFor returns the options that suit a job's data, before the request changes them.
// Counted events are sums of parts, and components of either sign mostly cancel on them.
func (f *Fitting) defaultsFor(j *fitJob) cp.Options {
	if !j.reader.countsEvents() || j.replayed != nil || f.choosesSigns() {
		return cp.Options{}
	}
	j.notef("The table counts events, so the components are nonnegative; `nonneg=none` lifts that.")
	return cp.Options{Constraint: cp.NonNegative}
}

// choosesSigns reports whether the request has a choice that bears on the factors' signs.
func (f *Fitting) choosesSigns() bool {
	loss, err := cp.ParseLoss(f.Loss)
	settledByLoss := err == nil && (loss.Domain().NonNegative || loss.Domain().Link != model.Identity)
	named := f.Method != "" && !strings.EqualFold(string(f.Method), string(cp.Auto))
	centred := f.Center != nil && !slices.Equal(f.Center, []Mode{NoModes}) || f.CLR != "" && f.CLR != NoModes
	offsets := f.Offsets != nil && *f.Offsets
	constrained := f.Nonneg != nil || f.Constraint != nil || f.L2 != nil
	return constrained || named || centred || offsets || settledByLoss || f.Init.Model.given()
}
