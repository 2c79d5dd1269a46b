package fitting

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/model"
)

// A Mender is an engine that checks the best start of each model, and mends it.
type Mender interface {
	// Mend hands each improvement of the refitter's run to [Refitter.Keep].
	Mend(*Refitter)
	// RoughTol returns a tolerance that is enough for the starts and the refits, since Mend
	// will [Refitter.Polish] the best of them, or else 0.
	RoughTol() float64
}

// A Refitter runs the further fits by which a start is mended.
type Refitter struct {
	// Run is the best so far. If it has no method, it ended before the fit was resumed,
	// and Saved is its model.
	Run   *driver.Run
	Saved *model.Model

	ctx      context.Context
	job      *Job
	settings driver.Settings
	// tol is the job's own. That of the settings may be rougher.
	tol float64
	// checkpointed is when the run was last saved.
	checkpointed time.Time
	// stopped is the cancellation or the failed checkpoint that ends the refits.
	stopped error
}

// Stopped reports whether no more refits will run.
func (r *Refitter) Stopped() bool {
	return r.stopped != nil || r.settings.Reached != nil && r.settings.Reached(r.Run.Best)
}

// Refit runs a method under the job's stopping rule, or until abandon, if it is not nil,
// says so of its history. It returns nil if the method diverges or the job is stopped.
func (r *Refitter) Refit(method driver.Method, abandon func(history []float64) bool) *driver.Run {
	s := r.settings
	s.Enough = func(history []float64) bool {
		return abandon != nil && abandon(history) || r.job.Enough != nil && r.job.Enough(history)
	}
	return r.run(method, s)
}

// Polish gives all later refits the job's own tolerance. If the best run has met only a rougher
// one, it returns the refit of the method that begin makes, and otherwise nil.
func (r *Refitter) Polish(begin func() driver.Method) *driver.Run {
	rough := r.settings.Tol > r.tol
	r.settings.Tol = r.tol
	if !rough || !r.Run.Converged {
		return nil
	}
	return r.Refit(begin(), nil)
}

// Probe runs a method until enough says so, or it converges. Its model, which may be of
// another rank, cannot meet a target.
func (r *Refitter) Probe(method driver.Method, enough func(history []float64) bool) *driver.Run {
	s := r.settings
	s.Enough, s.Reached = enough, nil
	return r.run(method, s)
}

func (r *Refitter) run(method driver.Method, s driver.Settings) *driver.Run {
	r.checkpoint()
	if r.Stopped() {
		return nil
	}
	s.Checkpoint, s.Progress, s.Past = nil, nil, nil // they are for the best run alone
	runs, err := driver.Minimise(r.ctx, 1, func(int) driver.Method { return method }, s)
	if runs == nil {
		return nil
	}
	if err != nil {
		r.stopped = err
		return nil
	}
	return runs[0]
}

func (r *Refitter) checkpoint() {
	s := &r.settings
	if s.Checkpoint == nil || r.stopped != nil || !s.Group.Any(time.Since(r.checkpointed) >= s.CheckpointEvery) {
		return
	}
	r.stopped = s.Checkpoint(r.cutShort())
	r.checkpointed = time.Now()
}

func (r *Refitter) cutShort() *driver.Run {
	run := *r.Run
	run.Interrupted = true
	return &run
}

// Keep makes a refit the best run. Its history goes on from that of the run before.
func (r *Refitter) Keep(refit *driver.Run) {
	history := slices.Clone(r.Run.History)
	// A refit that ends lower may begin higher, and a history holds the best so far.
	ceiling := max(r.Run.Best.Objective, refit.Best.Objective)
	for _, objective := range refit.History {
		history = append(history, min(objective, ceiling))
	}
	refit.Start, refit.History = r.Run.Start, history
	r.Run = refit
	if r.settings.Progress != nil {
		r.settings.Progress(refit)
	}
}

// mend replaces the best run of each model by what the engine makes of it. If it is
// stopped, it marks that run as interrupted, and returns the cause.
func (j *Job) mend(ctx context.Context, runs []*driver.Run) ([]*driver.Run, error) {
	mender := j.mender()
	if mender == nil {
		return runs, nil
	}
	r := &Refitter{ctx: ctx, job: j, tol: cmp.Or(j.Tol, driver.DefaultTol), checkpointed: time.Now()}
	if j.resumption != nil {
		r.Saved = j.resumption.saved
	}
	mended := make([]bool, j.plan.Models)
	for k, run := range runs {
		if mended[run.Start/j.plan.Starts] || !run.Found() {
			continue
		}
		mended[run.Start/j.plan.Starts] = true
		r.Run, r.settings = run, j.settings(ctx)
		mender.Mend(r)
		if r.stopped != nil {
			runs[k] = r.cutShort()
			return runs, r.stopped
		}
		runs[k] = r.Run
	}
	return runs, nil
}

// settings returns the driver's settings for any run of the job.
func (j *Job) settings(ctx context.Context) driver.Settings {
	s := Settings(&j.Options, j.engine.Objective, func(run *driver.Run) (*model.Model, error) {
		return j.record(ctx, run, linalg.CloneAll(run.Model()))
	})
	s.Group = j.Data.Split.All()
	if mender := j.mender(); mender != nil && s.Tol > 0 {
		s.Tol = max(s.Tol, mender.RoughTol())
	}
	return s
}

// mender returns the engine if it is to mend the job's runs, or else nil.
func (j *Job) mender() Mender {
	if mender, canMend := j.engine.(Mender); canMend && !j.partOfFit {
		return mender
	}
	return nil
}
