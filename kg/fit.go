package kg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A Result is a model with an account of its fit.
type Result struct {
	Model *model.Model
	// Run is Model.Run. Its Sweeps are epochs. Its Objective is 1 − Valid.MRR or,
	// without validation, the mean loss over that of a uniform guess.
	*model.Run
	// Epoch is the epoch whose model this is: the best.
	Epoch int
	// Valid holds the model's figures on the validation triples. It is nil if there
	// are none, or if the fit was interrupted.
	Valid *Metrics
	// HeldOut counts the facts that were set aside for validation, and not learnt.
	HeldOut int
	// Options are the ones given, with the defaults filled in. N3 is the weight in the best epoch.
	Options  Options
	Warnings []string
	// Solve is the time spent on training, without that spent to Validate.
	Setup, Solve, Validate time.Duration
}

// Fit learns a model of the facts that x lists. If ctx is cancelled, it returns
// the best model so far, which Options.Resume takes, with the context's error.
func Fit(ctx context.Context, x tensor.Tensor, o Options) (_ *Result, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	began := time.Now()
	g, err := newGraph(x)
	if err != nil {
		return nil, err
	}
	if err := o.settle(g); err != nil {
		return nil, err
	}
	p, err := newProblem(g, o)
	if err != nil {
		return nil, err
	}
	p.pool = pool.New(o.Threads)
	defer p.pool.Close()
	t, err := p.begin(ctx, o)
	if err != nil {
		return nil, err
	}
	setup := time.Since(began)
	runs, err := driver.Minimise(ctx, 1, func(int) driver.Method { return t }, t.settings())
	elapsed := time.Since(began) - setup

	var r *Result
	switch {
	case ctx.Err() != nil && runs == nil: // in the first epoch
		r = t.result(t.state, nil, model.Interrupted)
	case ctx.Err() != nil:
		r = resultOf(runs[0], model.Interrupted)
	case errors.Is(err, driver.ErrDiverged):
		return nil, fmt.Errorf("%w; try a smaller `step`", err)
	case err != nil:
		return nil, err
	default:
		r = p.finish(ctx, runs[0])
	}
	r.Setup, r.Validate = setup, t.validating
	r.Solve = elapsed - r.Validate
	if r.Stop == model.Interrupted {
		return r, ctx.Err()
	}
	return r, nil
}

// begin returns the trainer of a new or a resumed fit.
func (p *problem) begin(ctx context.Context, o Options) (*trainer, error) {
	if err := p.checkMemory(o); err != nil {
		return nil, err
	}
	if o.Resume != nil {
		t, err := p.resume(ctx, o)
		return t, fitting.Blame("resume", err)
	}
	if p.graph.times.dated() {
		o.Smoothness = cmp.Or(o.Smoothness, DefaultSmoothness)
	}
	return p.newTrainer(ctx, o, randomState(p.layout, o.stream(startStream))), nil
}

func (t *trainer) settings() driver.Settings {
	o := t.options
	c := o.control()
	c.Enough = func(history []float64) bool {
		_, converged := t.schedule.after(history)
		return converged
	}
	if o.Progress != nil {
		c.Progress = func(best model.Progress) {
			if t.validation == nil {
				best.Objective = math.NaN()
			}
			o.Progress(Progress{best.Sweep, best.MaxIter, 1 - best.Objective})
		}
	}
	s := fitting.Settings(c, func(r driver.Report) float64 { return r.Objective },
		func(best *driver.Run) (*model.Model, error) { return resultOf(best, model.Interrupted).Model, nil })
	s.Past = slices.Clone(t.history)
	return s
}
