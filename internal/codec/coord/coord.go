// Package coord reads and writes the field's text formats: FROSTT, Tensor
// Toolbox text with GenTen's dialect, and Matrix Market.
//
// Each is a short header and then a line for each entry, so one parallel
// parser serves all three.
package coord

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Format names a text format.
type Format string

// The formats.
const (
	FROSTT       Format = "tns"
	Toolbox      Format = "ttb-text"
	MatrixMarket Format = "mtx"
)

// Options say how to read a file.
type Options struct {
	// Base is the first index. If it is empty, that is what the file states,
	// else Inherited, else 0 if any index is 0, else 1.
	Base, Inherited model.IndexBase
	// Shape gives the sizes of a FROSTT file.
	Shape []int
	// Threads is one for each CPU by default.
	Threads int
	// Whole, if not nil, is all of the text. Its lines are counted first, so
	// that entries go straight to their place; a stream's are moved once.
	Whole *io.SectionReader
}

// A File is what a text file holds: a Model, or Dense, or else Cells.
type File struct {
	Format Format
	Model  *model.Model
	Dense  *tensor.Dense

	// Cells count from 0. They are in the file's order, repeats included.
	Cells tensor.Cells
	Shape []int
	// Inferred is whether Shape is merely the reach of the indices.
	Inferred bool
	Base     model.IndexBase
	// Observed is whether the file says that unlisted cells are missing.
	Observed bool
}

type reader struct {
	*lines
	Options
}

// Read reads a file in any of the formats, which it tells by the first word.
func Read(text io.Reader, opts Options) (*File, error) {
	return newReader(text, opts).read()
}

func (r *reader) read() (*File, error) {
	words, err := r.peek()
	switch {
	case err != nil:
		return nil, err
	case len(r.comments) > 0 && isBanner(r.comments[0]):
		return r.matrixMarket()
	case len(words) > 0 && isKeyword(words[0]):
		return r.toolbox()
	}
	return r.frostt(words)
}

// Detect returns the format of a file that begins with head, if it has a
// header by which to know it. FROSTT has none.
func Detect(head []byte) (format Format, ok bool) {
	for line := range strings.Lines(string(head)) {
		if isBanner(line) {
			return MatrixMarket, true
		}
		if words := split([]byte(line)); len(words) > 0 {
			return Toolbox, isKeyword(words[0]) && (len(words) == 1 || toolboxBases[words[1]] != "")
		}
	}
	return "", false
}

// ResemblesFROSTT reports whether the first line of data in head is an entry.
func ResemblesFROSTT(head []byte) bool {
	words, _ := newReader(bytes.NewReader(head), Options{}).peek()
	if len(words) < 3 || len(words) > tensor.MaxOrder+1 {
		return false
	}
	_, err := parseValue(words[len(words)-1])
	return err == nil && !slices.ContainsFunc(words[:len(words)-1], func(word string) bool {
		_, err := parseWhole(word, tensor.MaxSize)
		return err != nil
	})
}

// ReadCells reads a list of cells in a tensor of opts.Shape, a line for each.
// The lines may all end in a value.
func ReadCells(text io.Reader, opts Options) (*File, error) {
	r := newReader(text, opts)
	words, err := r.peek()
	if err != nil {
		return nil, err
	}
	if len(words) > 0 && len(words) == len(opts.Shape) && !isKeyword(words[0]) &&
		!slices.ContainsFunc(r.comments, isBanner) {
		e, err := r.entries(layout{order: len(words)})
		if err != nil {
			return nil, err
		}
		return r.listed(FROSTT, e, "", nil)
	}
	return r.read()
}

// listed completes a file of cells, given the base and shape that its header
// declares, if any.
func (r *reader) listed(format Format, e *entries, base model.IndexBase, shape []int) (*File, error) {
	notes, err := parseNotes(r.comments)
	if err != nil {
		return nil, err
	}
	for _, other := range [][]int{r.Shape, notes.shape} {
		if shape == nil && len(other) > 0 {
			shape = slices.Clone(other)
		}
	}
	f := &File{Format: format, Cells: e.Cells, Inferred: shape == nil, Observed: notes.observed}
	f.Base, f.Shape, err = e.settle(cmp.Or(r.Base, notes.base, base, r.Inherited), shape)
	return f, err
}

// values reads the rest of the file as n values, one on each line.
func (r *reader) values(n float64) ([]float64, error) {
	e, err := r.entries(layout{valued: true})
	if err != nil {
		return nil, err
	}
	return e.Values, e.expect(n)
}

// shape reads the sizes of order modes.
func (r *reader) shape(order int) ([]int, error) {
	if order < 1 || order > tensor.MaxOrder {
		return nil, r.errorf("a tensor has 1 to %d modes, not %d", tensor.MaxOrder, order)
	}
	shape, err := r.counts(order, "the sizes")
	if err != nil {
		return nil, err
	}
	if err := tensor.CheckShape(shape); err != nil {
		return nil, atLine(r.number, err)
	}
	return shape, nil
}

// columnMajor reads the rest of the file as a tensor's cells, first index
// fastest.
func (r *reader) columnMajor(shape []int) (*tensor.Dense, error) {
	values, err := r.values(tensor.Size(shape))
	if err != nil {
		return nil, err
	}
	byColumns := rawarray.Layout{
		Type:        rawarray.Float64,
		BigEndian:   rawarray.HostIsBigEndian,
		ColumnMajor: true,
		Shape:       shape,
	}
	stored := memory.Bytes(values)
	values, err = byColumns.ReadAt(io.NewSectionReader(bytes.NewReader(stored), 0, int64(len(stored))), 0, r.Threads)
	if err != nil {
		return nil, err
	}
	memory.Release(stored)
	return tensor.NewDense(shape, values)
}
