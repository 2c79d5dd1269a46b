package table

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// A Kind says what a column holds.
type Kind int

// The kinds of column.
const (
	Labels Kind = iota
	Numbers
	Times
)

// A Field asks for one column. The same column may be asked for twice.
type Field struct {
	Column int
	Kind   Kind
	// Zone is where times given as numbers (UTC if nil) or with an offset (as
	// written if nil) are read off the clock.
	Zone *time.Location
}

// A Column holds the cells of one field, in file order.
type Column struct {
	// Levels holds the distinct labels as typed, in the order of [Unite], and
	// Codes each row's place among them.
	Levels []string
	Codes  []int32
	// Numbers holds each row's number, or NaN if it is missing.
	Numbers []float64
	// Times holds each row's clock time in seconds from the start of 1970, or NoTime.
	Times []int64
	// Numeric says that times were given as numbers, and Undated without a date.
	Numeric, Undated bool
}

// Read parses the given fields of all rows of data.
func (t *Table) Read(fields ...Field) ([]Column, error) {
	uses, rowBytes := make([]use, t.Width), 0
	for _, f := range fields {
		uses[f.Column] = max(uses[f.Column], asNumbers)
		if f.Kind != Numbers {
			uses[f.Column] = asText
		}
		rowBytes += 4
		if f.Kind != Labels {
			rowBytes += 4
		}
	}
	s := t.newScan(uses, rowBytes)
	defer s.Close()
	readers := make([]fieldReader, len(fields))
	for f, field := range fields {
		readers[f] = t.newFieldReader(field, s)
	}
	var lasts []*lastRow
	err := s.run(func(worker, rows int) func(*block) error {
		last, parsers := new(lastRow), make([]fieldParser, len(fields))
		for f, r := range readers {
			parsers[f] = r.reserve(worker, rows)
		}
		lasts = append(lasts, last)
		return func(b *block) error {
			last.see(b)
			return t.parseFields(b, fields, parsers)
		}
	})
	if err := cmp.Or(err, checkLastRow(lasts)); err != nil {
		return nil, err
	}
	columns, errs := make([]Column, len(fields)), make([]error, len(fields))
	s.Run(len(fields), func(f int) { columns[f], errs[f] = readers[f].join() })
	return columns, cmp.Or(errs...)
}

// parseFields returns the error in the earliest row.
func (t *Table) parseFields(b *block, fields []Field, parsers []fieldParser) (first error) {
	earliest := len(b.lines)
	for f, parse := range parsers {
		if row, err := parse(b); err != nil && row < earliest {
			earliest, first = row, t.cellError(b.lines[row], fields[f].Column, err)
		}
	}
	return first
}

// A lastRow is the last of a batch. Its line is 0 if there is none.
type lastRow struct {
	line   int
	totals bool
}

func (l *lastRow) see(b *block) {
	row := len(b.lines) - 1
	*l = lastRow{b.lines[row], IsTotal(b.cell(row, 0)) && slices.Contains(b.row(nil, row), "")}
}

func checkLastRow(lasts []*lastRow) error {
	for _, last := range slices.Backward(lasts) {
		if last.totals {
			return TotalsError(last.line)
		} else if last.line > 0 {
			return nil
		}
	}
	return errNoRows
}

// Numbers parses the cells of a column that Rows has yielded, on those lines. A
// missing value is NaN.
func (t *Table) Numbers(column int, cells []string, lines []int) (values []float64, err error) {
	parser := numberParser{decimal: t.options.Decimal}
	values = make([]float64, len(cells))
	for i, cell := range cells {
		values[i], err = parser.parse(cell, lines[i])
		if err != nil {
			return nil, t.cellError(lines[i], column, err)
		}
	}
	return values, parser.settle(t.separator)
}

// IsTotal reports whether a label is a usual word for a row of totals.
func IsTotal(label string) bool {
	return slices.Contains([]string{"total", "totals", "grandtotal", "sum"}, fold(label))
}

// TotalsError refuses a row of totals.
func TotalsError(line int) error {
	return fmt.Errorf("line %d holds totals, which would be counted as data: delete it", line)
}
