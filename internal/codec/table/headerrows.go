package table

import (
	"fmt"
	"math"
	"slices"
)

// A matrix has at most one row of labels. These checks name a header of several rows, whose
// lower ones would otherwise be taken for data, or whose upper ones for a title.

// mostHeaderRows bounds the search for a header's last row.
const mostHeaderRows = 6

func errHeaderRows(rows []Row, wayOut string) error {
	return fmt.Errorf("lines %d to %d seem to be a header of %d rows: join them in one row, or %s",
		rows[0].Line, rows[len(rows)-1].Line, len(rows), wayOut)
}

// refuseRowsOfNames refuses a matrix that begins with several rows of text, such as names and units.
func (t *Table) refuseRowsOfNames() error {
	last := len(t.Head) - 1
	isHeader := textOnly(t.Head[0].Cells) || endsInScale(t.Head[0].Cells)
	if t.Header != nil || t.Width < 3 || !isHeader || CountNumbers(t.Head[last].Cells) < t.Width-1 {
		return nil
	}
	isNoName := func(cell string) bool { return !IsText(cell) || t.meansMissing(cell) }
	rows := 1
	for rows < last && len(t.Head[rows].Cells) > 1 && !slices.ContainsFunc(t.Head[rows].Cells[1:], isNoName) {
		rows++
	}
	if rows == 1 {
		return nil
	}
	return errHeaderRows(t.Head[:rows], "keep only one")
}

// refuseTitleAsHeader refuses a matrix whose header leaves most columns without a name. That
// may be a title, above a header of numbers that would be taken for data.
func (t *Table) refuseTitleAsHeader(m *Matrix) error {
	if t.options.Header != "" || t.Header != nil || m.ColumnLabels == nil {
		return nil
	}
	first := t.Head[0]
	if m.Columns < 3 || m.ColumnLabels[m.Columns-1] != "" || !isShort(first.Cells, t.Width) {
		return nil
	}
	return fmt.Errorf("line %d leaves most columns without a name: delete any title above the table, "+
		"or pass `header=yes` if it is the header", first.Line)
}

// refuseLevels refuses a matrix whose first rows name its columns by every combination of some
// levels, as pandas writes a MultiIndex. In a sheet the upper cells are merged, and look like a title.
func (t *Table) refuseLevels() error {
	if t.options.Header != "" || t.Header != nil {
		return nil
	}
	rows := slices.Concat(t.title, t.Head)
	for first := range len(t.title) + 1 {
		for left := range 2 { // there may be a column of row labels
			levels := countLevels(rows[first:], left, t.Width)
			if levels > 0 && first+levels > len(t.title) {
				return errHeaderRows(rows[first:first+levels], "pass `header=yes` or `header=no` if they are not")
			}
		}
	}
	return nil
}

// countLevels returns how many rows tell the columns from left on apart, with one column for each
// combination of their cells. It returns 0 unless several rows do, and others follow.
func countLevels(rows []Row, left, width int) int {
	names := make([]string, width-left)
	combinations := 1
	for level, row := range rows[:min(mostHeaderRows, len(rows)-1)] {
		cells := unmerged(row, left, width)
		if cells == nil || level == 0 && !mayBeTopLevel(cells, row.Cells[0]) {
			return 0
		}
		distinct := countDistinct(cells)
		combinations *= distinct
		if distinct < 2 || len(names)%combinations != 0 {
			return 0
		}
		for k, cell := range cells {
			names[k] += cell + "\x00"
		}
		if combinations == len(names) && AllDistinct(names) {
			return level + 1
		}
	}
	return 0
}

// unmerged returns a row's cells from left on, with each blank one filled from the cell before it.
// It returns nil if the first is blank.
func unmerged(row Row, left, width int) []string {
	if left >= min(width, len(row.Cells)) || row.Cells[left] == "" {
		return nil
	}
	cells := make([]string, width-left)
	copy(cells, row.Cells[left:])
	for k, cell := range cells {
		if cell == "" {
			cells[k] = cells[k-1]
		}
	}
	return cells
}

// mayBeTopLevel reports whether cells repeat as the top level of a header does. Numbers need more
// evidence than text, since a few small counts can fall into that pattern by chance.
func mayBeTopLevel(cells []string, corner string) bool {
	if !slices.Contains(cells[1:], cells[0]) {
		return false
	}
	number, isNumber := Number(cells[0])
	if !isNumber || isYear(number) || corner == "" {
		return true
	}
	return len(cells) > 4 && Scale(slices.Compact(slices.Clone(cells))) != nil
}

// hasSecondHeader reports whether the first row of data goes on with a header whose names repeat
// or are merged. It does if it has no label of its own, or if one of the next rows has no values:
// there pandas writes the name of the row labels.
func (m *Matrix) hasSecondHeader() bool {
	if m.RowLabels == nil || m.ColumnLabels == nil || m.Rows < 2 || areDistinct(m.ColumnLabels) {
		return false
	}
	isKnown := func(x float64) bool { return !math.IsNaN(x) }
	for row := 1; row < min(3, m.Rows); row++ {
		if !slices.ContainsFunc(m.Values[row*m.Columns:][:m.Columns], isKnown) {
			return true
		}
	}
	return m.RowLabels[0] == "" || m.RowLabels[0] == m.Corner
}
