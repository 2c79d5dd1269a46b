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
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Fit returns the best model of that rank from its starts. If ctx is cancelled
// once the fit is under way, it returns the best so far with the context's error.
//
// With the default Method and Init, it then looks for components that it has lost.
// Unless a penalty is given, it also adds a weak one if components cancel or run
// away. The result's Repairs say what it did.
func Fit(ctx context.Context, x tensor.Tensor, rank int, o Options) (*Result, error) {
	outcomes, err := fitting.Fit(ctx, x, o, familyOf(job{ranks: []int{rank}}, 0))
	if outcomes == nil {
		return nil, err
	}
	r := newResult(outcomes[0][0])
	fitting.RememberSymmetric(r.Model, x, o.Symmetric)
	return r, err
}

// FitRanks fits every start of several ranks, which share their passes over the
// data. For each rank it returns the results of its starts, the best first.
// That one is checked and mended as by [Fit], and the others are as they ended.
func FitRanks(ctx context.Context, x tensor.Tensor, ranks []int, o Options) ([][]*Result, error) {
	outcomes, err := fitting.Fit(ctx, x, o, familyOf(job{ranks: ranks}, fitting.EveryStart))
	if err != nil {
		return nil, err
	}
	results := make([][]*Result, len(ranks))
	for k, starts := range outcomes {
		for _, outcome := range starts {
			results[k] = append(results[k], newResult(outcome))
		}
	}
	return results, nil
}

// familyOf describes CP models to the pipeline. Its engines begin as copies of outline.
func familyOf(outline job, asks fitting.Features) fitting.Family {
	return fitting.Family{
		Table:      fitting.CP,
		Asks:       asks,
		SideWeight: defaultSideWeight,
		NewEngine: func(shared *fitting.Job) (fitting.Engine, error) {
			j := outline
			j.Job = shared
			return &j, j.settle()
		},
	}
}

// A job is CP's part of a fit. It implements [fitting.Engine].
type job struct {
	*fitting.Job
	ranks       []int
	constraints []Constraint
	// projected is the model against which the job scores new samples, if it does.
	projected *model.Model
	// original holds the penalties of the job that fitted that model, if they apply as a whole.
	original *job

	engine engine
	starts *starter
	// leading holds the singular vectors, if the starts are made from them.
	leading []linalg.Matrix
	warmUp  *leastSquares
	// sideScales holds the size of the engine's side matrices beside the given ones.
	sideScales []float64
	// largest is the greatest magnitude in the data, once that has been asked for.
	largest float64
}

// Ranks returns the first model's rank, for each mode.
func (j *job) Ranks() []int { return slices.Repeat(j.ranks[:1], len(j.constraints)) }

// Objective returns a report's objective in the data's units.
func (j *job) Objective(r driver.Report) float64 { return j.engine.objective(r) }

// Plan lays out the data, and prepares the starts.
func (j *job) Plan(ctx context.Context) (fitting.Plan, error) {
	if err := j.layOut(); err != nil {
		return fitting.Plan{}, err
	}
	j.starts = j.newStarter()
	if err := j.countStarts(); err != nil {
		return fitting.Plan{}, err
	}
	if err := j.rehearse(ctx); err != nil {
		return fitting.Plan{}, err
	}
	plan := fitting.Plan{Models: len(j.ranks), Starts: j.Starts, Pooled: j.Method == Gibbs}
	plan.Width, plan.Together = j.engine.together(j.rank())
	plan.Begin = func(start int) driver.Method {
		factors := j.tie(j.starts.factors(j.Pool, start%j.Starts, j.ranks[start/j.Starts]))
		return j.engine.begin(start, j.warmSides(ctx, j.warm(ctx, factors)))
	}
	return plan, nil
}

// wholeModels counts the sets of factors that a result needs: its own, and the copy
// by which it is judged.
const wholeModels = 2

func (j *job) layOut() (err error) {
	if err := j.checkMemory(j.Data.WholeShape(), wholeModels); err != nil {
		return err
	}
	j.Coverage = j.Data.Coverage(j.Pool)
	j.Compaction = j.Data.Compact(j.Pool, j.canCompact)
	if j.Init == SVD {
		j.leading = j.singularVectors()
	}
	if err := j.ShareRows(j.canShareRows); err != nil {
		return err
	}
	j.engine, err = j.newEngine()
	if err != nil {
		return err
	}
	j.imposePenalty()
	j.warmUp, err = j.newWarmUp()
	return err
}

// countStarts settles the number of starts, and checks that there is room for them.
func (j *job) countStarts() error {
	switch {
	case j.Resume != nil, j.Starts == 0 && !j.starts.random():
		j.Starts = 1
	case j.Starts == 0:
		j.Starts = fitting.DefaultStarts(j.engine.sweepCost(j.rank()))
	case j.Starts > 1 && j.starts.whole() && !stochastic(j.Method) && j.Method != Gibbs:
		return fitting.Refuse("starts", "`init` gives every mode, so all starts would be the same")
	}
	shape := j.Data.WholeShape()
	runs := j.Starts * len(j.ranks)
	if j.KeepsEveryStart() {
		if err := j.checkMemory(shape, wholeModels+runs); err != nil {
			return err
		}
	}
	if j.checksItself() {
		runs++ // a refit is under way beside them
	}
	return j.checkMemory(j.Compaction.Shape(shape), 4*runs)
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

// canShareRows reports whether a mode's rows can be solved apart, each by its owner.
// Those on a simplex cannot, since their columns' scales are solved with them.
func (j *job) canShareRows(mode int) bool {
	c := j.constraints[mode]
	return byLeastSquares(&j.Options) && !forSolver(c).TiesRows() && !c.Has(Simplex)
}

// canCompact reports whether the rows of a mode's empty slices are sure to be zero.
func (j *job) canCompact(mode int) bool {
	given := j.Start != nil && j.Start.Factors[mode] != nil || slices.Contains(j.Fix, mode)
	tied := slices.Contains(j.Symmetric, mode) || j.Coupling.Covers(mode) || j.constraints[mode]&^(NonNegative|L1) != 0
	return !given && !tied && !j.Offsets && !completes(j.Method) && j.emptyRowsAreZero()
}
