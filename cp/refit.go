package cp

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Refit fits a model again to resamples of its data, under the options that made it. Each
// resample lists slices of a mode, which may repeat. Each refit starts from the model, and
// keeps its preprocessing and any penalty that its fit added. The results have no axes,
// and their components may be in any order.
//
// Under least squares with no missing cell, the refits share their passes over the data.
func Refit(
	ctx context.Context, x tensor.Tensor, m *model.Model, mode int, resamples [][]int, o Options,
) (_ []*model.Model, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	if err := cmp.Or(m.Validate(), tensor.Check(x)); err != nil {
		return nil, err
	}
	if err := cmp.Or(CheckRefit(x, mode, o), checkResamples(m, mode, resamples)); err != nil {
		return nil, err
	}
	x, err = m.InOrder(x)
	if err != nil {
		return nil, err
	}
	o = refitOptions(m, o)
	o.Weights, _, err = fitting.AlignWeights(o.Weights, x)
	if err != nil {
		return nil, err
	}
	x, _, err = m.Preprocessing.Apply(x, model.SameSamples)
	if err != nil {
		return nil, err
	}
	if sharesPasses(x, mode, o) {
		return refitTogether(ctx, x, mode, resamples, o)
	}
	return refitApart(ctx, x, mode, resamples, o)
}

// CheckRefit returns an error if a fit with those options cannot be repeated on resamples
// of a mode, since they tie its slices to each other or to something else.
func CheckRefit(x tensor.Tensor, mode int, o Options) error {
	if err := tensor.CheckMode(mode, len(x.Shape())); err != nil {
		return fitting.Blame("samples", err)
	}
	name := fitting.ModeName(x.Axes(), mode)
	switch ordered := o.ConstraintOf(mode) & (Smooth | Unimodal); {
	case o.Method == Gibbs || o.Method == CVB:
		return fitting.Refuse("bootstrap", "`method=%s` averages over a posterior, and so has no refit", o.Method)
	case len(o.Sides) > 0:
		return fitting.Refuse("bootstrap", "it cannot resample the matrices of `side`")
	case len(o.Similar) > 0:
		return fitting.Refuse("bootstrap", "it cannot resample the matrices of `similar`")
	case slices.Contains(o.Symmetric, mode):
		return fitting.Refuse("bootstrap", "%s is `symmetric`, so choose other `samples`", name)
	case slices.Contains(o.Fix, mode):
		return fitting.Refuse("bootstrap", "`fix` holds %s, so choose other `samples`", name)
	case ordered != 0:
		return fitting.Refuse("bootstrap", "the `constraint` %v needs %s in order, so choose other `samples`",
			ordered, name)
	}
	return nil
}

func checkResamples(m *model.Model, mode int, resamples [][]int) error {
	if m.Kind != model.CP && m.Kind != model.NMF {
		return fitting.Refuse("bootstrap", "it is for CP and NMF models, not %s", m.Kind)
	}
	if mode < 0 || mode >= len(m.Factors) || len(resamples) == 0 {
		return errors.New("there is nothing to resample")
	}
	size := m.Shape()[mode]
	for _, drawn := range resamples {
		if len(drawn) == 0 || slices.Min(drawn) < 0 || slices.Max(drawn) >= size {
			return errors.New("a resample must list slices that the mode has")
		}
	}
	const copies = 3 // the best factors of a run, its model, and the run's own
	rows := 0.0
	for _, size := range m.Shape() {
		rows += float64(size)
	}
	return memory.Check("the refits of `bootstrap`", 8*copies*float64(len(resamples))*rows*float64(m.Rank()))
}

// refitOptions returns the options of one warm start on data that is preprocessed already.
func refitOptions(m *model.Model, o Options) Options {
	o.Start = &model.Model{Kind: model.CP, Weights: m.Weights, Factors: m.Factors, Mean: m.Mean, Offsets: m.Offsets}
	o.Init = ""
	o.Starts = 1
	o.Preprocess = model.Steps{}
	o.L2 = cmp.Or(m.Run.AddedL2(), o.L2)
	if m.Kind == model.NMF {
		o.Constraint |= NonNegative
	}
	o.Resume = nil
	o.Checkpoint = nil
	o.Progress = nil
	o.Enough = nil
	o.TargetError = 0
	o.TargetObjective = nil
	return o
}

// refitApart fits a copy of each resample. Small ones have a thread each.
func refitApart(ctx context.Context, x tensor.Tensor, mode int, resamples [][]int, o Options) ([]*model.Model, error) {
	const small = 1 << 20 // values
	var p *pool.Pool
	if tensor.Len(x) <= small {
		p = pool.New(o.Threads)
		defer p.Close()
		o.Threads = 1
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	refits := make([]*model.Model, len(resamples))
	p.Run(len(resamples), func(k int) {
		if ctx.Err() != nil {
			return
		}
		refit, err := refitCopy(ctx, x, mode, resamples[k], o)
		if err != nil {
			cancel(err)
		}
		refits[k] = refit
	})
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	return refits, nil
}

func refitCopy(ctx context.Context, x tensor.Tensor, mode int, drawn []int, o Options) (*model.Model, error) {
	x, err := selectUnlabelled(x, mode, drawn)
	if err == nil && o.Weights != nil {
		o.Weights, err = selectUnlabelled(o.Weights, mode, drawn)
	}
	if err != nil {
		return nil, err
	}
	start := *o.Start
	start.Factors = slices.Clone(start.Factors)
	start.Factors[mode] = numbers.PickRows(start.Factors[mode], drawn)
	if len(start.Offsets) > 0 {
		start.Offsets = slices.Clone(start.Offsets)
		start.Offsets[mode] = numbers.Pick(start.Offsets[mode], drawn)
	}
	o.Start = &start
	r, err := Fit(ctx, x, len(start.Weights), o)
	if err != nil {
		return nil, err
	}
	return r.Model, nil
}

// selectUnlabelled drops the axes of a selection, since labels must not repeat.
func selectUnlabelled(x tensor.Tensor, mode int, drawn []int) (tensor.Tensor, error) {
	selected, err := tensor.Select(x, mode, drawn)
	if err != nil {
		return nil, err
	}
	clear(selected.Axes())
	return selected, nil
}
