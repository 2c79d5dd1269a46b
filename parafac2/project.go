package parafac2

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
)

// Project finds the amounts and the profiles of new samples, with the model's loadings, its
// weights and the cross product of its profiles held fixed. So the first factor of the result's
// model compares with the model's own. The samples may have any length, and x may be the matrix
// of one. Their channels are matched to the model's as [tensor.Align] does.
//
// The data is preprocessed as the model's was, and nonnegative profiles stay so. Amounts are
// negative only if some of the model's are. Of the options, only Tol, MaxIter, Threads and
// Progress are used, and Weights is refused.
func Project(ctx context.Context, m *model.Model, x tensor.Tensor, o Options) (_ *Result, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	if m == nil || m.Kind != model.PARAFAC2 {
		return nil, errors.New("the model is not a PARAFAC2 model")
	}
	if err := cmp.Or(m.Validate(), tensor.Check(x)); err != nil {
		return nil, err
	}
	samples, err := fitting.NewSamples(frameFor(m, x), x, nil, model.SampleMode)
	if err != nil {
		return nil, err
	}
	if blank := samples.ZeroModel(); blank != nil && o.Weights == nil {
		return blankResult(blank, samples)
	}
	r, err := (&job{rank: m.Rank(), projected: m}).fit(ctx, samples.Data, projection(m, o))
	if r == nil {
		return nil, err
	}
	own := r.Model
	scales := make([]float64, m.Rank())
	for k, weight := range m.Weights {
		if size := weight * mat.Norm(m.Factors[model.ChannelMode].ColView(k), 2); size != 0 {
			scales[k] = own.Weights[k] / size
		}
	}
	scores := linalg.View(own.Factors[model.SampleMode])
	linalg.ScaleColumns(nil, scores, scores, scales)

	r.Model = samples.Model(own)
	r.Model.Kind = model.PARAFAC2
	r.Model.Profiles = own.Profiles
	r.Model.Factors[model.VaryingMode] = own.Factors[model.VaryingMode]
	r.Model.Run.Start = nil
	r.Warnings = slices.Concat(samples.Warnings, r.Warnings)
	return r, err
}

// blankResult is that of samples that hold only zeros, given their CP model.
func blankResult(m *model.Model, samples *fitting.Samples) (_ *Result, err error) {
	r := &Result{Model: m, Run: m.Run, Fit: 1, Warnings: samples.Warnings}
	for _, rows := range Rows(samples.Data) {
		r.Lengths = append(r.Lengths, len(rows))
	}
	m.Kind = model.PARAFAC2
	m.Profiles, err = tensor.NewDense(append(m.Shape()[:model.ChannelMode], m.Rank()), nil)
	if err != nil {
		return nil, err
	}
	return r, nil
}

// frameFor returns a CP model that is m, but for a varying mode like that of x, to which x can be matched.
func frameFor(m *model.Model, x tensor.Tensor) *model.Model {
	varying := max(0, len(x.Shape())-2)
	length, axis := x.Shape()[varying], x.Axes()[varying]
	axis.Name = cmp.Or(axis.Name, m.Axes[model.VaryingMode].Name)
	frame := &model.Model{
		Kind:          model.CP,
		Weights:       m.Weights,
		Factors:       slices.Clone(m.Factors),
		Axes:          slices.Clone(m.Axes),
		IndexBase:     m.IndexBase,
		Preprocessing: m.Preprocessing,
	}
	p := m.Preprocessing
	if p != nil && ownsPoints(p.Steps) {
		return frame
	}
	frame.Factors[model.VaryingMode] = mat.NewDense(length, m.Rank(), nil)
	frame.Axes[model.VaryingMode] = axis
	if p != nil {
		resized := *p
		resized.Shape = frame.Shape()
		frame.Preprocessing = &resized
	}
	return frame
}

// ownsPoints reports whether the steps keep something for each point of the varying mode,
// so that new samples must have the same points.
func ownsPoints(steps model.Steps) bool {
	along := slices.Concat(steps.Normalise, steps.CLR, steps.Center)
	return slices.Contains(steps.Scale, model.VaryingMode) ||
		slices.ContainsFunc(along, func(mode int) bool { return mode != model.VaryingMode })
}

// projection returns the options that fit new samples to a model.
func projection(m *model.Model, given Options) Options {
	_, was, _ := Replay(m) // a model with no record has no constraint
	o := Options{
		Start:    &model.Model{Kind: model.CP, Factors: []*mat.Dense{nil, nil, m.Factors[model.ChannelMode]}},
		Fix:      []int{model.ChannelMode},
		Weights:  given.Weights,
		Tol:      cmp.Or(given.Tol, 1e-8),
		MaxIter:  given.MaxIter,
		Threads:  given.Threads,
		Progress: given.Progress,
	}
	if !hasNegativeAmounts(m) {
		o.NonNegativeModes = []int{model.SampleMode}
	}
	if was.ConstraintOf(model.VaryingMode).Has(option.NonNegative) {
		o.NonNegativeModes = append(o.NonNegativeModes, model.VaryingMode)
	}
	return o
}
