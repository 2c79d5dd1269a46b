package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/memory"
)

// A grid is a table whose first row and column may yet be labels.
type grid struct {
	top     []string // the first row
	side    []string // the first cell of each later row
	lines   []int    // the line of each later row
	columns []int    // each column's place in the table
	// values has a row of len(top) for the first row and each later one. Those of
	// top and side are not yet filled in.
	values []float64
}

// inner returns the numbers of row i below the top, beyond the side.
func (g *grid) inner(i int) []float64 { return g.values[(i+1)*len(g.top):][1:len(g.top)] }

// A gridPart is what a batch adds to a grid. Its rows hold every column from the side on.
type gridPart struct {
	side   []string
	lines  []int
	values *[]float64
	filled []bool // whether each of the table's columns has a cell that is not blank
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
		left++
		if left == t.Width {
			return nil, 0, errors.New("`ignore` leaves no columns")
		}
	}
	parts, values, err := t.readParts(left, ignored, numbers)
	if err != nil {
		return nil, 0, err
	}

	// A wholly blank column is no data if it ends the rows or a header leaves it unnamed.
	named := t.Header != nil || t.options.Header == "" && textOnly(top.Cells[left+1:])
	for column := t.Width - 1; column >= left; column-- {
		used := top.Cells[column] != "" ||
			slices.ContainsFunc(parts, func(p *gridPart) bool { return p.filled[column] })
		if !ignored[column] && (used || column == left || !named && len(g.columns) > 0) {
			g.columns, g.top = append(g.columns, column), append(g.top, Canonical(top.Cells[column]))
		}
	}
	slices.Reverse(g.columns)
	slices.Reverse(g.top)
	var sides [][]string
	var lines [][]int
	for _, p := range parts {
		sides, lines = append(sides, p.side), append(lines, p.lines)
	}
	g.side, g.lines = slices.Concat(sides...), slices.Concat(lines...)
	g.values = keepColumns(values, left, t.Width, g.columns)
	return g, top.Line, nil
}

// keepColumns keeps, in place, some columns of rows that hold those from left to right.
func keepColumns(values []float64, left, right int, columns []int) []float64 {
	if len(columns) == right-left {
		return values
	}
	kept := values[:0]
	for row := range slices.Chunk(values, right-left) {
		for _, column := range columns {
			kept = append(kept, row[column-left])
		}
	}
	return kept
}

// readParts reads column left as text, and those beyond it as numbers.
func (t *Table) readParts(
	left int, ignored []bool, numbers *numberParser,
) (parts []*gridPart, values []float64, err error) {
	uses, width := make([]use, t.Width), t.Width-left
	for column := range uses {
		if column <= left {
			uses[column] = asText
		} else if !ignored[column] {
			uses[column] = asNumbers
		}
	}
	const sideBytes = 64
	s := t.newScan(uses, 8*width+sideBytes)
	defer s.Close()
	pile := memory.NewPile[float64]((s.expected + 1) * width)
	top := pile.Take(width)
	*top = (*top)[:width]
	parsers, filled := slices.Repeat([]numberParser{*numbers}, s.Threads()), make([][]bool, s.Threads())
	err = s.run(func(worker, rows int) func(*block) error {
		if filled[worker] == nil {
			filled[worker] = make([]bool, t.Width)
		}
		p := &gridPart{make([]string, 0, rows), make([]int, 0, rows), pile.Take(rows * width), filled[worker]}
		parts = append(parts, p)
		return func(b *block) error { return t.parseGrid(p, b, left, ignored, &parsers[worker]) }
	})
	if err != nil {
		return nil, nil, err
	}
	for worker := range parsers {
		numbers.merge(&parsers[worker])
	}
	return parts, pile.Join(), nil
}

func (t *Table) parseGrid(p *gridPart, b *block, left int, ignored []bool, numbers *numberParser) error {
	var side strings.Builder // so that the rows share a few allocations
	side.Grow(8 * len(b.lines))
	values := *p.values
	for row, line := range b.lines {
		for column := range left {
			if b.cell(row, column) != "" && !ignored[column] {
				return t.cellError(line, column, errors.New("this cell lies outside the table"))
			}
		}
		start := side.Len()
		side.WriteString(b.cell(row, left))
		p.side, values = append(p.side, side.String()[start:]), append(values, 0)
		for column := left + 1; column < t.Width; column++ {
			if ignored[column] {
				values = append(values, 0)
				continue
			}
			value, err := numbers.at(b, row, column)
			if err != nil {
				return fmt.Errorf("%w; for a long table, pass %s; for a matrix, `missing=WORD` or `ignore` %d",
					t.cellError(line, column, err), t.suggestModes(), column+1)
			}
			values = append(values, value)
			if !p.filled[column] {
				p.filled[column] = !math.IsNaN(value) || b.cell(row, column) != ""
			}
		}
	}
	*p.values, p.lines = values, append(p.lines, b.lines...)
	return nil
}
