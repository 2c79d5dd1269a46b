package tensorio

import (
	"errors"
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// acrossField stands for the mode that Options.Across names, which is no one column.
var acrossField = table.Field{Column: -1}

// otherColumns returns the columns that may hold values: those that are no mode, no
// index, and not left unnamed by a header, as pandas leaves its row numbers.
func otherColumns(t *table.Table, modes []*tableMode) (others []int) {
	for column := range t.Width {
		isMode := slices.ContainsFunc(modes, func(m *tableMode) bool { return m.field.Column == column })
		if !isMode && !t.IsKey(column) && (t.Header == nil || t.Name(column) != "") {
			others = append(others, column)
		}
	}
	return others
}

// acrossColumns returns the columns of a wide table that form the mode o.Across.
func acrossColumns(t *table.Table, modes []*tableMode, o Options) ([]int, error) {
	var ignored []int
	for _, name := range o.Ignore {
		column, err := t.Find(name)
		if err != nil {
			return nil, fmt.Errorf("`ignore`: %w", err)
		}
		ignored = append(ignored, column)
	}
	isIgnored := func(column int) bool { return slices.Contains(ignored, column) }
	columns := slices.DeleteFunc(otherColumns(t, modes), isIgnored)
	if len(columns) == 0 {
		return nil, errors.New("`across` needs columns of values beside those of `modes`")
	}
	names := map[string]bool{}
	for _, column := range columns {
		name := columnName(t, column)
		if names[table.Label(name)] {
			return nil, fmt.Errorf("several columns are called %.40q: rename them, or pass `ignore`", name)
		}
		names[table.Label(name)] = true
	}
	return columns, nil
}

// readAcross reads the fields of a wide table, as they would be in the long one with a
// row for each value. After them come the column of the mode o.Across and the values.
func readAcross(t *table.Table, fields []table.Field, modes []*tableMode, o Options) ([]table.Column, error) {
	places, err := acrossColumns(t, modes, o)
	if err != nil {
		return nil, err
	}
	columns, kept, err := t.ReadAcross(fields, places)
	if err != nil {
		isText := func(column int) bool { return !t.HoldsNumbers(column) }
		if at := slices.IndexFunc(places, isText); at >= 0 {
			err = fmt.Errorf("%w; add the column to `modes`, or pass `ignore=%s`", err, columnName(t, places[at]))
		}
		return nil, err
	}
	long, wide := slices.Clip(columns[:len(fields)]), columns[len(fields):]
	rows, width := len(wide[0].Numbers), len(wide)
	if err := memory.Check("the table", float64(rows)*float64(width)*float64(12+12*len(fields))); err != nil {
		return nil, err
	}
	for k := range long {
		c := &long[k]
		c.Codes = repeatEach(c.Codes, width)
		c.Times = repeatEach(c.Times, width)
		c.Numbers = repeatEach(c.Numbers, width)
	}
	across := table.Column{Codes: make([]int32, rows*width)}
	values := table.Column{Numbers: make([]float64, rows*width)}
	for j, column := range kept {
		across.Levels = append(across.Levels, table.Label(either(t.Header != nil, t.Name(column), fmt.Sprint(j+1))))
		for i, value := range wide[j].Numbers {
			across.Codes[i*width+j] = int32(j)
			values.Numbers[i*width+j] = value
		}
	}
	return append(long, across, values), nil
}

func repeatEach[T any](cells []T, times int) []T {
	if cells == nil {
		return nil
	}
	repeated := make([]T, 0, len(cells)*times)
	for _, cell := range cells {
		for range times {
			repeated = append(repeated, cell)
		}
	}
	return repeated
}

// checkCounting refuses to count rows where that would fit ones and leave the data out:
// no cell has two rows, and other columns hold numbers. A list of who rated what is
// rightly counted, and differs in that it has few of the cells and few such columns.
// The list is the table's, whose labels make so many cells.
func (l *longTable) checkCounting(t *table.Table, list *cellList, size float64, o Options) error {
	var numbers []string
	for _, column := range otherColumns(t, l.modes) {
		if t.HoldsNumbers(column) && !table.NamesKey(t.Name(column)) {
			numbers = append(numbers, columnName(t, column))
		}
	}
	filled := list.wholeLen() / size
	looksWide := len(numbers) > max(2, len(l.modes)) || len(numbers) > 1 && filled > 0.5 || filled == 1
	if len(numbers) == 0 || filled > 1 || !looksWide || filled < 1 && o.Absent != "" {
		return nil
	}
	var cells tensor.Cells
	for _, index := range list.Index {
		cells.Index = append(cells.Index, slices.Clone(index))
	}
	cells.Values = make([]float64, len(cells.Index[0]))
	if repeats, err := cells.Merge(list.shape, tensor.Sum); list.sharer().Total(float64(repeats)) > 0 || err != nil {
		return err
	}
	ways := "pass `across=NAME` to make those columns a mode, or `value` to choose one"
	if filled < 1 {
		ways += ", or `absent=zero` to count the rows all the same"
	}
	return fmt.Errorf("no cell has two rows, so counting rows would fit ones and leave out %s: %s",
		table.List(numbers), ways)
}
