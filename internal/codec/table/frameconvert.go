package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A converter turns the cells of a frame's columns into numbers, times or the codes
// of labels. It serves one thread.
type converter[T any] struct {
	missing T
	// convert returns the cells of a vector whose first is on that line, in spare if it
	// needs room. With an error it returns those before the cell at fault.
	convert func(v *Vector, line int, spare []T) ([]T, error)
	// parsesText says that text must be converted row by row, since a category that no
	// row has must cause no error.
	parsesText bool

	// The runs of a dictionary share a vector, which is converted once.
	last      *Vector
	converted []T
	spare     []T
}

// read fills in a part's rows of a column.
func (c *converter[T]) read(t *Table, p part, column int, into []T) error {
	if t.frame.columns[column].kind == nested {
		return fmt.Errorf("column %.40q holds lists: give each item a row or a column of its own", t.Name(column))
	}
	return p.runs(t.frame.columns[column], func(r Run, row int) (err error) {
		if c.parsesText && r.Type == Text && r.Codes != nil {
			texts := make([]string, len(r.Codes))
			gather(texts, r.Texts, r.Codes, "")
			r = Run{Vector: &Vector{Texts: texts}}
		}
		if r.Vector != c.last {
			line := FirstFrameLine + t.frame.before + p.first + row
			c.spare = slices.Grow(c.spare[:0], r.Len())
			c.converted, err = c.convert(r.Vector, line, c.spare)
			if err != nil {
				c.last = nil
				return t.cellError(line+len(c.converted), column, err)
			}
			c.last = r.Vector
		}
		if r.Codes == nil {
			copy(into[row:], c.converted)
		} else {
			gather(into[row:], c.converted, r.Codes, c.missing)
		}
		return nil
	})
}

// textAt returns a cell as text, which is blank if it is a word for no value.
func (t *Table) textAt(v *Vector, i int) string {
	if v.Type != Text {
		return string(v.appendLabel(nil, i))
	}
	if cell := strings.TrimSpace(v.Texts[i]); !t.meansMissing(cell) {
		return cell
	}
	return ""
}

func (t *Table) numberConverter(parser *numberParser) *converter[float64] {
	convert := func(v *Vector, line int, numbers []float64) ([]float64, error) {
		switch v.Type {
		case Float, Float32:
			return v.Floats, nil
		case Integer, Boolean:
			for _, n := range v.Ints {
				numbers = append(numbers, float64(n))
			}
			return numbers, nil
		}
		for i := range v.Len() {
			number, err := math.NaN(), error(nil)
			if !v.isMissing(i) {
				number, err = parser.parse(t.textAt(v, i), v.value(i), line+i)
			}
			if err != nil {
				return numbers, err
			}
			numbers = append(numbers, number)
		}
		return numbers, nil
	}
	return &converter[float64]{missing: math.NaN(), convert: convert, parsesText: true}
}

func (t *Table) timeConverter(parser *timeParser) *converter[int64] {
	convert := func(v *Vector, line int, times []int64) ([]int64, error) {
		if v.Type == Timestamp {
			return parser.timestamps(v, times), nil
		}
		for i := range v.Len() {
			seconds, err := int64(NoTime), error(nil)
			if !v.isMissing(i) {
				seconds, err = parser.parse(t.textAt(v, i), v.value(i), line+i)
			}
			if err != nil {
				return times, err
			}
			times = append(times, seconds)
		}
		return times, nil
	}
	return &converter[int64]{missing: NoTime, convert: convert, parsesText: true}
}

// labelConverter gives codes of the worker's own.
func (t *Table) labelConverter(w *labelWorker) *converter[int32] {
	w.interner = newInterner()
	b := &block{width: 1}
	convert := func(v *Vector, _ int, codes []int32) (_ []int32, err error) {
		if v.Ordered {
			w.categories = append(w.categories, v)
		}
		for first := 0; first < v.Len() && err == nil; first += blockCells {
			b.text = b.text[:0]
			b.cells = b.cells[:0]
			for i := first; i < min(v.Len(), first+blockCells); i++ {
				if v.Type == Text {
					b.cells = append(b.cells, b.text.add(t.textAt(v, i)))
				} else {
					b.cells = append(b.cells, b.text.end(v.appendLabel(b.text, i)))
				}
			}
			codes, err = w.encode(codes, b, 0)
		}
		return codes, err
	}
	return &converter[int32]{missing: w.blankCode(), convert: convert}
}
