package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/memory"
)

// A Matrix is a table of numbers, with any labels along its edges.
type Matrix struct {
	Rows, Columns int
	// Values are in row-major order. NaN is missing.
	Values                  []float64
	RowLabels, ColumnLabels []string
	// Corner is the name above the row labels.
	Corner string
}

// A grid is a table whose first row and column may yet be labels.
type grid struct {
	top     []string  // the first row
	side    []string  // the first cell of each later row
	lines   []int     // the line of each later row
	inner   []float64 // their other cells
	columns []int     // each column's place in the table
	filled  []bool    // whether each of the table's columns has a cell that is not blank
}

// Matrix reads the table as a matrix. It refuses one that looks like a long
// table, or whose first row or column could be either labels or data.
func (t *Table) Matrix() (*Matrix, error) {
	header := t.options.Header
	if t.Header != nil {
		header = Yes
	} else if first := t.Head[0].Cells; header == "" && textOnly(first) && (len(first) != t.Width || strings.HasPrefix(first[0], "# ")) {
		if err := t.TakeHeader(); err != nil {
			return nil, err
		}
		header = Yes
	}
	numbers := numberParser{decimal: t.options.Decimal}
	g, topLine, err := t.readGrid(&numbers)
	if err != nil {
		return nil, err
	}
	hasHeader, hasLabels, err := g.edges(header, t.options.RowLabels)
	if err != nil {
		return nil, err
	}
	m := new(Matrix)
	if hasHeader {
		m.ColumnLabels = g.top
	}
	skip := 0
	if hasLabels {
		if skip = 1; hasHeader {
			m.Corner, m.ColumnLabels = g.top[0], g.top[1:]
		}
	}
	m.Columns = len(g.top) - skip
	m.Values = memory.Make[float64]((len(g.side) + 1) * m.Columns)[:0]
	add := func(line int, cells []string) error {
		if m.Rows++; hasLabels {
			m.RowLabels = append(m.RowLabels, Canonical(cells[0]))
		}
		for column := skip; column < len(cells); column++ {
			value, err := numbers.parse(cells[column], line)
			if err != nil {
				return fmt.Errorf("%w; if that is a label, pass --header yes or --row-labels yes", t.cellError(line, g.columns[column], err))
			}
			m.Values = append(m.Values, value)
		}
		return nil
	}
	if !hasHeader {
		if err := add(topLine, g.top); err != nil {
			return nil, err
		}
	}
	for i, line := range g.lines {
		if err := add(line, g.side[i:i+1]); err != nil {
			return nil, err
		}
		m.Values = append(m.Values, g.innerRow(i)...)
	}
	if len(m.Values) == 0 {
		return nil, errors.New("the table holds no numbers; if it lists events, name its columns with --modes")
	}
	if m.endsInTotals() {
		return nil, totalsError(g.lines[len(g.lines)-1])
	}
	if t.options.RowLabels == "" && m.looksLong() {
		return nil, fmt.Errorf("this looks like a long table, with a row for each cell: pass %s, or --row-labels yes|no if it is a matrix", t.suggestModes())
	}
	return m, numbers.settle(t.separator)
}

func (g *grid) innerRow(i int) []float64 {
	width := len(g.top) - 1
	return g.inner[i*width : (i+1)*width]
}

// readGrid reads all rows, and returns the line of the first.
func (t *Table) readGrid(numbers *numberParser) (*grid, int, error) {
	g, top := new(grid), Row{Cells: t.Header}
	if t.Header == nil {
		top, t.start = t.Head[0], t.Head[0].Line+1
		if err := t.checkWidth(top); err != nil {
			return nil, 0, err
		}
	}
	// A sheet's table may stand to the right of blank columns.
	left := 0
	filled := func(row Row) bool { return row.Cells[left] != "" }
	for t.options.Format == Excel && !filled(top) && !slices.ContainsFunc(t.Head, filled) {
		left++
	}
	parsers := slices.Repeat([]numberParser{*numbers}, t.threads())
	parts, err := scan(t, func(worker int, rows batch) (grid, int, error) {
		p, err := t.parseGrid(rows, left, &parsers[worker])
		return p, 16*len(p.inner) + 32*len(p.side), err
	})
	if err != nil {
		return nil, 0, err
	}
	for worker := range parsers {
		numbers.merge(&parsers[worker])
	}

	// A wholly blank column is no data if it ends the rows or a header leaves it unnamed.
	named := t.Header != nil || t.options.Header == "" && textOnly(top.Cells[left+1:])
	for column := t.Width - 1; column >= left; column-- {
		used := top.Cells[column] != "" || slices.ContainsFunc(parts, func(p grid) bool { return p.filled[column] })
		if used || column == left || !named && len(g.columns) > 0 {
			g.columns, g.top = append(g.columns, column), append(g.top, Canonical(top.Cells[column]))
		}
	}
	slices.Reverse(g.columns)
	slices.Reverse(g.top)
	for _, p := range parts {
		g.side, g.lines = append(g.side, p.side...), append(g.lines, p.lines...)
	}
	g.inner = make([]float64, 0, len(g.side)*(len(g.top)-1))
	for _, p := range parts {
		for i := range p.side {
			for _, column := range g.columns[1:] {
				g.inner = append(g.inner, p.inner[i*(t.Width-left-1)+column-left-1])
			}
		}
	}
	return g, top.Line, nil
}

// parseGrid reads a batch's cells: as text in column left, and as numbers beyond it.
func (t *Table) parseGrid(rows batch, left int, numbers *numberParser) (grid, error) {
	p := grid{filled: make([]bool, t.Width)}
	for row, err := range rows {
		if err != nil {
			return p, err
		}
		if column := slices.IndexFunc(row.Cells[:left], func(c string) bool { return c != "" }); column >= 0 {
			return p, t.cellError(row.Line, column, errors.New("this cell lies outside the table"))
		}
		p.side, p.lines = append(p.side, strings.Clone(row.Cells[left])), append(p.lines, row.Line)
		for column := left + 1; column < t.Width; column++ {
			value, err := numbers.parse(row.Cells[column], row.Line)
			if err != nil {
				return p, fmt.Errorf("%w; if this is a long table, pass %s", t.cellError(row.Line, column, err), t.suggestModes())
			}
			p.inner, p.filled[column] = append(p.inner, value), p.filled[column] || row.Cells[column] != ""
		}
	}
	return p, nil
}

// suggestModes spells the flags that would read the table as a long one.
func (t *Table) suggestModes() string {
	names := t.Header
	if names == nil {
		names = t.Head[0].Cells
	}
	if textOnly(names) {
		return "--modes A,B,… [--value V] from its columns " + List(names)
	}
	return "--modes 1,2,… [--value N] with the numbers of its columns"
}

// endsInTotals reports whether the last row is called a total and sums a column.
func (m *Matrix) endsInTotals() bool {
	if m.RowLabels == nil || !isTotal(m.RowLabels[m.Rows-1]) {
		return false
	}
	sums := make([]float64, m.Columns)
	body := len(m.Values) - m.Columns
	for e, value := range m.Values[:body] {
		if !math.IsNaN(value) {
			sums[e%m.Columns] += value
		}
	}
	for j, sum := range sums {
		if math.Abs(sum-m.Values[body+j]) < 0.01*math.Abs(sum) {
			return true
		}
	}
	return false
}
