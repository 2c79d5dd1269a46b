// Package fitting is the one pipeline of a fit: couple, prepare, check, start,
// minimise, mend, judge and record. A family of models supplies its [Engine], and a
// [Table] of what its methods take.
package fitting

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
)

// Options are the choices of a fit.
type Options = option.Set

// A Family is a kind of model, as the pipeline sees it.
type Family struct {
	Table *Table
	// Asks holds the features of the fit that neither the options nor the data show.
	Asks Features
	// SideWeight is the default weight of a side matrix.
	SideWeight float64
	// NewEngine checks what only the family can, fills in the job's defaults, and
	// returns its engine. It allocates nothing large.
	NewEngine func(*Job) (Engine, error)
}

// An Engine is a family's part of one job.
type Engine interface {
	// Ranks returns the rank of each mode, for comparison with a resumed model.
	Ranks() []int
	// Plan compacts the data and lays it out, and says how to run the starts.
	Plan(ctx context.Context) (Plan, error)
	// Objective returns a report's objective in the data's units.
	Objective(driver.Report) float64
	// Model returns a run's model in standard form, from matrices that it may take
	// over. Its Run holds the loss, the method and the measures.
	Model(ctx context.Context, run *driver.Run, matrices []linalg.Matrix) (*model.Model, error)
	// Judge returns the warnings about a run's finished model.
	Judge(run *driver.Run, m *model.Model) []string
}

// A Plan says which starts to run.
type Plan struct {
	// Each of Models models, which differ in rank, has Starts starts. They are
	// numbered model by model.
	Models, Starts int
	Begin          func(start int) driver.Method
	// Width and Together are as in [driver.Settings].
	Width    int
	Together func(active []int, step func(int))
	// Pooled says that the starts make one model between them, as chains do.
	Pooled bool
}

// A Job is data and options that have been checked against each other.
type Job struct {
	Options
	Pool     *pool.Pool
	Coupling *Coupling
	Data     *Data
	// FreeModes lists the modes that are not fixed, as a sweep takes them.
	FreeModes []int
	// Coverage and Compaction are the engine's to set, once it has checked the memory.
	Coverage   Coverage
	Compaction Compaction
	// Warnings are those of the setup.
	Warnings []string

	// spread is that of data on a level, and otherwise 0.
	spread float64

	family Family
	engine Engine
	plan   Plan
	// resumption is nil unless the job takes up a fit of several starts.
	resumption *resumption
	// partOfFit says that the job only finishes one start of another, which will mend the best.
	partOfFit bool
}

// An Outcome is what one start has led to.
type Outcome struct {
	Model    *model.Model
	Warnings []string
	// Engine made the model, from the start of that number among its model's.
	Engine Engine
	Start  int
	// Solve is the time that the job's sweeps took, and Setup the rest.
	Setup, Solve time.Duration
}

// Fit returns the outcomes of each planned model: that of its best start or, if the
// family asks for EveryStart, all of them with the best first. If ctx is cancelled
// once the starts are under way, it returns the best so far with the context's error.
func Fit(ctx context.Context, x tensor.Tensor, o Options, family Family) (_ [][]*Outcome, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	if err := tensor.Check(x); err != nil {
		return nil, err
	}
	if err := distributed.Group(x).Cancelled(ctx); err != nil {
		return nil, err
	}
	if err := checkOptions(&o); err != nil {
		return nil, err
	}
	o.Sides, o.Similar = withWeight(o.Sides), withWeight(o.Similar)
	j := &Job{Options: o, family: family}
	if !j.KeepsEveryStart() {
		j.resumption, err = takeUpStarts(&j.Options)
		if err != nil {
			return nil, err
		}
	}
	return j.fit(ctx, x)
}

func (j *Job) fit(ctx context.Context, x tensor.Tensor) ([][]*Outcome, error) {
	began := time.Now()
	j.Pool = pool.New(j.Threads)
	defer j.Pool.Close()
	if err := j.setUp(ctx, x); err != nil {
		return nil, err
	}
	if r := j.resumption; r != nil && r.cutShort != nil {
		return r.cutShort, cmp.Or(ctx.Err(), context.Canceled) // perhaps by another process
	}
	runs, solve, stopped := j.minimise(ctx)
	if runs == nil {
		return nil, stopped
	}
	outcomes, err := j.conclude(ctx, runs)
	if err != nil {
		return nil, err
	}
	if stopped == nil && slices.ContainsFunc(outcomes, func(of []*Outcome) bool { return of == nil }) {
		return nil, driver.ErrDiverged
	}
	for _, outcome := range slices.Concat(outcomes...) {
		outcome.Setup = time.Since(began) - solve
		outcome.Solve = solve
	}
	return outcomes, stopped
}

// setUp couples, prepares, checks and plans.
func (j *Job) setUp(ctx context.Context, x tensor.Tensor) (err error) {
	given, asks := j.Options, j.family.Asks
	if distributed.Group(x) != nil {
		// The steps below would wait for other processes, so this cannot be left to the check.
		asks |= processes
		if err := j.family.Table.Check(&j.Options, asks); err != nil {
			return err
		}
	}
	j.Coupling, err = Couple(x, j.Sides, j.Similar, j.family.SideWeight)
	if err != nil {
		return err
	}
	if err := j.align(); err != nil {
		return err
	}
	j.Data, err = prepare(j.Pool, j.Coupling.Tensor, j.Weights, j.Preprocess, j.Precision)
	if err != nil {
		return err
	}
	if err := j.check(asks | j.Data.features()); err != nil {
		return err
	}
	j.spread = j.Data.spreadOnLevel(j.Pool)
	if j.resumption != nil {
		if err := j.settleSaved(ctx, x, given); err != nil || j.resumption.cutShort != nil {
			return err
		}
	}
	j.plan, err = j.engine.Plan(ctx)
	return err
}

func (j *Job) check(asks Features) (err error) {
	shape := j.Data.WholeShape()
	if err := cmp.Or(j.family.Table.Check(&j.Options, asks), j.checkModes(len(shape))); err != nil {
		return err
	}
	j.Seed = cmp.Or(j.Seed, 1)
	j.FreeModes = SweepOrder(j.Order, j.Fix, len(shape))
	j.engine, err = j.family.NewEngine(j)
	if err != nil {
		return err
	}
	saved := j.Resume
	if j.resumption != nil {
		saved = j.resumption.saved
	}
	if err := CheckResume(saved, shape, j.engine.Ranks(), j.Data.Norm); err != nil {
		return err
	}
	return checkResumedLabels(saved, j.Coupling.Tensor)
}

// minimise runs the starts and mends the best. It returns them with the time that their steps took.
func (j *Job) minimise(ctx context.Context) ([]*driver.Run, time.Duration, error) {
	settings := j.settings(ctx)
	settings.Width, settings.Together = j.plan.Width, j.plan.Together
	var before time.Duration
	if r := j.resumption; r != nil {
		settings.Earlier = r.run
		settings.Skip = r.ended()
		before = r.solve
	}
	runs, solve, err := minimiseTimed(ctx, j.plan.Models*j.plan.Starts, j.plan.Begin, settings)
	if err != nil {
		return runs, before + solve, err
	}
	began := time.Now()
	runs, err = j.mend(ctx, runs)
	return runs, before + solve + time.Since(began), err
}

// conclude records and judges the runs that are kept.
func (j *Job) conclude(ctx context.Context, runs []*driver.Run) ([][]*Outcome, error) {
	outcomes := make([][]*Outcome, j.plan.Models)
	for _, run := range runs {
		k := run.Start / j.plan.Starts
		if !run.Found() || outcomes[k] != nil && !j.KeepsEveryStart() {
			continue
		}
		m, err := j.record(ctx, run, run.Model())
		if err != nil {
			return nil, err
		}
		outcomes[k] = append(outcomes[k], &Outcome{
			Model:    m,
			Warnings: j.judge(run, m),
			Engine:   j.engine,
			Start:    run.Start % j.plan.Starts,
		})
	}
	return outcomes, nil
}

func (j *Job) judge(run *driver.Run, m *model.Model) []string {
	return slices.Concat(j.Coupling.Warnings, j.Warnings, CapWarning(m.Run, j.Tol), j.engine.Judge(run, m))
}

// KeepsEveryStart reports whether every start gives an outcome.
func (j *Job) KeepsEveryStart() bool { return j.family.Asks&EveryStart != 0 }

// Given returns the model from which the fit starts, if there is one.
func (j *Job) Given() *model.Model { return cmp.Or(j.Resume, j.Start) }

// Gives reports whether that model has a mode's factor.
func (j *Job) Gives(mode int) bool {
	m := j.Given()
	return m != nil && mode < len(m.Factors) && m.Factors[mode] != nil
}

// Fixes reports whether a mode keeps its given factor.
func (j *Job) Fixes(mode int) bool { return slices.Contains(j.Fix, mode) }
