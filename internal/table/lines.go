package table

import (
	"errors"
	"io"
	"slices"

	"github.com/polyad-go/polyad/internal/memory"
)

// Lines holds all rows of a file that is not a table throughout, such as an
// instrument's export with its settings above the numbers and its log below.
type Lines struct {
	// Rows holds the rows that are not blank. Their lengths may differ.
	Rows []Row

	parser    numberParser
	separator byte
	held      memory.Growth
}

// ReadLines reads text or a workbook, whole.
func ReadLines(r io.Reader, o Options) (*Lines, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	l := &Lines{parser: numberParser{decimal: o.Decimal}}
	open := func(r io.Reader) (source, error) { return l.openText(r, o.Encoding) }
	if o.Format == Excel {
		open = (&Table{options: o}).openExcel
	}
	next, err := open(r)
	for err == nil {
		var b batch
		if b, err = next(); err == nil {
			err = l.add(b)
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return l, nil
}

// openText takes the separator that sets the most numbers apart. As in
// findSeparator, the earlier ones have the benefit of the doubt.
func (l *Lines) openText(r io.Reader, encoding string) (source, error) {
	r, err := Decode(r, encoding)
	if err != nil {
		return nil, err
	}
	c := &chunker{r: r, line: 1, separator: '\t'}
	if err := c.fill(chunkSize); err != nil {
		return nil, err
	}
	text, most := string(c.buffer), 0
	for _, separator := range []byte("\t;, ") {
		head, _ := headOf(chunk{text, 1, separator}.rows) // an error is met again with the winner
		n := 0
		for _, row := range head {
			n += CountNumbers(row.Cells)
		}
		if 2*n > 3*most {
			c.separator, most = separator, n
		}
	}
	l.separator = c.separator
	return c.next, nil
}

func (l *Lines) add(b batch) error {
	for row, err := range b {
		if err != nil {
			return err
		}
		if extent(row.Cells) == 0 {
			continue
		}
		if err := l.held.Add(restOfTable, row.bytes()); err != nil {
			return err
		}
		l.Rows = append(l.Rows, Row{row.Line, slices.Clone(row.Cells)})
	}
	return nil
}

// Numbers parses the first width cells of each row, in row-major order. A
// missing value is NaN. The rows together settle the decimal mark.
func (l *Lines) Numbers(rows []Row, width int) ([]float64, error) {
	t := Table{Width: width}
	var values []float64
	for _, row := range rows {
		if err := t.checkWidth(row); err != nil {
			return nil, err
		}
		for column, cell := range row.Cells[:width] {
			value, err := l.parser.parse(cell, row.Line)
			if err != nil {
				return nil, t.cellError(row.Line, column, err)
			}
			values = append(values, value)
		}
	}
	return values, l.parser.settle(l.separator)
}

// Filled returns the row's cells up to the last that is not blank.
func (r Row) Filled() []string { return r.Cells[:extent(r.Cells)] }

// CountNumbers counts the cells that hold a number.
func CountNumbers(cells []string) (n int) {
	for _, cell := range cells {
		if isNumber(cell) {
			n++
		}
	}
	return n
}
