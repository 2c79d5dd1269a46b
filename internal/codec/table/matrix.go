package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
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

	lastLine int
}

func (m *Matrix) rowLines() lines {
	return lines{values: m.Values, count: m.Rows, length: m.Columns, step: 1, gap: m.Columns}
}

func (m *Matrix) columnLines() lines {
	return lines{values: m.Values, count: m.Columns, length: m.Rows, step: m.Columns, gap: 1}
}

func (m *Matrix) dropRow(row int) {
	m.Values = slices.Delete(m.Values, row*m.Columns, (row+1)*m.Columns)
	if m.RowLabels != nil {
		m.RowLabels = slices.Delete(m.RowLabels, row, row+1)
	}
	m.Rows--
}

func (m *Matrix) dropColumn(column int) {
	kept := m.Values[:0]
	for row := range slices.Chunk(m.Values, m.Columns) {
		kept = append(append(kept, row[:column]...), row[column+1:]...)
	}
	m.Values = kept
	if m.ColumnLabels != nil {
		m.ColumnLabels = slices.Delete(m.ColumnLabels, column, column+1)
	}
	m.Columns--
}

// Matrix reads the table as a matrix. It refuses one that looks like a long table, that
// holds totals or ids, or whose first row or column could be either labels or data.
func (t *Table) Matrix() (*Matrix, error) {
	ignored, err := t.IgnoredColumns()
	if err != nil {
		return nil, err
	}
	read := t.gridMatrix
	if t.frame != nil {
		read = t.frameMatrix
	}
	m, err := read(ignored)
	if err != nil {
		return nil, err
	}
	if len(m.Values) == 0 {
		return nil, errors.New("the table holds no numbers; if it lists events, name its columns with `modes`")
	}
	if t.options.RowLabels == "" && m.looksLong() {
		return nil, fmt.Errorf(
			"this looks like a long table, with a row for each cell: pass %s, or `row-labels=yes|no` if it is a matrix",
			t.suggestModes())
	}
	first := 0
	if m.RowLabels == nil {
		first = 1 // the edge has been judged
	}
	if err := m.columnLines().labelled(m.ColumnLabels).refuseIDs(first); err != nil {
		return nil, err
	}
	return m, t.settleTotals(m)
}

// gridMatrix reads text or a sheet.
func (t *Table) gridMatrix(ignored []bool) (*Matrix, error) {
	// R writes no corner above the rows' names, and NumPy writes its header as a comment.
	first := t.Head[0].Cells
	if t.options.Header == "" && textOnly(first) && (len(first) != t.Width || strings.HasPrefix(first[0], "# ")) {
		if err := t.TakeHeader(); err != nil {
			return nil, err
		}
	}
	header := t.options.Header
	if t.Header != nil {
		header = Yes
	}
	if err := t.refuseLevels(); err != nil {
		return nil, err
	}
	g, err := t.readGrid(ignored)
	if err != nil {
		return nil, cmp.Or(t.refuseRowsOfNames(), err)
	}
	l, err := g.layout(header, t.options.RowLabels)
	if err != nil {
		return nil, err
	}
	if err := t.settleEdges(g, l); err != nil {
		return nil, err
	}
	m := g.matrix(l)
	if t.options.Header == "" && m.hasSecondHeader() {
		return nil, fmt.Errorf(
			"line %d may be a second row of the header: join the two in one row, or pass `header=yes` if it is data",
			g.parts[0].firstLine)
	}
	if err := t.refuseTitleAsHeader(m); err != nil {
		return nil, err
	}
	if blank := g.blankRows(); blank > 0 && !l.rowLabels {
		// With no labels, a row of missing values that is left out shifts the rest.
		t.Notes = append(t.Notes, spell.Count(blank, "blank row")+" left out")
	}
	return m, t.checkCount(m.Rows)
}

// settleEdges checks the edges that are data, and settles the spelling of all numbers.
func (t *Table) settleEdges(g *grid, l layout) error {
	var data []*edgeCells
	if !l.header && !l.rowLabels {
		data = append(data, &g.corner)
	}
	if !l.header {
		data = append(data, &g.topCells)
	}
	if !l.rowLabels {
		data = append(data, &g.sideCells)
	}
	for _, cells := range data {
		if word := cells.firstWord; word.seen() {
			return fmt.Errorf("%w; if that is a label, pass `header=yes` or `row-labels=yes`",
				t.cellError(word.line, cells.column, notANumber(word.cell)))
		}
		g.body.merge(&cells.parser)
	}
	return t.settleNumbers(&g.body)
}

// matrix takes the grid's values, without the edges that are labels.
func (g *grid) matrix(l layout) *Matrix {
	m := &Matrix{Rows: 1 + g.rows, Columns: g.width(), Values: g.values, lastLine: g.lastLine()}
	if l.rowLabels {
		m.RowLabels = g.sideLabels()
		m.dropColumn(0)
	}
	switch {
	case l.header:
		m.Values = slices.Delete(m.Values, 0, m.Columns)
		m.Rows--
		m.ColumnLabels = g.top.Cells
		if l.rowLabels {
			m.Corner, m.ColumnLabels = g.top.Cells[0], g.top.Cells[1:]
		}
	case l.rowLabels:
		m.RowLabels = slices.Insert(m.RowLabels, 0, g.top.Cells[0])
	}
	return m
}

// IgnoredColumns marks the columns that the options leave out.
func (t *Table) IgnoredColumns() ([]bool, error) {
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
	if t.frame != nil || textOnly(names) {
		return "`modes=A,B,…` [`value=V` or `across=NAME`] from its columns " + List(names)
	}
	return "`modes=1,2,…` [`value=N`] with the numbers of its columns"
}
