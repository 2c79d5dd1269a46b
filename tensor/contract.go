package tensor

import (
	"iter"
	"slices"
)

// contractSparse sums the product of x and y over x's last and y's first shared
// modes, into a sparse tensor with f's shape and axes.
func contractSparse(f frame, x, y Tensor, shared int) (Tensor, error) {
	a, err := ToSparse(x)
	if err != nil {
		return nil, err
	}
	b, err := ToSparse(y)
	if err != nil {
		return nil, err
	}
	c, err := newContraction(a, b, shared)
	if err != nil {
		return nil, err
	}
	n := float64(a.cells.Len()) * float64(b.cells.Len())
	if shared > 0 {
		n = 0
		for range c.all() {
			n++
		}
	}
	cells, err := NewCells(len(f.shape), n)
	if err != nil {
		return nil, err
	}
	for index, v := range c.all() {
		cells.Append(index, v)
	}
	return listedLike(a, f, cells)
}

// A contraction is a product of sparse matrices, taken row by row (Gustavson
// 1978), in which a row, a column and the index summed over may each span any
// number of modes.
type contraction struct {
	rows, links Cells // x's kept modes, and its shared modes with its values
	y           Cells // y's shared modes, with its values
	columns     Cells // the distinct positions in y's kept modes
	columnOf    []int // of each of y's cells
}

func newContraction(x, y *Sparse, shared int) (*contraction, error) {
	kept := len(x.shape) - shared
	c := &contraction{
		rows:     Cells{Index: x.cells.Index[:kept]},
		links:    Cells{x.cells.Index[kept:], x.cells.Values},
		y:        Cells{y.cells.Index[:shared], y.cells.Values},
		columnOf: make([]int, y.cells.Len()),
	}
	if shared == len(y.shape) {
		return c, nil
	}
	positions := Cells{y.cells.Index[shared:], y.cells.Values}
	var err error
	c.columns, err = positions.copyWithRoom(0)
	if err != nil {
		return nil, err
	}
	if _, err := c.columns.Merge(y.shape[shared:], First); err != nil {
		return nil, err
	}
	index := make([]int, len(positions.Index))
	for e := range c.columnOf {
		c.columnOf[e], _ = c.columns.find(positions.At(e, index))
	}
	return c, nil
}

// all yields the product's cells in row-major order.
func (c *contraction) all() iter.Seq2[[]int, float64] {
	return func(yield func([]int, float64) bool) {
		sums := make([]float64, max(1, c.columns.Len()))
		index := make([]int, len(c.rows.Index)+len(c.columns.Index))
		link := make([]int, len(c.links.Index))
		var touched []int
		for e, v := range c.links.Values {
			first, found := c.y.find(c.links.At(e, link))
			for k := first; found && k < len(c.y.Values) && (k == first || c.y.repeats(k)); k++ {
				column := c.columnOf[k]
				if sums[column] == 0 {
					touched = append(touched, column)
				}
				sums[column] += v * c.y.Values[k]
			}
			if e+1 < len(c.links.Values) && c.rows.repeats(e+1) {
				continue
			}
			c.rows.At(e, index)
			slices.Sort(touched)
			for _, column := range slices.Compact(touched) {
				c.columns.At(column, index[len(c.rows.Index):])
				if !yield(index, sums[column]) {
					return
				}
				sums[column] = 0
			}
			touched = touched[:0]
		}
	}
}

// repeats reports whether cell e has the position of the one before.
func (c Cells) repeats(e int) bool {
	return !slices.ContainsFunc(c.Index, func(index []int32) bool { return index[e] != index[e-1] })
}
