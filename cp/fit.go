// Package cp fits the CP (PARAFAC) model, a sum of components that are each a
// weight times one vector for every mode:
//
//	X[i,j,k] ≈ Σᵣ w[r]·A[i,r]·B[j,r]·C[k,r]
//
// The data may be dense, sparse or partly observed, and of any order from 2.
// Missing cells are left out, never taken for zero. Fits leave their inputs
// unchanged, and may run on several goroutines at once.
package cp

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Fit returns the best model of that rank from its starts. If ctx is cancelled
// once the fit is under way, it returns the best so far with the context's error.
func Fit(ctx context.Context, x tensor.Tensor, rank int, o Options) (_ *Result, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	results, err := fit(ctx, x, []int{rank}, o, 1)
	if results == nil {
		return nil, err
	}
	return results[0][0], err
}

// FitRanks fits every start of several ranks, which share their passes over the
// data. For each rank it returns the results of its starts, the best first.
func FitRanks(ctx context.Context, x tensor.Tensor, ranks []int, o Options) (_ [][]*Result, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	if o.TargetError != 0 || o.TargetObjective != nil {
		return nil, fitting.Refuse(o.target(), "a target would end some starts before they are done")
	}
	if o.Resume != nil || o.Checkpoint != nil {
		return nil, fitting.Refuse("resume", "only a single fit can be saved and continued")
	}
	results, err := fit(ctx, x, ranks, o, -1)
	if err != nil {
		return nil, err
	}
	return results, nil
}

// A job is data and options that have been checked against each other.
type job struct {
	Options
	pool     *pool.Pool
	data     *fitting.Data
	coupling *fitting.Coupling
	ranks    []int
	keepsAll bool // whether every start gives a result

	// order lists the modes that are not fixed, as a sweep takes them.
	order       []int
	constraints []Constraint
	coverage    fitting.Coverage
	compaction  fitting.Compaction

	engine engine
	starts *starter
	warmUp *leastSquares
	notes  []string // warnings from the setup
	// sideScales holds the size of the engine's side matrices beside the given ones.
	sideScales []float64
}

// fit returns the results of each rank's best starts: keep of them, or all if
// that is negative.
func fit(ctx context.Context, x tensor.Tensor, ranks []int, o Options, keep int) ([][]*Result, error) {
	began := time.Now()
	if err := tensor.Check(x); err != nil {
		return nil, err
	}
	if err := errors.Join(ctx.Err(), o.control().Check()); err != nil {
		return nil, err
	}
	j := &job{Options: o, ranks: ranks, keepsAll: keep < 0, pool: pool.New(o.Threads)}
	defer j.pool.Close()
	if err := j.prepare(x); err != nil {
		return nil, err
	}
	j.rehearse(ctx)
	runs, solve, stopped := j.run(ctx)
	if runs == nil {
		return nil, stopped
	}
	results := make([][]*Result, len(ranks))
	for _, run := range runs {
		if k := run.Start / j.Starts; len(results[k]) != keep && run.Found() {
			r, err := j.result(run)
			if err != nil {
				return nil, err
			}
			results[k] = append(results[k], r)
		}
	}
	for _, r := range slices.Concat(results...) {
		r.Setup, r.Solve = time.Since(began)-solve, solve
	}
	if stopped == nil && slices.ContainsFunc(results, func(r []*Result) bool { return r == nil }) {
		return nil, driver.ErrDiverged
	}
	return results, stopped
}

// prepare checks everything, and lays out the data.
func (j *job) prepare(x tensor.Tensor) (err error) {
	if _, shared := x.(*fitting.Block); shared {
		if err := j.checkShared(); err != nil {
			return err
		}
	}
	j.coupling, err = fitting.Couple(x, j.Sides, j.Similar, defaultSideWeight)
	if err != nil {
		return err
	}
	shape := j.coupling.Tensor.Shape()
	if err := j.settle(shape, j.ranks); err != nil {
		return err
	}
	j.order = fitting.SweepOrder(j.Order, j.Fix, len(shape))
	j.constraints, err = j.Options.constraints(shape, j.rank())
	if err != nil {
		return err
	}
	if err := j.checkSymmetric(shape); err != nil {
		return err
	}
	j.data, err = fitting.Prepare(j.pool, j.coupling.Tensor, j.Weights, j.Preprocess)
	if err != nil {
		return err
	}
	if err := j.control().CheckResume(shape, slices.Repeat(j.ranks[:1], len(shape)), j.data.Norm); err != nil {
		return err
	}
	const models = 2 // the result, and the copy by which it is judged
	if err := j.checkMemory(shape, models); err != nil {
		return err
	}
	j.coverage = j.data.Coverage(j.pool)
	j.compaction = j.data.Compact(j.pool, j.canCompact)
	j.engine, err = j.newEngine()
	if err != nil {
		return err
	}
	j.warmUp, err = j.newWarmUp()
	if err != nil {
		return err
	}
	j.starts = j.newStarter()
	if j.Starts > 1 && j.Resume == nil && j.starts.whole() && !j.Method.stochastic() && j.Method != Gibbs {
		return fitting.Refuse("starts", "`init` gives every mode, so all starts would be the same")
	}
	if j.Resume != nil || j.Starts == 0 && !j.starts.random() {
		j.Starts = 1
	} else if j.Starts == 0 {
		j.Starts = fitting.DefaultStarts(j.engine.sweepCost(j.rank()))
	}
	if j.keepsAll {
		if err := j.checkMemory(shape, models+j.Starts*len(j.ranks)); err != nil {
			return err
		}
	}
	return j.checkMemory(j.compaction.Shape(shape), 4*j.Starts*len(j.ranks))
}

// rank returns the largest of the ranks.
func (j *job) rank() int { return slices.Max(j.ranks) }

// checkMemory refuses a job if that many sets of factors would not fit.
func (j *job) checkMemory(shape []int, sets int) error {
	rows := 0.0
	for _, size := range shape {
		rows += float64(size + j.rank())
	}
	return memory.Check("the factors", 8*float64(sets)*rows*float64(j.rank()))
}

// canCompact reports whether the rows of a mode's empty slices are sure to be zero.
func (j *job) canCompact(mode int) bool {
	given := j.Start != nil && j.Start.Factors[mode] != nil || slices.Contains(j.Fix, mode)
	tied := slices.Contains(j.Symmetric, mode) || j.coupling.Covers(mode) || j.constraints[mode]&^(NonNegative|L1) != 0
	return !given && !tied && !j.Offsets && !j.Method.completes() && j.emptyRowsAreZero()
}

// run runs the starts, and returns them with the time that their steps took.
func (j *job) run(ctx context.Context) ([]*driver.Run, time.Duration, error) {
	settings := j.control().Settings(j.engine.objective, func(run *driver.Run) (*model.Model, error) {
		return j.model(run, linalg.CloneAll(run.Model()))
	})
	settings.Width, settings.Together = j.engine.together(j.rank())
	settings.Group = j.data.Split.All()
	return fitting.Minimise(ctx, j.Starts*len(j.ranks), func(start int) driver.Method {
		factors := j.tie(j.starts.factors(j.pool, start%j.Starts, j.ranks[start/j.Starts]))
		return j.engine.begin(start, j.warmSides(ctx, j.warm(ctx, factors)))
	}, settings)
}
