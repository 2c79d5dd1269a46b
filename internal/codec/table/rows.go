package table

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/base/spell"
)

// A Row is one record, with no space round its cells.
type Row struct {
	Line  int // of the file or sheet, from 1
	Cells []string
	// values is nil for text, and otherwise has the value of each cell.
	values []value
}

func (r Row) value(column int) value {
	if len(r.values) != len(r.Cells) { // the row is text, or a caller has cut its cells
		return value{}
	}
	return r.values[column]
}

func (r Row) clone() Row { return Row{r.Line, slices.Clone(r.Cells), slices.Clone(r.values)} }

// widen adds blank cells to a row that has values, until it has that many.
func (r *Row) widen(width int) {
	if more := width - len(r.Cells); more > 0 {
		r.Cells = append(r.Cells, make([]string, more)...)
		r.values = append(r.values, make([]value, more)...)
	}
}

// Filled returns the row's cells up to the last that is not blank.
func (r Row) Filled() []string { return r.Cells[:extent(r.Cells)] }

// extent counts the cells up to the last that is not blank.
func extent(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}

// bytes returns about how much memory it takes to keep the row in a growing list.
func (r Row) bytes() float64 {
	n := 64 + 32*len(r.Cells)
	for _, cell := range r.Cells {
		n += len(cell)
	}
	return float64(n)
}

// A source is a file in one of the formats.
type source interface {
	// next returns the next batch, or io.EOF. The batch may keep its text in buffer.
	next(buffer *[]byte) (batch, error)
	// mostRows bounds the number of rows of that width, or is 0 if it cannot.
	mostRows(width int, p *pool.Pool) int
}

// A batch is a run of rows that one thread can read on its own, and read again.
type batch interface {
	// rows yields those that are not blank. It may reuse the cells' slice.
	rows(yield func(Row, error) bool)
	// gather is the quicker way to read them all.
	gather(*gatherer) error
	mostRows(width int) int
}

// heldRows is a batch of rows with values, all of one length.
type heldRows []Row

func (b heldRows) rows(yield func(Row, error) bool) {
	for _, row := range b {
		if extent(row.Cells) > 0 && !yield(row, nil) {
			return
		}
	}
}

func (b heldRows) gather(g *gatherer) error {
	for _, row := range b {
		if err := g.add(row); err != nil {
			return err
		}
	}
	return nil
}

func (b heldRows) mostRows(int) int { return len(b) }

// A heldSource yields one batch.
type heldSource struct{ rows heldRows }

func (s *heldSource) next(*[]byte) (batch, error) {
	rows := s.rows
	s.rows = nil
	if rows == nil {
		return nil, io.EOF
	}
	return rows, nil
}

func (*heldSource) mostRows(int, *pool.Pool) int { return 0 }

func (t *Table) nextBatch(buffer *[]byte) (batch, error) {
	if b := t.first; b != nil {
		t.first = nil
		t.named = t.Header != nil && textOnly(t.Header)
		return b, nil
	}
	return t.source.next(buffer)
}

// notAvailable stands for the words of Options.Missing. Unlike NA, it is nobody's name.
const notAvailable = "#N/A"

func (t *Table) meansMissing(cell string) bool {
	return slices.ContainsFunc(t.options.Missing, func(word string) bool { return strings.EqualFold(word, cell) })
}

// rowsOf yields a batch's rows with the words for no value replaced.
func (t *Table) rowsOf(b batch) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for row, err := range b.rows {
			for j, cell := range row.Cells {
				if t.meansMissing(cell) {
					row.Cells[j] = notAvailable
				}
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

// needsCare reports whether a row with that first cell may be blank, a header, or
// in need of words replaced.
func (t *Table) needsCare(first string) bool {
	return first == "" || t.named && first == t.Header[0] || len(t.options.Missing) > 0
}

// admit reports whether a row is data. Blank rows are not, nor are titles and the
// headers of files joined end to end.
func (t *Table) admit(row Row) (isData bool, err error) {
	if extent(row.Cells) == 0 || row.Line < t.start {
		return false, nil
	}
	if err := t.checkWidth(row); err != nil {
		return false, err
	}
	return !t.named || !slices.Equal(row.Cells[:t.Width], t.Header), nil
}

func (t *Table) checkWidth(row Row) error {
	if len(row.Cells) < t.Width || extent(row.Cells) > t.Width {
		return t.widthError(row)
	}
	return nil
}

func (t *Table) widthError(row Row) error {
	return fmt.Errorf("line %d has %s, but the table has %d", row.Line, spell.Count(len(row.Cells), "column"), t.Width)
}

// Rows yields the rows of data in order, each Width cells long. It reuses the
// cells' slice, and stops after an error.
func (t *Table) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		var held memory.Growth
		for row, err := range t.allRows {
			isData := false
			if err == nil {
				err = held.Add(restOfTable, row.bytes())
			}
			if err == nil {
				isData, err = t.admit(row)
			}
			if err != nil {
				yield(Row{}, err)
				return
			}
			if isData && !yield(Row{row.Line, row.Cells[:t.Width], sliceIfAny(row.values, 0, t.Width)}, nil) {
				return
			}
		}
	}
}

// AllRows returns the rows of data, for a table that is small enough to hold as text.
func (t *Table) AllRows() (rows []Row, err error) {
	for row, err := range t.Rows() {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row.clone())
	}
	return rows, t.checkCount(len(rows))
}

// Texts returns a column of rows as text.
func Texts(rows []Row, column int) ([]string, error) {
	cells := make([]string, len(rows))
	for i, row := range rows {
		cells[i] = Canonical(row.Cells[column])
		if err := row.value(column).check(cells[i]); err != nil {
			return nil, err
		}
	}
	return cells, nil
}

// Numbers returns a column of rows as numbers. A missing value is NaN.
func (t *Table) Numbers(rows []Row, column int) (numbers []float64, err error) {
	parser := t.numberParser()
	numbers = make([]float64, len(rows))
	for i, row := range rows {
		numbers[i], err = parser.parse(row.Cells[column], row.value(column), row.Line)
		if err != nil {
			return nil, t.cellError(row.Line, column, err)
		}
	}
	return numbers, parser.settle(t.separator)
}

// SettledTexts is [Texts], but respells a number such as 1,234 if [Number] would read it otherwise
// than its column of numbers or the option Decimal does.
func (t *Table) SettledTexts(rows []Row, column int) ([]string, error) {
	cells, err := Texts(rows, column)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(cells, IsText) {
		return cells, nil
	}
	values, err := t.Numbers(rows, column)
	if err != nil {
		return nil, err
	}
	for i, value := range values {
		if alone, ok := Number(cells[i]); ok && alone != value && strings.ContainsAny(cells[i], ",.") {
			cells[i] = string(appendNumber(nil, value))
		}
	}
	return cells, nil
}

// allRows yields the rows that are not blank, whatever they hold.
func (t *Table) allRows(yield func(Row, error) bool) {
	var buffer []byte
	for {
		b, err := t.nextBatch(&buffer)
		if err != nil {
			if !errors.Is(err, io.EOF) {
				yield(Row{}, err)
			}
			return
		}
		for row, err := range t.rowsOf(b) {
			if !yield(row, err) {
				return
			}
		}
	}
}
