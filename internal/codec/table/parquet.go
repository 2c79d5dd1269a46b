package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/textio"
)

const (
	maxParquetRows = math.MaxInt32

	// pandasIndex is the column in which pandas keeps an unnamed index.
	pandasIndex = "__index_level_0__"
)

func (t *Table) openParquet(r io.Reader) (_ source, err error) {
	defer survive(Parquet, &err)
	whole, err := wholeOf(r)
	if err == nil {
		err = checkParquet(whole)
	}
	if err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(whole, whole.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, fmt.Errorf("this is not a readable Parquet file: %w", err)
	}
	t.filler = new(textio.Filler)
	p := &parquetSource{groups: file.RowGroups(), rows: file.NumRows(), line: 2, filler: t.filler}
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		t.Header = append(t.Header, strings.TrimSpace(strings.Join(path, ".")))
		p.columns = append(p.columns, newParquetColumn(leaf))
	}
	if len(t.Header) == 0 {
		return nil, errNoRows
	}
	// Row labels come first, as they do when pandas writes CSV.
	if last := len(t.Header) - 1; t.Header[last] == pandasIndex {
		t.Header, p.columns = slices.Insert(t.Header[:last], 0, ""), slices.Insert(p.columns[:last], 0, p.columns[last])
	}
	return p, nil
}

// A parquetSource yields each group of rows as a batch.
type parquetSource struct {
	groups  []parquet.RowGroup
	columns []parquetColumn
	rows    int64
	line    int            // of the next row, the header being line 1
	filler  *textio.Filler // a blank row counts a byte for each cell
}

func (p *parquetSource) next(*[]byte) (batch, error) {
	if len(p.groups) == 0 {
		return nil, io.EOF
	}
	b := parquetBatch{p.groups[0], p.columns, p.line, p.filler}
	if b.NumRows() < 0 || b.NumRows() > maxParquetRows {
		return nil, errParquetDamaged
	}
	p.groups, p.line = p.groups[1:], p.line+int(b.NumRows())
	return b, nil
}

func (p *parquetSource) mostRows(int, *pool.Pool) int {
	return int(min(max(0, p.rows), maxParquetRows))
}

type parquetBatch struct {
	parquet.RowGroup
	columns []parquetColumn
	line    int
	filler  *textio.Filler
}

func (p parquetBatch) mostRows(int) int { return int(p.NumRows()) }

func (p parquetBatch) rows(yield func(Row, error) bool) {
	var row Row
	err := p.blocks(nil, func(*block) bool { return true }, func(b *block, _ bool) error {
		defer func() { b.text = nil }() // the rows keep it
		for i, line := range b.lines {
			row = (Row{line, b.row(row.Cells[:0], i)})
			if extent(row.Cells) == 0 {
				p.filler.Add(b.width)
			} else if !yield(row, nil) {
				return io.EOF
			}
		}
		return nil
	})
	if err != nil && !errors.Is(err, io.EOF) {
		yield(Row{}, err)
	}
}

// gather reads only the columns that are used, unless the first shows that a row may
// be blank, a header or totals.
func (p parquetBatch) gather(g *gatherer) error {
	needsCare := func(b *block) bool {
		for row := range b.lines {
			if g.table.needsCare(b.cell(row, 0)) {
				return true
			}
		}
		return IsTotal(b.cell(len(b.lines)-1, 0))
	}
	var cells []string
	return p.blocks(g.uses, needsCare, func(b *block, whole bool) (err error) {
		if !whole {
			return g.parse(b)
		}
		for row := 0; row < len(b.lines) && err == nil; row++ {
			cells = b.row(cells[:0], row)
			err = g.add(Row{b.lines[row], cells})
		}
		return cmp.Or(g.flush(), err)
	})
}

// blocks reads the first column of each block, and then either the whole as text or
// the columns that are used.
func (p parquetBatch) blocks(
	uses []use, wanted func(*block) (whole bool), parse func(b *block, whole bool) error,
) error {
	width, rows := len(p.columns), int(p.NumRows())
	step := min(rows, 1024, max(16, (1<<18)/width)) // long enough to pay for a visit to each column
	if err := memory.Check("its rows", 24*float64(step)*float64(width)); err != nil {
		return err
	}
	readers := make([]parquetReader, width)
	defer func() {
		for _, r := range readers {
			r.close()
		}
	}()
	b := &block{
		width:   width,
		cells:   make([]span, step*width),
		stored:  make([]bool, width),
		numbers: make([]float64, step*width),
	}
	values := make([]parquet.Value, step)
	for first := 0; first < rows; first += step {
		b.text, b.lines = b.text[:0], b.lines[:0]
		for row := first; row < min(rows, first+step); row++ {
			b.lines = append(b.lines, p.line+row)
		}
		b.cells = b.cells[:len(b.lines)*width]
		clear(b.cells)
		b.text.add("")
		whole := false
		for j, column := range p.columns {
			if j == 0 || whole || uses[j] != unused {
				b.stored[j] = j > 0 && !whole && uses[j] == asNumbers && column.number != nil
				if err := readers[j].read(p.RowGroup, column, first, values, b, j); err != nil {
					return err
				}
			}
			whole = whole || j == 0 && wanted(b)
		}
		if err := cmp.Or(parse(b, whole), p.filler.Check(int64(p.line+first+step)*int64(width))); err != nil {
			return err
		}
	}
	return nil
}

// A parquetReader reads a column of a group of rows.
type parquetReader struct {
	values parquet.ColumnChunkValueReader
	row    int // that comes next
}

// read fills column j of a block, whose rows begin with the group's first.
func (r *parquetReader) read(
	group parquet.RowGroup, c parquetColumn, first int, buffer []parquet.Value, b *block, j int,
) (err error) {
	defer survive(Parquet, &err)
	if c.spell == nil {
		for row := range b.lines {
			b.cells[row*b.width+j] = b.text.add("(a list)")
		}
		return nil
	}
	if r.values == nil {
		r.values = parquet.NewColumnChunkValueReader(group.ColumnChunks()[c.place])
	}
	for end := first + len(b.lines); r.row < end; {
		room := end - r.row
		if r.row < first {
			room = min(first-r.row, len(buffer))
		}
		n, err := r.values.ReadValues(buffer[:room])
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return errParquetDamaged
		}
		if err == nil && r.row >= first {
			err = c.put(b, (r.row-first)*b.width+j, buffer[:n], b.stored[j])
		}
		r.row += n
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *parquetReader) close() {
	if r.values != nil {
		_ = r.values.Close() // it only returns buffers
	}
}
