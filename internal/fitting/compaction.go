package fitting

import (
	"slices"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A Compaction says which rows of each factor the engine has. It leaves out other
// processes' rows, and the slices that list no entry, so that they cost nothing in a
// sweep. The zero value leaves out none.
type Compaction struct {
	whole    []int
	split    *group.Split
	kept     [][]int
	renumber [][]int32
	// touched holds, for a mode whose rows have owners, how many rows the entries count.
	touched []int
}

// worthCompacting is how many empty slices a mode must have.
const worthCompacting = 256

// Compact returns the compaction of the data. Empty slices go from those modes that
// allow it and gain by it.
func (d *Data) Compact(p *pool.Pool, allows func(mode int) bool) Compaction {
	shape := d.Shape()
	c := Compaction{
		whole:    d.WholeShape(),
		split:    d.Split,
		kept:     make([][]int, len(shape)),
		renumber: make([][]int32, len(shape)),
	}
	x, listed := d.Tensor.(Listed)
	used := make([][]float64, len(shape))
	p.Run(len(shape), func(mode int) {
		if listed && c.whole[mode] > worthCompacting && allows(mode) {
			used[mode] = usedSlices(x.Cells().Index[mode], shape[mode])
		}
	})
	for mode, size := range shape {
		first := 0
		if d.Split.Cuts(mode) {
			first = d.Split.First
			for i := range size {
				c.kept[mode] = append(c.kept[mode], first+i)
			}
		}
		if used[mode] != nil {
			c.dropEmpty(mode, first, d.Split.OverData(mode).Max(used[mode]))
		}
	}
	return c
}

// usedSlices returns 1 for each slice that an index names, and 0 for the others.
func usedSlices(index []int32, size int) []float64 {
	marks := make([]float64, size)
	for _, i := range index {
		marks[i] = 1
	}
	return marks
}

func (c Compaction) dropEmpty(mode, first int, used []float64) {
	var kept []int
	renumber := make([]int32, len(used))
	for i, mark := range used {
		renumber[i] = int32(len(kept))
		if mark > 0 {
			kept = append(kept, first+i)
		}
	}
	empty := c.split.OverRows(mode).Total(float64(len(used) - len(kept)))
	if int(empty) < max(worthCompacting, c.whole[mode]/32) {
		return
	}
	if len(kept) == 0 {
		kept = []int{first}
	}
	c.kept[mode], c.renumber[mode] = kept, renumber
}

// Gathered returns the compaction that has the rows of all processes, and how those are
// shared: the split of the tensor that is left. It is collective.
func (c Compaction) Gathered() (Compaction, *group.Split) {
	if c.split == nil {
		return c, nil
	}
	g, cut := c.split.Group, c.split.Mode
	parts := group.Gather(g, c.kept[cut])
	all := Compaction{whole: c.whole, kept: slices.Clone(c.kept)}
	all.kept[cut] = slices.Concat(parts...)
	first := len(slices.Concat(parts[:g.Rank()]...))
	return all, &group.Split{Group: g, Shape: all.Shape(c.whole), Mode: cut, First: first}
}

// Kept returns the indices that a mode keeps, or nil if it keeps all.
func (c Compaction) Kept(mode int) []int {
	if mode >= len(c.kept) {
		return nil
	}
	return c.kept[mode]
}

// Index returns the slice that a row of the engine's factor stands for.
func (c Compaction) Index(mode, row int) int {
	if kept := c.Kept(mode); kept != nil {
		return kept[row]
	}
	return row
}

// Shape returns what is left of a shape.
func (c Compaction) Shape(shape []int) []int {
	shape = slices.Clone(shape)
	for mode, kept := range c.kept {
		if kept != nil {
			shape[mode] = len(kept)
		}
	}
	return shape
}

// Entries returns the entries, renumbered.
func (c Compaction) Entries(e layout.Entries) layout.Entries {
	e.Shape, e.Renumber = c.Shape(e.Shape), c.renumber
	for mode, touched := range c.touched {
		if touched > 0 {
			e.Shape[mode] = touched
		}
	}
	return e
}

// Select returns the rows of a factor that a mode keeps: the factor itself if that
// is all of them.
func (c Compaction) Select(mode int, factor linalg.Matrix) linalg.Matrix {
	kept := c.Kept(mode)
	if kept == nil {
		return factor
	}
	rows := linalg.New(len(kept), factor.Cols)
	for k, i := range kept {
		copy(rows.Row(k), factor.Row(i))
	}
	return rows
}

// Expand returns a whole factor, with zeros for the empty slices: rows itself if
// none were left out.
func (c Compaction) Expand(mode int, rows linalg.Matrix) linalg.Matrix {
	kept := c.Kept(mode)
	if kept == nil {
		return rows
	}
	factor := linalg.New(c.whole[mode], rows.Cols)
	for k, i := range kept {
		copy(factor.Row(i), rows.Row(k))
	}
	c.split.OverRows(mode).Sum(factor.Data)
	return factor
}
