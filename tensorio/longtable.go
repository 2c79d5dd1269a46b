package tensorio

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/internal/spell"
	"github.com/polyad-go/polyad/internal/table"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A longTable has a row for each cell or event.
type longTable struct {
	modes []*tableMode
	// values is nil if the table has none.
	values          []float64
	notes, warnings []string
}

func readLong(t *table.Table, o Options) (*contents, error) {
	l, err := readLongTable(t, o, false)
	if err != nil {
		return nil, err
	}
	return l.contents(o)
}

func (l *longTable) contents(o Options) (*contents, error) {
	list := &cellList{Cells: tensor.Cells{Values: l.values}}
	if l.values == nil {
		list.Values = slices.Repeat([]float64{1}, len(l.modes[0].index))
		list.events, list.absent = true, AbsentZero
		l.notes = append(l.notes, "rows counted")
	}
	if err := l.uniteLabels(o.SameLabels); err != nil {
		return nil, err
	}
	for mode, m := range l.modes {
		size := len(m.axis.Labels)
		if o.Like != nil && !slices.Contains(o.FreeModes, mode) {
			if unknown := m.relabel(o.Like, mode); len(unknown) > 0 {
				return nil, fmt.Errorf("the model has no %s in mode %d (%s)", table.List(unknown), mode+1, m.axis.Name)
			}
			size, m.axis = o.Like.Shape()[mode], axisOf(o.Like, mode)
		}
		list.Index, list.shape, list.axes = append(list.Index, m.index), append(list.shape, size), append(list.axes, m.axis)
	}
	return &contents{list: list, notes: l.notes, warnings: l.warnings}, nil
}

// countRows leaves one row for each cell, whose value is how many it had.
func (l *longTable) countRows() error {
	var shape []int
	cells := tensor.Cells{Values: slices.Repeat([]float64{1}, len(l.modes[0].index))}
	for _, m := range l.modes {
		cells.Index, shape = append(cells.Index, m.index), append(shape, len(m.axis.Labels))
	}
	if _, err := cells.Merge(shape, tensor.Sum); err != nil {
		return err
	}
	for mode, m := range l.modes {
		m.index = cells.Index[mode]
		m.typed = table.Column{Levels: m.axis.Labels, Codes: slices.Clone(m.index)}
	}
	l.values, l.notes = cells.Values, append(l.notes, "rows counted")
	return nil
}

// readLongTable reads the columns of o.Modes and o.Value. If asTyped, it also
// keeps the text of times.
func readLongTable(t *table.Table, o Options, asTyped bool) (*longTable, error) {
	if err := (flags{flagRowLabels: o.RowLabels != "", flagIgnore: len(o.Ignore) > 0}).refuse("a long table"); err != nil {
		return nil, err
	}
	modes, value, err := planColumns(t, o)
	if err != nil {
		return nil, err
	}
	var fields []table.Field
	for _, m := range modes {
		fields = appendNew(fields, m.field)
		if asTyped {
			fields = appendNew(fields, table.Field{Column: m.field.Column})
		}
	}
	if value >= 0 {
		fields = append(fields, table.Field{Column: value, Kind: table.Numbers})
	}
	columns, err := t.Read(fields...)
	if err != nil {
		return nil, err
	}
	l := &longTable{modes: modes, notes: t.Notes}
	var names []string
	for mode, m := range modes {
		if asTyped {
			m.typed = columns[slices.Index(fields, table.Field{Column: m.field.Column})]
		}
		own := o.Like == nil || !asTyped && slices.Contains(o.FreeModes, mode)
		warning, err := m.fill(columns[slices.Index(fields, m.field)], own)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.axis.Name, err)
		}
		if warning != "" {
			l.warnings = append(l.warnings, m.axis.Name+": "+warning)
		}
		names = append(names, m.axis.Name)
	}
	l.notes = append(l.notes, spell.Count(len(modes[0].index), "row")+" of "+strings.Join(names, " × "))
	if value >= 0 {
		l.values, l.notes = columns[len(columns)-1].Numbers, append(l.notes, "values from "+columnName(t, value))
	}
	if t.Header == nil && o.Header == "" && l.firstRowStandsAlone() {
		return nil, fmt.Errorf("line %d may be a header, since its labels occur nowhere else: pass --header yes or --header no", t.Head[0].Line)
	}
	return l, nil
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
				return fmt.Errorf("%s holds binned times, which cannot share labels", m.axis.Name)
			}
			lists = append(lists, l.modes[mode].axis.Labels)
		}
		if len(slices.Compact(slices.Sorted(slices.Values(group)))) < len(group) {
			return errors.New("a mode cannot share labels with itself")
		}
		united, places := table.Unite(lists...)
		for k, mode := range group {
			m := l.modes[mode]
			m.axis.Labels, m.axis.Coords = united, nil
			table.Recode(m.index, places[k])
		}
	}
	return nil
}

// relabel changes the indices to a model's, and returns the labels that it lacks.
func (m *tableMode) relabel(like *model.Model, mode int) (unknown []string) {
	axis := axisOf(like, mode)
	find := axis.Indexer(like.Shape()[mode])
	findTitle := tensor.Axis{Labels: uniqueOnly(axis.Titles)}.Indexer(0)
	fromZero := like.IndexBase == model.FromZero && len(axis.Labels)+len(axis.Coords) == 0
	places := make([]int32, len(m.axis.Labels))
	for i, label := range m.axis.Labels {
		place := find(label)
		if n, err := strconv.Atoi(label); fromZero && err == nil {
			place = find(strconv.Itoa(n + 1))
		}
		if place == tensor.Unseen {
			place = findTitle(label)
		}
		if places[i] = int32(place); place == tensor.Unseen {
			unknown = append(unknown, label)
		}
	}
	table.Recode(m.index, places)
	return unknown
}

// uniqueOnly blanks the titles that several labels share.
func uniqueOnly(titles []string) []string {
	uses := map[string]int{}
	for _, title := range titles {
		uses[title]++
	}
	unique := make([]string, len(titles))
	for i, title := range titles {
		if uses[title] == 1 {
			unique[i] = title
		}
	}
	return unique
}

func axisOf(m *model.Model, mode int) tensor.Axis {
	if m == nil || mode >= len(m.Axes) {
		return tensor.Axis{}
	}
	return m.Axes[mode]
}

// coordinates returns a column's labels as places on a scale, unless they seem
// to be identifiers: whole numbers that are unevenly spaced or merely count.
func coordinates(name string, labels []string) []float64 {
	coords := table.Scale(labels)
	if len(coords) < 3 || table.NamesKey(name) {
		return nil
	}
	if slices.ContainsFunc(coords, func(c float64) bool { return c != math.Trunc(c) }) {
		return coords
	}
	step := coords[1] - coords[0]
	for i := range coords[1:] {
		if coords[i+1]-coords[i] != step {
			return nil
		}
	}
	if step == 1 && (coords[0] == 0 || coords[0] == 1) {
		return nil
	}
	return coords
}

// unnamedColumn begins the name of a mode that comes from a column with no name.
const unnamedColumn = "column "

func columnName(t *table.Table, column int) string {
	return cmp.Or(t.Name(column), unnamedColumn+strconv.Itoa(column+1))
}
