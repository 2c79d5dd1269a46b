package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// networkFlags say which modes are the two ends of a link.
type networkFlags struct {
	sameLabels, symmetric []string
	// united holds the modes that either flag lists, once they are known.
	united []int
	// oneWay is the data before each cell was added to its mirror cell, if it was.
	oneWay tensor.Tensor
}

func (f *networkFlags) define(set *pflag.FlagSet) {
	set.StringSliceVar(
		&f.sameLabels, "same-labels", nil, "give these `MODES` one set of labels, as for senders and receivers",
	)
	set.StringSliceVar(
		&f.symmetric,
		"symmetric",
		nil,
		"give these `MODES` one set of labels and one factor, and count each link in both directions",
	)
}

// given returns the flag that was given, with its values.
func (f *networkFlags) given() (flag string, names []string) {
	if f.symmetric != nil {
		return "symmetric", f.symmetric
	}
	return "same-labels", f.sameLabels
}

// uniteColumns has a long table's reader unite the modes' labels.
func (f *networkFlags) uniteColumns(o *tensorio.Options) (err error) {
	flag, names := f.given()
	switch {
	case f.symmetric != nil && f.sameLabels != nil:
		return usagef("--symmetric unites the labels too, so leave out --same-labels")
	case names != nil && len(names) < 2:
		return usagef("--%s takes two or more modes, as in 1,2", flag)
	case names == nil || len(o.Modes) == 0:
		return nil
	}
	var axes []tensor.Axis
	for _, column := range o.Modes {
		axes = append(axes, tensor.Axis{Name: column})
	}
	f.united, err = findModes(flag, names, axes)
	o.SameLabels = [][]int{f.united}
	return err
}

// equalSizes lengthens the modes of a coordinate file in which the last index
// happens to appear at only one end.
func (f *inputFlags) equalSizes(in *tensorio.Input) (err error) {
	flag, names := f.given()
	if names == nil || f.united != nil {
		return nil
	}
	if in.Tensor == nil {
		return usagef("--%s is for data, not models", flag)
	}
	f.united, err = findModes(flag, names, in.Tensor.Axes())
	if err != nil || in.IndexBase == "" || f.Shape != nil {
		return err
	}
	shape, longest := slices.Clone(in.Tensor.Shape()), 0
	for _, mode := range f.united {
		longest = max(longest, shape[mode])
	}
	for _, mode := range f.united {
		shape[mode] = longest
	}
	switch x := in.Tensor.(type) {
	case *tensor.Sparse:
		in.Tensor, err = tensor.NewSparse(shape, x.Cells())
	case *tensor.Observed:
		in.Tensor, err = tensor.NewObserved(shape, x.Cells())
	}
	return err
}

// join gives the modes one axis but for their names, and mirrors symmetric data.
func (f *networkFlags) join(s *session, in *tensorio.Input) error {
	flag, _ := f.given()
	if f.united == nil {
		return nil
	}
	if err := shareAxis(in.Tensor, f.united); err != nil || f.symmetric == nil {
		return fitting.Blame(flag, err)
	}
	x, already, err := tensor.Symmetrize(in.Tensor, f.united)
	if err != nil {
		return fitting.Blame(flag, err)
	}
	switch _, observed := x.(*tensor.Observed); {
	case already:
		s.notef("The data is symmetric already.")
	case observed:
		s.notef("Each cell is averaged with its mirror cell.")
	default:
		f.oneWay = in.Tensor
		s.notef("Each cell is added to its mirror cell, so that links count in both directions.")
	}
	in.Tensor = x
	return nil
}

func shareAxis(x tensor.Tensor, modes []int) error {
	axes, shared := x.Axes(), tensor.Axis{}
	if err := tensor.CheckSymmetric(x.Shape(), modes); err != nil {
		return err
	}
	for _, mode := range modes {
		axis := axes[mode]
		if axis.Labels != nil && shared.Labels != nil && !slices.Equal(axis.Labels, shared.Labels) {
			return fmt.Errorf("%s needs the same labels, in the same order, as the other modes", modeName(axes, mode))
		}
		if len(
			axis.Labels,
		)+len(
			axis.Titles,
		)+len(
			axis.Coords,
		) > len(
			shared.Labels,
		)+len(
			shared.Titles,
		)+len(
			shared.Coords,
		) {
			shared = axis
		}
	}
	for _, mode := range modes {
		shared.Name = axes[mode].Name
		if err := x.SetAxis(mode, shared); err != nil {
			return err
		}
	}
	return nil
}

// share has the symmetric modes share a factor.
func (f *networkFlags) share(o *cp.Options) error {
	if f.symmetric != nil {
		o.Symmetric = f.united
	} else if o.Symmetric != nil {
		return usagef("the earlier run had --symmetric, which also says how to read the data, so give it again")
	}
	return nil
}
