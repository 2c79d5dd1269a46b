package cp

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Project finds the scores of new samples along a mode, with the model's other
// factors and its weights held fixed, so that they compare with that mode's own
// factor. x may lack the mode if it is one sample. The result's model has the
// scores as that mode's factor, and no posterior draws.
//
// The other modes are matched to the model's as [tensor.Align] does. Labels that the
// model lacks are left out, and counted in a warning.
//
// The data is preprocessed as the model's was, and the mode keeps the loss, the
// penalties and those constraints of the fit that apply to a row on its own. Those
// that tie rows together speak of the fitted samples, and hold only if x is those.
//
// Of the options, only Weights, Tol, MaxIter, Threads and Progress are used, and
// Loss, for a model that does not name its own.
func Project(ctx context.Context, m *model.Model, x tensor.Tensor, mode int, o Options) (_ *Result, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	if m != nil && m.Kind.HasCore() {
		return nil, fmt.Errorf("the model is a Tucker model")
	}
	if m != nil && m.Kind == model.PARAFAC2 {
		return nil, fmt.Errorf("the model is a PARAFAC2 model")
	}
	samples, err := fitting.NewSamples(m, x, o.Weights, mode)
	if err != nil {
		return nil, err
	}
	o = projection(m, mode, samples, o)
	if empty := samples.ZeroModel(); empty != nil && !o.Constraint.Has(Simplex) {
		return &Result{Model: empty, Run: empty.Run, Fit: 1, Options: o, Warnings: samples.Warnings}, nil
	}
	family := familyOf(job{ranks: []int{m.Rank()}, projected: m}, 0)
	outcomes, err := fitting.Fit(ctx, samples.Data, o, family)
	if outcomes == nil {
		return nil, err
	}
	r := newResult(outcomes[0][0])
	if m.Run != nil {
		r.RowPenalties, r.ProfileSlopes = m.Run.RowPenalties, m.Run.ProfileSlopes
	}
	// The fit has put the scores' sizes into the weights.
	sizes := r.Model.Weights
	for k, w := range m.Weights {
		sizes[k] /= w
		if w == 0 {
			sizes[k] = 0
		}
	}
	scores := linalg.View(r.Model.Factors[mode])
	linalg.ScaleColumns(nil, scores, scores, sizes)
	projected := samples.Model(r.Model)
	if r.Model.Offsets != nil {
		projected.Offsets = r.Model.Offsets
		floats.AddConst(r.Model.Mean-m.Mean, projected.Offsets[mode])
	}
	r.Model = projected
	r.Warnings = slices.Concat(samples.Warnings, r.Warnings)
	return r, err
}

// projection returns the options that fit one mode of a model afresh.
func projection(m *model.Model, mode int, samples *fitting.Samples, given Options) Options {
	_, was, _ := Replay(m) // a model with no record has no constraint
	o := samples.Options(given)
	o.Tol = cmp.Or(o.Tol, 1e-10)
	o.Constraint = (was.Constraint | was.Constraints[mode]) & (NonNegative | Simplex)
	o.L2 = cmp.Or(m.Run.AddedL2(), was.L2)
	o.ZeroWeight = was.ZeroWeight
	o.Offsets = m.Mean != 0 || len(m.Offsets) > 0
	if m.Kind == model.NMF || (was.Constraint | was.Constraints[mode]).Has(Unimodal) {
		o.Constraint |= NonNegative
	}
	if penalty := recordedPenalty(m, mode); penalty != nil && penalty.Magnitudes != nil {
		o.Constraint |= L1
	}
	o.Loss = was.Loss
	o.NeedsLoss = was.NeedsLoss || m.Link != model.Identity
	if given.Loss != nil {
		o.Loss = given.Loss
	}
	return o
}

// settleProjection gives a projection of the very data that was fitted the constraints and
// penalties that tied its rows together. Where none does, it has the rows solved exactly.
func (j *job) settleProjection() (err error) {
	m := j.projected
	if m == nil {
		return nil
	}
	_, was, _ := Replay(m) // a model with no record has no constraint
	mode := j.FreeModes[0]
	ties := was.ConstraintOf(mode) & (Unimodal | Orthogonal | Smooth)
	shaped := m.Run != nil && m.Run.ProfileSlopes != nil
	if (ties != 0 || shaped) && fitting.CheckResume(m, j.Data.WholeShape(), m.Ranks(), j.Data.Norm) == nil {
		j.Constraint |= ties
		j.Start.Factors[mode] = m.Factors[mode] // such a problem may have other minima
		if ties.Has(Smooth) {
			j.Smoothness = was.Smoothness
		}
		if shaped {
			free := numbers.BelowExcept(len(m.Factors), was.Fix...)
			j.original = &job{Job: &fitting.Job{Options: was, Data: j.Data, FreeModes: free}}
			j.original.constraints, err = j.original.constraintsByMode(j.Data.WholeShape(), m.Rank())
		}
	}
	if j.Constraint != 0 && j.Constraint&^(NonNegative|L1) == 0 && byLeastSquares(&j.Options) {
		j.Method = ActiveSet
	}
	return err
}
