package polyad

import (
	"strings"

	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func declareAxis(set *optionSet, specs *[]string) {
	set.table(specs, "axis", "name a mode's indices from `MODE=FILE[:COLUMN]` or MODE=var:NAME").repeatable()
}

// nameAxis applies one value of the option axis to what was read from path.
func (s *session) nameAxis(spec, path string, in *tensorio.Input) error {
	name, source, _ := strings.Cut(spec, "=")
	if source == "" {
		return usagef("the forms are MODE=FILE, MODE=FILE:COLUMN and MODE=var:NAME")
	}
	axes, shape := axesAndShape(in)
	mode, err := tensor.Find(axes, name)
	if err != nil {
		return usage(err)
	}
	axis, err := s.readAxis(source, path, axes[mode], shape[mode])
	if err != nil {
		return err
	}
	if in.Model == nil {
		return in.Tensor.SetAxis(mode, axis)
	}
	axes[mode] = axis
	return axis.Check(shape[mode])
}

// axesAndShape returns those of a model or a tensor.
func axesAndShape(in *tensorio.Input) ([]tensor.Axis, []int) {
	if in.Model != nil {
		return in.Model.Axes, in.Model.Shape()
	}
	return in.Tensor.Axes(), in.Tensor.Shape()
}
