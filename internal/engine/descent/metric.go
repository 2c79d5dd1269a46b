package descent

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A Metric is a guess at the curvature by the variables of row i: a multiple, the
// same for all factors, of Rows[i]·G. Rows may be nil, for ones.
type Metric struct {
	G    linalg.Matrix
	Rows []float64
	// Elements, for a Squared factor, may take the place of both with each variable's own
	// curvature. That is taken to cost a gradient, and so to serve for several steps.
	Elements linalg.Matrix
	// Roughness may be given for a Squared factor.
	Roughness Roughness
}

// renewMetrics does so in every step or, if they are dear, at ever longer intervals.
func (m *Method) renewMetrics() {
	const longest = 10
	if m.steps >= m.renewal {
		m.metrics = m.objective.Metrics(m.at.factors)
		if m.metrics[m.free[0].Factor].Elements.Rows > 0 {
			m.renewal = m.steps + min(1+m.steps/2, longest)
		}
	}
}

// precondition sets dst to v divided by the metric: by its diagonal alone where
// there is a bound.
func (m *Method) precondition(dst, v []float64) {
	const leastRow = 1e-12
	m.each(func(variable Variable, first, end int) {
		metric, rank := m.metrics[variable.Factor], m.at.grads[variable.Factor].Cols
		inverse, diagonal, scales := invert(metric.G, variable.Bound == Unbounded)
		whole := func(vector []float64) linalg.Matrix { return linalg.Wrap((end-first)/rank, rank, vector[first:]) }
		source := whole(v)
		roughness := metric.Roughness.factor(whole(m.at.x))
		if roughness != nil {
			source = source.Clone()
			roughness.solve(blas.Trans, source)
		}
		linalg.EachBlock(m.pool, (end-first)/rank, rank, 2*float64(rank), func(lo, hi int) {
			block := func(vector []float64) linalg.Matrix { return linalg.Wrap(hi-lo, rank, vector[first+lo*rank:]) }
			to := block(dst)
			from := source.RowRange(lo, hi)
			roots := block(m.at.x)
			switch {
			case variable.Bound == Unbounded:
				linalg.Mul(nil, to, from, inverse)
			case variable.Bound == Projected:
				linalg.ScaleColumns(nil, to, from, scales)
			case metric.Elements.Rows == 0:
				divideStiffly(to.Data, from.Data, roots.Data, diagonal, scales)
			default:
				own := make([]float64, rank)
				for i := range to.Rows {
					diagonal := metric.Elements.Row(lo + i)
					divideStiffly(to.Row(i), from.Row(i), roots.Row(i), diagonal, linalg.Reciprocals(own, diagonal))
				}
			}
			for i := lo; metric.Rows != nil && i < hi; i++ {
				floats.Scale(1/max(metric.Rows[i], leastRow), dst[first+i*rank:][:rank])
			}
		})
		roughness.solve(blas.NoTrans, whole(dst))
	})
}

// invert damps g, and returns its inverse if whole is set, its diagonal, and that of
// the diagonal's inverse.
func invert(g linalg.Matrix, whole bool) (inverse linalg.Matrix, diagonal, scales []float64) {
	const damping = 1e-3
	inverse = g.Clone()
	diagonal = make([]float64, g.Rows)
	for r := range diagonal {
		diagonal[r] = (1 + damping) * g.At(r, r)
		inverse.Row(r)[r] = diagonal[r]
	}
	if whole {
		root := linalg.New(g.Rows, g.Rows)
		linalg.InverseRoot(root, inverse)
		linalg.MulTransB(nil, inverse, root, root)
	}
	return inverse, diagonal, linalg.Reciprocals(make([]float64, g.Rows), diagonal)
}

// divideStiffly sets the rows of to to those of from over a diagonal, whose
// reciprocals are scales, and shortens the part of each that would rescale that row of
// the roots. Components overlap, so a loss curves far more that way than when they
// trade shares.
func divideStiffly(to, from, roots, diagonal, scales []float64) {
	const ratio = 32 // of the two curvatures; any from 16 to 64 does about as well
	for at, rank := 0, len(diagonal); at < len(to); at += rank {
		u := roots[at:][:rank]
		v := from[at:][:rank]
		along := 0.0
		norm := 0.0
		for r, x := range u {
			along += x * v[r]
			norm += x * x * diagonal[r]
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
