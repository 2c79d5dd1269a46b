package table

import (
	"slices"
	"unsafe"

	"github.com/polyad-go/polyad/internal/codec/textio"
)

// A span is where a cell lies in a text.
type span struct{ start, end int }

// A padded text has a line feed after its last cell, and room to load past that.
type padded []byte

// add appends a cell.
func (t *padded) add(cell string) span { return t.end(append(*t, cell...)) }

// end takes the text with a cell appended.
func (t *padded) end(longer []byte) span {
	cell := span{len(*t), len(longer)}
	*t = slices.Grow(append(longer, '\n'), textio.Padding)
	return cell
}

// view returns a cell without copying it, so whoever keeps it must clone it.
func (t padded) view(cell span) string {
	return unsafe.String(&t[cell.start], cell.end-cell.start)
}

// A block is some rows of data, few enough to stay in cache while they are parsed
// a column at a time.
type block struct {
	text  padded
	width int
	cells []span // in row-major order
	lines []int
	// values is nil for text. For a sheet it has the value of each of the cells.
	values []value
}

// blockOf returns a block of one row.
func blockOf(row Row) *block {
	b := &block{width: len(row.Cells), lines: []int{row.Line}, values: row.values}
	for _, cell := range row.Cells {
		b.cells = append(b.cells, b.text.add(cell))
	}
	return b
}

const blockCells = 1 << 12

func (b *block) cell(row, column int) string { return b.text.view(b.cells[row*b.width+column]) }

func (b *block) value(row, column int) value {
	if b.values == nil {
		return value{}
	}
	return b.values[row*b.width+column]
}

// row appends the cells of a row, which last only as long as the block.
func (b *block) row(cells []string, row int) []string {
	for column := range b.width {
		cells = append(cells, b.cell(row, column))
	}
	return cells
}

// A gatherer collects one thread's rows of data into blocks, and has each parsed.
type gatherer struct {
	block
	table *Table
	used  []bool // whether each column is read
	parse func(*block) error

	buffer []byte   // for the text of a batch
	spare  []string // for the cells of a row
}

// add copies a row of a sheet.
func (g *gatherer) add(row Row) error {
	if len(g.lines) == 0 {
		g.text = g.text[:0]
	}
	g.values = append(g.values[:len(g.cells)], row.values...)
	for column, cell := range row.Cells {
		g.cells = append(g.cells, g.text.add(cell))
		if row.Line < g.table.start || column >= g.width || !g.used[column] {
			continue
		}
		if err := row.values[column].check(cell); err != nil {
			return err
		}
	}
	return g.endRow(row.Line, len(row.Cells))
}

// endRow takes the cells since the last row as the next, unless they are no data.
// They took that many bytes of the file.
func (g *gatherer) endRow(line, bytes int) error {
	t, first := g.table, len(g.lines)*g.width
	cells := g.cells[first:]
	if len(cells) != g.width || line < t.start || t.needsCare(g.text.view(cells[0])) {
		row := Row{Line: line, Cells: g.spare[:0]}
		for j, cell := range cells {
			if t.meansMissing(g.text.view(cell)) {
				cells[j] = g.text.add(notAvailable)
			}
			row.Cells = append(row.Cells, g.text.view(cells[j]))
		}
		g.spare = row.Cells
		if isData, err := t.admit(row); !isData {
			t.filler.Add(bytes)
			g.cells = g.cells[:first]
			return err
		}
		g.cells = g.cells[:first+g.width]
	}
	bytes -= g.width * textio.WidestField
	if bytes > 0 {
		for _, cell := range g.cells[first:] {
			bytes -= cell.end - cell.start
		}
		t.filler.Add(bytes)
	}
	g.lines = append(g.lines, line)
	if len(g.cells) < blockCells {
		return nil
	}
	return g.flush()
}

// flush parses the whole rows that have been gathered.
func (g *gatherer) flush() (err error) {
	g.cells = g.cells[:len(g.lines)*g.width]
	if len(g.lines) > 0 {
		err = g.parse(&g.block)
	}
	g.cells, g.lines = g.cells[:0], g.lines[:0]
	return err
}
