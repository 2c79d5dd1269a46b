package anomaly

import (
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A comparison holds the known cells of data, with what a model expects of them.
type comparison struct {
	model    *model.Model
	data     tensor.Tensor
	cells    tensor.Cells
	expected []float64
	// unlistedZeros says that the other cells, but for the holes, are zero.
	unlistedZeros bool
	holes         tensor.Cells
}

func compare(m *model.Model, x tensor.Tensor, counts bool) (c *comparison, err error) {
	if tensor.Size(x.Shape()) > math.MaxInt64 {
		return nil, fmt.Errorf("the data has %.3g cells, which is too many to search", tensor.Size(x.Shape()))
	}
	c = &comparison{model: m, data: x}
	_, sparse := x.(*tensor.Sparse)
	c.unlistedZeros = sparse && counts && isPlainCP(m)
	if !c.unlistedZeros {
		x, err = tensor.ToObserved(x)
		if err != nil {
			return nil, err
		}
	}
	order := len(x.Shape())
	if err := memory.Check("the residuals", float64(tensor.Len(x))*float64(48+4*order)); err != nil {
		return nil, err
	}
	c.cells, c.holes = splitHoles(x)
	c.expected, err = m.Predict(c.cells)
	return c, err
}

// splitHoles returns the listed cells that have a value, which may be x's own, and those that are missing.
func splitHoles(x tensor.Tensor) (known, holes tensor.Cells) {
	holes.Index = make([][]int32, len(x.Shape()))
	if listed, ok := x.(interface{ Cells() tensor.Cells }); ok && numbers.AllFinite(x.Values()) {
		return listed.Cells(), holes
	}
	known.Index = make([][]int32, len(x.Shape()))
	for index, v := range x.All() {
		if math.IsNaN(v) {
			holes.Append(index, v)
		} else {
			known.Append(index, v)
		}
	}
	return known, holes
}

// isPlainCP reports whether a model is its components and no more, so that it has sums in closed form.
func isPlainCP(m *model.Model) bool {
	return m.Kind.IsCP() && m.Link == model.Identity && m.Preprocessing == nil && m.Draws == nil &&
		m.Mean == 0 && len(m.Offsets) == 0
}

// A partition divides the cells into the places of one kind, such as the fibres along a mode.
type partition struct {
	// shape is the data's, with 1 for the modes that the places span.
	shape   []int
	spanned []int
	// keys holds each place's row-major position in that shape, and places is its inverse.
	keys   []int
	places map[int]int
}

func newPartition(shape []int, spanned ...int) *partition {
	p := &partition{shape: slices.Clone(shape), spanned: spanned, places: map[int]int{}}
	for _, mode := range spanned {
		p.shape[mode] = 1
	}
	return p
}

// add returns the number of the place with a key, which may be new.
func (p *partition) add(key int) int {
	place, known := p.places[key]
	if !known {
		place = len(p.keys)
		p.places[key] = place
		p.keys = append(p.keys, key)
	}
	return place
}

// assign returns the place of each cell.
func (p *partition) assign(cells tensor.Cells) []int {
	places := make([]int, cells.Len())
	for e := range places {
		key := 0
		for mode, size := range p.shape {
			key = key*size + min(int(cells.Index[mode][e]), size-1)
		}
		places[e] = p.add(key)
	}
	return places
}

// sum adds up a value of each cell by place.
func (p *partition) sum(places []int, values []float64) []float64 {
	sums := make([]float64, len(p.keys))
	for e, place := range places {
		sums[place] += values[e]
	}
	return sums
}

func (p *partition) where(place int) []int {
	index := tensor.Unravel(make([]int, len(p.shape)), p.shape, p.keys[place])
	for _, mode := range p.spanned {
		index[mode] = All
	}
	return index
}

func (c *comparison) cell(e int, score float64) Anomaly {
	where := c.cells.At(e, make([]int, len(c.cells.Index)))
	return Anomaly{where, c.cells.Values[e], c.expected[e], score, direction(c.cells.Values[e], c.expected[e])}
}

func direction(observed, expected float64) Reason {
	if observed > expected {
		return High
	}
	return Low
}
