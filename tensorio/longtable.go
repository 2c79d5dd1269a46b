package tensorio

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/internal/base/naming"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// A longTable has a row for each cell or event.
type longTable struct {
	modes []*tableMode
	// values is nil if the table has none.
	values          []float64
	notes, warnings []string
}

func readLong(t *table.Table, o Options) (*contents, error) { return readLongShare(t, o, alone{}) }

// readLongShare returns the cells of this process's slices.
func readLongShare(t *table.Table, o Options, with Sharer) (*contents, error) {
	l, err := readLongTable(t, o, false)
	if err != nil {
		return nil, err
	}
	cells := tensor.Size(l.shape()) // before any labels are united
	c, err := l.contents(o)
	if err != nil {
		return nil, err
	}
	if err := c.list.deal(with); err != nil {
		return nil, err
	}
	if l.values == nil && o.Like == nil {
		return c, l.checkCounting(t, c.list, cells, o)
	}
	return c, nil
}

func (l *longTable) shape() (shape []int) {
	for _, m := range l.modes {
		shape = append(shape, len(m.axis.Labels))
	}
	return shape
}

func (l *longTable) contents(o Options) (*contents, error) {
	list := &cellList{Cells: tensor.Cells{Values: l.values}}
	if l.values == nil {
		list.Values = slices.Repeat([]float64{1}, len(l.modes[0].index))
		list.events = true
		list.absent = AbsentZero
		l.notes = append(l.notes, "rows counted")
	}
	if err := l.uniteLabels(o.SameLabels); err != nil {
		return nil, err
	}
	for mode, m := range l.modes {
		size := len(m.axis.Labels)
		if o.Like != nil && !slices.Contains(o.FreeModes, mode) {
			var err error
			size, err = m.adopt(mode, o)
			if err != nil {
				return nil, err
			}
		}
		list.Index = append(list.Index, m.index)
		list.shape = append(list.shape, size)
		list.axes = append(list.axes, m.axis)
	}
	return &contents{list: list, notes: l.notes, warnings: l.warnings}, nil
}

// countRows leaves one row for each cell, whose value is how many it had.
func (l *longTable) countRows() error {
	cells := tensor.Cells{Values: slices.Repeat([]float64{1}, len(l.modes[0].index))}
	for _, m := range l.modes {
		cells.Index = append(cells.Index, m.index)
	}
	if _, err := cells.Merge(l.shape(), tensor.Sum); err != nil {
		return err
	}
	for mode, m := range l.modes {
		m.index = cells.Index[mode]
		m.typed = table.Column{Levels: m.axis.Labels, Codes: slices.Clone(m.index)}
	}
	l.values = cells.Values
	l.notes = append(l.notes, "rows counted")
	return nil
}

// readLongTable reads the columns of o.Modes, and of o.Value or o.Across. If asTyped,
// it also keeps the text of the cells that are binned.
func readLongTable(t *table.Table, o Options, asTyped bool) (*longTable, error) {
	given := flags{flagRowLabels: o.RowLabels != "", flagIgnore: len(o.Ignore) > 0 && o.Across == ""}
	if err := given.refuse("a long table"); err != nil {
		return nil, err
	}
	modes, value, err := planColumns(t, o)
	if err != nil {
		return nil, err
	}
	columns, values, err := readColumns(t, modes, value, o, asTyped)
	if err != nil {
		return nil, err
	}
	l := &longTable{modes: modes, values: values, notes: t.Notes}
	var names []string
	for mode, m := range modes {
		if asTyped {
			m.typed = columns[table.Field{Column: m.field.Column}]
		}
		own := o.Like == nil || !asTyped && slices.Contains(o.FreeModes, mode)
		warning, err := m.fill(t.Group(), columns[m.field], own, o.Like.Axis(mode))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.axis.Name, err)
		}
		if warning != "" {
			l.warnings = append(l.warnings, m.axis.Name+": "+warning)
		}
		names = append(names, m.axis.Name)
	}
	rows := spell.Count(int(t.Group().Total(float64(len(modes[0].index)))), either(o.Across != "", "cell", "row"))
	l.notes = append(l.notes, rows+" of "+strings.Join(names, " × "))
	if value >= 0 {
		l.notes = append(l.notes, "values from "+columnName(t, value))
	}
	if t.Header == nil && o.Header == "" && l.firstRowStandsAlone() {
		return nil, fmt.Errorf(
			"line %d may be a header, since its labels occur nowhere else: pass `header=yes` or `header=no`",
			t.Head[0].Line)
	}
	return l, nil
}

// readColumns returns the cells of the modes' fields, and any values.
func readColumns(
	t *table.Table, modes []*tableMode, value int, o Options, asTyped bool,
) (byField map[table.Field]table.Column, values []float64, err error) {
	var fields []table.Field
	for _, m := range modes {
		if m.across {
			continue
		}
		fields = appendNew(fields, m.field)
		if asTyped {
			fields = appendNew(fields, table.Field{Column: m.field.Column})
		}
	}
	var columns []table.Column
	switch {
	case o.Across != "":
		columns, err = readAcross(t, fields, modes, o)
		fields = append(fields, acrossField)
	case value >= 0:
		columns, err = t.Read(append(fields, table.Field{Column: value, Kind: table.Numbers})...)
	default:
		columns, err = t.Read(fields...)
	}
	if err != nil {
		return nil, nil, err
	}
	byField = map[table.Field]table.Column{}
	for k, field := range fields {
		byField[field] = columns[k]
	}
	if len(columns) > len(fields) {
		values = columns[len(fields)].Numbers
	}
	return byField, values, nil
}

func appendNew[T comparable](s []T, item T) []T {
	if slices.Contains(s, item) {
		return s
	}
	return append(s, item)
}

// firstRowStandsAlone reports whether the first row has only text that no other
// row has, although labels usually recur.
func (l *longTable) firstRowStandsAlone() bool {
	recur := false
	for _, m := range l.modes {
		if m.bin.Name != "" || !table.IsText(m.axis.Labels[m.index[0]]) || slices.Contains(m.index[1:], m.index[0]) {
			return false
		}
		recur = recur || 2*(len(m.index)-1) >= 3*(len(m.axis.Labels)-1)
	}
	return recur && l.values == nil && len(l.modes[0].index) > 1
}

// uniteLabels gives the modes of each group the labels of them all.
func (l *longTable) uniteLabels(groups [][]int) error {
	// Further rounds settle groups that overlap.
	for _, group := range slices.Repeat(groups, len(groups)) {
		var lists [][]string
		for _, mode := range group {
			if err := tensor.CheckMode(mode, len(l.modes)); err != nil {
				return err
			}
			if m := l.modes[mode]; m.bin.Name != "" {
				return fmt.Errorf("%s is binned, so it cannot share labels", m.axis.Name)
			}
			lists = append(lists, l.modes[mode].axis.Labels)
		}
		if len(slices.Compact(slices.Sorted(slices.Values(group)))) < len(group) {
			return errors.New("a mode cannot share labels with itself")
		}
		united, places := table.Unite(lists...)
		if warning := naming.Lookalikes(united); warning != "" && len(l.warnings) == 0 {
			l.warnings = append(l.warnings, warning)
		}
		for k, mode := range group {
			m := l.modes[mode]
			if !slices.Equal(m.axis.Labels, united) {
				table.Recode(m.index, places[k])
			}
			m.axis.Labels, m.axis.Coords = united, nil
		}
	}
	return nil
}

// unnamedColumn begins the name of a mode that comes from a column with no name.
const unnamedColumn = "column "

func columnName(t *table.Table, column int) string {
	return cmp.Or(t.Name(column), unnamedColumn+strconv.Itoa(column+1))
}
