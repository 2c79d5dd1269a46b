package polyad

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// locateColumn takes FILE[:COLUMN] for an input, and returns the file and how to read that.
func (s *session) locateColumn(spec string) (file, located string, o tensorio.Options) {
	file, _ = tensorio.SplitPath(spec)
	s.inputs = append(s.inputs, file)
	located, o = Source{Path: file, Table: s.host.Tables[file]}.locate(o)
	return file, located + strings.TrimPrefix(spec, file), o
}

// readAxis adds to an axis the names in FILE[:COLUMN], or in var:NAME of the file at path.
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

// readTruth returns each index's class, or "" where the file gives none.
// A variable is looked for in the file at path.
func (s *session) readTruth(spec, path string, own tensor.Axis, size int) ([]string, error) {
	if spec == "" {
		return nil, nil
	}
	axis, err := s.readAxis(spec, path, tensor.Axis{Labels: own.Labels}, size)
	if err := cmp.Or(err, axis.Check(size)); err != nil {
		return nil, fmt.Errorf("`truth`: %w", err)
	}
	if len(axis.Titles) > 0 {
		return axis.Titles, nil
	}
	if len(axis.Coords) > 0 {
		axis.Labels = nil
	}
	return tensorio.LabelColumns("", axis, size)[0].Text, nil
}

// readGroupFile reads FILE[:COLUMN] for the slices of a mode.
func (s *session) readGroupFile(spec string, axis tensor.Axis, size int) (tensorio.Column, error) {
	_, located, o := s.locateColumn(spec)
	return tensorio.ReadGroups(located, axis, size, o)
}

// readRemaining is readGroupFile for a table that may or may not list the excluded slices.
func (s *session) readRemaining(spec string, axis tensor.Axis, size, mode int, e exclusion) (tensorio.Column, error) {
	if kept := e.kept[mode]; kept != nil {
		whole := e.whole.Tensor
		if column, err := s.readGroupFile(spec, whole.Axes()[mode], whole.Shape()[mode]); err == nil {
			column.Text = remaining(column.Text, kept)
			return column, nil
		}
	}
	return s.readGroupFile(spec, axis, size)
}
