package cli

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// outputVar defines a flag that names a file or folder to write. The one called
// output is also -o.
func outputVar(set *pflag.FlagSet, path *string, name, help string) {
	shorthand := ""
	if name == "output" {
		shorthand = "o"
	}
	set.StringVarP(path, name, shorthand, "", help)
	_ = set.SetAnnotation(name, outputKey, []string{}) // just defined
}

// checkOutputsDiffer returns an error if two outputs have one path.
func checkOutputsDiffer(cmd *cobra.Command) (err error) {
	flags := map[string]string{} // by path
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if _, writes := f.Annotations[outputKey]; !writes || f.Value.String() == "" {
			return
		}
		path, _ := filepath.Abs(f.Value.String()) // with no working folder, writing fails too
		if other, taken := flags[path]; taken {
			err = usagef("%s is given for two outputs, --%s and --%s", f.Value, other, f.Name)
		}
		flags[path] = f.Name
	})
	return err
}

// writeFlags say how to save a tensor.
type writeFlags struct{ tensorio.WriteOptions }

func (f *writeFlags) register(cmd *cobra.Command) {
	groupOutput.add(cmd, func(set *pflag.FlagSet) {
		set.StringVar(&f.Type, "type", "", "the element `TYPE` of an array, by its NumPy name (default float64)")
		set.BoolVar(&f.Long, "long", false, "give a table a row for each cell, even of a full matrix")
		set.BoolVar(&f.Fortran, "fortran", false, "store a NumPy array with its first index fastest")
		set.BoolVar(&f.Compress, "compress", false, "compress the arrays in a .npz or .mat file")
		set.IntVar(&f.MATVersion, "mat-version", 0, "the `VERSION` of a .mat file, 4 or 5 (default 5)")
		set.StringVar(&f.Var, "out-var", "", "the variable's `NAME` in a .npz or .mat file (default X)")
		choiceVar(
			set,
			&f.IndexBase,
			"out-index-base",
			"the first index of a .tns file (default the input's, or 1)",
			model.FromZero,
			model.FromOne,
		)
	})
}

// inherit has a .tns file count from base, unless a flag says otherwise.
func (f writeFlags) inherit(path string, base model.IndexBase) writeFlags {
	if _, extension := splitExtension(path); extension == ".tns" && f.IndexBase == "" {
		f.IndexBase = base
	}
	return f
}

// checkTensorOutput returns an error if saveTensor would fail for such a tensor.
func (s *session) checkTensorOutput(path string, x tensorio.TensorOutline, f writeFlags) error {
	return tensorio.CheckOutput(path, x, f.WriteOptions, s.inputs...)
}

func (s *session) saveTensor(path string, x tensor.Tensor, f writeFlags) error {
	if err := s.checkTensorOutput(path, tensorio.Outline(x), f); err != nil {
		return err
	}
	s.protect()
	if err := tensorio.Write(path, x, f.WriteOptions); err != nil {
		return err
	}
	s.notef("Saved a %s tensor in %s.", tensor.FormatShape(x.Shape()), path)
	return nil
}

// checkModelOutput returns an error if no model of that kind could go to path.
// Saving checks the rest.
func (s *session) checkModelOutput(path string, kind model.Kind) error {
	return tensorio.CheckModelOutput(path, anyModel(kind), s.inputs...)
}

func (s *session) saveModel(path string, m *model.Model) error {
	if err := s.checkModelOutput(path, m.Kind); err != nil {
		return err
	}
	s.protect()
	if err := tensorio.WriteModel(path, m); err != nil {
		return err
	}
	s.notef("Saved the model in %s.", path)
	return nil
}

// saveTable saves columns, unless path is empty.
func (s *session) saveTable(path, what string, columns ...tensorio.Column) error {
	if path == "" {
		return nil
	}
	if err := s.checkTableOutputs(max(len(columns[0].Text), len(columns[0].Numbers)), len(columns), path); err != nil {
		return err
	}
	s.protect()
	if err := tensorio.WriteTable(path, columns...); err != nil {
		return err
	}
	s.notef("Saved %s in %s.", what, path)
	return nil
}

// checkTableOutputs returns an error if such a table could not go to one of the
// paths that are not empty.
func (s *session) checkTableOutputs(rows, columns int, paths ...string) (err error) {
	for _, path := range paths {
		if path != "" && err == nil {
			err = tensorio.CheckTableOutput(path, rows, columns, s.inputs...)
		}
	}
	return err
}

// splitExtension returns a path's stem, and in lower case the extension that
// names its format.
func splitExtension(path string) (stem, extension string) {
	path = filepath.Clean(path)
	stem, extension = strings.TrimSuffix(path, filepath.Ext(path)), strings.ToLower(filepath.Ext(path))
	if extension == ".gz" || extension == ".zst" {
		return splitExtension(stem)
	}
	return stem, extension
}

// anyTensor and anyModel are the outlines by which to check an output before
// the input is read.
var anyTensor = tensorio.TensorOutline{Shape: []int{1, 1}}

func anyModel(kind model.Kind) tensorio.ModelOutline {
	return tensorio.ModelOutline{Kind: kind, Shape: anyTensor.Shape}
}
