package tensorio

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/coord"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/internal/codec/textio"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A CellFile lists cells of a model's tensor in a file's order, repeats
// included. Its Values are nil if the file has none. A label that the model
// lacks has the index [tensor.Unseen].
type CellFile struct {
	tensor.Cells
	// Keys tells apart the labels that the model lacks. For each mode that has some, it
	// holds a number for each cell, which is the same where the label is.
	Keys map[int][]int32
	// Description says in one line what the file was understood to be.
	Description string
	// Warnings names labels that look like others, or like the model's.
	Warnings []string

	like   *model.Model
	base   model.IndexBase
	labels []table.Series // the cells' positions as the file gave them
}

// ReadCells returns the cells at which to predict or score the model o.Like:
// the rows of a long table or coordinate file, or the cells of an array that
// are not missing.
//
// Without o.Modes, a table's columns are matched to the model's modes by name,
// or else in order. Without o.Value, the values are those of the column that held
// them in the fit, or else of the one column that remains, if it holds numbers.
func ReadCells(path string, o Options) (_ *CellFile, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	if o.Like == nil {
		return nil, errors.New("reading cells needs a model in Options.Like")
	}
	o.FreeModes, o.SameLabels = nil, nil
	if err := o.check(); err != nil {
		return nil, err
	}
	return withSource(path, o, func(s *source) (*CellFile, error) {
		f, err := recognise(s)
		if err != nil {
			return nil, err
		}
		if err := o.flags().refuse(f.noun, f.readFlags...); err != nil {
			return nil, err
		}
		cells := &CellFile{like: o.Like, base: o.Like.IndexBase}
		notes, err := cells.read(s, f, o)
		if err != nil {
			return nil, err
		}
		return cells, cells.finish(append([]string{f.name}, notes...), o)
	})
}

// finish marks the missing values, and describes the cells.
func (f *CellFile) finish(notes []string, o Options) error {
	if e := screen(f.Values, o); e >= 0 {
		return fmt.Errorf("entry %d is infinite", e+1)
	}
	f.Description = fmt.Sprintf("%s %s values (%s)",
		spell.Count(f.Len(), "cell"), either(f.Values != nil, "with", "without"), strings.Join(notes, ", "))
	return nil
}

func (f *CellFile) read(s *source, from *format, o Options) (notes []string, err error) {
	var c *contents
	switch {
	case from.table != "":
		t, err := openTable(s, from.table, o)
		if err != nil {
			return nil, err
		}
		o.Modes, o.Value, err = cellColumns(t, o)
		if err != nil {
			return nil, err
		} else if len(o.Modes) > 0 {
			return f.fromTable(t, o)
		}
		c, err = readMatrix(t, o)
		if err != nil {
			return nil, err
		}
	case from.name == string(coord.FROSTT):
		options := coordinateOptions(s, o)
		options.Shape = o.Like.Shape()
		file, err := coord.ReadCells(textio.DecodeLines(s.stream), options)
		if err != nil {
			return nil, err
		}
		c = &contents{list: &cellList{Cells: file.Cells, shape: options.Shape, base: file.Base}}
	default:
		c, err = from.read(s, o)
		if err != nil {
			return nil, err
		}
	}
	f.Warnings = c.warnings
	return c.notes, f.fromContents(c, o)
}

// cellColumns returns the columns of modes and values, or none for a matrix.
func cellColumns(t *table.Table, o Options) (modes []string, value string, err error) {
	modes = o.Modes
	if len(modes) == 0 {
		modes = modelColumns(t, o)
	}
	shape := o.Like.Shape()
	if modes == nil {
		if isMatrix, err := resemblesMatrix(t, shape); isMatrix || err != nil || o.RowLabels != "" {
			return nil, o.Value, err
		}
		t.SkipRowNumbers()
		extra := t.Width - len(shape)
		for mode := range shape {
			if name := o.Like.Axis(mode).Name; extra < 0 || extra > 1 || t.Has(name) {
				return nil, "", fmt.Errorf("say with `modes` which columns hold the model's modes, %s",
					table.List(modeNames(o.Like)))
			}
			modes = append(modes, strconv.Itoa(mode+1))
		}
	}
	if o.Value != "" || o.Across != "" {
		return modes, o.Value, nil
	}
	o.Modes = modes
	planned, _, err := planColumns(t, o)
	if err != nil {
		return nil, "", err
	}
	others := otherColumns(t, planned)
	for _, column := range others {
		if name := columnName(t, column); heldFittedValues(o.Like, name) && t.HoldsNumbers(column) {
			return modes, name, nil
		}
	}
	if len(others) != 1 || table.NamesKey(t.Name(others[0])) || !t.HoldsNumbers(others[0]) {
		return modes, "", nil
	}
	name := columnName(t, others[0])
	if !o.CountRows || table.SameName(name, "value") || table.SameName(name, "count") {
		value = name
	}
	return modes, value, nil
}

// heldFittedValues reports whether a model was fitted to the column of that name.
func heldFittedValues(m *model.Model, name string) bool {
	isName := func(value string) bool { return table.SameName(value, name) }
	return slices.ContainsFunc(m.Treatment().Reading["value"], isName)
}

// resemblesMatrix reports whether a table's first rows suit a matrix of that
// shape, with or without labels along its edges.
func resemblesMatrix(t *table.Table, shape []int) (bool, error) {
	if len(shape) != 2 || t.Width < shape[1] || t.Width > shape[1]+1 {
		return false, nil
	}
	rows, err := t.FirstRows()
	if err != nil || len(rows) > shape[0]+1 || len(rows) < min(shape[0], 100) {
		return false, err
	}
	return !slices.ContainsFunc(rows[1:], func(row table.Row) bool {
		return slices.ContainsFunc(row.Cells[min(len(row.Cells), t.Width-shape[1]):], table.IsText)
	}), nil
}

func modeNames(m *model.Model) []string {
	names := make([]string, len(m.Factors))
	for mode := range names {
		names[mode] = longName(m.Axis(mode), mode)
	}
	return names
}

func (f *CellFile) fromTable(t *table.Table, o Options) (notes []string, err error) {
	l, err := readLongTable(t, o, true)
	if err != nil {
		return nil, err
	}
	if o.CountRows && l.values == nil {
		if err := l.countRows(); err != nil {
			return nil, err
		}
	}
	var columns []int
	f.Keys = map[int][]int32{}
	for mode, m := range l.modes {
		keys := slices.Clone(m.index)
		unknown := m.relabel(o.Like, mode)
		if len(unknown) > 0 {
			f.Keys[mode] = keys
		}
		if axis := o.Like.Axis(mode); len(unknown) > 0 && len(axis.Labels) == 0 {
			return nil, fmt.Errorf("mode %d runs from %s to %s and has no labels, but %s has %s", mode+1,
				f.label(mode, 0), f.label(mode, o.Like.Shape()[mode]-1), m.source, table.List(unknown))
		}
		f.Index = append(f.Index, m.index)
		if !slices.Contains(columns, m.field.Column) {
			columns = append(columns, m.field.Column)
			name := m.source
			if !m.across && t.Name(m.field.Column) == "" && m.bin.Name == "" {
				name = longName(o.Like.Axis(mode), mode)
			}
			asTyped := func(e int) string { return m.typed.Levels[m.typed.Codes[e]] }
			f.labels = append(f.labels, table.Series{Name: name, Text: asTyped})
		}
	}
	f.Values = l.values
	f.Warnings = l.warnings
	return l.notes, nil
}

func (f *CellFile) fromContents(c *contents, o Options) error {
	switch {
	case c.list != nil:
		if err := c.list.place(o); err != nil {
			return err
		}
		f.Cells = c.list.Cells
		if c.list.base != "" {
			f.base = c.list.base
		}
	case c.dense != nil:
		x, err := finishDense(c.dense, o)
		if err != nil {
			return err
		}
		known, err := tensor.ToObserved(x)
		if err != nil {
			return err
		}
		f.Cells = known.Cells()
	default:
		return errors.New("it holds a model, not cells")
	}
	for mode, name := range modeNames(f.like) {
		label := func(e int) string { return f.label(mode, int(f.Index[mode][e])) }
		f.labels = append(f.labels, table.Series{Name: name, Text: label})
	}
	return nil
}

// label spells an index as a table of cells does.
func (f *CellFile) label(mode, i int) string {
	axis := f.like.Axis(mode)
	if f.base == model.FromZero && len(axis.Labels)+len(axis.Coords) == 0 {
		return strconv.Itoa(i)
	}
	return axis.Label(i)
}
