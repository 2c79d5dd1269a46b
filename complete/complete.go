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
	"slices"
	"time"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/distributed"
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
	// Tol, Checkpoint and Resume are for the last fit.
	//
	// With a Start, which is the model of earlier data, nothing is tuned. The choices
	// that made it are kept, and a short fit from it takes in new cells and labels.
	Fit cp.Options
	// Keep lists the choices that are kept even if Fit has their zero value.
	Keep Choice
	// Clicks, if not nil, is kept too.
	Clicks *Clicks
}

// A Trial is a short fit to all but the hidden cells.
type Trial struct {
	Rank    int
	Options cp.Options
	Clicks  Clicks
	// RMSE is the error at the hidden cells or, for sparse data, NaN.
	RMSE float64
	// Lists is how well they are ranked, for sparse data. InContext is the same for a
	// sample of them, each in its own context, if the data has contexts.
	Lists, InContext *recommend.Metrics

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
	// Baseline names the one that is the model, if no trial did as well.
	Baseline string
	// Updated says that the choices are those of an earlier model.
	Updated bool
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
	r, stopped := t.result()
	if r == nil {
		return nil, stopped
	}
	r.Warnings = slices.Concat(r.Warnings, unweighted, t.warnings)
	r.Model.Bounds = t.bounds
	r.Setup = time.Since(began) - r.Solve
	return r, cmp.Or(stopped, remember(r.Model, x))
}

// result makes the choices, and fits all of the data.
func (t *tuner) result() (*Result, error) {
	if err := t.checkGiven(); err != nil {
		return nil, err
	}
	baselines, err := t.baselines()
	if err != nil {
		return nil, err
	}
	choose := t.search
	if t.earlier != nil {
		choose = t.keepEarlierChoices
	}
	if err := choose(); err != nil {
		return nil, err
	}
	r := &Result{Trials: t.trials, Hidden: t.hiddenCells, Baselines: baselines, Updated: t.earlier != nil}
	if t.train == nil && !r.Updated && !t.sharesClicks() {
		t.warnf("there are too few cells to hide some, so nothing was tuned and the error is not known")
	}
	if better := t.betterBaseline(baselines); better != nil {
		r.Result, err = t.baselineResult(*better)
		r.Chosen = Trial{Rank: 1, RMSE: better.RMSE}
		r.Baseline = better.Name
	} else {
		r.Result, err = t.fitLast()
		r.Chosen = t.best
		r.Chosen.last = nil
	}
	if r.Result == nil {
		return nil, err
	}
	r.Options.Start = nil
	return r, err
}

func (t *tuner) fitLast() (*cp.Result, error) {
	if t.earlier != nil {
		return t.update()
	}
	return t.fitUnder(t.x, t.best.Rank, t.finalOptions(), t.best.Clicks)
}

// checked returns the data in the kind that decides how it is judged.
func checked(x tensor.Tensor, o Options) (tensor.Tensor, error) {
	const mostCells = 1 << 24
	if _, err := fitting.Prepare(nil, x, o.Fit.Weights, model.Steps{}); err != nil {
		return nil, err
	}
	dense, sparse := distributed.Is[*tensor.Dense](x), distributed.Is[*tensor.Sparse](x)
	switch {
	case sparse && x.Missing() > 0 && tensor.Size(x.Shape()) <= mostCells && o.Fit.ZeroWeight == 0:
		return distributed.Convert(x, tensor.ToDense) // it has holes to fill
	case dense && o.Fit.ZeroWeight != 0:
		return distributed.Convert(x, tensor.ToSparse)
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
