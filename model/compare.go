package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/tensor"
)

// CompareOptions says what [Compare] leaves out.
type CompareOptions struct {
	// IgnoreWeights drops the penalty on components of different weight.
	IgnoreWeights bool
	// Skip lists modes to leave out, such as the samples of two halves of a data
	// set. Their sizes may differ. Skipping a mode ignores the weights too.
	Skip []int
}

// A Match says how alike two models are.
type Match struct {
	// Score runs from 0 to 1, which is for equal models.
	Score float64
	// Pairs holds one pair for each component of the smaller model, in the order
	// of the first. It is empty for Tucker models.
	Pairs []Pair
}

// A Pair joins component A of the first model with component B of the second.
type Pair struct {
	A, B  int
	Score float64
}

// Compare returns the factor match score. Two components score the product
// over modes of their absolute cosines, times 1 − |λ−μ|/max(λ, μ) for weights λ
// and μ; a dead component scores 0. The result is the mean under the best
// pairing. Rows are matched as [tensor.Align] does, so the second model is
// interpolated if it is on another grid.
//
// A Tucker model's components can be rotated at will, so if either model is one,
// the score is the product over modes of the root mean square cosine of the
// principal angles between the factors.
func Compare(a, b *Model, options CompareOptions) (Match, error) {
	if err := cmp.Or(a.checkCopy(), b.checkCopy()); err != nil {
		return Match{}, err
	}
	if len(a.Factors) != len(b.Factors) {
		return Match{}, fmt.Errorf("the models have %d and %d modes", len(a.Factors), len(b.Factors))
	}
	if err := tensor.CheckModes(options.Skip, len(a.Factors)); err != nil {
		return Match{}, err
	}
	modes := a.free(options.Skip)
	if len(modes) == 0 {
		return Match{}, errors.New("every mode is skipped, which leaves nothing to compare")
	}
	aligned := *b
	aligned.Factors = slices.Clone(b.Factors)
	for _, mode := range modes {
		if err := aligned.alignFactor(mode, a); err != nil {
			return Match{}, err
		}
	}
	a, b, err := withOwnProfiles(a, b, &aligned, options.Skip)
	if err != nil {
		return Match{}, err
	}
	ua, ub := a.normalized(), b.normalized()
	if a.Kind.HasCore() || b.Kind.HasCore() {
		return matchSubspaces(ua, ub, modes), nil
	}
	return matchComponents(ua, ub, options), nil
}

func matchComponents(a, b *Model, options CompareOptions) Match {
	scores := congruence(a, b, options.Skip)
	scores.Apply(func(r, s int, cosine float64) float64 {
		small := min(a.Weights[r], b.Weights[s])
		large := max(a.Weights[r], b.Weights[s])
		score := min(math.Abs(cosine), 1)
		switch {
		case small == 0:
			return 0
		case options.IgnoreWeights || len(options.Skip) > 0:
			return score
		default:
			return score * (small / large)
		}
	}, scores)
	match := Match{Pairs: assign(scores)}
	for _, pair := range match.Pairs {
		match.Score += pair.Score
	}
	match.Score /= float64(len(match.Pairs))
	return match
}

func matchSubspaces(a, b *Model, modes []int) Match {
	match := Match{Score: 1}
	for _, mode := range modes {
		wa, rankA := whitening(a.Factors[mode])
		wb, rankB := whitening(b.Factors[mode])
		if rankA == 0 || rankB == 0 {
			return Match{}
		}
		// The singular values of this product are the cosines of the principal angles.
		cross := linalg.View(crossProduct(a.Factors[mode], b.Factors[mode]))
		cosines := linalg.NewProduct(linalg.Form{TransA: true}, wa, linalg.NewProduct(linalg.Form{}, cross, wb))
		match.Score *= min(1, linalg.Norm(nil, cosines.Data)/math.Sqrt(float64(min(rankA, rankB))))
	}
	return match
}
