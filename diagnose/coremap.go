package diagnose

import (
	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/tensor"
)

// A coreMap takes a Tucker core to the model's values at some cells. Cells in
// row-major order share the work on their leading indices.
type coreMap struct {
	factors []linalg.Matrix
	cells   tensor.Cells
}

// adjoint returns the adjoint's image of the cells' own values.
func (c *coreMap) adjoint() []float64 { return c.normal(nil) }

// normal returns the adjoint's image of a core's values.
func (c *coreMap) normal(core []float64) []float64 {
	const mostParts, leastCells = 16, 1 << 13
	n := c.cells.Len()
	sums := make([][]float64, max(1, min(mostParts, n/leastCells)))
	pool.For(len(sums), 10*leastCells, func(lo, hi int) {
		for part := lo; part < hi; part++ {
			sums[part] = c.walk(core, n*part/len(sums), n*(part+1)/len(sums))
		}
	})
	for _, sum := range sums[1:] {
		floats.Add(sums[0], sum)
	}
	return sums[0]
}

// walk is normal for the cells lo to hi−1, a fibre at a time. Level n of down holds the
// core with its first n modes summed out, and that of up the like part of the result.
func (c *coreMap) walk(core []float64, lo, hi int) []float64 {
	down, up, last := c.levels(), c.levels(), len(c.factors)-1
	down[0] = core
	for shared := 0; lo < hi; {
		for n := shared; n < last && core != nil; n++ {
			clear(down[n+1])
			for r, v := range c.row(n, lo) {
				floats.AddScaled(down[n+1], v, down[n][r*len(down[n+1]):][:len(down[n+1])])
			}
		}
		first := lo
		for shared = last; shared == last; shared = c.shared(lo, hi) {
			row, value := c.row(last, lo), c.cells.Values[lo]
			if core != nil {
				value = linalg.Dot(row, down[last])
			}
			for r, sum := 0, up[last][:len(row)]; r < len(row); r++ {
				sum[r] += value * row[r]
			}
			lo++
		}
		for n := last - 1; n >= shared; n-- {
			for r, v := range c.row(n, first) {
				floats.AddScaled(up[n][r*len(up[n+1]):][:len(up[n+1])], v, up[n+1])
			}
			clear(up[n+1])
		}
	}
	return up[0]
}

// levels returns room for the core with its first n modes summed out, for each n.
func (c *coreMap) levels() [][]float64 {
	levels, size := make([][]float64, len(c.factors)), 1
	for n := len(levels) - 1; n >= 0; n-- {
		size *= c.factors[n].Cols
		levels[n] = make([]float64, size)
	}
	return levels
}

// shared returns how many leading indices cell e has in common with the one before:
// none at the end.
func (c *coreMap) shared(e, end int) (n int) {
	for e < end && n < len(c.factors)-1 && c.cells.Index[n][e] == c.cells.Index[n][e-1] {
		n++
	}
	return n
}

func (c *coreMap) row(n, e int) []float64 {
	f := &c.factors[n]
	return f.Data[int(c.cells.Index[n][e])*f.Stride:][:f.Cols]
}
