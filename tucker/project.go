package tucker

import (
	"context"
	"errors"
	"slices"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
)

// Project finds the scores of new samples along a mode, with the model's core and
// other factors held fixed, so that they compare with that mode's own factor. x may
// lack the mode if it is one sample. The result's model has the scores as that
// mode's factor.
//
// The other modes are matched to the model's as [tensor.Align] does. Labels that the
// model lacks are left out, and counted in a warning.
//
// The data is preprocessed as the model's was, and a nonnegative mode stays so. If
// cells are missing, each sample is drawn toward the model's own as far as its
// cells leave it in doubt, unless the model was fitted with NoL2. Of the options,
// only Weights, Tol, MaxIter, Threads and Progress are used.
func Project(ctx context.Context, m *model.Model, x tensor.Tensor, mode int, o Options) (_ *Result, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	if m == nil || m.Kind != model.Tucker {
		return nil, errors.New("the model is not a Tucker model")
	}
	samples, err := fitting.NewSamples(m, x, o.Weights, mode)
	if err != nil {
		return nil, err
	}
	if empty := samples.ZeroModel(); empty != nil {
		return &Result{Model: empty, Run: empty.Run, Fit: 1, Warnings: samples.Warnings}, nil
	}
	r, err := fit(ctx, samples.Data, m.Ranks(), projection(m, mode, samples, o), m)
	if r == nil {
		return nil, err
	}
	r.Model = samples.Model(r.Model)
	r.Warnings = slices.Concat(samples.Warnings, r.Warnings)
	r.Model.Run.Start = nil
	return r, err
}

// projection returns the options that fit one mode of a model afresh.
func projection(m *model.Model, mode int, samples *fitting.Samples, given Options) Options {
	_, was, _ := Replay(m) // a model with no record has no constraint
	o := samples.Options(given)
	o.L2 = min(was.L2, 0)
	if was.ConstraintOf(mode).Has(option.NonNegative) && !slices.Contains(was.Fix, mode) {
		o.NonNegativeModes = []int{mode}
	}
	return o
}
