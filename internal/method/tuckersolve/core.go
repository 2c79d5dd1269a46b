package tuckersolve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// coreProblem is a term's squared error as a function of its core g, which is
// Count − 2·side·g + gᵀGg. Its vectors run through the modes in the order of shape.
type coreProblem struct {
	*term
	shape          layout.Array
	side, diagonal []float64
	// The part of G that Weights gives, and the same in full if there is room.
	packed, unpacked linalg.Matrix
}

func (t *term) coreProblem() *coreProblem {
	mode, means := t.coreMode(), t.means()
	shape := layout.Fold(t.contract(t.Values, mode, means, t.kept[0]), mode, t.Values.Others(mode), means)
	c := &coreProblem{term: t, shape: shape, side: shape.Values, diagonal: t.gramDiagonal(shape.Modes)}
	floats.Scale(t.Base, c.diagonal)
	if t.Weights != nil {
		c.packed = t.contract(t.Weights, mode, t.moments(), t.kept[1])
		table := t.table(mode)
		width := len(c.side) / shape.Sizes[0]
		for at := range c.diagonal {
			r, j := at/width, at%width
			c.diagonal[at] += c.packed.At(pair(r, r), int(table[j*width+j]))
		}
	}
	clear(t.kept[:])
	return c
}

// vector returns a copy of a row-major array, in the problem's order.
func (c *coreProblem) vector(a layout.Array) []float64 {
	return slices.Clone(a.Arranged(c.shape.Modes).Values)
}

func (c *coreProblem) array(vector []float64) layout.Array {
	return layout.Array{Modes: c.shape.Modes, Sizes: c.shape.Sizes, Values: vector}
}

// times returns Gx.
func (c *coreProblem) times(x []float64) []float64 {
	y := make([]float64, len(x))
	if c.Base != 0 { // a product in every mode leaves the modes in their order
		floats.ScaleTo(y, c.Base, c.timesGrams(c.array(x), c.shape.Modes).Values)
	}
	if c.Weights == nil {
		return y
	}
	n := len(x)
	c.pool.Split(n, float64(n), func(_, lo, hi int) {
		row := linalg.Borrow[float64](1, n)
		defer linalg.Return(row)
		for at := lo; at < hi; at++ {
			if c.unpacked.Rows > 0 {
				y[at] += floats.Dot(c.unpacked.Row(at), x)
			} else {
				y[at] += floats.Dot(c.unpackRow(row.Data, at), x)
			}
		}
	})
	return y
}

// unpackRow returns, in row, one row of the part of G that Weights gives.
func (c *coreProblem) unpackRow(row []float64, at int) []float64 {
	width := len(row) / c.shape.Sizes[0]
	places := c.table(c.shape.Modes[0])[at%width*width:][:width]
	for s := range c.shape.Sizes[0] {
		packed := c.packed.Row(pair(at/width, s))
		part := row[s*width:][:len(places)]
		for k, place := range places {
			part[k] = packed[place]
		}
	}
	return row
}

// unpack keeps that part in a buffer, to speed up many products.
func (c *coreProblem) unpack(buffer *linalg.Matrix) {
	c.unpacked = *buffer
	c.pool.Split(buffer.Rows, float64(buffer.Cols), func(_, lo, hi int) {
		for at := lo; at < hi; at++ {
			c.unpackRow(buffer.Row(at), at)
		}
	})
}

// mostUnpacked is the size of the largest core whose G is unpacked: 128 MB.
var mostUnpacked = 4096

// updateCore lowers the objective over the core, and measures the misfit. With
// learn, it also finds the core's variance.
func (t *term) updateCore(learn bool) {
	c := t.coreProblem()
	x := c.vector(t.core)
	variance := make([]float64, len(c.side))
	if n := len(x); t.Weights != nil && n <= mostUnpacked {
		buffer := linalg.Borrow[float64](n, n)
		defer linalg.Return(buffer)
		c.unpack(buffer)
	}
	if !t.Fixed {
		ridge := c.vector(t.priorPrecision())
		floats.Scale(1/t.precision, ridge)
		q := quadratic{times: c.times, side: c.side, ridge: ridge, diagonal: c.diagonal}
		if t.NonNegative {
			q.minimiseNonNegative(x)
		} else {
			q.minimise(x)
		}
		for at, d := range c.diagonal {
			d += ridge[at]
			if learn && d > 0 {
				variance[at] = 1 / (t.precision * d)
			}
		}
	}
	t.core, t.variance = c.array(x).RowMajor(), c.array(variance).RowMajor()
	t.misfit = c.misfit(x) + floats.Dot(variance, c.diagonal)/t.Count
}

// measure finds the misfit of the model as it stands.
func (t *term) measure() {
	c := t.coreProblem()
	t.misfit = c.misfit(c.vector(t.core))
}

// noise is the rounding error in a misfit.
const noise = 4e-15

func (c *coreProblem) misfit(x []float64) float64 {
	return max(1+(floats.Dot(x, c.times(x))-2*floats.Dot(x, c.side))/c.Count, noise)
}

func (t *term) priorPrecision() layout.Array {
	precision := slices.Repeat([]float64{t.ridge}, len(t.core.Values))
	if t.spreads != nil {
		for at, v := range linalg.Kronecker(t.spreads...) {
			precision[at] = 1 / math.Max(v, 1e-100)
		}
	}
	return layout.NewArray(t.core.Sizes, precision)
}
