package tensorio

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// A savedSheet is one sheet of a model, held whole.
type savedSheet struct {
	name   string // for messages
	header []string
	rows   []table.Row
	// err names the first cell that should have been a number.
	err error
}

func readSheet(r io.Reader, name string, o table.Options) (*savedSheet, error) {
	o.Header = table.Yes
	t, err := table.Open(r, o)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	s := &savedSheet{name: name, header: t.Header}
	for row, err := range t.Rows() {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		s.rows = append(s.rows, table.Row{Line: row.Line, Cells: slices.Clone(row.Cells)})
	}
	if len(s.rows) == 0 || len(s.header) != t.Width {
		return nil, fmt.Errorf("%s needs a header and rows", name)
	}
	return s, nil
}

// find returns the place of the last column of that name, or 0, which is that
// of the labels, if there is none.
func (s *savedSheet) find(column string) int {
	for j, name := range slices.Backward(s.header) {
		if table.SameName(name, column) {
			return j
		}
	}
	return 0
}

// cell returns "" for a column that is not there.
func (s *savedSheet) cell(column string, row int) string {
	if j := s.find(column); table.SameName(s.header[j], column) {
		return s.rows[row].Cells[j]
	}
	return ""
}

// text and numbers return a column other than the first, or nil.
func (s *savedSheet) text(column string) []string {
	if j := s.find(column); j > 0 {
		return s.textAt(j)
	}
	return nil
}

func (s *savedSheet) numbers(column string) []float64 {
	if j := s.find(column); j > 0 {
		return s.numbersAt(j)
	}
	return nil
}

func (s *savedSheet) textAt(column int) []string {
	cells := make([]string, len(s.rows))
	for i, row := range s.rows {
		cells[i] = row.Cells[column]
	}
	return cells
}

// numbersAt returns columns in row-major order.
func (s *savedSheet) numbersAt(columns ...int) []float64 {
	numbers := make([]float64, 0, len(s.rows)*len(columns))
	for _, row := range s.rows {
		for _, j := range columns {
			number, ok := table.Number(row.Cells[j])
			numbers = append(numbers, number)
			if !ok && s.err == nil {
				s.err = fmt.Errorf("%s, line %d: %q in %s is not a number", s.name, row.Line, row.Cells[j], s.header[j])
			}
		}
	}
	return numbers
}

// checkOrder returns an error unless the first columns count through an array
// of that shape, as they do until somebody sorts the sheet.
func (s *savedSheet) checkOrder(shape ...int) error {
	if size := tensor.Size(shape); float64(len(s.rows)) != size || len(s.header) <= len(shape) {
		return fmt.Errorf("%s should have %.0f rows of %d cells, not %d of %d",
			s.name, size, len(shape)+1, len(s.rows), len(s.header))
	}
	for i, row := range s.rows {
		for mode, size := range slices.Backward(shape) {
			if row.Cells[mode] != strconv.Itoa(i%size+1) {
				return fmt.Errorf("%s, line %d: the rows are out of order; sort them by %s",
					s.name, row.Line, table.List(s.header[:len(shape)]))
			}
			i /= size
		}
	}
	return nil
}
