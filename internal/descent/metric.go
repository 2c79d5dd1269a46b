package descent

import (
	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/linalg"
	"github.com/polyad-go/polyad/internal/pool"
)

// A Metric is a guess at the curvature by the variables of row i: a multiple, the
// same for all factors, of Rows[i]·G. Rows may be nil, for ones.
type Metric struct {
	G    linalg.Matrix
	Rows []float64
}

// precondition sets dst to v divided by the metric: by its diagonal alone where
// there is a bound.
func (m *Method) precondition(dst, v []float64) {
	const damping, leastRow = 1e-3, 1e-12
	m.each(func(variable Variable, lo, hi int) {
		metric := m.metrics[variable.Factor]
		rank := metric.G.Cols
		to, from := linalg.Wrap((hi-lo)/rank, rank, dst[lo:]), linalg.Wrap((hi-lo)/rank, rank, v[lo:])
		g, scales := metric.G.Clone(), make([]float64, rank)
		for r := range scales {
			if g.Row(r)[r] *= 1 + damping; g.At(r, r) > 0 {
				scales[r] = 1 / g.At(r, r)
			}
		}
		if variable.Bound == Unbounded {
			root := linalg.New(rank, rank)
			linalg.InverseRoot(root, g)
			linalg.MulTransB(nil, g, root, root)
			linalg.Mul(m.pool, to, from, g)
		} else {
			linalg.ScaleColumns(m.pool, to, from, scales)
		}
		if variable.Bound == Squared {
			stiffen(m.pool, to, from, linalg.Wrap(to.Rows, rank, m.at.x[lo:]), g)
		}
		for i, size := range metric.Rows {
			floats.Scale(1/max(size, leastRow), to.Row(i))
		}
	})
}

// stiffen shortens the part of each row of to, which is from over the diagonal
// of g, that would rescale that row of the roots u. Components overlap, so a loss
// curves far more that way than when they trade shares.
func stiffen(p *pool.Pool, to, from, u, g linalg.Matrix) {
	const ratio = 32 // of the two curvatures; any from 16 to 64 does about as well
	diagonal := make([]float64, u.Cols)
	for r := range diagonal {
		diagonal[r] = g.At(r, r)
	}
	p.Split(u.Rows, 10+float64(u.Cols), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			row, v, along, norm := u.Row(i), from.Row(i), 0.0, 0.0
			for r, x := range row {
				along, norm = along+x*v[r], norm+x*x*diagonal[r]
			}
			if norm > 0 {
				floats.AddScaled(to.Row(i), -(1-1.0/ratio)*along/norm, row)
			}
		}
	})
}
