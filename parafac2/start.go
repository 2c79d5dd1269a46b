package parafac2

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/spectral"
	"github.com/polyad-go/polyad/internal/fitting"
	solve "github.com/polyad-go/polyad/internal/method/parafac2solve"
	"github.com/polyad-go/polyad/model"
)

// The streams of random numbers.
const (
	basisStream = iota
	startStream
)

// rehearse returns the start from which the data itself is fitted: the best on compressed data.
func (j *job) rehearse(ctx context.Context, core *solve.Core) ([]linalg.Matrix, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if j.Resume != nil {
		return j.resumed(), nil
	}
	count := j.startCount(core)
	runs, err := j.descend(ctx, count, func(start int) driver.Method {
		return core.Descend(j.start(core, start), j.constraints)
	})
	if runs == nil {
		return nil, err
	}
	if signed := j.trySigns(ctx, core, runs[0], count); signed != nil {
		runs = signed
		j.constraints.NonNegativeAmounts = false
	}
	j.starts = describeStarts(runs, j.floor, j.rank)
	return runs[0].Model(), nil
}

func (j *job) compress(ctx context.Context) *solve.Core {
	const margin, lanes = 2, 4 // the basis has some more vectors than components, to fill whole SIMD registers
	if j.constraints.FixedLoadings {
		basis := spectral.Basis(j.Pool, j.givenLoadings(), j.rank)
		j.data.EstimateFrom(ctx, basis)
		return j.data.Compress(basis)
	}
	channels := j.Data.Shape()[model.ChannelMode]
	key := fitting.Key(j.Seed).With(basisStream)
	size := min(channels, (j.rank+margin+lanes-1)/lanes*lanes)
	guess := fitting.RandomFactor(j.Pool, key, channels, size, nil, false)
	return j.data.Compress(j.data.Leading(ctx, guess, j.rank))
}

func (j *job) givenLoadings() linalg.Matrix {
	if j.unmixed.Rows > 0 {
		return j.unmixed.Clone()
	}
	return linalg.View(j.Given().Factors[model.ChannelMode]).Clone()
}

// startCount is the number of starts: by default, as many as a fixed cost allows.
func (j *job) startCount(core *solve.Core) int {
	const fewest, most, budget = 4, 8, 3e6
	switch {
	case j.constraints.FixedLoadings || j.rank == 1:
		return 1
	case j.Starts > 0 || j.Start != nil:
		return max(j.Starts, 1)
	}
	return int(max(fewest, min(most, budget/core.SweepCost(j.rank))))
}

func (j *job) start(core *solve.Core, start int) []linalg.Matrix {
	key, shape := fitting.Key(j.Seed).With(startStream).With(start), j.Data.Shape()
	var loadings linalg.Matrix
	switch {
	case start == 0 && (j.Start != nil || j.constraints.FixedLoadings):
		loadings = j.givenLoadings()
	case j.Init == Random:
		positive := j.constraints.NonNegativeLoadings
		loadings = fitting.RandomFactor(nil, key, shape[model.ChannelMode], j.rank, nil, positive)
	default:
		weights := fitting.RandomFactor(nil, key, shape[model.SampleMode], 1, nil, false)
		loadings = core.Diagonalising(j.rank, weights.Data)
	}
	matrices := core.StartFrom(loadings, j.constraints)
	if j.projected != nil {
		matrices[solve.CrossRoot] = crossRoot(j.projected)
	}
	return matrices
}

// descend runs starts on a core, side by side, and returns them with the best first.
func (j *job) descend(ctx context.Context, count int, begin func(start int) driver.Method) ([]*driver.Run, error) {
	o := j.Options
	o.Checkpoint, o.Enough = nil, nil // they are for the fit of the data itself
	settings := fitting.Settings(&o, j.Objective, nil)
	settings.Tol = solve.CoreTol(j.tol())
	settings.Together = func(active []int, step func(int)) {
		if len(active) == 1 {
			step(active[0])
			return
		}
		j.Pool.Run(len(active), func(k int) { step(active[k]) })
	}
	return driver.Minimise(ctx, count, begin, settings)
}

// trySigns returns starts whose amounts have both signs, if the best of them is far better than
// the best with nonnegative amounts. Signs always fit some noise, so a small gain means nothing.
func (j *job) trySigns(ctx context.Context, core *solve.Core, best *driver.Run, count int) []*driver.Run {
	const leftShare = 0.5
	if j.nonNegative(model.SampleMode) || j.isFlexible() || ctx.Err() != nil {
		return nil
	}
	signed := j.projected != nil // since the model's own amounts are
	if !signed && (!j.tieCosts(best.Best.Error) || j.isNonNegative()) {
		return nil
	}
	runs, _ := j.descend(ctx, count, func(start int) driver.Method { // a cancelled fit keeps what it has
		if start == 0 && !signed {
			return core.DescendWithSigns(linalg.CloneAll(best.Model()), j.constraints)
		}
		return core.DescendWithSigns(j.start(core, start), j.constraints)
	})
	if runs == nil || !signed && j.excess(runs[0].Best.Error) > leftShare*j.excess(best.Best.Error) {
		return nil
	}
	return runs
}

// resumed returns the matrices of the model that is resumed.
func (j *job) resumed() []linalg.Matrix {
	m := j.Resume
	amounts := linalg.View(m.Factors[model.SampleMode]).Clone()
	linalg.ScaleColumns(nil, amounts, amounts, m.Weights)
	linalg.Scale(amounts, 1/j.Data.Norm)
	j.constraints.NonNegativeAmounts = !hasNegativeAmounts(m)
	return []linalg.Matrix{solve.Amounts: amounts, solve.CrossRoot: crossRoot(m), solve.Loadings: j.givenLoadings()}
}

func hasNegativeAmounts(m *model.Model) bool { return mat.Min(m.Factors[model.SampleMode]) < 0 }

// crossRoot returns a root of the cross product of a model's profiles. Where that differs
// between the samples, each counts by its amounts.
func crossRoot(m *model.Model) linalg.Matrix {
	rank, amounts := m.Rank(), m.Factors[model.SampleMode]
	cross, total := linalg.New(rank, rank), linalg.New(rank, rank)
	for i := range m.Shape()[model.SampleMode] {
		profiles := linalg.View(m.Profile(i))
		for k, product := range linalg.NewProduct(linalg.Form{TransA: true}, profiles, profiles).Data {
			weight := amounts.At(i, k/rank) * amounts.At(i, k%rank)
			cross.Data[k] += weight * weight * product
			total.Data[k] += weight * weight
		}
	}
	for k, weight := range total.Data {
		cross.Data[k] /= cmp.Or(weight, 1)
	}
	return solve.Root(cross)
}

// Starts says how the starts of a fit ended, on the compressed data.
type Starts struct {
	// Tried counts them, and Agreeing those that found the best one's components.
	Tried, Agreeing int
	// Scores holds the factor match score of the best with each other start that did not
	// end far above it, in the amounts and the loadings.
	Scores []float64
}

// sameScore is the match score from which two fits count as having found the same components.
const sameScore = 0.99

func describeStarts(runs []*driver.Run, floor solve.Floor, rank int) Starts {
	const farAbove = 2
	limit := floor.Squares + farAbove*max(floor.TieNoise, runs[0].Best.Objective-floor.Squares)
	twoWay := func(run *driver.Run) *model.Model {
		matrices := run.Model()
		var sizes mat.Dense // a sample's amounts may all change sign
		sizes.Apply(func(_, _ int, v float64) float64 { return math.Abs(v) }, linalg.Gonum(matrices[solve.Amounts]))
		factors := []*mat.Dense{&sizes, linalg.Gonum(matrices[solve.Loadings])}
		return &model.Model{Kind: model.CP, Weights: slices.Repeat([]float64{1}, rank), Factors: factors}
	}
	starts := Starts{Tried: len(runs), Agreeing: 1}
	for _, run := range runs[1:] {
		if run.Best.Objective > limit {
			break
		}
		match, _ := model.Compare(twoWay(runs[0]), twoWay(run), model.CompareOptions{IgnoreWeights: true}) // or 0
		starts.Scores = append(starts.Scores, match.Score)
		if match.Score >= sameScore {
			starts.Agreeing++
		}
	}
	return starts
}
