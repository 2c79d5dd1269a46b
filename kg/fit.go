package kg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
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
	// Options are the ones given, with the defaults filled in.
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
	trainers, err := p.trainers(ctx, o)
	if err != nil {
		return nil, err
	}
	setup := time.Since(began)
	runs, err := driver.Minimise(ctx, len(trainers), func(i int) driver.Method { return trainers[i] }, p.settings(o))
	elapsed := time.Since(began) - setup

	var r *Result
	switch {
	case ctx.Err() != nil && runs == nil: // in the first epoch
		r = trainers[0].result(trainers[0].state, nil, model.Interrupted)
	case ctx.Err() != nil:
		r = resultOf(runs[0], model.Interrupted)
	case errors.Is(err, driver.ErrDiverged):
		return nil, fmt.Errorf("%w; try a smaller `step`", err)
	case err != nil:
		return nil, err
	default:
		r = p.finish(ctx, runs[0])
	}
	r.Setup, r.Validate = setup, validationTime(trainers, elapsed)
	r.Solve = elapsed - r.Validate
	if r.Stop == model.Interrupted {
		return r, ctx.Err()
	}
	return r, nil
}

// trainers returns one trainer for each weight of the penalty.
func (p *problem) trainers(ctx context.Context, o Options) (trainers []*trainer, err error) {
	penalties := o.penalties(p.graph, p.validation != nil && p.validation.counts.InTraining < p.validation.counts.Count)
	if err := p.checkMemory(o, len(penalties)); err != nil {
		return nil, err
	}
	if o.Resume != nil {
		t, err := p.resume(ctx, o)
		return []*trainer{t}, fitting.Blame("resume", err)
	}
	if p.graph.times.dated() {
		o.Smoothness = cmp.Or(o.Smoothness, DefaultSmoothness)
	}
	for _, o.N3 = range penalties {
		trainers = append(trainers, p.newTrainer(ctx, o, randomState(p.layout, o.stream(startStream)), math.NaN()))
	}
	return trainers, nil
}

func (p *problem) settings(o Options) driver.Settings {
	c := o.control()
	if o.Progress != nil {
		c.Progress = func(best model.Progress) {
			if p.validation == nil {
				best.Objective = math.NaN()
			}
			o.Progress(Progress{best.Sweep, best.MaxIter, 1 - best.Objective})
		}
	}
	s := fitting.Settings(c, func(r driver.Report) float64 { return r.Objective },
		func(best *driver.Run) (*model.Model, error) { return resultOf(best, model.Interrupted).Model, nil })
	s.Together = func(active []int, step func(int)) { p.pool.Run(len(active), func(i int) { step(active[i]) }) }
	if o.Resume != nil { // the first step reports its last epoch again
		s.Past = o.Resume.Run.History[:max(0, len(o.Resume.Run.History)-1)]
	}
	return s
}

// validationTime returns validation's part of the time for which trainers ran
// side by side.
func validationTime(trainers []*trainer, elapsed time.Duration) time.Duration {
	var validating, all float64
	for _, t := range trainers {
		validating += t.validating.Seconds()
		all += (t.training + t.validating).Seconds()
	}
	if validating == 0 {
		return 0
	}
	return time.Duration(float64(elapsed) * validating / all)
}
