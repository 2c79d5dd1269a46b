package recommend

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// A prior is the normal distribution of the known users' rows, whose last column
// is the offset. Its mean is μ, and its covariance V·diag(variances)·Vᵀ.
type prior struct {
	mean, variances []float64
	directions      linalg.Matrix // V
}

// newPrior centres the rows that it is given.
func newPrior(rows linalg.Matrix) prior {
	p := prior{mean: linalg.ColumnMeans(rows)}
	for i := range rows.Rows {
		floats.Sub(rows.Row(i), p.mean)
	}
	p.variances, p.directions = linalg.Eigen(linalg.NewProduct(linalg.Form{TransA: true}, rows, rows))
	for r, v := range p.variances {
		p.variances[r] = max(v, 0) / float64(rows.Rows)
	}
	return p
}

// scaledDirections returns V with each column times a function of its variance.
func (p prior) scaledDirections(scale func(variance float64) float64) linalg.Matrix {
	scales := make([]float64, len(p.variances))
	for r, v := range p.variances {
		scales[r] = scale(v)
	}
	scaled := linalg.New(p.directions.Rows, p.directions.Cols)
	linalg.ScaleColumns(nil, scaled, p.directions, scales)
	return scaled
}

// mostProbable returns the best row a, given evidence on a − μ from values with
// that variance of noise. The covariance SSᵀ may be singular, so it solves for the
// t of a = μ + S·t, which has the ridge noise·‖t‖².
func (p prior) mostProbable(evidence normal.Row, noise float64) []float64 {
	size := len(p.mean)
	root := p.scaledDirections(math.Sqrt)
	whitened := normal.NewRow(size)
	linalg.MulTransA(nil, whitened.G(), root, linalg.NewProduct(linalg.Form{}, evidence.G(), root))
	linalg.Mul(nil, whitened.B(), evidence.B(), root)
	t := linalg.Wrap(1, size, whitened.SolveRidge(slices.Repeat([]float64{noise}, size)))
	row := linalg.NewProduct(linalg.Form{TransB: true}, t, root).Data
	floats.Add(row, p.mean)
	return row
}

// nearestNonNegative returns the best row with no negative entry but the offset,
// given the best of all. It is the nearest to that in the posterior's precision.
func (p prior) nearestNonNegative(best []float64, evidence normal.Row, noise float64) []float64 {
	const leastShare = 1e-8 // of the largest variance, so that the precision is finite
	least := leastShare * slices.Max(p.variances)
	if least == 0 {
		return best
	}
	root := p.scaledDirections(func(variance float64) float64 { return 1 / math.Sqrt(max(variance, least)) })
	posterior := evidence.Scaled(1)
	linalg.Product(nil, linalg.Form{TransB: true, Add: true}, posterior.G(), noise, root, root)
	linalg.Mul(nil, posterior.B(), linalg.Wrap(1, len(best), best), posterior.G())
	solver, _ := rowsolve.New(rowsolve.Constraint{NonNegative: true, Free: 1}, rowsolve.ActiveSet, 0) // they combine
	return posterior.Solve(solver)
}
