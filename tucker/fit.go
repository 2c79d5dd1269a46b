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
	"context"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/memory"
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
func Fit(ctx context.Context, x tensor.Tensor, ranks []int, o Options) (*Result, error) {
	r, err := fit(ctx, x, ranks, o, nil)
	if r != nil {
		fitting.RememberSymmetric(r.Model, x, nil)
	}
	return r, err
}

// fit is Fit, which with a model for scoring keeps that model's core.
func fit(ctx context.Context, x tensor.Tensor, ranks []int, o Options, scoring *model.Model) (*Result, error) {
	outcomes, err := fitting.Fit(ctx, x, withoutDefaults(o), fitting.Family{
		Table:      fitting.Tucker,
		SideWeight: defaultSideWeight,
		NewEngine: func(shared *fitting.Job) (fitting.Engine, error) {
			j := &job{Job: shared, ranks: ranks, scoring: scoring}
			return j, j.settle()
		},
	})
	if outcomes == nil {
		return nil, err
	}
	return newResult(outcomes[0][0]), err
}

// A job is Tucker's part of a fit. It implements [fitting.Engine].
type job struct {
	*fitting.Job
	ranks []int
	// method is the one that runs.
	method Method
	// adapts says that the ranks are the least that meet Error, and not a truncated HOSVD's.
	adapts bool
	// scoring is the model on which new samples are projected, if they are.
	scoring *model.Model
	engine  engine

	// Starts and models are whole in every process. So where Compaction has this process's
	// rows, gathered has those of all, and split says which of them are this one's.
	gathered fitting.Compaction
	split    *group.Split
	// listed counts the cells that all processes list.
	listed float64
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

// Ranks returns the core's size, or nil while Error has yet to choose it.
func (j *job) Ranks() []int { return j.ranks }

// Plan lays out the data. The starts run one after the other.
func (j *job) Plan(ctx context.Context) (plan fitting.Plan, err error) {
	if err := memory.Check("the factors", j.factorBytes(1)); err != nil {
		return plan, err
	}
	j.Coverage = j.Data.Coverage(j.Pool)
	j.listed = j.Data.Split.All().Total(float64(j.Data.Len()))
	j.compact()
	j.engine, err = j.newEngine(ctx)
	if err != nil {
		return plan, err
	}
	return fitting.Plan{Models: 1, Starts: j.starts(), Width: 1, Begin: j.engine.begin}, nil
}

// compact leaves out the empty slices that nothing else speaks of, where enough
// remain for the rank.
func (j *job) compact() {
	left := j.Data.WholeShape()
	allows := func(mode int) bool {
		return !j.Gives(mode) && !j.Coupling.Covers(mode) && (j.ranks == nil || j.ranks[mode] <= left[mode])
	}
	j.compactIn(allows)
	left = j.compactShape()
	for mode, rank := range j.ranks {
		if rank > left[mode] {
			j.compactIn(allows)
			return
		}
	}
}

func (j *job) compactIn(allows func(mode int) bool) {
	j.Compaction = j.Data.Compact(j.Pool, allows)
	j.gathered, j.split = j.Compaction.Gathered()
}

// compactShape returns how many rows the factors of a start have.
func (j *job) compactShape() []int { return j.gathered.Shape(j.Data.WholeShape()) }

func (j *job) newEngine(ctx context.Context) (engine, error) {
	if j.method == ALS || j.method == SGD {
		return j.newGeneral(ctx)
	}
	return j.newOrthogonal(ctx)
}

// starts returns how many starts to try.
func (j *job) starts() int {
	switch {
	case j.Resume != nil:
		return 1
	case j.Starts == 0 && j.iterates() && j.Start == nil && j.Init != SVD && j.Error == 0:
		return fitting.DefaultStarts(j.engine.sweepCost())
	}
	return max(j.Starts, 1)
}
