package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// inputFlags say how to understand a file.
type inputFlags struct {
	tensorio.Options
	networkFlags
	exclusion
	missing, axes []string
	cmd           *cobra.Command
	// shards lists the files that follow the first, and shared is whether several
	// processes each read their own slices.
	shards []string
	shared bool
}

func (f *inputFlags) register(cmd *cobra.Command, filters ...filter) {
	f.cmd = cmd
	groupInput.add(cmd, func(set *pflag.FlagSet) {
		set.StringVar(&f.Var, "var", "", "read the variable `NAME` of a .mat or .npz file")
		shapeVar(set, &f.Shape, "shape", "the `SIZES` of a coordinate file's modes, as in 40,30,20")
		choiceVar(set, &f.IndexBase, "index-base", "a coordinate file's first index", model.FromZero, model.FromOne)
		choiceVar(set, &f.Absent, "absent", "what unlisted cells are", tensorio.AbsentZero, tensorio.AbsentMissing)
		set.StringSliceVar(
			&f.missing, "missing", nil, "`VALUES` that mean missing, as in 0,-999, or in a table also words",
		)
		choiceVar(
			set,
			&f.Repeats,
			"repeats",
			"how to combine a repeated cell",
			tensor.Sum,
			tensor.Mean,
			tensor.Min,
			tensor.Max,
			tensor.First,
			tensor.Last,
		)
		set.StringSliceVar(
			&f.Modes,
			"modes",
			nil,
			"read a long table with these `COLUMNS` as modes; a time takes a bin, as in date:weekday",
		)
		set.StringVar(&f.Value, "value", "", "a long table's `COLUMN` of values (default: count the rows)")
		f.networkFlags.define(set)
		f.exclusion.define(set)
		set.StringSliceVar(&f.Ignore, "ignore", nil, "leave these `COLUMNS` out of a matrix")
		choiceVar(set, &f.Header, "header", "whether a table's first row holds names", tensorio.Yes, tensorio.No)
		choiceVar(
			set, &f.RowLabels, "row-labels", "whether a matrix's first column holds names", tensorio.Yes, tensorio.No,
		)
		set.StringVar(&f.Sheet, "sheet", "", "read the sheet `NAME` of a workbook")
		set.StringVar(&f.Encoding, "encoding", "", "a table's text `ENCODING`, as in latin1 (default UTF-8)")
		set.StringVar(&f.Zone, "zone", "", "bin numeric times in this time `ZONE` (default UTC)")
		choiceVar(set, &f.DateOrder, "date-order", "the order in dates such as 03/04/2020", "dmy", "mdy")
		choiceVar(set, &f.Decimal, "decimal", "the decimal mark in numbers such as 1,234", "point", "comma")
		axisVar(set, &f.axes)
	}, filters...)
}

// options returns the flags as the library takes them.
func (f *inputFlags) options() (tensorio.Options, error) {
	o := f.Options
	for _, word := range f.missing {
		word = strings.TrimSpace(word)
		if code, err := strconv.ParseFloat(word, 64); err == nil {
			o.Missing = append(o.Missing, code)
		} else {
			o.MissingText = append(o.MissingText, word)
		}
	}
	err := f.uniteColumns(&o)
	return o, err
}

// countsEvents reports whether the data is a long table whose rows are counted.
func (f *inputFlags) countsEvents() bool { return len(f.Modes) > 0 && f.Value == "" }

const examplePrefix = "example:"

// load reads a file or simulates an example, and says what it understood.
func (s *session) load(path string, f *inputFlags) (*tensorio.Input, error) {
	o, err := f.options()
	if err != nil {
		return nil, err
	}
	var in *tensorio.Input
	switch name, example := strings.CutPrefix(path, examplePrefix); {
	case example && f.shared:
		return nil, usagef(
			"the processes share a file, so save the example first, without the launcher: polyad convert %s data.npy",
			path,
		)
	case len(f.shards) > 0 || f.shared:
		paths := append([]string{path}, f.shards...)
		s.inputs = append(s.inputs, paths...)
		if s.plan != nil {
			in, err = tensorio.LoadShare(paths, o, s.plan)
		} else {
			in, err = tensorio.LoadShards(paths, o)
		}
		if len(paths) > 1 {
			path += " and " + spell.Count(len(f.shards), "more shard")
		}
	case example:
		in, err = loadExample(name, f)
	default:
		s.inputs = append(s.inputs, path)
		in, err = tensorio.Load(path, o)
	}
	if err != nil {
		return nil, err
	}
	s.announce(path, in)
	if err := f.equalSizes(in); err != nil {
		return nil, err
	}
	for _, spec := range f.axes {
		if err := s.nameAxis(spec, path, in); err != nil {
			return nil, fmt.Errorf("--axis %s: %w", spec, err)
		}
	}
	if err := f.join(s, in); err != nil {
		return nil, err
	}
	return f.narrow(s, in, f.united)
}

// announce says what a file was understood to be.
func (s *session) announce(path string, in *tensorio.Input) {
	s.notef("%s: %s", path, in.Description)
	s.warn(in.Warnings...)
}

func (s *session) loadTensor(path string, f *inputFlags) (*tensorio.Input, error) {
	in, err := s.load(path, f)
	if err == nil && in.Tensor == nil {
		return nil, fmt.Errorf("%s holds a model, not data; predict turns a model into a tensor", path)
	}
	return in, err
}

// loadStart reads a model that may leave modes out.
func (s *session) loadStart(path string, axes ...string) (*model.Model, error) {
	in, err := s.load(path, &inputFlags{axes: axes})
	if err != nil {
		return nil, err
	}
	if in.Model == nil {
		return nil, fmt.Errorf("%s holds a tensor, not a model", path)
	}
	return in.Model.Real(), nil
}

// loadModel reads a whole model, and names its modes by any --axis values.
func (s *session) loadModel(path string, axes ...string) (*model.Model, error) {
	m, err := s.loadStart(path, axes...)
	if err != nil {
		return nil, err
	}
	if err := m.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// refuse returns an error if a flag that describes a file was given.
func (f *inputFlags) refuse(whatItIsFor string, allowed ...string) error {
	if f.cmd == nil {
		return nil
	}
	return refuse(f.cmd, whatItIsFor, groupInput.changed(f.cmd, allowed...)...)
}

func loadExample(name string, f *inputFlags) (*tensorio.Input, error) {
	if err := f.refuse("files, not examples", "axis", "exclude", "symmetric", "same-labels"); err != nil {
		return nil, err
	}
	problem, err := synth.Example(name)
	if err != nil {
		return nil, usage(err)
	}
	x := problem.Data
	return &tensorio.Input{
		Tensor: x,
		Format: "example",
		Description: fmt.Sprintf("%s %s tensor (%s)",
			kindOf(x), tensor.FormatShape(x.Shape()), strings.TrimSuffix(problem.Description, ".")),
	}, nil
}

// completeData has a shell complete the examples' names, or else files.
func completeData(
	_ *cobra.Command, args []string, typed string,
) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, example := range synth.Examples() {
		if name := examplePrefix + example.Name; len(args) == 0 && strings.HasPrefix(typed, "example") &&
			strings.HasPrefix(name, typed) {
			names = append(names, cobra.CompletionWithDesc(name, example.Description))
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}
