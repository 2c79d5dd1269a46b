package polyad

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/polyad-go/polyad/condition"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// columnOptions lists the options of read-as that a file of names or groups takes.
var columnOptions = append([]string{"header"}, cellOptions...)

// readColumnFile takes FILE[:COLUMN] for an input, and has it read from a file or a table in memory.
func readColumnFile[T any](s *session, spec string, read func(string, tensorio.Options) (T, error)) (T, error) {
	file, _ := tensorio.SplitPath(spec)
	s.inputs = append(s.inputs, file)
	located, o := Source{Path: file, Table: s.host.Tables[file]}.locate(tensorio.Options{})
	return readOtherTaking(s, columnOptions, file, o, func(o tensorio.Options) (T, error) {
		return read(located+strings.TrimPrefix(spec, file), o)
	})
}

// readAxis adds to an axis the names in FILE[:COLUMN], or in var:NAME of the file at path.
func (s *session) readAxis(source, path string, old tensor.Axis, size int) (tensor.Axis, error) {
	if variable, ok := strings.CutPrefix(source, "var:"); ok {
		axis, err := tensorio.ReadVariableAxis(path, variable)
		axis.Name = cmp.Or(old.Name, axis.Name)
		return axis, err
	}
	return readColumnFile(s, source, func(located string, o tensorio.Options) (tensor.Axis, error) {
		axis, warnings, err := tensorio.LoadAxis(located, old, size, o)
		file, _ := tensorio.SplitPath(source)
		for _, warning := range warnings {
			s.warnf("%s: %s", file, warning)
		}
		return axis, err
	})
}

// readGroups reads a cell for each slice of a mode from FILE[:COLUMN], or from var:NAME of the
// file at path.
func (s *session) readGroups(spec, path string, axis tensor.Axis, size int) (tensorio.Column, error) {
	if variable, ok := strings.CutPrefix(spec, "var:"); ok {
		return tensorio.ReadVariableGroups(path, variable, size)
	}
	return readColumnFile(s, spec, func(located string, o tensorio.Options) (tensorio.Column, error) {
		return tensorio.ReadGroups(located, axis, size, o)
	})
}

// readRemaining is readGroups for a mode of d, and a table that may or may not list the excluded slices.
func (s *session) readRemaining(spec string, d *dataset, mode int) (tensorio.Column, error) {
	if kept := d.kept[mode]; kept != nil {
		axes, shape := axesAndShape(d.whole)
		if column, err := s.readGroups(spec, d.source.Path, axes[mode], shape[mode]); err == nil {
			column.Text = remaining(column.Text, kept)
			return column, nil
		}
	}
	axes, shape := axesAndShape(d.Input)
	return s.readGroups(spec, d.source.Path, axes[mode], shape[mode])
}

// readCondition reads what is known of each slice of a mode of d, and warns of what is doubtful or
// unknown. Parse is [condition.Parse] or [condition.Category].
func (s *session) readCondition(
	spec string, d *dataset, mode int, parse func(name string, cells []string) condition.Condition,
) (condition.Condition, error) {
	column, err := s.readRemaining(spec, d, mode)
	if err != nil {
		return condition.Condition{}, err
	}
	c := parse(cmp.Or(column.Name, "group"), column.Text)
	for _, doubt := range c.Doubts() {
		s.warnf("%s: %s", spec, doubt)
	}
	if unknown := c.Unknown(); len(unknown) > 0 {
		axes, _ := axesAndShape(d.Input)
		s.warnf("%s gives no value for %s, which the test leaves out: %s",
			spec, spell.Count(len(unknown), "slice"), fitting.Labels(axes[mode], unknown))
	}
	return c, nil
}

// readTruth returns each slice's class, or "" where none is known.
func (s *session) readTruth(spec string, d *dataset, mode int) ([]string, error) {
	if spec == "" {
		return nil, nil
	}
	c, err := s.readCondition(spec, d, mode, condition.Category)
	if err != nil {
		return nil, fmt.Errorf("`truth`: %w", err)
	}
	classes := make([]string, len(c.Values))
	for i, level := range c.Values {
		if isKnown(level) {
			classes[i] = c.Levels[int(level)]
		}
	}
	return classes, nil
}
