// Package parafac2 fits the PARAFAC2 model, for samples whose second mode shifts or differs
// in length, as the elution profiles of chromatograms do:
//
//	X[i,j,k] ≈ Σᵣ weights[r]·A[i,r]·Bᵢ[j,r]·C[k,r]
//
// Each sample i has profiles Bᵢ of its own, with columns of norm 1, and BᵢᵀBᵢ is the same for
// all. A times the weights holds the amounts, and C the loadings that the samples share.
//
// A row of a sample in which every cell is missing is no part of that sample, so shorter
// samples are padded with NaN: see [tensor.Stack]. Fits leave their inputs unchanged, and may
// run on several goroutines at once.
package parafac2

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	solve "github.com/polyad-go/polyad/internal/method/parafac2solve"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
)

// fewestSamples is the number with which the model is unique at any rank (ten Berge and Kiers 1996).
const fewestSamples = 4

// Fit returns the model of data whose modes are the samples, the varying mode and the channels.
// It compares its starts on compressed data, and takes the best to the data itself.
//
// A component's amount and its profile can change sign together, at little cost to the fit. So
// amounts are nonnegative unless both signs fit far better. Nonnegative profiles are fitted by
// flexible coupling, which holds BᵢᵀBᵢ only near to one matrix. Nonnegative data is fitted again
// with every mode nonnegative if components cancel each other, or if the samples are far from one
// BᵢᵀBᵢ. Where other loadings, of any sign, leave BᵢᵀBᵢ far steadier, the model has those instead.
// A constraint or an L2 of [option.Zero] in the options keeps the plain fit.
//
// If ctx is cancelled once the starts are under way, Fit returns the best model so far with the
// context's error.
func Fit(ctx context.Context, x tensor.Tensor, rank int, o Options) (*Result, error) {
	j := &job{rank: rank}
	plain, err := j.fit(ctx, x, o)
	if err != nil || !j.mixed {
		return plain, err
	}
	return j.refit(ctx, x, o, plain)
}

func (j *job) fit(ctx context.Context, x tensor.Tensor, o Options) (*Result, error) {
	outcomes, err := fitting.Fit(ctx, x, o, fitting.Family{
		Table: fitting.PARAFAC2,
		NewEngine: func(shared *fitting.Job) (fitting.Engine, error) {
			j.Job = shared
			return j, j.check()
		},
	})
	if outcomes == nil {
		return nil, err
	}
	return j.result(outcomes[0][0]), err
}

// A job is PARAFAC2's part of a fit. It implements [fitting.Engine].
type job struct {
	*fitting.Job
	rank int
	// projected is the model on which new samples are projected, if they are.
	projected *model.Model
	// plain is the job whose model this one may replace, if it is a refit.
	plain *job
	// unmixed holds the loadings that a refit keeps, if it does.
	unmixed linalg.Matrix

	// rows lists, for each sample, the indices of the varying mode at which it has data.
	rows        [][]int
	data        *solve.Data
	core        *solve.Core
	constraints solve.Constraints
	starts      Starts
	floor       solve.Floor
	// lean is that of the data, which takes a pass to find.
	lean func() float64
	// cancels says that two components of the model largely cancel each other.
	cancels bool
	// mixed is the verdict that the fit has mixed its components, and should be made again.
	mixed bool
}

func (j *job) check() error {
	shape, axes := j.Data.Shape(), j.Data.Axes()
	if len(shape) != 3 {
		return fmt.Errorf("PARAFAC2 needs three modes (samples, the mode that varies, and channels), "+
			"but the data is %s", tensor.FormatShape(shape))
	}
	channels := fitting.ModeName(axes, model.ChannelMode)
	switch {
	case j.rank < 1 || j.rank > model.MaxRank:
		return fitting.Refuse("rank", "must be from 1 to %d, not %d", model.MaxRank, j.rank)
	case j.rank > shape[model.ChannelMode]:
		return fitting.Refuse("rank", "must be at most the size of %s, which is %d", channels, shape[model.ChannelMode])
	case j.Fixes(model.SampleMode) || j.Fixes(model.VaryingMode):
		return fitting.Refuse("fix", "a PARAFAC2 fit can keep only %s", channels)
	case len(j.Order) > 0 && j.Start == nil:
		return fitting.Refuse("order", "a PARAFAC2 fit updates all modes at once")
	case j.Init != "" && j.Init != "auto" && j.Init != Random:
		return fitting.Refuse("init", "%q is not auto, random or a model", j.Init)
	case j.Start == nil:
		return nil
	case !j.Gives(model.ChannelMode):
		return fitting.Refuse("init", "a PARAFAC2 fit starts from the factor of %s, which the start lacks", channels)
	}
	used := &model.Model{Factors: slices.Clone(j.Start.Factors)}
	clear(used.Factors[:model.ChannelMode])
	return fitting.CheckStart(used, shape, j.Ranks())
}

// Ranks implements fitting.Engine.
func (j *job) Ranks() []int { return []int{j.rank, j.rank, j.rank} }

func (j *job) nonNegative(mode int) bool { return j.ConstraintOf(mode).Has(option.NonNegative) }

// Plan lays the samples out and rehearses the starts, so that one is left to run.
func (j *job) Plan(ctx context.Context) (plan fitting.Plan, err error) {
	if j.plain != nil && j.Data.Missing() == 0 { // so that no fit has changed any cell
		j.rows, j.data, j.core = j.plain.rows, j.plain.data, j.plain.core
		j.data.UsePool(j.Pool)
	} else if err := j.layOut(); err != nil {
		return plan, err
	}
	j.lean = sync.OnceValue(j.data.Lean)
	j.Coverage = j.Data.Coverage(j.Pool)
	j.constraints = solve.Constraints{
		NonNegativeAmounts:  true,
		NonNegativeLoadings: j.nonNegative(model.ChannelMode),
		NonNegativeProfiles: j.nonNegative(model.VaryingMode),
		FixedCrossRoot:      j.projected != nil,
		FixedLoadings:       j.Fixes(model.ChannelMode) || j.unmixed.Rows > 0,
	}
	if j.core == nil {
		j.core = j.compress(ctx)
	}
	j.floor = j.core.Floor(j.rank)
	j.data.RestrainEstimates(j.floor)
	start, err := j.rehearse(ctx, j.core)
	if err != nil {
		return plan, err
	}
	return fitting.Plan{Models: 1, Starts: 1, Begin: func(int) driver.Method { return j.begin(start) }}, nil
}

// flexibleMethod is how a model records that its profiles are only drawn toward one cross product.
const flexibleMethod = "flexible coupling"

func (j *job) isFlexible() bool {
	if j.projected != nil && j.projected.Run != nil && j.projected.Run.Method == flexibleMethod {
		return true
	}
	return j.nonNegative(model.VaryingMode) || j.unmixed.Rows > 0
}

func (j *job) begin(start []linalg.Matrix) driver.Method {
	if j.isFlexible() {
		return j.data.NewFlexible(start, j.constraints, j.floor)
	}
	return j.data.Refine(start, j.constraints, j.tol())
}

func (j *job) tol() float64 { return cmp.Or(j.Tol, driver.DefaultTol) }

// Objective returns half the squared error, with any flexible coupling.
func (j *job) Objective(r driver.Report) float64 { return r.Objective * j.Data.Norm * j.Data.Norm / 2 }

// Judge implements fitting.Engine.
func (j *job) Judge(run *driver.Run, m *model.Model) []string {
	if j.projected != nil {
		return nil
	}
	skipped := append([]int{model.SampleMode, model.VaryingMode}, j.Fix...)
	warnings := j.Coverage.Warnings(m.Axes, skipped, func(int) bool { return false }, "")
	if samples := len(j.rows); samples < fewestSamples && j.rank > 1 && len(j.Fix) == 0 {
		warnings = append(warnings, fmt.Sprintf("with only %s, other components may fit as well as these",
			spell.Count(samples, "sample")))
	}
	if least, pair := m.Degeneracy(); least < model.Degenerate {
		j.cancels = true
		warnings = append(warnings, fmt.Sprintf("%s: they largely cancel each other (congruence %.2f); "+
			"try a lower rank, or `nonneg`", spell.Degenerate(pair), least))
	}
	j.mixed = j.needsRefit(run.Best.Error)
	if empty := slices.Index(m.Weights, 0); empty >= 0 {
		warnings = append(warnings,
			fmt.Sprintf("only %d of the %d components are not zero; try a lower rank", empty, j.rank))
	}
	return warnings
}
