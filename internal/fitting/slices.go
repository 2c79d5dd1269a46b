package fitting

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/layout"
	"github.com/polyad-go/polyad/internal/linalg"
	"github.com/polyad-go/polyad/internal/pool"
	"github.com/polyad-go/polyad/tensor"
)

// Coverage returns the share of each slice's cells that are known, by mode, or
// nil if no cell is missing.
func (d *Data) Coverage(p *pool.Pool) [][]float64 {
	if d.Missing() == 0 {
		return nil
	}
	shape := d.Shape()
	var counts [][]float64
	switch x := d.Tensor.(type) {
	case *tensor.Observed:
		counts = countListed(p, Entries(x))
	case *tensor.Sparse:
		counts = countListed(p, d.HoleEntries())
	default:
		counts = countHoles(shape, x.Values())
	}
	_, observed := d.Tensor.(*tensor.Observed)
	for mode, slice := range counts {
		cells := tensor.Size(slices.Delete(slices.Clone(shape), mode, mode+1))
		for i, count := range slice {
			if slice[i] = count / cells; !observed {
				slice[i] = 1 - slice[i]
			}
		}
	}
	return counts
}

func countListed(p *pool.Pool, e layout.Entries) [][]float64 {
	counts := make([][]float64, len(e.Shape))
	p.Run(len(counts), func(mode int) {
		count := make([]float64, e.Shape[mode])
		for _, i := range e.Index[mode] {
			count[i]++
		}
		counts[mode] = count
	})
	return counts
}

func countHoles(shape []int, values []float64) [][]float64 {
	counts, last := make([][]float64, len(shape)), len(shape)-1
	for mode, size := range shape {
		counts[mode] = make([]float64, size)
	}
	index := make([]int, last)
	for fibre := range len(values) / shape[last] {
		holes, across := 0.0, counts[last]
		for i, v := range values[fibre*shape[last]:][:shape[last]] {
			hole := OneIfNaN(v)
			across[i] += hole
			holes += hole
		}
		for mode, i := range tensor.Unravel(index, shape[:last], fibre) {
			counts[mode][i] += holes
		}
	}
	return counts
}

// Unobserved returns the indices of the slices that have no known cell, given
// a mode's coverage.
func Unobserved(coverage []float64) []int {
	var empty []int
	for i, share := range coverage {
		if share == 0 {
			empty = append(empty, i)
		}
	}
	return empty
}

// FillRows sets the listed rows of a factor to the mean of the others, so that
// a slice with no observation gets the baseline: the average slice.
func FillRows(factor *mat.Dense, rows []int) {
	size, rank := factor.Dims()
	for _, i := range rows {
		clear(factor.RawRowView(i))
	}
	mean := make([]float64, rank)
	for i := range size {
		floats.AddScaled(mean, 1/float64(size-len(rows)), factor.RawRowView(i))
	}
	for _, i := range rows {
		factor.SetRow(i, mean)
	}
}

// UnobservedWarning names the slices of a mode that have no known cell.
func UnobservedWarning(axes []tensor.Axis, mode int, rows []int, outcome string) string {
	return fmt.Sprintf("%s has no observation for %s: %s", ModeName(axes, mode), Labels(axes[mode], rows), outcome)
}

// A Compaction leaves out the slices that list no entry, so that they cost
// nothing in a sweep. The zero value leaves out none.
type Compaction struct {
	kept     [][]int
	renumber [][]int32
}

// worthCompacting is how many empty slices a mode must have.
const worthCompacting = 256

// Compact returns the compaction of those modes that allow it and gain by it.
func Compact(p *pool.Pool, x Listed, allows func(mode int) bool) Compaction {
	shape := x.Shape()
	c := Compaction{make([][]int, len(shape)), make([][]int32, len(shape))}
	p.Run(len(shape), func(mode int) {
		if shape[mode] <= worthCompacting || !allows(mode) {
			return
		}
		used, count := make([]bool, shape[mode]), 0
		for _, i := range x.Cells().Index[mode] {
			if !used[i] {
				used[i], count = true, count+1
			}
		}
		if shape[mode]-count < max(worthCompacting, shape[mode]/32) {
			return
		}
		c.renumber[mode] = make([]int32, shape[mode])
		for i := range used {
			if c.renumber[mode][i] = int32(len(c.kept[mode])); used[i] {
				c.kept[mode] = append(c.kept[mode], i)
			}
		}
	})
	return c
}

// Kept returns the indices that a mode keeps, or nil if it keeps all.
func (c Compaction) Kept(mode int) []int {
	if mode >= len(c.kept) {
		return nil
	}
	return c.kept[mode]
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
	return e
}

// Select returns a copy of the rows of a factor that a mode keeps.
func (c Compaction) Select(mode int, factor linalg.Matrix) linalg.Matrix {
	kept := c.Kept(mode)
	if kept == nil {
		return factor.Clone()
	}
	rows := linalg.New(len(kept), factor.Cols)
	for k, i := range kept {
		copy(rows.Row(k), factor.Row(i))
	}
	return rows
}

// Expand returns a factor with zeros for the slices left out: rows itself if
// there are none.
func (c Compaction) Expand(mode int, rows linalg.Matrix) linalg.Matrix {
	kept := c.Kept(mode)
	if kept == nil {
		return rows
	}
	factor := linalg.New(len(c.renumber[mode]), rows.Cols)
	for k, i := range kept {
		copy(factor.Row(i), rows.Row(k))
	}
	return factor
}
