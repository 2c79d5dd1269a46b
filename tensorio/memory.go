package tensorio

import (
	"cmp"
	"errors"
	"slices"

	"github.com/polyad-go/polyad/internal/codec/native"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// FromTensor is [Load] for a tensor in memory, which it leaves as it is. The input
// shares its values, unless the options change some.
func FromTensor(x tensor.Tensor, o Options) (*Input, error) {
	c, err := contentsOf(x, o)
	if err != nil {
		return nil, err
	}
	return c.input(memoryFormat, o)
}

// FromModel is [Load] for a model in memory. The input holds a copy.
func FromModel(m *model.Model, o Options) (*Input, error) {
	if err := cmp.Or(o.check(), o.flags().refuse("a model"), native.ValidateStart(m)); err != nil {
		return nil, err
	}
	c := &contents{model: m.Clone()}
	if len(m.Axes) == 0 {
		c.model.Axes = make([]tensor.Axis, len(m.Factors))
	}
	return c.input(memoryFormat, o)
}

// CellsOf is [ReadCells] for a tensor in memory, which it leaves as it is.
func CellsOf(x tensor.Tensor, o Options) (*CellFile, error) {
	c, err := contentsOf(x, o)
	if err != nil {
		return nil, err
	}
	return c.cellFile(o)
}

func (c *contents) cellFile(o Options) (*CellFile, error) {
	if o.Like == nil {
		return nil, errors.New("reading cells needs a model in Options.Like")
	}
	cells := &CellFile{like: o.Like, base: o.Like.IndexBase}
	if err := cells.fromContents(c, o); err != nil {
		return nil, err
	}
	return cells, cells.finish([]string{memoryFormat}, o)
}

const memoryFormat = "in memory"

// contentsOf returns x as if a reader had found it.
func contentsOf(x tensor.Tensor, o Options) (*contents, error) {
	if err := cmp.Or(tensor.Check(x), o.check(), o.flags().refuse("a tensor in memory")); err != nil {
		return nil, err
	}
	switch x := x.(type) {
	case *tensor.Sparse:
		return listedContents(x, x.Cells(), AbsentZero), nil
	case *tensor.Observed:
		return listedContents(x, x.Cells(), AbsentMissing), nil
	}
	cells := x.(*tensor.Dense).Storage()
	if len(o.Missing) > 0 || o.Absent == AbsentZero { // which change values in place
		cells.Float64, cells.Float32 = slices.Clone(cells.Float64), slices.Clone(cells.Float32)
	}
	c, err := storedContents(x.Shape(), cells)
	if err != nil {
		return nil, err
	}
	copy(c.dense.Axes(), x.Axes())
	return c, nil
}

func listedContents(x tensor.Tensor, cells tensor.Cells, absent Absent) *contents {
	return (&Entries{Shape: x.Shape(), Axes: x.Axes(), Cells: cells, Absent: absent}).copy()
}
