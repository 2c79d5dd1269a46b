package polyad

import (
	"cmp"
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
	var (
		axes  []tensor.Axis
		shape []int
	)
	if in.Model != nil {
		axes, shape = in.Model.Axes, in.Model.Shape()
	} else {
		axes, shape = in.Tensor.Axes(), in.Tensor.Shape()
	}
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

func (s *session) readAxis(source, path string, old tensor.Axis, size int) (tensor.Axis, error) {
	if variable, ok := strings.CutPrefix(source, "var:"); ok {
		axis, err := tensorio.ReadVariableAxis(path, variable)
		axis.Name = cmp.Or(old.Name, axis.Name)
		return axis, err
	}
	file, located, o := s.locateColumn(source)
	axis, warnings, err := tensorio.LoadAxis(located, old, size, o)
	for _, warning := range warnings {
		s.warnf("%s: %s", file, warning)
	}
	return axis, err
}

// locateColumn takes FILE[:COLUMN] for an input, and returns the file and how to read that.
func (s *session) locateColumn(spec string) (file, located string, o tensorio.Options) {
	file, _ = tensorio.SplitPath(spec)
	s.inputs = append(s.inputs, file)
	located, o = Source{Path: file, Table: s.host.Tables[file]}.locate(o)
	return file, located + strings.TrimPrefix(spec, file), o
}
