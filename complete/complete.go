// Package complete predicts the missing cells of a tensor with no tuning by the
// caller. It hides some known cells, chooses a CP model by how well it predicts
// them, and then fits that model to all of the data.
//
// Sparse data, such as clicks and plays, has zeros rather than missing cells. Its
// model is chosen by how well it ranks the hidden items, for package recommend.
package complete

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/recommend"
	"github.com/polyad-go/polyad/tensor"
)

// A Choice is a set of the things that tuning settles, joined with |.
type Choice uint8

// The choices, besides the rank and the method.
const (
	L2 Choice = 1 << iota
	Offsets
	Smooth
	Transform
	ZeroWeight

	Everything = L2 | Offsets | Smooth | Transform | ZeroWeight
)

// Options fix some of the choices. The zero value leaves them all to tuning, whose
// effort depends on the data's size alone.
type Options struct {
	Rank int
	// Fit holds the options of the fits. What it sets is kept. Its Starts, MaxIter,
	// Tol, Checkpoint and Resume are for the last fit, and it cannot have a Start.
	Fit cp.Options
	// Keep lists the choices that are kept even if Fit has their zero value.
	Keep Choice
}

// A Trial is a short fit to all but the hidden cells.
type Trial struct {
	Rank    int
	Options cp.Options
	// RMSE is the error at the hidden cells or, for sparse data, NaN.
	RMSE float64
	// Lists is how well they are ranked, for sparse data.
	Lists *recommend.Metrics

	// noise is the deviation that a sampler put down to noise.
	noise float64
	// last is its last draw, if later fits may go on from there, and settled says that its
	// noise had stopped falling.
	last    *model.Model
	settled bool
}

// A Result is the model of all the data, and the evidence for it.
type Result struct {
	*cp.Result
	// Trials lists what was tried, in order, and Chosen is the one that won. There
	// are none if the data has too few cells to hide some.
	Trials []Trial
	Chosen Trial
	// Hidden counts the cells on which trials were judged.
	Hidden int
	// Baselines is empty for sparse data, where the trials' Lists have their own.
	Baselines []Baseline
}

// Fit tunes and fits a model of x. The model remembers which cells it has seen. If
// ctx is cancelled in the last fit, it returns the best so far with the error.
func Fit(ctx context.Context, x tensor.Tensor, o Options) (_ *Result, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Fit.Threads)()
	began := time.Now()
	if err := tensor.Check(x); err != nil {
		return nil, err
	}
	o.Fit.ExpandNonNegative()
	weights, unweighted, err := fitting.AlignWeights(o.Fit.Weights, x)
	if err != nil {
		return nil, err
	}
	o.Fit.Weights = weights
	t, err := newTuner(ctx, x, o)
	if err != nil {
		return nil, err
	}
	if err := t.search(); err != nil {
		return nil, err
	}
	last, stopped := t.fit(t.x, t.best.Rank, t.finalOptions())
	if last == nil {
		return nil, stopped
	}
	t.best.last, last.Options.Start = nil, nil
	r := &Result{Result: last, Trials: t.trials, Chosen: t.best, Hidden: t.hidden.Len()}
	r.Warnings = append(r.Warnings, unweighted...)
	r.Baselines, err = t.baselines()
	if err != nil {
		return nil, err
	}
	if r.Trials == nil {
		r.Warnings = append(
			r.Warnings,
			"there are too few cells to hide some, so nothing was tuned and the error is not known",
		)
	}
	r.Setup = time.Since(began) - r.Solve
	return r, cmp.Or(stopped, r.Model.Remember(x))
}

// checked returns the data in the kind that decides how it is judged.
func checked(x tensor.Tensor, o Options) (tensor.Tensor, error) {
	const mostCells = 1 << 24
	if o.Fit.Start != nil {
		return nil, fitting.Refuse("init", "a start may have seen the cells that tuning hides")
	}
	if _, err := fitting.Prepare(nil, x, o.Fit.Weights, model.Steps{}); err != nil {
		return nil, err
	}
	_, dense := x.(*tensor.Dense)
	switch _, sparse := x.(*tensor.Sparse); {
	case sparse && x.Missing() > 0 && tensor.Size(x.Shape()) <= mostCells && o.Fit.ZeroWeight == 0:
		return tensor.ToDense(x) // it has holes to fill
	case dense && o.Fit.ZeroWeight != 0:
		return tensor.ToSparse(x)
	}
	return x, nil
}

// Filled returns a copy of x whose missing cells hold the model's predictions. Its
// slices are in the model's order.
func Filled(m *model.Model, x tensor.Tensor) (_ *tensor.Dense, err error) {
	defer pool.Recover(&err)
	if err := cmp.Or(m.Validate(), tensor.Check(x)); err != nil {
		return nil, err
	}
	x, err = m.InOrder(x)
	if err != nil {
		return nil, err
	}
	known, err := tensor.ToDense(x)
	if err != nil {
		return nil, err
	}
	filled, err := m.Dense()
	if err != nil {
		return nil, err
	}
	for k, v := range known.Values() {
		if !math.IsNaN(v) {
			filled.Values()[k] = v
		}
	}
	return filled, nil
}
