package tensorio

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/naming"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// ErrOtherLabels is wrapped by the error for a table whose rows have labels, but not the mode's.
var ErrOtherLabels = errors.New("no column holds the mode's labels")

// ReadGroups returns a group or a number, as text, for each index of a mode of that
// size. The spec is FILE:COLUMN or, if the choice is plain, FILE.
//
// If both have labels, rows are matched by them: the table may have more than the mode, and a
// label that it lacks gets a blank, unless the table has one that looks alike. So too if the mode
// has none, and the table lists just its numbers from 1.
// Otherwise the table needs a row for each index, in order.
//
// It uses the options that [ReadAxis] does, and Missing.
func ReadGroups(spec string, axis tensor.Axis, size int, o Options) (Column, error) {
	path, column := SplitPath(spec)
	c, err := withSource(path, o, func(s *source) (Column, error) {
		t, err := s.tableOfNames(o, column == "")
		if err != nil {
			return Column{}, err
		}
		f, err := readAxisFile(t, column)
		if err != nil {
			return Column{}, err
		}
		if key := f.keyColumn(axis); key >= 0 {
			return f.columnByKey(key, axis, size)
		}
		if key := f.numberColumn(axis, size); key >= 0 {
			return f.columnByKey(key, tensor.Axis{Name: axis.Name}, size)
		}
		return f.columnInOrder(axis, size, o.Table)
	})
	for i, cell := range c.Text {
		if number, ok := table.Number(cell); ok && slices.Contains(o.Missing, number) {
			c.Text[i] = ""
		}
	}
	return c, err
}

// ReadVariableGroups is [ReadGroups] for a variable of a .mat or .npz file, in the mode's order.
func ReadVariableGroups(path, name string, size int) (Column, error) {
	axis, err := ReadVariableAxis(path, name)
	if err != nil {
		return Column{}, err
	}
	if err := axis.Check(size); err != nil {
		return Column{}, fmt.Errorf("variable %q: %w", name, err)
	}
	c := Column{Name: name, Text: make([]string, size)}
	for i := range c.Text {
		c.Text[i] = axis.Title(i)
	}
	return c, nil
}

// numberColumn returns the column that lists the numbers of a mode with no labels, in any
// order, or -1. It is the first, or has the mode's name.
func (f axisFile) numberColumn(axis tensor.Axis, size int) int {
	if len(axis.Labels) > 0 || f.Width == 1 || len(f.rows) != size {
		return -1
	}
	find := tensor.Axis{}.Indexer(size)
	isOther := func(cell string) bool { return find(cell) == tensor.Unseen }
	for j, cells := range f.columns {
		mayBeKey := j != f.chosen && (j == 0 || axis.Name != "" && strings.EqualFold(f.Name(j), axis.Name))
		if mayBeKey && cells != nil && !slices.ContainsFunc(cells, isOther) && table.AllDistinct(plainLabels(cells)) {
			return j
		}
	}
	return -1
}

func (f axisFile) columnByKey(key int, axis tensor.Axis, size int) (Column, error) {
	chosen, err := f.names(key)
	if err != nil {
		return Column{}, err
	}
	listed := map[string]bool{}
	for _, cell := range f.columns[key] {
		listed[naming.Key(cell)] = true
	}
	keyed := tensor.Axis{Labels: LabelColumns("", axis, size)[0].Text}
	isListed := func(label string) bool { return listed[naming.Key(label)] }
	lacking := slices.DeleteFunc(slices.Clone(keyed.Labels), isListed)
	find := keyed.Indexer(size)
	isMatched := func(cell string) bool { return find(cell) != tensor.Unseen }
	spare := slices.DeleteFunc(slices.Clone(f.columns[key]), isMatched)
	if alike := nearMiss(lacking, spare); len(lacking) > 0 && alike != "" {
		return Column{}, fmt.Errorf("it lacks %d of the mode's %d labels%s", len(lacking), size, alike)
	}
	keyed, err = f.join(keyed, key)
	return Column{Name: f.heading(chosen), Text: keyed.Titles}, err
}

// nearMiss returns the end of a message that names a label and a key which look alike, or "".
func nearMiss(labels, keys []string) string {
	if warning := naming.Lookalikes(labels, keys); warning != "" {
		return "; " + warning
	}
	return ""
}

// columnInOrder takes the table too, if it is in memory.
func (f axisFile) columnInOrder(axis tensor.Axis, size int, inMemory *Table) (Column, error) {
	first := 0
	if f.countsRows() {
		first = 1
	}
	key := first - 1
	if f.labelsRows(first) {
		if len(axis.Labels) > 0 {
			return Column{}, fmt.Errorf("%w, which are %s%s",
				ErrOtherLabels, table.List(axis.Labels), nearMiss(axis.Labels, f.columns[first]))
		}
		key = first
	}
	chosen, err := f.names(key)
	if err != nil {
		return Column{}, err
	}
	c := Column{Name: f.heading(chosen), Text: f.columns[chosen]}
	// Above a column of text, a header can be told only by the count, and by standing alone.
	if f.Header == nil && len(c.Text) == size+1 && table.IsText(c.Text[0]) && !slices.Contains(c.Text[1:], c.Text[0]) {
		c = Column{Name: c.Text[0], Text: c.Text[1:]}
	}
	if inMemory != nil {
		c.Text = f.withBlankRows(c.Text, inMemory)
	}
	if len(c.Text) != size {
		return Column{}, fmt.Errorf("it has %s, but the mode has %d", spell.Count(len(c.Text), "row"), size)
	}
	return c, nil
}

// withBlankRows returns a column with the rows that reading passed over, since they hold nothing.
func (f axisFile) withBlankRows(cells []string, t *Table) []string {
	run, _ := t.Columns[0].run() // the table has been read
	all := make([]string, run.Rows())
	for k, row := range f.rows {
		all[row.Line-table.FirstFrameLine] = cells[k]
	}
	return all
}

// countsRows reports whether the first column has no name and merely counts the rows, as R
// and pandas write it.
func (f axisFile) countsRows() bool {
	if f.Width == 1 || f.Header == nil || f.Name(0) != "" || len(f.columns[0]) == 0 {
		return false
	}
	start, _ := table.Number(f.columns[0][0])
	for i, cell := range f.columns[0] {
		if number, ok := table.Number(cell); !ok || number != start+float64(i) {
			return false
		}
	}
	return start == 0 || start == 1
}

// labelsRows reports whether a column that is not the last holds a label for each row:
// distinct names, or distinct whole numbers.
func (f axisFile) labelsRows(column int) bool {
	isFraction := func(cell string) bool {
		number, _ := table.Number(cell)
		return number != math.Trunc(number)
	}
	cells := f.columns[column]
	return column < f.Width-1 && column != f.chosen && !slices.ContainsFunc(cells, isFraction) &&
		table.AllDistinct(plainLabels(cells))
}

// heading returns a column's name, or "" if the table has no header.
func (f axisFile) heading(column int) string {
	if column >= len(f.Header) {
		return ""
	}
	return f.Header[column]
}
