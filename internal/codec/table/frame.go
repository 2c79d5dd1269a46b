package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
)

// A frame is a table of named, typed columns: Parquet files, or a program's data.
// It needs no guess at a title or header, and is read a column at a time.
type frame struct {
	columns []frameColumn
	parts   []part
	rows    int
	// before and after count the rows that other processes read.
	before, after int
	// unread is the first part that has not been yielded as a batch.
	unread int
}

// A role is what a frame's own metadata says that a column is for.
type role uint8

const (
	dataRole      role = iota
	indexRole          // a level of a pandas index
	partitionRole      // named by the folders that hold the files
)

type frameColumn struct {
	name string
	kind Type
	zone *time.Location
	role role
	// level orders the columns of an index.
	level int
	// id is how a part knows the column.
	id int
}

// A part is consecutive rows whose columns threads may read at once.
type part struct {
	first, rows int
	// read hands over the cells of a column in order. A run lasts only for the call.
	read func(id int, use func(Run) error) error
}

// FirstFrameLine is the line of a frame's first row, as if a header stood above it.
const FirstFrameLine = 2

func (f *frame) wholeRows() int { return f.before + f.rows + f.after }

func (f *frame) addPart(rows int, read func(id int, use func(Run) error) error) {
	if rows > 0 {
		f.parts = append(f.parts, part{f.rows, rows, read})
		f.rows += rows
	}
}

// A FrameColumn is a column of a table that a program holds in memory.
type FrameColumn struct {
	Name string
	Run
	// Index says that the column labels the rows, as a level of a pandas index does.
	Index bool
}

// OpenFrame opens columns of one length, which it neither changes nor keeps in what it returns.
func OpenFrame(columns []FrameColumn, o Options) (*Table, error) {
	if len(columns) == 0 {
		return nil, errNoRows
	}
	f, rows := new(frame), columns[0].Rows()
	for id, c := range columns {
		if c.Rows() != rows {
			return nil, fmt.Errorf("column %.40q has %d rows, but %.40q has %d",
				c.Name, c.Rows(), columns[0].Name, rows)
		}
		if len(c.Codes) > 0 && int(slices.Max(c.Codes)) >= c.Len() {
			return nil, fmt.Errorf("column %.40q has the code %d, but only %d categories",
				c.Name, slices.Max(c.Codes), c.Len())
		}
		column := frameColumn{name: c.Name, kind: c.Type, zone: c.Zone, id: id}
		if c.Index {
			column.role = indexRole
		}
		f.columns = append(f.columns, column)
	}
	const partRows = 1 << 18
	for first := 0; first < rows; first += partRows {
		end := min(rows, first+partRows)
		f.addPart(end-first, func(id int, use func(Run) error) error { return use(columns[id].slice(first, end)) })
	}
	return f.open(o)
}

// open puts the index first, as pandas does in writing CSV.
func (f *frame) open(o Options) (*Table, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	if f.wholeRows() == 0 || len(f.columns) == 0 {
		return nil, errNoRows
	}
	var index, others []frameColumn
	for _, c := range f.columns {
		if c.role == indexRole {
			index = append(index, c)
		} else {
			others = append(others, c)
		}
	}
	slices.SortStableFunc(index, func(a, b frameColumn) int { return a.level - b.level })
	for level, c := range index {
		if c.name == "" && len(index) > 1 {
			index[level].name = fmt.Sprint("level_", level)
		}
	}
	f.columns = slices.Concat(index, others)
	t := &Table{Width: len(f.columns), options: o, source: f, frame: f}
	for _, c := range f.columns {
		t.Header = append(t.Header, strings.TrimSpace(c.name))
	}
	return t, nil
}

// SkipRowNumbers leaves out a pandas index of whole numbers that has no name. It
// labels the rows of a matrix, but is no column of a long table. Call it before Find.
func (t *Table) SkipRowNumbers() {
	if t.frame == nil || t.Width == 1 {
		return
	}
	if c := t.frame.columns[0]; c.role == indexRole && c.name == "" && c.kind == Integer {
		t.frame.columns = t.frame.columns[1:]
		t.Header = t.Header[1:]
		t.Width--
	}
}

// ZoneOf returns the name of the time zone that a column is stored with, or "".
func (t *Table) ZoneOf(column int) string {
	if t.frame == nil || t.frame.columns[column].zone == nil {
		return ""
	}
	return t.frame.columns[column].zone.String()
}

// IsKey reports whether the file itself says that a column identifies rows.
func (t *Table) IsKey(column int) bool {
	return t.frame != nil && t.frame.columns[column].role != dataRole
}

var errUneven = errors.New("a column does not have a cell for each row: the file is damaged")

// runs hands over a column's runs, each with its first row in the part.
func (p part) runs(c frameColumn, use func(r Run, row int) error) error {
	row := 0
	err := p.read(c.id, func(r Run) error {
		first := row
		row += r.Rows()
		if row > p.rows {
			return errUneven
		}
		return use(r, first)
	})
	if err == nil && row < p.rows {
		return errUneven
	}
	return err
}

// next yields a part as a batch, for the readers that go row by row.
func (f *frame) next(*[]byte) (batch, error) {
	if f.unread == len(f.parts) {
		return nil, io.EOF
	}
	p := f.parts[f.unread]
	f.unread++
	return f.spell(p, p.rows)
}

func (f *frame) mostRows(int, *pool.Pool) int { return f.rows }

// spell returns the first rows of a part.
func (f *frame) spell(p part, n int) (heldRows, error) {
	const cellBytes = 64
	width := len(f.columns)
	if err := memory.Check(restOfTable, cellBytes*float64(n)*float64(width)); err != nil {
		return nil, err
	}
	rows := make(heldRows, n)
	for i := range rows {
		rows[i] = Row{FirstFrameLine + p.first + i, make([]string, width), make([]value, width)}
	}
	var held memory.Growth
	for column, c := range f.columns {
		err := p.runs(c, func(r Run, first int) error {
			for k := range min(r.Rows(), n-first) {
				i := k
				if r.Codes != nil {
					i = int(r.Codes[k])
				}
				if i < 0 || r.isMissing(i) {
					continue
				}
				row := rows[first+k]
				row.Cells[column] = string(r.appendLabel(nil, i))
				row.values[column] = r.value(i)
				if err := held.Add(restOfTable, float64(len(row.Cells[column]))); err != nil {
					return err
				}
			}
			if first+r.Rows() >= n {
				return io.EOF
			}
			return nil
		})
		if !errors.Is(err, io.EOF) {
			return nil, cmp.Or(err, errUneven)
		}
	}
	return rows, nil
}
