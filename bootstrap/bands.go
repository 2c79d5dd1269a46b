package bootstrap

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/model"
)

// bands matches the refits with the model, and takes their percentiles. It changes the refits.
func (o Options) bands(m *model.Model, refits []*model.Model) (*model.Bands, error) {
	b := &model.Bands{
		Samples:    o.Samples,
		Resamples:  len(refits),
		Level:      Level,
		Congruence: make([]float64, m.Rank()),
		Low:        make([]*mat.Dense, len(m.Factors)),
		High:       make([]*mat.Dense, len(m.Factors)),
	}
	modes := o.bandedModes(len(m.Factors))
	for _, refit := range refits {
		match, err := model.Compare(m, refit, model.CompareOptions{Skip: []int{o.Samples}})
		if err != nil {
			return nil, err
		}
		for _, pair := range match.Pairs {
			b.Congruence[pair.A] += pair.Score / float64(len(refits))
		}
		for _, mode := range modes {
			refit.Factors[mode] = matched(refit.Factors[mode], m.Factors[mode], match.Pairs, o.Fit.ConstraintOf(mode))
		}
	}
	tail := expandedTail(m.Shape()[o.Samples])
	for _, mode := range modes {
		b.Low[mode], b.High[mode] = percentiles(m.Factors[mode], refits, mode, tail)
	}
	return b, nil
}

// matched returns a refit's factor with the order, signs and norms of the model's own columns.
// A factor whose rows sum to one has its scale already.
func matched(refit, own *mat.Dense, pairs []model.Pair, constraint cp.Constraint) *mat.Dense {
	result := mat.NewDense(own.RawMatrix().Rows, own.RawMatrix().Cols, nil)
	for _, pair := range pairs {
		column, target := mat.Col(nil, pair.B, refit), mat.Col(nil, pair.A, own)
		if norm := floats.Norm(column, 2); norm > 0 && !constraint.Has(cp.Simplex) {
			floats.Scale(math.Copysign(floats.Norm(target, 2)/norm, floats.Dot(column, target)), column)
		}
		result.SetCol(pair.A, column)
	}
	return result
}

// expandedTail returns the share of the refits to leave beyond each end of a band. It is less
// than (1 − Level)/2, since resamples of n vary less than new samples would, and n gives their
// spread only roughly: Φ(−√(n/(n−1))·t), with Student's quantile t (Hesterberg 2015).
func expandedTail(samples int) float64 {
	n := float64(samples)
	t := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile((1 + Level) / 2)
	return distuv.UnitNormal.CDF(-math.Sqrt(n/(n-1)) * t)
}

// percentiles returns the bands of one mode. They always hold the model's own loadings.
func percentiles(own *mat.Dense, refits []*model.Model, mode int, tail float64) (low, high *mat.Dense) {
	const sortCost = 50 // nanoseconds for each value
	size, rank := own.Dims()
	low = mat.NewDense(size, rank, nil)
	high = mat.NewDense(size, rank, nil)
	pool.For(size, float64(sortCost*rank*len(refits)), func(lo, hi int) {
		values := make([]float64, len(refits))
		for i := lo; i < hi; i++ {
			for r, loading := range own.RawRowView(i) {
				for k, refit := range refits {
					values[k] = refit.Factors[mode].At(i, r)
				}
				slices.Sort(values)
				low.Set(i, r, min(loading, quantile(values, tail)))
				high.Set(i, r, max(loading, quantile(values, 1-tail)))
			}
		}
	})
	return low, high
}

// quantile interpolates at place (n + 1)·p among n sorted values, below which a further
// one falls with the chance p. Gonum's quantiles are at n·p, which would narrow the bands.
func quantile(sorted []float64, p float64) float64 {
	n := len(sorted)
	place := min(max(float64(n+1)*p-1, 0), float64(n-1))
	below := int(place)
	return sorted[below] + (place-float64(below))*(sorted[min(below+1, n-1)]-sorted[below])
}
