package complete

import (
	"cmp"
	"slices"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/recommend"
	"github.com/polyad-go/polyad/tensor"
)

// highestRank returns that of an exact model of which users chose which items.
func (t *tuner) highestRank() int {
	user, item := recommend.Modes(t.x.Axes())
	return min(t.x.Shape()[user], t.x.Shape()[item])
}

// stepClickRank moves to the next higher rank or, by −1, the next lower.
func (t *tuner) stepClickRank(step int) move {
	return func(trial *Trial) bool {
		ranks := []int{1, 2, 4, 8, 16, 32, 64, 128}
		if trial.Options.Method == cp.CVB {
			ranks = []int{1, 2, 4, 8, 12, 18, 27, 40, 64}
		}
		k, found := slices.BinarySearch(ranks, trial.Rank)
		if found || step < 0 {
			k += step
		}
		if t.Rank != 0 || k < 0 || k >= len(ranks) || ranks[k] > t.highestRank() {
			return false
		}
		t.setClickRank(trial, ranks[k])
		return step < 0 || t.affords(*trial)
	}
}

// setClickRank keeps the penalty's effect: on R components of one size, L2·Σ weight² is
// L2/R times the square of their sum.
func (t *tuner) setClickRank(trial *Trial, rank int) {
	if t.free(L2) {
		trial.Options.L2 = rounded(trial.Options.L2 * float64(rank) / float64(trial.Rank))
	}
	trial.Rank = rank
}

// affords reports whether a trial's sweeps are quick enough.
func (t *tuner) affords(trial Trial) bool {
	const alwaysAffordable, longest = 32, 4 * longestSweep
	o, rank := trial.Options, float64(trial.Rank)
	switch {
	case o.Method == cp.CVB: // which makes many more
		return 4*t.cells*rank*float64(len(t.x.Shape())-len(trial.Clicks.Ignored)) <= longest
	case trial.Rank <= alwaysAffordable:
		return true
	case isLeastSquares(o) && (o.ZeroWeight == 0 || o.ZeroWeight == 1): // all rows share one matrix
		return t.cells*rank <= 4*longest
	}
	return t.sweepTime(trial.Rank) <= 2*longest
}

// scalePenalty is scaleL2 for a loss that may start with none.
func (t *tuner) scalePenalty(factor float64) move {
	const first = 0.1
	return func(trial *Trial) bool {
		trial.Options.L2 = cmp.Or(trial.Options.L2, first)
		takesPenalty := isPenalisedLeastSquares(t.Fit) || t.Fit.Method == cp.Auto
		return takesPenalty && t.scaleL2(factor)(trial)
	}
}

// stepDamping moves the damping of the users, or by 1 of the items, by some steps.
func (t *tuner) stepDamping(side int, steps float64) move {
	const step, most = 0.15, 0.6
	return func(trial *Trial) bool {
		before := trial.Clicks.Damping[side]
		clicks := trial.Clicks
		clicks.Damping[side] = rounded(max(0, min(before+steps*step, most)))
		if t.Clicks != nil || clicks.Damping[side] == before || !canView(trial.Options, clicks) {
			return false
		}
		trial.Clicks = clicks
		return true
	}
}

// countRepeats lets a pair's repeats count, through a transform that may be none.
func (t *tuner) countRepeats(transform string) move {
	return func(trial *Trial) bool {
		before := trial.Options.Preprocess.Transform
		trial.Options.Preprocess.Transform = transform
		trial.Clicks.ByCell = false
		repeats := len(trial.Clicks.Ignored) > 0 || slices.Max(t.x.Values()) > slices.Min(t.x.Values())
		return t.free(Transform) && before != "" && repeats
	}
}

// countByCell has a pair count once in each of the contexts that are ignored, or once in all.
func (t *tuner) countByCell(byCell bool) move {
	return func(trial *Trial) bool {
		applies := t.Clicks == nil && t.free(Transform) && len(trial.Clicks.Ignored) > 0
		if applies {
			trial.Clicks.ByCell = byCell
		}
		return applies
	}
}

// lightenZeros gives the zeros less weight than the clicks. Each row then needs a matrix
// of its own, so the rank may have to fall.
func (t *tuner) lightenZeros(trial *Trial) bool {
	const zerosForEach = 30 // the weight of all zeros beside that of the rest
	cells := tensor.Size(t.x.Shape()) / tensor.Size(numbers.Pick(t.x.Shape(), trial.Clicks.Ignored))
	trial.Options.ZeroWeight = rounded(min(0.5, zerosForEach*t.cells/cells))
	for t.Rank == 0 && !t.affords(*trial) {
		t.setClickRank(trial, trial.Rank/2)
	}
	return t.free(ZeroWeight) && isLeastSquares(trial.Options)
}

func (t *tuner) scaleZeros(factor float64) move {
	return func(trial *Trial) bool {
		before := trial.Options.ZeroWeight
		trial.Options.ZeroWeight = rounded(min(1, factor*before))
		return t.free(ZeroWeight) && trial.Options.ZeroWeight != before
	}
}

// isPenalisedLeastSquares leaves out the Bayesian methods, whose priors take a penalty's place.
func isPenalisedLeastSquares(o cp.Options) bool {
	return isLeastSquares(o) && o.Method != cp.Gibbs && o.Method != cp.CVB
}
