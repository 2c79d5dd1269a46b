package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A grid is a table whose first row and column may yet be labels.
type grid struct {
	top     []string  // the first row
	side    []string  // the first cell of each later row
	lines   []int     // the line of each later row
	inner   []float64 // their other cells
	columns []int     // each column's place in the table
	filled  []bool    // whether each of the table's columns has a cell that is not blank
}

func (g *grid) innerRow(i int) []float64 {
	width := len(g.top) - 1
	return g.inner[i*width : (i+1)*width]
}

// blankRows counts the lines that were skipped between rows of data.
func (g *grid) blankRows() int {
	if len(g.lines) == 0 {
		return 0
	}
	return g.lines[len(g.lines)-1] - g.lines[0] + 1 - len(g.lines)
}

// readGrid reads all rows, and returns the line of the first.
func (t *Table) readGrid(ignored []bool, numbers *numberParser) (*grid, int, error) {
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
	for ignored[left] || t.options.Format == Excel && !filled(top) && !slices.ContainsFunc(t.Head, filled) {
		if left++; left == t.Width {
			return nil, 0, errors.New("--ignore leaves no columns")
		}
	}
	parsers := slices.Repeat([]numberParser{*numbers}, t.threads())
	parts, err := scan(t, func(worker int, rows batch) (grid, int, error) {
		p, err := t.parseGrid(rows, left, ignored, &parsers[worker])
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
		if !ignored[column] && (used || column == left || !named && len(g.columns) > 0) {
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
func (t *Table) parseGrid(rows batch, left int, ignored []bool, numbers *numberParser) (grid, error) {
	p := grid{filled: make([]bool, t.Width)}
	for row, err := range rows {
		if err != nil {
			return p, err
		}
		for column, cell := range row.Cells[:left] {
			if cell != "" && !ignored[column] {
				return p, t.cellError(row.Line, column, errors.New("this cell lies outside the table"))
			}
		}
		p.side, p.lines = append(p.side, strings.Clone(row.Cells[left])), append(p.lines, row.Line)
		for column := left + 1; column < t.Width; column++ {
			if ignored[column] {
				p.inner = append(p.inner, 0)
				continue
			}
			value, err := numbers.parse(row.Cells[column], row.Line)
			if err != nil {
				return p, fmt.Errorf("%w; for a long table, pass %s; for a matrix, --missing WORD or --ignore %d",
					t.cellError(row.Line, column, err), t.suggestModes(), column+1)
			}
			p.inner, p.filled[column] = append(p.inner, value), p.filled[column] || row.Cells[column] != ""
		}
	}
	return p, nil
}
