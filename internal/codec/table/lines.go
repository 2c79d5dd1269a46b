package table

import (
	"cmp"
	"fmt"
	"io"

	"github.com/polyad-go/polyad/internal/base/memory"
)

// Lines holds all rows of a file that is not a table throughout, such as an
// instrument's export with its settings above the numbers and its log below.
type Lines struct {
	// Rows holds the rows that are not blank. Their lengths may differ.
	Rows []Row

	parser    numberParser
	separator string
}

// ReadLines reads text or a workbook, whole.
func ReadLines(r io.Reader, o Options) (*Lines, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	t := &Table{options: o}
	var err error
	if o.Format == Excel {
		t.source, err = t.openExcel(r)
	} else {
		t.source, err = t.chunk(r, separatorOfNumbers)
	}
	if err != nil {
		return nil, err
	}
	l := &Lines{parser: t.numberParser(), separator: t.separator}
	var held memory.Growth
	for row, err := range t.allRows {
		if err := cmp.Or(err, held.Add(restOfTable, row.bytes())); err != nil {
			return nil, err
		}
		l.Rows = append(l.Rows, row.clone())
	}
	return l, nil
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
			value, err := l.parser.parse(cell, row.value(column), row.Line)
			if err != nil {
				return nil, fmt.Errorf("%w; if it stands for no value, give it to `missing`",
					t.cellError(row.Line, column, err))
			}
			values = append(values, value)
		}
	}
	l.parser.sawWhole = false // whole wavelengths say nothing of the values beside them
	return values, l.parser.settle(l.separator)
}

// CountNumbers counts the cells that hold a number.
func CountNumbers(cells []string) (n int) {
	for _, cell := range cells {
		if isNumber(cell) {
			n++
		}
	}
	return n
}
