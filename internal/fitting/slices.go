package fitting

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/tensor"
)

// Coverage holds the share of each slice's cells that are known, by mode. It is nil if
// no cell is missing.
type Coverage [][]float64

// Coverage returns the data's.
func (d *Data) Coverage(p *pool.Pool) Coverage {
	if d.Missing() == 0 {
		return nil
	}
	var counts [][]float64
	switch x := d.Tensor.(type) {
	case *tensor.Observed:
		counts = countListed(p, Entries(x))
	case *tensor.Sparse:
		counts = countListed(p, d.HoleEntries())
	default:
		counts = d.holeCounts(p)
	}
	_, observed := d.Tensor.(*tensor.Observed)
	for mode, slice := range counts {
		slice = linalg.SliceTotals(d.Split, mode, slice)
		counts[mode] = slice
		cells := tensor.Size(slices.Delete(slices.Clone(d.WholeShape()), mode, mode+1))
		for i, count := range slice {
			slice[i] = count / cells
			if !observed {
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

func countHoles(p *pool.Pool, shape []int, values []float64) [][]float64 {
	last, rows := len(shape)-1, 0
	for _, size := range shape {
		rows += size
	}
	byMode := func(all []float64) (counts [][]float64) {
		for _, size := range shape {
			counts, all = append(counts, all[:size:size]), all[size:]
		}
		return counts
	}
	total := linalg.New(1, rows)
	linalg.SumInParts(p, total, len(values)/shape[last], float64(len(values)), func(sum linalg.Matrix, lo, hi int) {
		sum.Zero()
		counts := byMode(sum.Data)
		index := make([]int, last)
		for fibre := lo; fibre < hi; fibre++ {
			cells, across := values[fibre*shape[last]:][:shape[last]], counts[last]
			for i, v := range cells {
				across[i] += numbers.OneIfNaN(v)
			}
			holes := float64(numbers.CountNaN(cells))
			for mode, i := range tensor.Unravel(index, shape[:last], fibre) {
				counts[mode][i] += holes
			}
		}
	})
	return byMode(total.Data)
}

// Unobserved returns the slices that have no known cell, unless the mode is fixed.
func (c Coverage) Unobserved(mode int, fixed []int) []int {
	if c == nil || slices.Contains(fixed, mode) {
		return nil
	}
	return zerosOf(c[mode])
}

func zerosOf(values []float64) (places []int) {
	for i, v := range values {
		if v == 0 {
			places = append(places, i)
		}
	}
	return places
}

// Warnings names the slices of free modes that have no known cell. Those of a mode that
// is estimated have values from the sources named, and the rest from FillRows.
func (c Coverage) Warnings(
	axes []tensor.Axis, fixed []int, estimated func(mode int) bool, sources string,
) (warnings []string) {
	for mode, axis := range axes {
		outcome := "they cannot be estimated, and get the mean of the other slices"
		if estimated(mode) {
			outcome = "they are estimated from " + sources + " alone"
		}
		if empty := c.Unobserved(mode, fixed); len(empty) > 0 {
			warnings = append(warnings,
				fmt.Sprintf("%s has no observation for %s: %s", ModeName(axes, mode), Labels(axis, empty), outcome))
		}
	}
	return warnings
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
