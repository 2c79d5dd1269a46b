// Package tucker fits the Tucker model, a small core multiplied by a factor in
// every mode:
//
//	X[i,j,k] ≈ Σ core[p,q,r]·A[i,p]·B[j,q]·C[k,r]
//
// The data may be dense, sparse or partly observed, and of any order from 2. Side
// matrices may share its factors. Missing cells are left out, never taken for
// zero. Fits leave their inputs unchanged, and may run on several goroutines at once.
package tucker

import (
	"cmp"
	"context"
	"time"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Fit returns the best model from its starts. Ranks holds one rank for all modes
// or one for each, or is nil if o.Error is to choose them. A rank that the shape
// or the other ranks make impossible is reduced, with a warning.
//
// Factors are orthonormal unless they are fixed or nonnegative. If ctx is
// cancelled once sweeps are under way, Fit returns the best model so far with the
// context's error.
func Fit(ctx context.Context, x tensor.Tensor, ranks []int, o Options) (_ *Result, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	return (&job{Options: o, ranks: ranks}).fit(ctx, x)
}

// A job is data and options that have been checked against each other.
type job struct {
	Options
	pool     *pool.Pool
	data     *fitting.Data
	coupling *fitting.Coupling
	ranks    []int
	// order lists the modes that are not fixed, as a sweep takes them.
	order []int
	// method is the one that runs.
	method     Method
	coverage   fitting.Coverage
	compaction fitting.Compaction
	// scoring is the model on which new samples are projected, if they are.
	scoring  *model.Model
	warnings []string
}

// An engine lays the data out for a method, and converts its starts and models.
type engine interface {
	begin(start int) driver.Method
	// sweepCost is about how many nanoseconds a sweep takes on one thread.
	sweepCost() float64
	// model returns a method's matrices, which it leaves as they are, in standard
	// form and the units of the preprocessed data.
	model(matrices []linalg.Matrix) (*model.Model, error)
}

func (j *job) fit(ctx context.Context, x tensor.Tensor) (*Result, error) {
	began := time.Now()
	if err := tensor.Check(x); err != nil {
		return nil, err
	}
	if err := cmp.Or(ctx.Err(), j.control().Check()); err != nil {
		return nil, err
	}
	j.pool = pool.New(j.Threads)
	defer j.pool.Close()
	if err := j.prepare(x); err != nil {
		return nil, err
	}
	e, err := j.newEngine(ctx)
	if err != nil {
		return nil, err
	}
	runs, solve, stopped := j.run(ctx, e)
	if runs == nil {
		return nil, stopped
	}
	m, err := j.model(context.WithoutCancel(ctx), e, runs[0])
	if err != nil {
		return nil, err
	}
	j.Starts = j.starts(e)
	return &Result{
		Model: m, Run: m.Run, Fit: 1 - m.Run.Error, Missing: j.data.Missing(), Options: j.Options,
		Warnings: j.allWarnings(m), Setup: time.Since(began) - solve, Solve: solve,
	}, stopped
}

// prepare checks everything that it can before any large allocation.
func (j *job) prepare(x tensor.Tensor) (err error) {
	j.coupling, err = fitting.Couple(x, j.Sides, j.Similar, defaultSideWeight)
	if err != nil {
		return err
	}
	shape := j.coupling.Tensor.Shape()
	j.data, err = fitting.Prepare(j.pool, j.coupling.Tensor, j.Weights, j.Preprocess)
	if err != nil {
		return err
	}
	if err := cmp.Or(j.check(len(shape)), j.settleRanks(shape)); err != nil {
		return err
	}
	if err := j.chooseMethod(); err != nil {
		return err
	}
	if j.Resume != nil && j.ranks == nil {
		j.ranks = j.Resume.Ranks()
	}
	if err := cmp.Or(j.checkStart(shape), j.control().CheckResume(shape, j.ranks, j.data.Norm)); err != nil {
		return err
	}
	if err := memory.Check("the factors", j.factorBytes(1)); err != nil {
		return err
	}
	j.order, j.coverage = fitting.SweepOrder(j.Order, j.Fix, len(shape)), j.data.Coverage(j.pool)
	j.compact()
	return nil
}

// compact leaves out the empty slices that nothing else speaks of, where enough
// remain for the rank.
func (j *job) compact() {
	shape := j.data.Shape()
	left := shape
	allows := func(mode int) bool {
		return !j.gives(mode) && !j.coupling.Covers(mode) && (j.ranks == nil || j.ranks[mode] <= left[mode])
	}
	j.compaction = j.data.Compact(j.pool, allows)
	left = j.compaction.Shape(shape)
	for mode, rank := range j.ranks {
		if rank > left[mode] {
			j.compaction = j.data.Compact(j.pool, allows)
			return
		}
	}
}

func (j *job) newEngine(ctx context.Context) (engine, error) {
	if j.method == ALS || j.method == SGD {
		return j.newGeneral()
	}
	return j.newOrthogonal(ctx)
}

// starts returns how many starts to try.
func (j *job) starts(e engine) int {
	switch {
	case j.Resume != nil:
		return 1
	case j.Starts == 0 && j.iterates() && j.Start == nil && j.Init != SVD && j.Error == 0:
		return fitting.DefaultStarts(e.sweepCost())
	}
	return max(j.Starts, 1)
}

// run runs the starts one after the other, and returns them with the time that
// their steps took.
func (j *job) run(ctx context.Context, e engine) ([]*driver.Run, time.Duration, error) {
	settings := j.control().Settings(j.objective, func(run *driver.Run) (*model.Model, error) {
		return j.model(context.WithoutCancel(ctx), e, run)
	})
	settings.Width = 1
	return fitting.Minimise(ctx, j.starts(e), e.begin, settings)
}
