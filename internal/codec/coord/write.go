package coord

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/internal/codec/textio"
	"github.com/polyad-go/polyad/tensor"
)

// A writer writes lines of numbers, up to its first error.
type writer struct {
	to  io.Writer
	err error
}

func (w *writer) Write(text []byte) (n int, _ error) {
	if w.err == nil {
		n, w.err = w.to.Write(text)
	}
	return n, w.err
}

// line writes words with spaces between them.
func (w *writer) line(words ...any) { _, _ = fmt.Fprintln(w, words...) }

func (w *writer) sizes(shape []int) { w.line(strings.Trim(fmt.Sprint(shape), "[]")) }

// rows writes a line for each of n rows, which holds what row appends but for
// its last byte.
func (w *writer) rows(n, width int, row func(text []byte, i int) []byte) {
	_ = textio.WriteLines(w, n, width, func(text []byte, lo, hi int) []byte {
		for i := lo; i < hi; i++ {
			text = row(text, i)
			text[len(text)-1] = '\n'
		}
		return text
	})
}

func appendValues(text []byte, values ...float64) []byte {
	for _, v := range values {
		text = append(textio.AppendFloat(text, v), ' ')
	}
	return text
}

// entries writes the listed cells, with indices that count from first.
func (w *writer) entries(x tensor.Tensor, first int) {
	shape, valueAt := x.Shape(), rawarray.Lookup(x)
	var listed [][]int32
	if x, ok := x.(interface{ Cells() tensor.Cells }); ok {
		listed = x.Cells().Index
	}
	w.rows(tensor.Len(x), len(shape)+1, func(text []byte, e int) []byte {
		var index [tensor.MaxOrder]int
		if listed == nil {
			tensor.Unravel(index[:len(shape)], shape, e)
		}
		for mode, column := range listed {
			index[mode] = int(column[e])
		}
		for _, i := range index[:len(shape)] {
			text = append(strconv.AppendInt(text, int64(i+first), 10), ' ')
		}
		return appendValues(text, valueAt(e))
	})
}

// columnMajor writes a value on each line, first index fastest.
func (w *writer) columnMajor(x *tensor.Dense) {
	for run := range rawarray.Runs(x, true) {
		w.rows(len(run), 1, func(text []byte, e int) []byte { return appendValues(text, run[e]) })
		if w.err != nil {
			return
		}
	}
}

func isObserved(x tensor.Tensor) bool {
	_, ok := x.(*tensor.Observed)
	return ok
}
