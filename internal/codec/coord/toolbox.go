package coord

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func isKeyword(word string) bool {
	word = strings.ToLower(word)
	return word == "tensor" || word == "sptensor" || word == "ktensor" || isMatrix(word)
}

func isMatrix(keyword string) bool { return keyword == "matrix" || keyword == "facmatrix" }

// toolboxBases are the words that GenTen allows after the keyword.
var toolboxBases = map[string]model.IndexBase{
	"indices-start-at-zero": model.FromZero,
	"indices-start-at-one":  model.FromOne,
}

// toolboxHeader is the three lines that begin a file or a factor.
type toolboxHeader struct {
	keyword string
	base    model.IndexBase
	shape   []int
}

func (r *reader) toolboxHeader(what string) (h toolboxHeader, err error) {
	words, err := r.next(what)
	if err != nil {
		return h, err
	}
	h.keyword = strings.ToLower(words[0])
	if !isKeyword(h.keyword) {
		return h, r.errorf("%s should start here, not %.40q", what, words[0])
	}
	for _, word := range words[1:] {
		h.base = toolboxBases[word]
		if h.base == "" {
			return h, r.errorf("%.40q cannot follow %s", word, h.keyword)
		}
	}
	order, err := r.counts(1, "the number of modes")
	if err != nil {
		return h, err
	}
	if isMatrix(h.keyword) && order[0] != 2 {
		return h, r.errorf("a matrix has 2 modes, not %d", order[0])
	}
	h.shape, err = r.shape(order[0])
	return h, err
}

func (r *reader) toolbox() (*File, error) {
	h, err := r.toolboxHeader("the keyword")
	if err != nil {
		return nil, err
	}
	f := &File{Format: Toolbox, Shape: h.shape}
	switch h.keyword {
	case "sptensor":
		return r.sptensor(h)
	case "ktensor":
		f.Model, err = r.ktensor(h.shape)
	case "tensor":
		f.Dense, err = r.columnMajor(h.shape)
	default:
		f.Dense, err = r.matrix(h.shape)
	}
	return f, err
}

func (r *reader) sptensor(h toolboxHeader) (*File, error) {
	count, err := r.counts(1, "the number of entries")
	if err != nil {
		return nil, err
	}
	e, err := r.entries(layout{len(h.shape), true})
	if err != nil {
		return nil, err
	}
	if err := e.expect(float64(count[0])); err != nil {
		return nil, err
	}
	return r.listed(Toolbox, e, h.base, h.shape)
}

// matrix reads a row on each line, as GenTen writes, or else a value on each
// line, by columns, as Tensor Toolbox does.
func (r *reader) matrix(shape []int) (*tensor.Dense, error) {
	words, err := r.peek()
	if err != nil {
		return nil, err
	}
	if len(words) <= 1 {
		return r.columnMajor(shape)
	}
	values, err := r.rows(shape, "the matrix", parseValue)
	if err != nil {
		return nil, err
	}
	if err := r.end(); err != nil {
		return nil, err
	}
	return tensor.NewDense(shape, values)
}

// rows reads a matrix that has a row on each line.
func (r *reader) rows(shape []int, what string, parse func(string) (float64, error)) (values []float64, err error) {
	for i := 0; i < shape[0] && err == nil; i++ {
		values, err = numbers(r.lines, values, shape[1], "row "+strconv.Itoa(i+1)+" of "+what, parse)
	}
	return values, err
}

func (r *reader) ktensor(shape []int) (*model.Model, error) {
	rank, err := r.counts(1, "the rank")
	if err != nil {
		return nil, err
	}
	if rank[0] < 1 || rank[0] > model.MaxRank {
		return nil, r.errorf("the rank is %d, outside 1 to %d", rank[0], model.MaxRank)
	}
	m := &model.Model{Kind: model.CP, Axes: make([]tensor.Axis, len(shape))}
	m.Weights, err = numbers(r.lines, nil, rank[0], "the weights", parseFinite)
	if err != nil {
		return nil, err
	}
	for mode, size := range shape {
		what, want := fmt.Sprintf("factor %d", mode+1), []int{size, rank[0]}
		h, err := r.toolboxHeader(what)
		if err != nil {
			return nil, err
		}
		if !slices.Equal(h.shape, want) {
			return nil, r.errorf("%s is %s, but should be %s",
				what, tensor.FormatShape(h.shape), tensor.FormatShape(want))
		}
		values, err := r.rows(want, what, parseFinite)
		if err != nil {
			return nil, err
		}
		m.Factors = append(m.Factors, mat.NewDense(size, rank[0], values))
	}
	return m, r.end()
}

// WriteToolbox writes x as a tensor or an sptensor, with indices from 1.
func WriteToolbox(to io.Writer, x tensor.Tensor) error {
	w := &writer{to: to}
	if dense, ok := x.(*tensor.Dense); ok {
		w.toolboxHeader("tensor", x.Shape())
		w.columnMajor(dense)
	} else {
		w.toolboxHeader("sptensor", x.Shape())
		w.line(len(x.Values()))
		w.entries(x, 1)
	}
	return w.err
}

// WriteKtensor writes the weights and factors of a CP or NMF model.
func WriteKtensor(to io.Writer, m *model.Model) error {
	w := &writer{to: to}
	w.toolboxHeader("ktensor", m.Shape())
	w.line(len(m.Weights))
	w.rows(1, len(m.Weights), func(text []byte, _ int) []byte { return appendValues(text, m.Weights...) })
	for _, factor := range m.Factors {
		rows, rank := factor.Dims()
		w.toolboxHeader("matrix", []int{rows, rank})
		w.rows(rows, rank, func(text []byte, i int) []byte { return appendValues(text, factor.RawRowView(i)...) })
	}
	return w.err
}

func (w *writer) toolboxHeader(keyword string, shape []int) {
	w.line(keyword)
	w.line(len(shape))
	w.sizes(shape)
}
