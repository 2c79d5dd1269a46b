package tensor

import (
	"fmt"
	"iter"
	"slices"
	"sort"

	"github.com/polyad-go/polyad/internal/base/memory"
)

// Cells is a list of positions, with or without values: cell e is at
// (Index[0][e], Index[1][e], …). In cells to be predicted, an index of [Unseen]
// stands for a label that the model does not know.
type Cells struct {
	Index  [][]int32
	Values []float64
}

// Unseen is the index of a label that a model was not fitted on.
const Unseen = -1

// NewCells returns an empty list with room for n cells of that order, if they
// fit in memory. N is a float so that products of sizes cannot overflow.
func NewCells(order int, n float64) (Cells, error) {
	if err := memory.Check(fmt.Sprintf("a list of %.0f entries", n), n*float64(4*order+8)); err != nil {
		return Cells{}, err
	}
	c := Cells{Values: memory.Make[float64](int(n))[:0]}
	for range order {
		c.Index = append(c.Index, memory.Make[int32](int(n))[:0])
	}
	return c, nil
}

// copyWithRoom returns a copy with room for extra cells more.
func (c Cells) copyWithRoom(extra float64) (Cells, error) {
	d, err := NewCells(len(c.Index), float64(c.Len())+extra)
	if err != nil {
		return Cells{}, err
	}
	for mode, indices := range c.Index {
		d.Index[mode] = append(d.Index[mode], indices...)
	}
	d.Values = append(d.Values, c.Values...)
	return d, nil
}

// Append adds a cell.
func (c *Cells) Append(index []int, value float64) {
	for mode, i := range index {
		c.Index[mode] = append(c.Index[mode], int32(i))
	}
	c.Values = append(c.Values, value)
}

// At fills index with the position of cell e, and returns it.
func (c Cells) At(e int, index []int) []int {
	for mode, indices := range c.Index {
		index[mode] = int(indices[e])
	}
	return index
}

// Len returns the number of cells.
func (c Cells) Len() int {
	if len(c.Index) == 0 {
		return 0
	}
	return len(c.Index[0])
}

// All yields the cells in order. It reuses the index slice.
func (c Cells) All() iter.Seq2[[]int, float64] {
	return func(yield func([]int, float64) bool) {
		index := make([]int, len(c.Index))
		for e, value := range c.Values {
			if !yield(c.At(e, index), value) {
				return
			}
		}
	}
}

// Filter returns a copy of the cells that are wanted, at the indices that wanted leaves them.
func (c Cells) Filter(wanted func(index []int, value float64) bool) Cells {
	kept := Cells{Index: make([][]int32, len(c.Index))}
	for index, value := range c.All() {
		if wanted(index, value) {
			kept.Append(index, value)
		}
	}
	return kept
}

// CheckIndices returns an error unless every index lies within shape or is
// [Unseen]. It ignores the values.
func (c Cells) CheckIndices(shape []int) error { return c.checkIndices(shape, Unseen) }

// check returns an error unless every cell has a value and lies within shape.
func (c Cells) check(shape []int) error {
	if err := c.checkIndices(shape, 0); err != nil {
		return err
	}
	if len(c.Values) != c.Len() {
		return fmt.Errorf("there are %d values for %d cells", len(c.Values), c.Len())
	}
	return nil
}

func (c Cells) checkIndices(shape []int, least int32) error {
	if len(c.Index) != len(shape) {
		return fmt.Errorf("the cells have %d indices each, but there are %d modes", len(c.Index), len(shape))
	}
	for mode, indices := range c.Index {
		if len(indices) != c.Len() {
			return fmt.Errorf("mode %d has %d indices for %d cells", mode+1, len(indices), c.Len())
		}
		size := shape[mode]
		e := firstIn(len(indices), func(lo, hi int) int {
			return slices.IndexFunc(indices[lo:hi], func(i int32) bool { return i < least || int(i) >= size })
		})
		if e >= 0 {
			return fmt.Errorf("entry %d has index %d in mode %d, outside 1 to %d", e+1, int(indices[e])+1, mode+1, size)
		}
	}
	return nil
}

// find returns the first place of a position among sorted cells.
func (c Cells) find(index []int) (int, bool) {
	return sort.Find(len(c.Values), func(e int) int {
		for mode, i := range index {
			if d := i - int(c.Index[mode][e]); d != 0 {
				return d
			}
		}
		return 0
	})
}
