// Package table reads and writes rows and columns as delimited text, Excel
// workbooks and Parquet.
//
// Text and workbooks are rows of cells, among which a title, a header and labels have to
// be found; a workbook's cells keep their types. Parquet files and a program's own data
// are frames: named, typed columns that say what they are. [Open], [OpenParquet] or
// [OpenFrame] looks at the start of a table. [Table.Rows], [Table.Read] or [Table.Matrix]
// then reads all of it, once. Errors name lines and options, but leave the file's name to
// the caller.
package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/codec/textio"
)

// A Format is a way to store a table.
type Format string

// The formats. The first three differ only in writing: a reader finds the separator.
const (
	CSV     Format = "csv"
	TSV     Format = "tsv"
	Spaces  Format = "txt"
	Excel   Format = "xlsx"
	Parquet Format = "parquet"
	// Memory is that of [OpenFrame], and is not written.
	Memory Format = "table in memory"
)

// An Answer settles a question about a table. Empty leaves it to the contents.
type Answer string

// The answers.
const (
	Yes Answer = "yes"
	No  Answer = "no"
)

// Options settle what a table's contents may leave open.
type Options struct {
	Format    Format
	Encoding  string // of text with no byte-order mark; UTF-8 by default
	Separator string // of text; found from its first rows by default
	Sheet     string // by name or number; the first that holds a table by default
	Header    Answer
	RowLabels Answer
	Decimal   string // "point" or "comma"
	DateOrder string // "dmy" or "mdy"
	Totals    string // "drop" or "keep", for a row or column that sums the others
	// Missing lists further words for no value, in any letter case.
	Missing []string
	// Ignore lists the columns that a matrix leaves out, by name or number.
	Ignore []string
	// Phrases says that spaces do not separate columns, as in a list of names.
	Phrases bool
	Threads int
	// Whole, if not nil, is all of the text. Its lines are counted first, so that
	// cells go straight to their place.
	Whole *io.SectionReader
	// Group, if not nil, is the processes that each read some rows of a Parquet table.
	// Then [Table.Read] is collective, and the only way to read it.
	Group *group.Group
}

func (o Options) check() error {
	for _, c := range [][4]string{
		{"`header`", string(o.Header), "yes", "no"},
		{"`row-labels`", string(o.RowLabels), "yes", "no"},
		{"`decimal`", o.Decimal, "point", "comma"},
		{"`date-order`", o.DateOrder, "dmy", "mdy"},
		{"`totals`", o.Totals, dropTotals, keepTotals},
	} {
		if c[1] != "" && c[1] != c[2] && c[1] != c[3] {
			return fmt.Errorf("%s must be %s or %s, not %q", c[0], c[2], c[3], c[1])
		}
	}
	return nil
}

// A Table is a file of rows, open at its start.
type Table struct {
	// Header names the columns. It is nil until a header is found or taken.
	Header []string
	// Head holds the first rows of text or a sheet, below any title and header.
	// [Table.FirstRows] serves for any table.
	Head []Row
	// Width is the number of columns.
	Width int
	// Notes say what was understood, such as which sheet was read.
	Notes []string

	options   Options
	separator string // empty unless the table is text
	source    source
	frame     *frame // the source, if it is one
	first     batch  // until it is read as data
	filler    *textio.Filler
	start     int  // the line of the first row of data
	named     bool // whether a row that repeats the header is none
	// title holds the rows above the table.
	title []Row
	// count is a line above the table that says how many rows it has, if there is one.
	count *Row
}

// headRows is how many rows decide the separator, title and header.
const headRows = 200

// Open reads the first rows of a table and skips any title above it.
func Open(r io.Reader, o Options) (*Table, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	if o.Format == Parquet {
		whole, err := wholeOf(r)
		if err != nil {
			return nil, err
		}
		return OpenParquet([]ParquetPart{{File: whole}}, o)
	}
	t := &Table{options: o}
	open := t.openText
	if o.Format == Excel {
		open = t.openExcel
	}
	var err error
	t.source, err = open(r)
	if err != nil {
		return nil, err
	}
	for len(t.Head) == 0 {
		t.first, err = t.source.next(new([]byte))
		if errors.Is(err, io.EOF) {
			return nil, errNoRows
		} else if err != nil {
			return nil, err
		}
		t.Head, err = headOf(t.rowsOf(t.first))
		if err != nil {
			return nil, err
		}
	}
	t.skipCount()
	t.skipTitle()
	if o.Header == Yes {
		return t, t.TakeHeader()
	}
	return t, nil
}

// wholeOf returns a file for reading at any offset.
func wholeOf(r io.Reader) (*io.SectionReader, error) {
	if whole, ok := r.(*io.SectionReader); ok {
		return whole, nil
	}
	data, err := io.ReadAll(r)
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}

// survive turns a decoding library's panic on a damaged file into an error.
func survive(format Format, err *error) {
	if problem := recover(); problem != nil {
		*err = fmt.Errorf("the %s file is damaged: %v", format, problem)
	}
}

var errNoRows = errors.New("the table has no rows of data")

// FirstRows returns the first rows below any title and header.
func (t *Table) FirstRows() (rows []Row, err error) {
	if t.frame == nil {
		return t.Head, nil
	}
	first := t.frame.parts[0]
	return t.frame.spell(first, min(headRows, first.rows))
}

// HoldsNumbers reports whether a column's type, or else its first rows, suit values.
func (t *Table) HoldsNumbers(column int) bool {
	if t.frame != nil {
		return t.frame.columns[column].kind.isNumber()
	}
	return !slices.ContainsFunc(t.Head, func(row Row) bool {
		return column >= len(row.Cells) || !row.value(column).kind.isNumber() && IsText(row.Cells[column])
	})
}

// headOf copies the first rows.
func headOf(rows iter.Seq2[Row, error]) ([]Row, error) {
	var head []Row
	for row, err := range rows {
		if err != nil || len(head) == headRows {
			return head, err
		}
		head = append(head, row.clone())
	}
	return head, nil
}

// List spells the first few of some names, for a message.
func List(names []string) string {
	const most = 12
	var shown []string
	for _, name := range names[:min(most, len(names))] {
		shown = append(shown, fmt.Sprintf("%.40q", name))
	}
	if len(names) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(shown, ", ")
}
