package complete

import (
	"math"
	"slices"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/tensor"
)

// A move changes a trial, and reports whether it could.
type move func(*Trial) bool

// climb makes a move from the best trial for as long as that gains a share, at
// most that many times. It reports whether any did.
func (t *tuner) climb(change move, share float64, times int) (moved bool, err error) {
	for range times {
		trial := t.best
		if !change(&trial) {
			break
		}
		trial, err = t.run(trial)
		if err != nil || !t.beats(trial, t.best, share) {
			break
		}
		t.best, moved = trial, true
	}
	return moved, err
}

// either climbs by one move or, if that gains nothing, by the other.
func (t *tuner) either(one, other move, otherShare float64, times int) error {
	moved, err := t.climb(one, margin, times)
	if err == nil && !moved {
		_, err = t.climb(other, otherShare, times)
	}
	return err
}

// stepRank moves by that many places among the ranks.
func (t *tuner) stepRank(step int) move {
	return func(trial *Trial) bool {
		ranks := t.ranks()
		k, listed := slices.BinarySearch(ranks, trial.Rank)
		k += step
		if !listed && step > 0 {
			k--
		}
		if k < 0 || k >= len(ranks) {
			return false
		}
		if t.free(L2) { // it is spread over the components
			trial.Options.L2 = rounded(trial.Options.L2 * t.typicalL2(ranks[k]) / t.typicalL2(trial.Rank))
		}
		trial.Rank = ranks[k]
		return true
	}
}

const manyTimes = 8

// smooth ties neighbouring rows in the modes that may be times: those that are binned
// or have coordinates, and an array's that have no labels. The prior learns how far it should.
func (t *tuner) smooth(trial *Trial) bool {
	const shortest = 5
	_, dense := t.x.(*tensor.Dense)
	modes := map[int]cp.Constraint{}
	for mode, axis := range t.x.Axes() {
		if t.x.Shape()[mode] >= shortest && (axis.Bin != "" || len(axis.Coords) > 0 || dense && len(axis.Labels) == 0) {
			modes[mode] = cp.Smooth
		}
	}
	trial.Options.Constraints = modes
	return t.free(Smooth) && len(modes) > 0
}

// root fits the square roots of values that are skewed, as counts are, whose noise
// grows with their size.
func (t *tuner) root(trial *Trial) bool {
	mean, squares := t.x.Sum()/t.cells, math.Pow(t.x.Norm()/t.x.Sum(), 2)*t.cells
	trial.Options.Preprocess.Transform = "sqrt"
	const skewed = 1.25 // the mean square over the squared mean
	return t.free(Transform) && mean > 0 && squares > skewed &&
		!slices.ContainsFunc(t.x.Values(), func(v float64) bool { return v < 0 })
}

// typicalL2 returns the penalty for data as noisy as it is structured: the ratio
// of a model's numbers to the known cells.
func (t *tuner) typicalL2(rank int) float64 {
	return rounded(t.parameters(rank) / t.cells)
}

// parameters counts the numbers in the factors of a model.
func (t *tuner) parameters(rank int) (count float64) {
	for _, size := range t.x.Shape() {
		count += float64(size * rank)
	}
	return count
}

func (t *tuner) scaleL2(factor float64) move {
	return func(trial *Trial) bool {
		trial.Options.L2 = rounded(factor * trial.Options.L2)
		return t.free(L2)
	}
}

// rounded keeps two digits, so that a choice can be typed.
func rounded(v float64) float64 { return numbers.Rounded(v, 2) }
