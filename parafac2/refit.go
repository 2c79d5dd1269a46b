package parafac2

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
)

// Peaks that drift apart have no one cross product. A plain fit mixes the components to come
// nearer to one, which biases them even if the profiles stay positive. Two things can unmix them:
//
//   - Nonnegativity in every mode, with profiles that are only drawn toward one cross product.
//   - The loadings under which the profiles' overlaps are steadiest. They may have any sign.
//
// The first is the more exact where it is true. But a spectrum of both signs can borrow from a
// baseline until it is nonnegative, at no cost in error. Only the overlaps then give it away.

// needsRefit reports whether a plain fit has mixed the components of nonnegative data.
func (j *job) needsRefit(relativeError float64) bool {
	return j.mayChoose() && (j.cancels || j.tieCosts(relativeError)) && j.isNonNegative()
}

// refit returns the model that takes the plain fit's place, which may be that one.
//
// It keeps no checkpoints, and returns the plain fit if it is interrupted. A refit that was resumed
// on its own would never be compared with the others.
func (j *job) refit(ctx context.Context, x tensor.Tensor, o Options, plain *Result) (*Result, error) {
	o.Resume, o.Checkpoint = nil, nil
	best, err := j.bestRefit(ctx, x, o, plain)
	switch {
	case err == nil:
		return best, nil
	case ctx.Err() == nil:
		return nil, fmt.Errorf("the plain fit, which `nonneg=1` keeps, is mixed, and a refit failed: %w", err)
	}
	plain.Stop = model.Interrupted
	return plain, err
}

func (j *job) bestRefit(ctx context.Context, x tensor.Tensor, o Options, plain *Result) (_ *Result, err error) {
	const leftShare = 0.1 // of the plain fit's excess
	defer pool.Recover(&err)
	constrained := o
	constrained.NonNegativeModes = numbers.BelowExcept(len(x.Shape()), j.Fix...)
	nonNegative, err := (&job{rank: j.rank, plain: j}).fit(ctx, x, constrained)
	if err != nil {
		return nil, err
	}
	reason := "the peaks do not keep their shapes and distances"
	if j.cancels {
		reason = "two components cancelled each other"
	}
	explain := func(r *Result, cure string) {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s, so %s; `nonneg=1` keeps the plain fit, whose error is %.4g",
			reason, cure, plain.Error))
	}
	explain(nonNegative, "the fit was made nonnegative, as the data is")

	best, other := nonNegative, plain
	if !j.cancels && j.excess(nonNegative.Error) > j.floor.FittedNoise+leftShare*j.excess(plain.Error) {
		best, other = plain, nonNegative
	}
	best.addTimeOf(other)
	loadings, found := j.steadierLoadings(loadingsOf(best), loadingsOf(other), best == nonNegative)
	if !found {
		return best, nil
	}
	unmixing := &job{rank: j.rank, plain: j, unmixed: loadings}
	unmixed, err := unmixing.fit(ctx, x, o)
	if err != nil {
		return nil, err
	}
	if unmixing.cancels {
		best.addTimeOf(unmixed)
		return best, nil
	}
	unmixed.addTimeOf(best)
	explain(unmixed, "the spectra are those, of either sign, under which the peaks' overlaps vary least")
	return unmixed, nil
}

func (r *Result) addTimeOf(other *Result) { r.Setup += other.Setup + other.Solve }

func loadingsOf(r *Result) linalg.Matrix { return linalg.View(r.Model.Factors[model.ChannelMode]) }

// steadierLoadings looks for loadings that differ from the best, and are likelier by more than a margin.
//
// The margin is Akaike's: one for each parameter of the unmixing, over all samples. If the best loadings
// are nonnegative, that earns them one more for each component and sample. They lose that credit if they
// alone are unlike the steadiest and the other loadings.
func (j *job) steadierLoadings(best, other linalg.Matrix, nonNegative bool) (_ linalg.Matrix, found bool) {
	const rough, fine = 1e-4, 1e-7 // the tolerances for the verdict, and for the loadings themselves
	const alike = 0.85             // the least congruence of similar loadings (Lorenzo-Seva and ten Berge 2006)
	if len(j.Fix) > 0 || j.rank == 1 {
		return linalg.Matrix{}, false
	}
	threads := pool.New(j.Threads) // those of the plain fit have ended
	defer threads.Close()
	drift := j.core.Drift(threads, j.rank, j.floor)
	if drift.Samples() < fewestSamples {
		return linalg.Matrix{}, false
	}
	loadings, cost := drift.Steadiest(best, rough)
	margin := float64(j.rank*(j.rank-1)) / float64(drift.Samples())
	outvoted := leastCongruence(loadings, best) < alike && leastCongruence(loadings, other) >= alike
	if nonNegative && !outvoted {
		margin += float64(j.rank)
	}
	// If the best loadings are dependent, both costs are infinite, and the search goes on from the other ones.
	if cost+margin > drift.Cost(best) {
		return linalg.Matrix{}, false
	}
	if rival, rivalCost := drift.Steadiest(other, rough); rivalCost < cost {
		loadings = rival
	}
	loadings, cost = drift.Steadiest(loadings, fine)
	return loadings, numbers.Finite(cost) && leastCongruence(loadings, best) < sameScore
}

// leastCongruence pairs the columns of two factors, and returns the cosine of the worst pair.
func leastCongruence(a, b linalg.Matrix) float64 {
	oneWay := func(factor linalg.Matrix) *model.Model {
		weights := slices.Repeat([]float64{1}, factor.Cols)
		return &model.Model{Kind: model.CP, Weights: weights, Factors: []*mat.Dense{linalg.Gonum(factor)}}
	}
	match, err := model.Compare(oneWay(a), oneWay(b), model.CompareOptions{IgnoreWeights: true})
	if err != nil {
		return 0
	}
	return slices.MinFunc(match.Pairs, func(p, q model.Pair) int { return cmp.Compare(p.Score, q.Score) }).Score
}

// mayChoose reports whether the options leave the constraints to the fit.
func (j *job) mayChoose() bool {
	return j.AnyConstraint() == 0 && j.L2 != option.Zero && j.Tol != fitting.NoTol
}

// excess returns how far a model's squared error is above that of profiles with no tie between the samples.
func (j *job) excess(relativeError float64) float64 {
	return relativeError*relativeError - j.floor.Squares
}

// tieCosts reports whether a model with one cross product has more error than noise explains.
func (j *job) tieCosts(relativeError float64) bool {
	const beyondNoise, negligible = 3, 1e-6
	return j.excess(relativeError) > beyondNoise*j.floor.TieNoise+negligible && relativeError > j.TargetError
}

// isNonNegative reports whether the data is, but for noise round zero. Half of the noise may fall below it.
func (j *job) isNonNegative() bool {
	const negligible = 0.005
	negativeSquares := (1 - j.lean()) / 2
	return negativeSquares < negligible+(j.floor.Squares+j.floor.FittedNoise)/2
}
