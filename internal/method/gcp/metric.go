package gcp

import (
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/descent"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Metrics implements descent.Objective. The curvature is about that of least
// squares or, in the square roots of a factor, about that of Poisson's loss.
func (pr *Problem) Metrics(factors []linalg.Matrix) (metrics []descent.Metric) {
	if pr.Exposure != nil {
		metrics = pr.exposureMetrics(factors)
	} else {
		metrics = pr.gramMetrics(factors)
	}
	pr.addRoughnessMetrics(metrics, factors)
	return metrics
}

// gramMetrics gives the rows of a factor one curvature, but for their coverage.
func (pr *Problem) gramMetrics(factors []linalg.Matrix) []descent.Metric {
	rank, sum := factors[0].Cols, gram
	if slices.ContainsFunc(pr.Free, func(v descent.Variable) bool { return v.Bound == descent.Squared }) {
		sum = diagonalOfSums
	}
	metrics := make([]descent.Metric, len(factors))
	for n, g := range pr.overModes(1, pr.overRows(sum, factors), len(factors)) {
		metrics[n].G = linalg.Wrap(rank, rank, g)
		if pr.Coverage != nil {
			metrics[n].Rows = pr.Coverage[slices.Index(pr.Factors, n)]
		}
	}
	return metrics
}

// exposureMetrics gives each element the denominator of its multiplicative update
// (Févotte and Idier, Neural Computation 23, 2011), which bounds the curvature by its
// root. Under gamma's loss that is as uneven as the data's magnitudes are.
func (pr *Problem) exposureMetrics(factors []linalg.Matrix) []descent.Metric {
	metrics := make([]descent.Metric, len(factors))
	grads := make([]linalg.Matrix, len(factors))
	for _, v := range pr.Free {
		grads[v.Factor] = linalg.New(factors[v.Factor].Rows, factors[v.Factor].Cols)
		metrics[v.Factor].Elements = grads[v.Factor]
	}
	pr.sum(pr.Exposure, grads, factors, false)
	pr.addPenalty(grads, factors, pr.Unit)
	return metrics
}

func gram(p *pool.Pool, a linalg.Matrix) []float64 {
	g := linalg.New(a.Cols, a.Cols)
	linalg.Gram(p, g, a)
	return g.Data
}

func diagonalOfSums(p *pool.Pool, a linalg.Matrix) []float64 {
	g := linalg.New(a.Cols, a.Cols)
	for r, sum := range linalg.ColumnSums(p, a) {
		g.Row(r)[r] = math.Abs(sum)
	}
	return g.Data
}
