package polyad

import (
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/tensor"
)

// A network is data in which some modes are the two ends of a link.
type network struct {
	// united holds those modes.
	united []int
	// oneWay is the data before each cell was added to its mirror cell, if it was.
	oneWay tensor.Tensor
}

// ends returns the option that names the ends of links, with its modes.
func (r *Reading) ends() (option string, names []Mode) {
	if r.Symmetric != nil {
		return "symmetric", r.Symmetric
	}
	return "same-labels", r.SameLabels
}

// unitedColumns checks the ends, and returns them if the data is a long table,
// whose reader unites their labels.
func (r *Reading) unitedColumns() ([]int, error) {
	option, names := r.ends()
	switch {
	case r.Symmetric != nil && r.SameLabels != nil:
		return nil, usagef("`symmetric` unites the labels too, so leave out `same-labels`")
	case names != nil && len(names) < 2:
		return nil, usagef("`%s` takes two or more modes, as in 1,2", option)
	case names == nil || len(r.Modes) == 0:
		return nil, nil
	}
	var axes []tensor.Axis
	for _, column := range r.Modes {
		axes = append(axes, tensor.Axis{Name: column})
	}
	return findModes(option, names, axes)
}

// findEnds sets the united modes.
func (d *dataset) findEnds(r Reading) (err error) {
	option, names := r.ends()
	switch {
	case names == nil:
		return nil
	case d.Tensor == nil:
		return usagef("`%s` is for data, not models", option)
	case len(r.Modes) > 0:
		d.united, err = r.unitedColumns()
		return err
	}
	d.united, err = findModes(option, names, d.Tensor.Axes())
	if err != nil || !d.fromCoordinates() || r.Shape != nil {
		return err
	}
	return d.lengthenEnds()
}

// lengthenEnds gives the ends one size. In a coordinate file, the last index may
// happen to appear at only one of them.
func (d *dataset) lengthenEnds() (err error) {
	shape := slices.Clone(d.Tensor.Shape())
	longest := slices.Max(numbers.Pick(shape, d.united))
	for _, mode := range d.united {
		shape[mode] = longest
	}
	switch x := d.Tensor.(type) {
	case *tensor.Sparse:
		d.Tensor, err = tensor.NewSparse(shape, x.Cells())
	case *tensor.Observed:
		d.Tensor, err = tensor.NewObserved(shape, x.Cells())
	}
	return err
}

// joinEnds gives the ends one axis but for their names, and mirrors symmetric data.
func (s *session) joinEnds(d *dataset, r Reading) error {
	if d.united == nil {
		return nil
	}
	option, _ := r.ends()
	if err := shareAxis(d.Tensor, d.united); err != nil || r.Symmetric == nil {
		return fitting.Blame(option, err)
	}
	x, already, err := tensor.Symmetrize(d.Tensor, d.united)
	if err != nil {
		return fitting.Blame(option, err)
	}
	switch _, observed := x.(*tensor.Observed); {
	case already:
		s.notef("The data is symmetric already.")
	case observed:
		s.notef("Each cell is averaged with its mirror cell.")
	default:
		d.oneWay = d.Tensor
		s.notef("Each cell is added to its mirror cell, so that links count in both directions.")
	}
	d.Tensor = x
	return nil
}

func shareAxis(x tensor.Tensor, modes []int) error {
	if err := tensor.CheckSymmetric(x.Shape(), modes); err != nil {
		return err
	}
	detail := func(a tensor.Axis) int { return len(a.Labels) + len(a.Titles) + len(a.Coords) }
	axes := x.Axes()
	var shared tensor.Axis
	for _, mode := range modes {
		axis := axes[mode]
		if axis.Labels != nil && shared.Labels != nil && !slices.Equal(axis.Labels, shared.Labels) {
			return fmt.Errorf("%s needs the same labels, in the same order, as the other modes", modeName(axes, mode))
		}
		if detail(axis) > detail(shared) {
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
