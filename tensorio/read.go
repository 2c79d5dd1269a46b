package tensorio

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// An Input is what a file held: a tensor or a model.
type Input struct {
	Tensor tensor.Tensor
	Model  *model.Model
	// Format is a short name, such as "npy".
	Format string
	// Description says in one line, without the file's name, what the file was
	// understood to be.
	Description string
	// IndexBase is the first index of a coordinate file, and otherwise empty.
	IndexBase model.IndexBase
	// Repeats counts the entries that were combined with an earlier one.
	Repeats  int
	Warnings []string

	// file is that of a tensor that was left in place.
	file *os.File
}

// contents is what a format's reader found, before the options that are the
// same for all formats are applied. One of dense, list and model is set.
type contents struct {
	dense *tensor.Dense
	list  *cellList
	model *model.Model
	// notes are short phrases for the description, such as "variable X".
	notes    []string
	warnings []string
}

// Read returns the tensor in a file.
func Read(path string, o Options) (tensor.Tensor, error) {
	in, err := Load(path, o)
	if err != nil {
		return nil, err
	}
	if in.Tensor == nil {
		return nil, fmt.Errorf("%s: it holds a model, not data; predict turns a model into a tensor", path)
	}
	return in.Tensor, nil
}

// ReadModel returns the model in a file. If the file is a start that leaves
// modes out, their factors are nil.
func ReadModel(path string) (*model.Model, error) {
	in, err := Load(path, Options{})
	if err != nil {
		return nil, err
	}
	if in.Model == nil {
		return nil, fmt.Errorf("%s: it holds a %s tensor, not a model", path, tensor.FormatShape(in.Tensor.Shape()))
	}
	return in.Model, nil
}

// Load returns whatever a file or folder holds, and how it was understood.
func Load(path string, o Options) (_ *Input, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	if err := o.check(); err != nil {
		return nil, err
	}
	return withSource(path, o, func(s *source) (*Input, error) {
		f, c, err := s.contents(o)
		if err != nil {
			return nil, err
		}
		return s.input(c, f.name, o)
	})
}

// input applies the options to what a format's reader found.
func (c *contents) input(format string, o Options) (*Input, error) {
	in := &Input{Format: format}
	if err := c.finish(in, o); err != nil {
		return nil, err
	}
	in.Warnings = c.warnings
	listed := 0
	if in.Tensor != nil {
		listed = tensor.Len(in.Tensor)
	}
	in.describe(listed, append([]string{format}, c.notes...))
	return in, nil
}

// contents recognises the source's format and runs its reader.
func (s *source) contents(o Options) (*format, *contents, error) {
	f, err := recognise(s)
	if err != nil {
		return nil, nil, err
	}
	if err := o.flags().refuse(f.noun, f.readFlags...); err != nil {
		return nil, nil, err
	}
	c, err := f.read(s, o)
	return f, c, err
}

func (c *contents) finish(in *Input, o Options) (err error) {
	switch {
	case c.model != nil:
		in.Model, in.IndexBase = c.model, c.model.IndexBase
		return flags{
			"`shape`":   len(o.Shape) > 0,
			"`absent`":  o.Absent != "",
			"`missing`": len(o.Missing) > 0,
			"`repeats`": o.Repeats != "",
		}.refuse("a model")
	case c.dense != nil:
		in.Tensor, err = finishDense(c.dense, o)
		return err
	case c.list != nil:
		notes, err := c.list.finish(in, o)
		c.notes = append(c.notes, notes...)
		return err
	}
	return errors.New("it holds no data")
}

// describe sets the description, given the number of cells that are listed.
func (in *Input) describe(listed int, notes []string) {
	in.Description = fmt.Sprintf("%s (%s)", in.summary(listed), strings.Join(notes, ", "))
}

func (in *Input) summary(listed int) string {
	if in.Model != nil {
		return outlineOfModel(in.Model).String()
	}
	shape := tensor.FormatShape(in.Tensor.Shape())
	switch in.Tensor.(type) {
	case *tensor.Sparse:
		return fmt.Sprintf("sparse %s tensor, %s listed, the rest zero", shape, spell.Count(listed, "cell"))
	case *tensor.Observed:
		return fmt.Sprintf("%s tensor, %s observed, the rest missing", shape, spell.Count(listed, "cell"))
	}
	return "dense " + shape + " tensor"
}
