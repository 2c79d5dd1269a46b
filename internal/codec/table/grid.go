package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/memory"
)

// A grid is text or a sheet whose first row and column may yet be labels.
type grid struct {
	columns []int // each column's place in the table
	top     Row
	rows    int // below the top
	// values has the top and then the other rows. An edge has NaN where it holds no number.
	values []float64
	parts  []*gridPart

	// Each edge keeps its own evidence, which counts only if it turns out to be data.
	corner, topCells, sideCells edgeCells
	body                        numberParser
	labels                      []string // of the side, once they are asked for
}

func (g *grid) width() int { return len(g.columns) }

// A gridPart is what a batch adds to a grid. Its rows hold every column from the side on.
type gridPart struct {
	// side has the first cell of each row, and a zero byte after it.
	side                      []byte
	values                    *[]float64
	rows, firstLine, lastLine int
}

// A gridWorker is what one thread learns of a grid.
type gridWorker struct {
	side   edgeCells
	body   numberParser
	filled []bool // whether each of the table's columns has a cell that is not blank
}

// edgeCells sums up the cells of an edge.
type edgeCells struct {
	parser         numberParser
	words, numbers int
	// firstWord, in that column, is the error if the edge is data after all.
	firstWord sighting
	column    int
	// Of the numbers, so many were stored as text, and codes says that one has a leading zero.
	texts int
	codes bool
}

// add reads a column of a block into every step-th number, with NaN for a word.
func (e *edgeCells) add(numbers []float64, step int, b *block, column int) {
	rows := len(b.lines)
	for row := e.parser.column(numbers, step, b, column, 0); row < rows; {
		if e.words == 0 {
			e.firstWord.see(b.lines[row], b.cell(row, column))
			e.column = column
		}
		e.words++
		numbers[row*step] = math.NaN()
		row = e.parser.column(numbers, step, b, column, row+1)
	}
	known, texts, codes := 0, 0, e.codes
	for row := range rows {
		if math.IsNaN(numbers[row*step]) {
			continue
		}
		known++
		if b.value(row, column).kind == Text {
			texts++
			codes = codes || hasLeadingZero(b.cell(row, column))
		}
	}
	e.numbers += known
	e.texts += texts
	e.codes = codes
}

func (e *edgeCells) merge(other *edgeCells) {
	e.parser.merge(&other.parser)
	e.words += other.words
	e.numbers += other.numbers
	e.firstWord.merge(other.firstWord)
	e.column = max(e.column, other.column)
	e.texts += other.texts
	e.codes = e.codes || other.codes
}

// areUnlike reports whether the edge's numbers are written as those of the body are not.
func (e *edgeCells) areUnlike(body *numberParser) bool {
	return e.codes || e.parser.sawPercent && !body.sawPercent || body.sawStored && e.numbers > 0 && e.texts == e.numbers
}

// sideLabels returns the first cell of each row below the top.
func (g *grid) sideLabels() []string {
	if g.labels == nil {
		g.labels = make([]string, 0, g.rows)
		for _, p := range g.parts {
			for cells := string(p.side); cells != ""; {
				var cell string
				cell, cells, _ = strings.Cut(cells, "\x00")
				g.labels = append(g.labels, Label(cell))
			}
		}
	}
	return g.labels
}

// lastLine returns the line of the last row.
func (g *grid) lastLine() int {
	if len(g.parts) == 0 {
		return g.top.Line
	}
	return g.parts[len(g.parts)-1].lastLine
}

// blankRows counts the lines that were skipped between rows of data.
func (g *grid) blankRows() int {
	if len(g.parts) == 0 {
		return 0
	}
	return g.lastLine() - g.parts[0].firstLine + 1 - g.rows
}

// readGrid reads all rows.
func (t *Table) readGrid(ignored []bool) (*grid, error) {
	top := Row{Line: t.start - 1, Cells: t.Header}
	if t.Header == nil {
		top = t.Head[0]
		t.start = top.Line + 1
		if err := t.checkWidth(top); err != nil {
			return nil, err
		}
	}
	// A sheet's table may stand to the right of blank columns.
	left := 0
	filled := func(row Row) bool { return row.Cells[left] != "" }
	for ignored[left] || t.options.Format == Excel && !filled(top) && !slices.ContainsFunc(t.Head, filled) {
		left++
		if left == t.Width {
			return nil, errors.New("`ignore` leaves no columns")
		}
	}
	g := &grid{top: Row{Line: top.Line}, body: t.numberParser()}
	hasCells, err := t.readParts(g, left, ignored)
	if err != nil {
		return nil, err
	}

	// A wholly blank column is no data if it ends the rows or a header leaves it unnamed.
	named := t.Header != nil || t.options.Header == "" && textOnly(top.Cells[left+1:])
	for column := t.Width - 1; column >= left; column-- {
		used := top.Cells[column] != "" || hasCells[column]
		if !ignored[column] && (used || column == left || !named && len(g.columns) > 0) {
			g.columns = append(g.columns, column)
		}
	}
	slices.Reverse(g.columns)
	g.values = keepColumns(g.values, left, t.Width, g.columns)
	return g, t.readTop(g, top)
}

func (t *Table) readTop(g *grid, top Row) error {
	g.corner.parser, g.topCells.parser = t.numberParser(), t.numberParser()
	b := blockOf(top)
	for j, column := range g.columns {
		if err := b.value(0, column).check(top.Cells[column]); err != nil {
			return err
		}
		cells := &g.topCells
		if j == 0 {
			cells = &g.corner
		}
		cells.add(g.values[j:], 1, b, column)
		g.top.Cells = append(g.top.Cells, Label(top.Cells[column]))
	}
	return nil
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

// readParts reads the rows below the top, from column left on. It returns whether each
// column has a cell that is not blank.
func (t *Table) readParts(g *grid, left int, ignored []bool) (filled []bool, err error) {
	const sideBytes = 64
	width := t.Width - left
	s := t.newScan(mapped(ignored, func(ignored bool) bool { return !ignored }), 8*width+sideBytes)
	defer s.Close()
	pile := memory.NewPile[float64](s.expected * width)
	workers := make([]*gridWorker, s.Threads())
	for k := range workers {
		workers[k] = &gridWorker{edgeCells{parser: t.numberParser()}, t.numberParser(), make([]bool, t.Width)}
	}
	err = s.run(func(worker, rows int) func(*block) error {
		p := &gridPart{values: pile.Take(rows * width)}
		if len(g.parts) == 0 {
			extend(p.values, width) // for the top, which is among the rows of the first batch
		}
		g.parts = append(g.parts, p)
		return func(b *block) error {
			if p.side == nil { // the first row shows about how long the cells are
				p.side = make([]byte, 0, rows*min(sideBytes, len(b.cell(0, left))+3))
			}
			return t.parseGrid(workers[worker], p, b, left, ignored)
		}
	})
	if err != nil {
		return nil, err
	}
	g.values = pile.Join()
	g.parts = slices.DeleteFunc(g.parts, func(p *gridPart) bool { return p.rows == 0 })
	for _, p := range g.parts {
		g.rows += p.rows
	}
	filled = make([]bool, t.Width)
	for _, w := range workers {
		g.sideCells.merge(&w.side)
		g.body.merge(&w.body)
		for column := range filled {
			filled[column] = filled[column] || w.filled[column]
		}
	}
	return filled, nil
}

// parseGrid adds a block to a part, a column at a time.
func (t *Table) parseGrid(w *gridWorker, p *gridPart, b *block, left int, ignored []bool) error {
	rows, width := len(b.lines), t.Width-left
	side := p.side
	for row, line := range b.lines {
		for column := range left {
			if b.cell(row, column) != "" && !ignored[column] {
				return t.cellError(line, column, errors.New("this cell lies outside the table"))
			}
		}
		side = append(append(side, b.cell(row, left)...), 0)
	}
	p.side = side
	values := extend(p.values, rows*width)
	w.side.add(values, width, b, left)
	badRow, badColumn := rows, 0
	for column := left + 1; column < t.Width; column++ {
		if ignored[column] {
			continue
		}
		if row := w.body.column(values[column-left:], width, b, column, 0); row < badRow {
			badRow, badColumn = row, column
		}
		for row := 0; row < rows && !w.filled[column]; row++ {
			w.filled[column] = b.cell(row, column) != ""
		}
	}
	if badRow < rows {
		return t.notAMatrix(t.cellError(b.lines[badRow], badColumn, notANumber(b.cell(badRow, badColumn))), badColumn)
	}
	if p.rows == 0 {
		p.firstLine = b.lines[0]
	}
	p.rows += len(b.lines)
	p.lastLine = b.lines[len(b.lines)-1]
	return nil
}

// notAMatrix adds the ways forward to the error of a cell that is no number.
func (t *Table) notAMatrix(err error, column int) error {
	if errors.Is(err, errParquetDamaged) {
		return err
	}
	return fmt.Errorf("%w; for a long table, pass %s; for a matrix, `missing=WORD` or `ignore=%d`",
		err, t.suggestModes(), column+1)
}
