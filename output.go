package polyad

import (
	"cmp"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func declareStorage(set *optionSet, o *tensorio.WriteOptions) {
	set.group = GroupOutput
	set.add(&o.Type, "type", "the element `TYPE` of an array, by its NumPy name (default float64)")
	set.add(&o.Long, "long", "give a table a row for each cell, even of a full matrix")
	set.add(&o.Fortran, "fortran", "store a NumPy array with its first index fastest")
	set.add(&o.Compress, "compress", "compress the arrays in a .npz or .mat file")
	set.add(&o.MATVersion, "mat-version", "the `VERSION` of a .mat file, 4 or 5 (default 5)")
	set.add(&o.Var, "out-var", "the variable's `NAME` in a .npz or .mat file (default X)")
	addChoice(set, &o.IndexBase, "out-index-base", "the first index of a .tns file (default the input's, or 1)",
		model.FromZero, model.FromOne)
}

// usualStorage is how a tensor is stored if no option says otherwise.
var usualStorage tensorio.WriteOptions

// countingFrom has a .tns file count from base, unless o says otherwise.
func countingFrom(base model.IndexBase, path string, o tensorio.WriteOptions) tensorio.WriteOptions {
	if extensionOf(path) == ".tns" {
		o.IndexBase = cmp.Or(o.IndexBase, base)
	}
	return o
}

// anyTensor and anyModel are the outlines by which to check an output before
// the input is read.
var anyTensor = tensorio.TensorOutline{Shape: []int{1, 1}}

func anyModel(kind model.Kind) tensorio.ModelOutline {
	return tensorio.ModelOutline{Kind: kind, Shape: anyTensor.Shape}
}

// InMemory takes the place of a path, to ask for an output that is made only on request
// (see [Option.OnRequest]) but to leave it in the result.
const InMemory = "(in memory)"

func isPath(output string) bool { return output != "" && output != InMemory }

// The functions that check an output return an error if saving would fail. Like those
// that save, they pass over an output that is no path.

func (s *session) checkTensorOutput(path string, x tensorio.TensorOutline, o tensorio.WriteOptions) error {
	if !isPath(path) {
		return nil
	}
	return tensorio.CheckOutput(path, x, o, s.inputs...)
}

func (s *session) checkModelOutput(path string, m tensorio.ModelOutline) error {
	if !isPath(path) {
		return nil
	}
	return tensorio.CheckModelOutput(path, m, s.inputs...)
}

func (s *session) checkTableOutput(path string, rows, columns int) error {
	if !isPath(path) {
		return nil
	}
	return tensorio.CheckTableOutput(path, rows, columns, s.inputs...)
}

// saveTensor makes x the result's tensor, and saves it.
func (s *session) saveTensor(path string, x tensor.Tensor, o tensorio.WriteOptions) error {
	s.result.Tensor = x
	if !isPath(path) {
		return nil
	}
	if err := s.checkTensorOutput(path, tensorio.Outline(x), o); err != nil {
		return err
	}
	s.beginWork()
	if err := tensorio.Write(path, x, o); err != nil {
		return err
	}
	s.savedf("Saved a %s tensor in %s.", tensor.FormatShape(x.Shape()), path)
	return nil
}

// saveModel makes m the result's model, and saves it.
func (s *session) saveModel(path string, m *model.Model) error {
	s.result.Model = m
	if !isPath(path) {
		return nil
	}
	if err := s.checkModelOutput(path, anyModel(m.Kind)); err != nil {
		return err
	}
	s.beginWork()
	records, err := tensorio.SaveModel(path, m, tensorio.SaveOptions{})
	if err != nil {
		return err
	}
	s.savedf("Saved the model in %s.", path)
	switch {
	case m.LostOverrides():
		s.warnf("%s holds only the components, since the model lacks its records with the forecasts of single cells",
			path)
	case !m.HasOverrides():
		s.nameRecords(records)
	case records == "":
		s.warnf("%s holds the components, but not the forecasts of single cells; save the model as .npz", path)
	default:
		s.savedf("Saved the forecasts of single cells in %s, which predict needs beside the model.", records)
	}
	return nil
}

// nameRecords says where a model's records of its data went, if anywhere.
func (s *session) nameRecords(path string) {
	if path != "" {
		s.savedf("Saved its records of the data in %s, which you need not share with the model.", path)
	}
}

// keepTable adds a table to the result, under the name of the option that saves it.
func (s *session) keepTable(option string, columns []tensorio.Column) {
	if s.result.Tables == nil {
		s.result.Tables = map[string][]tensorio.Column{}
	}
	s.result.Tables[option] = columns
}

// saveTable keeps a table, and saves it where the option says.
func (s *session) saveTable(option, what string, columns []tensorio.Column) error {
	s.keepTable(option, columns)
	if !s.options.given(option) {
		return nil
	}
	path := s.options.find(option).field.String()
	rows := max(len(columns[0].Text), len(columns[0].Numbers))
	if err := s.checkTableOutput(path, rows, len(columns)); err != nil {
		return err
	}
	s.beginWork()
	if err := tensorio.WriteTable(path, columns...); err != nil {
		return err
	}
	s.savedf("Saved %s in %s.", what, path)
	return nil
}
