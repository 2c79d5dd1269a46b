package fitting

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// featureUnits records how a side matrix's columns were standardised: a value is
// its column's origin plus its scale times what is fitted. Either may be nil.
type featureUnits struct{ origins, scales []float64 }

// standardise scales each column of features to unit RMS, in place, so that their
// units do not matter. A column that lies far from zero for its spread, as years
// and latitudes do, first loses its mean. The others keep it, since the model has no
// intercept, and a factor's own mean accounts for theirs. Sparse features are
// counts or tags in one unit, and stay as they are.
func standardise(features tensor.Tensor) (u featureUnits) {
	const far, constant = 10, 1e9 // means, in standard deviations
	if _, sparse := features.(*tensor.Sparse); sparse {
		return u
	}
	width, values := features.Shape()[1], features.Values()
	column := func(k int) int { return k % width }
	if listed, ok := features.(Listed); ok {
		index := listed.Cells().Index[1]
		column = func(k int) int { return int(index[k]) }
	}
	counts := make([]float64, width)
	means := make([]float64, width)
	norms := make([]float64, width)
	for k, v := range values { // Welford's updates, with no square that could overflow
		c := column(k)
		if numbers.Finite(v) {
			step := v - means[c]
			counts[c]++
			means[c] += step / counts[c]
			norms[c] = math.Hypot(norms[c], step*math.Sqrt(1-1/counts[c]))
		}
	}
	origins, scales := make([]float64, width), make([]float64, width)
	for c, mean := range means {
		spread := norms[c] / math.Sqrt(max(counts[c], 1))
		if size := math.Abs(mean); size > far*spread && size < constant*spread {
			origins[c], u.origins = mean, origins
		}
		scales[c] = cmp.Or(math.Hypot(mean-origins[c], spread), 1)
	}
	for k, v := range values {
		values[k] = (v - origins[column(k)]) / scales[column(k)]
	}
	u.scales = scales
	return u
}

// Fitted returns the model of side k in the units in which it was given. It takes
// over the factor, which fits Sides[k].
func (c *Coupling) Fitted(k int, factor *mat.Dense) model.Side {
	for feature, scale := range c.units[k].scales {
		floats.Scale(scale, factor.RawRowView(feature))
	}
	return model.Side{
		Modes:    c.Sides[k].Modes,
		Features: c.Sides[k].Data.Axes()[1],
		Origins:  c.units[k].origins,
		Factor:   factor,
	}
}

// isSymmetric reports whether a dense matrix is, with enough rows to rule out chance.
func isSymmetric(matrix tensor.Tensor) bool {
	size := matrix.Shape()[0]
	if _, dense := matrix.(*tensor.Dense); !dense || size < 3 || matrix.Shape()[1] != size {
		return false
	}
	m := mat.NewDense(size, size, matrix.Values())
	return mat.Equal(m, m.T())
}
