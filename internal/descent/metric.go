package descent

import (
	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/linalg"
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
	m.each(func(variable Variable, first, end int) {
		metric := m.metrics[variable.Factor]
		g, rank := metric.G.Clone(), metric.G.Cols
		diagonal, scales := make([]float64, rank), make([]float64, rank)
		for r := range scales {
			if g.Row(r)[r] *= 1 + damping; g.At(r, r) > 0 {
				diagonal[r], scales[r] = g.At(r, r), 1/g.At(r, r)
			}
		}
		if variable.Bound == Unbounded {
			root := linalg.New(rank, rank)
			linalg.InverseRoot(root, g)
			linalg.MulTransB(nil, g, root, root)
		}
		linalg.EachBlock(m.pool, (end-first)/rank, rank, 2*float64(rank), func(lo, hi int) {
			block := func(vector []float64) linalg.Matrix { return linalg.Wrap(hi-lo, rank, vector[first+lo*rank:]) }
			switch to, from := block(dst), block(v); variable.Bound {
			case Unbounded:
				linalg.Mul(nil, to, from, g)
			case Projected:
				linalg.ScaleColumns(nil, to, from, scales)
			case Squared:
				divideStiffly(to.Data, from.Data, block(m.at.x).Data, diagonal, scales)
			}
			for i := lo; metric.Rows != nil && i < hi; i++ {
				floats.Scale(1/max(metric.Rows[i], leastRow), dst[first+i*rank:][:rank])
			}
		})
	})
}

// divideStiffly sets the rows of to to those of from over a diagonal, whose
// reciprocals are scales, and shortens the part of each that would rescale that row of
// the roots. Components overlap, so a loss curves far more that way than when they
// trade shares.
func divideStiffly(to, from, roots, diagonal, scales []float64) {
	const ratio = 32 // of the two curvatures; any from 16 to 64 does about as well
	for at, rank := 0, len(diagonal); at < len(to); at += rank {
		u, v, along, norm := roots[at:][:rank], from[at:][:rank], 0.0, 0.0
		for r, x := range u {
			along, norm = along+x*v[r], norm+x*x*diagonal[r]
		}
		back := 0.0
		if norm > 0 {
			back = (1 - 1.0/ratio) * along / norm
		}
		for r, out := 0, to[at:][:rank]; r < rank; r++ {
			out[r] = v[r]*scales[r] - back*u[r]
		}
	}
}
