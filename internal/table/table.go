// Package table reads and writes rows and columns as delimited text, Excel
// workbooks and Parquet.
//
// Every format is first turned into rows of text, so that titles, headers,
// numbers, labels and times are understood in one way. [Open] looks at the
// first rows. [Table.Rows], [Table.Read] or [Table.Matrix] then reads them all,
// once. Errors name lines and flags, but leave the file's name to the caller.
package table

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/memory"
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
	Sheet     string // by name or number; the first that holds a table by default
	Header    Answer
	RowLabels Answer
	Decimal   string // "point" or "comma"
	DateOrder string // "dmy" or "mdy"
	// Missing lists further words for no value, in any letter case.
	Missing []string
	// Ignore lists the columns that a matrix leaves out, by name or number.
	Ignore []string
	// Phrases says that spaces do not separate columns, as in a list of names.
	Phrases bool
	Threads int
}

func (o Options) check() error {
	for _, c := range [][4]string{
		{"--header", string(o.Header), "yes", "no"},
		{"--row-labels", string(o.RowLabels), "yes", "no"},
		{"--decimal", o.Decimal, "point", "comma"},
		{"--date-order", o.DateOrder, "dmy", "mdy"},
	} {
		if c[1] != "" && c[1] != c[2] && c[1] != c[3] {
			return fmt.Errorf("%s must be %s or %s, not %q", c[0], c[2], c[3], c[1])
		}
	}
	return nil
}

// A Row is one record, with no space round its cells.
type Row struct {
	Line  int // of the file or sheet, from 1
	Cells []string
}

// bytes returns about how much memory it takes to keep the row in a growing list.
func (r Row) bytes() float64 {
	n := 64 + 32*len(r.Cells)
	for _, cell := range r.Cells {
		n += len(cell)
	}
	return float64(n)
}

// A batch is a run of rows that one thread can parse on its own. It can be
// ranged over again, and may reuse the cells' slice from row to row.
type batch = iter.Seq2[Row, error]

// A source returns a table's batches in order, and then io.EOF.
type source func() (batch, error)

// withMissing turns the cells that hold one of the words into NA.
func (next source) withMissing(words []string) source {
	return func() (batch, error) {
		b, err := next()
		return func(yield func(Row, error) bool) {
			for row, err := range b {
				for j, cell := range row.Cells {
					if slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, cell) }) {
						row.Cells[j] = "NA"
					}
				}
				if !yield(row, err) {
					return
				}
			}
		}, err
	}
}

// A Table is a file of rows, open at its start.
type Table struct {
	// Header names the columns. It is nil until a header is found or taken.
	Header []string
	// Head holds the first rows below any title and header.
	Head []Row
	// Width is the number of columns.
	Width int
	// Notes say what was understood, such as which sheet was read.
	Notes []string

	options   Options
	separator byte // 0 unless the table is text
	first     batch
	next      source
	start     int // the line of the first row of data
}

// headRows is how many rows decide the separator, title and header.
const headRows = 200

// Open reads the first rows of a table and skips any title above it.
func Open(r io.Reader, o Options) (*Table, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	t := &Table{options: o}
	open := t.openText
	switch o.Format {
	case Excel:
		open = t.openExcel
	case Parquet:
		open = t.openParquet
	}
	var err error
	if t.next, err = open(r); err != nil {
		return nil, err
	}
	if len(o.Missing) > 0 {
		t.next = t.next.withMissing(o.Missing)
	}
	for len(t.Head) == 0 {
		if t.first, err = t.next(); errors.Is(err, io.EOF) {
			return nil, errNoRows
		} else if err != nil {
			return nil, err
		}
		if t.Head, err = headOf(t.first); err != nil {
			return nil, err
		}
	}
	if t.Header != nil {
		t.Width = len(t.Header)
		return t, nil
	}
	t.skipTitle()
	if o.Header == Yes {
		return t, t.TakeHeader()
	}
	return t, nil
}

var errNoRows = errors.New("the table has no rows of data")

// headOf copies the first rows that are not blank.
func headOf(b batch) ([]Row, error) {
	var head []Row
	for row, err := range b {
		if err != nil || len(head) == headRows {
			return head, err
		}
		if extent(row.Cells) > 0 {
			head = append(head, Row{row.Line, slices.Clone(row.Cells)})
		}
	}
	return head, nil
}

// extent counts the cells up to the last that is not blank.
func extent(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}

// Rows yields the rows of data in order, each Width cells long. It reuses the
// cells' slice, and stops after an error.
func (t *Table) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		var held memory.Growth
		for {
			b, err := t.nextBatch()
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(Row{}, err)
				}
				return
			}
			for row, err := range b {
				if err == nil {
					err = held.Add(restOfTable, row.bytes())
				}
				if !yield(row, err) || err != nil {
					return
				}
			}
		}
	}
}

// nextBatch returns the next rows of data, checked against the table's width.
// Blank rows are left out, and so are the headers of files joined end to end.
func (t *Table) nextBatch() (batch, error) {
	b := t.first
	if t.first = nil; b == nil {
		var err error
		if b, err = t.next(); err != nil {
			return nil, err
		}
	}
	named := t.Header != nil && textOnly(t.Header)
	return func(yield func(Row, error) bool) {
		for row, err := range b {
			if err == nil {
				if extent(row.Cells) == 0 || row.Line < t.start {
					continue
				}
				if len(row.Cells) != t.Width {
					err = t.checkWidth(row)
					row.Cells = row.Cells[:min(t.Width, len(row.Cells))]
				}
				if err == nil && named && slices.Equal(row.Cells, t.Header) {
					continue
				}
			}
			if !yield(row, err) {
				return
			}
		}
	}, nil
}

func (t *Table) checkWidth(row Row) error {
	if len(row.Cells) < t.Width || extent(row.Cells) > t.Width {
		return t.widthError(row)
	}
	return nil
}

func (t *Table) widthError(row Row) error {
	return fmt.Errorf("line %d has %s, but the table has %d", row.Line, Count(len(row.Cells), "column"), t.Width)
}

// batchOf returns rows that are already split as a batch.
func batchOf(rows []Row) batch {
	return func(yield func(Row, error) bool) {
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
	}
}

// Count spells a number of things, as in "1 line" and "2 lines".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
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
