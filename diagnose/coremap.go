package diagnose

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/tensor"
)

// A coreMap takes a Tucker core to the model's values at some cells. Cells in
// row-major order share the work on their leading indices.
type coreMap struct {
	factors []*mat.Dense
	cells   tensor.Cells
}

// levels returns room for the core with its first n modes summed out, for each n.
func (c coreMap) levels() [][]float64 {
	levels, size := make([][]float64, len(c.factors)), 1
	for n := len(levels) - 1; n >= 0; n-- {
		size *= c.factors[n].RawMatrix().Cols
		levels[n] = make([]float64, size)
	}
	return levels
}

// shared returns how many leading indices cell e has in common with the one before.
func (c coreMap) shared(e int) (n int) {
	for e > 0 && e < c.cells.Len() && n < len(c.factors)-1 && c.cells.Index[n][e] == c.cells.Index[n][e-1] {
		n++
	}
	return n
}

func (c coreMap) row(n, e int) []float64 { return c.factors[n].RawRowView(int(c.cells.Index[n][e])) }

func (c coreMap) apply(core []float64) []float64 {
	levels, last, values := c.levels(), len(c.factors)-1, make([]float64, c.cells.Len())
	levels[0] = core
	for e := range values {
		for n := c.shared(e); n < last; n++ {
			next := levels[n+1]
			clear(next)
			for r, v := range c.row(n, e) {
				floats.AddScaled(next, v, levels[n][r*len(next):][:len(next)])
			}
		}
		values[e] = floats.Dot(levels[last], c.row(last, e))
	}
	return values
}

func (c coreMap) adjoint(values []float64) []float64 {
	levels, last := c.levels(), len(c.factors)-1
	for e, value := range values {
		floats.AddScaled(levels[last], value, c.row(last, e))
		for n, kept := last-1, c.shared(e+1); n >= kept; n-- {
			done := levels[n+1]
			for r, v := range c.row(n, e) {
				floats.AddScaled(levels[n][r*len(done):][:len(done)], v, done)
			}
			clear(done)
		}
	}
	return levels[0]
}

func (c coreMap) normal(core []float64) []float64 { return c.adjoint(c.apply(core)) }
