package table

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/polyad-go/polyad/internal/base/spell"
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

// Matrix reads the table as a matrix. It refuses one that looks like a long
// table, or whose first row or column could be either labels or data.
func (t *Table) Matrix() (*Matrix, error) {
	ignored, err := t.ignoredColumns()
	if err != nil {
		return nil, err
	}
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
	g, topLine, err := t.readGrid(ignored, &numbers)
	if err != nil {
		return nil, err
	}
	hasHeader, hasLabels, err := g.edges(header, t.options.RowLabels)
	if err != nil {
		return nil, err
	}
	m, err := t.fillMatrix(g, hasHeader, hasLabels, topLine, &numbers)
	if err != nil {
		return nil, err
	}
	if len(m.Values) == 0 {
		return nil, errors.New("the table holds no numbers; if it lists events, name its columns with `modes`")
	}
	if m.endsInTotals() {
		return nil, TotalsError(g.lines[len(g.lines)-1])
	}
	if t.options.RowLabels == "" && m.looksLong() {
		return nil, fmt.Errorf(
			"this looks like a long table, with a row for each cell: pass %s, or `row-labels=yes|no` if it is a matrix",
			t.suggestModes(),
		)
	}
	if blank := g.blankRows(); blank > 0 && !hasLabels {
		// With no labels, a row of missing values that is left out shifts the rest.
		t.Notes = append(t.Notes, spell.Count(blank, "blank row")+" left out")
	}
	return m, numbers.settle(t.separator)
}

// fillMatrix parses the edges that are data, and leaves out of the grid's values
// those that are not.
func (t *Table) fillMatrix(g *grid, hasHeader, hasLabels bool, topLine int, numbers *numberParser) (*Matrix, error) {
	m, skip := &Matrix{Values: g.values[:0]}, 0
	if hasHeader {
		m.ColumnLabels = g.top
	}
	if hasLabels {
		skip = 1
		if hasHeader {
			m.Corner, m.ColumnLabels = g.top[0], g.top[1:]
		}
	}
	m.Columns = len(g.top) - skip
	add := func(line int, cells []string) error {
		m.Rows++
		if hasLabels {
			m.RowLabels = append(m.RowLabels, Canonical(cells[0]))
		}
		for column := skip; column < len(cells); column++ {
			value, err := numbers.parse(cells[column], line)
			if err != nil {
				return fmt.Errorf("%w; if that is a label, pass `header=yes` or `row-labels=yes`",
					t.cellError(line, g.columns[column], err))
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
		m.Values = append(m.Values, g.inner(i)...)
	}
	return m, nil
}

// ignoredColumns marks the columns that the options leave out.
func (t *Table) ignoredColumns() ([]bool, error) {
	ignored := make([]bool, t.Width)
	for _, name := range t.options.Ignore {
		column, err := t.Find(name)
		if err != nil {
			return nil, fmt.Errorf("`ignore`: %w", err)
		}
		ignored[column] = true
	}
	return ignored, nil
}

// suggestModes spells the flags that would read the table as a long one.
func (t *Table) suggestModes() string {
	names := t.Header
	if names == nil {
		names = t.Head[0].Cells
	}
	if textOnly(names) {
		return "`modes=A,B,…` [`value=V`] from its columns " + List(names)
	}
	return "`modes=1,2,…` [`value=N`] with the numbers of its columns"
}

// endsInTotals reports whether the last row is called a total and sums a column.
func (m *Matrix) endsInTotals() bool {
	if m.RowLabels == nil || !IsTotal(m.RowLabels[m.Rows-1]) {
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
