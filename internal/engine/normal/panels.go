package normal

import (
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// panels holds a matrix as the product kernel reads it, for many products with a few rows
// each. linalg.Mul would pack it anew for every one.
type panels []linalg.Matrix

func newPanels(m linalg.Matrix) (packed panels) {
	tile := kernel.ProductOf[float64](kernel.Active)
	for j := 0; j < m.Cols; j += tile.Panel(m.Cols - j) {
		packed = append(packed, m.ColRange(j, j+tile.Panel(m.Cols-j)).Clone())
	}
	return packed
}

// mul sets c to a times the matrix.
func (packed panels) mul(p *pool.Pool, c, a linalg.Matrix) {
	tile := kernel.ProductOf[float64](kernel.Active)
	linalg.EachBlock(p, a.Rows, a.Cols, float64(a.Cols)*linalg.ElementCost(c.Cols), func(lo, hi int) {
		rows := kernel.Strided[float64]{Data: a.Data[lo*a.Stride:], Row: a.Stride, Col: 1}
		out := c.Data[lo*c.Stride:]
		for _, b := range packed {
			tile.Multiply(out, c.Stride, rows, b.Data, b.Stride,
				hi-lo, b.Cols, b.Rows, 1, kernel.Replace, kernel.Next{})
			out = out[b.Cols:]
		}
	})
}
