package coord

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/tensor"
)

// A writer writes lines of numbers. Its first error comes out of Flush.
type writer struct{ *bufio.Writer }

func newWriter(w io.Writer) writer { return writer{bufio.NewWriterSize(w, blockSize)} }

// line writes words with spaces between them.
func (w writer) line(words ...any) { _, _ = fmt.Fprintln(w, words...) }

func (w writer) sizes(shape []int) { w.line(strings.Trim(fmt.Sprint(shape), "[]")) }

// entry writes indices that count from first, and then values, each in the
// fewest digits that read back exactly.
func (w writer) entry(index []int, first int, values ...float64) {
	line := w.AvailableBuffer()
	for _, i := range index {
		line = append(strconv.AppendInt(line, int64(i+first), 10), ' ')
	}
	for _, v := range values {
		line = append(strconv.AppendFloat(line, v, 'g', -1, 64), ' ')
	}
	line[len(line)-1] = '\n'
	_, _ = w.Write(line)
}

func (w writer) entries(cells iter.Seq2[[]int, float64], first int) {
	for index, value := range cells {
		w.entry(index, first, value)
	}
}

// columnMajor writes a value on each line, first index fastest.
func (w writer) columnMajor(x *tensor.Dense) {
	values := x.Values()
	for _, place := range columnOrder(x.Shape()) {
		w.entry(nil, 0, values[place])
	}
}

func isObserved(x tensor.Tensor) bool {
	_, ok := x.(*tensor.Observed)
	return ok
}
