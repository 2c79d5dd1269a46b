package forecast

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A structure holds the choices that need a fit of their own.
type structure struct {
	rank     int
	halfLife float64
	// damped fits the factors to log(1+count), so that a few busy cells do not decide them.
	damped bool
}

// A decomposition is a CP model of the slices before some time.
type decomposition struct {
	*history
	fit *cp.Result
	// factors has columns of length 1 or, for counts, of sum 1, and nil for time.
	factors []*mat.Dense
	// series is the time mode's factor. It has NaN for a slice of which nothing is known.
	series *mat.Dense
	// gram holds the inner products of the components within a slice.
	gram *mat.Dense
	// ratios keeps the results of recentRatios.
	ratios map[activityRule][][]float64
}

const (
	leastWeight = 1.0 / 256 // of a slice that is fitted
	fitTol      = 1e-4
	// cancellingPenalty keeps components from growing to cancel each other, which
	// they would stop doing once each is continued.
	cancellingPenalty = 1e-4
)

// decompose fits the slices before end.
func (h *history) decompose(ctx context.Context, end int, s structure, o cp.Options) (*decomposition, error) {
	x, err := h.weighted(end, s)
	if err != nil {
		return nil, err
	}
	o.Init = cmp.Or(o.Init, cp.Random)
	o.Tol = cmp.Or(o.Tol, fitTol)
	if h.counts {
		o.Loss = cp.Poisson
	} else {
		o.L2 = cmp.Or(o.L2, cancellingPenalty)
	}
	fit, err := cp.Fit(ctx, x, s.rank, o)
	if err != nil {
		return nil, err
	}
	fit.Warnings = nil // they speak of the weighted slices, and of components that are not read singly
	d := &decomposition{history: h, fit: fit, factors: slices.Clone(fit.Model.Factors)}
	d.ratios = map[activityRule][][]float64{}
	d.factors[h.Time] = nil
	if h.counts {
		d.factors = d.smoothed(leastSmoothing, d.sharesOf(fit.Model))
	}
	d.findGram()
	d.series = mat.NewDense(end, s.rank, nil)
	if h.counts {
		d.countEvents()
	} else {
		d.regressSlices()
	}
	return d, ctx.Err()
}

// weighted returns the recent slices before end, scaled so that the loss of each halves
// with each half-life of its age. The time factor takes up the scale. Empty slices add no age.
func (h *history) weighted(end int, s structure) (tensor.Tensor, error) {
	times := h.active(end)
	if oldest := -math.Log2(leastWeight) * s.halfLife; oldest < float64(len(times)-1) {
		times = times[len(times)-1-int(oldest):]
	}
	x, err := tensor.Select(h.data, h.Time, times)
	if err != nil {
		return nil, err
	}
	scales := make([]float64, len(times))
	for k := range scales {
		scales[k] = math.Exp2(-float64(len(times)-1-k) / s.halfLife)
		if !h.counts {
			scales[k] = math.Sqrt(scales[k])
		}
	}
	values := make([]float64, 0, tensor.Len(x))
	for index, v := range x.All() {
		if s.damped {
			v = math.Log1p(v)
		}
		values = append(values, v*scales[index[h.Time]])
	}
	return tensor.WithValues(x, values)
}

func (d *decomposition) findGram() {
	for _, f := range d.factors {
		if f == nil {
			continue
		}
		product := new(mat.Dense)
		product.Mul(f.T(), f)
		if d.gram != nil {
			product.MulElem(product, d.gram)
		}
		d.gram = product
	}
}

// loadings sets z to the value of each component at cell e, for a time factor of 1.
func (d *decomposition) loadings(z []float64, cells tensor.Cells, e int) []float64 {
	for r := range z {
		z[r] = 1
	}
	for mode, f := range d.factors {
		if f != nil {
			floats.Mul(z, f.RawRowView(int(cells.Index[mode][e])))
		}
	}
	return z
}

// model returns the model of the past, which is zero where nothing is known.
func (d *decomposition) model() *model.Model {
	var series mat.Dense
	series.Apply(func(_, _ int, v float64) float64 { return numbers.ZeroIfNaN(v) }, d.series)
	return d.assemble(d.factors, &series)
}

// forecast returns the model of the slices to come. Their axis is left empty.
func (d *decomposition) forecast(future continuation, a adjustment) *model.Model {
	factors := d.factors
	if d.counts {
		factors = d.adjusted(a, columnSums(future.rows))
	}
	m := d.assemble(factors, future.rows)
	m.Axes[d.Time] = tensor.Axis{}
	return m
}

func (d *decomposition) assemble(factors []*mat.Dense, time *mat.Dense) *model.Model {
	m := &model.Model{Kind: model.CP, Factors: slices.Clone(factors), Axes: d.data.Axes(), Run: d.fit.Model.Run}
	m.Factors[d.Time] = time
	m.Weights = slices.Repeat([]float64{1}, time.RawMatrix().Cols)
	m = m.Clone()
	m.Normalize(nil)
	return m
}
