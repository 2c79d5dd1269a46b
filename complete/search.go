package complete

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/polyad-go/polyad/cp"
)

// The search changes one choice at a time, for as long as that helps.

// A trial must gain this share to be preferred to a simpler one.
const margin = 0.002

// search sets the best trial.
func (t *tuner) search() error {
	if t.clicks {
		return t.searchClicks()
	}
	first := t.first()
	t.best = first
	if t.train == nil {
		return t.guess()
	}
	if t.Fit.Method == cp.Gibbs {
		return t.sample(first)
	}
	if t.Fit.Method != cp.Auto || !t.free(L2) {
		return t.minimise(first)
	}
	err := t.sample(first)
	if _, refused := errors.AsType[*cp.OptionError](err); refused && t.trials == nil {
		t.chained = false
		return t.minimise(first)
	} else if err != nil {
		return err
	}
	// The sampler gains more from the long last fit, and gives intervals.
	const handicap = 0.05
	sampled := t.best
	first.Rank = sampled.Rank
	if t.chained {
		if promising, err := t.probePenalty(first); err != nil || !promising {
			return err
		}
	}
	if err := t.penalise(first, false); err != nil {
		return err
	}
	if t.Fit.Draws != 0 || !t.beats(t.best, sampled, handicap) {
		t.best = sampled
	}
	return nil
}

// guess chooses for data too small to tune on: a plain model if it has fewer
// numbers than the data and yet is exact, and otherwise a light penalty.
func (t *tuner) guess() error {
	const exact = 1e-6
	t.best.Rank, t.best.RMSE = cmp.Or(t.Rank, 1), math.NaN()
	if !t.free(L2) || t.Fit.Method == cp.Gibbs {
		return nil
	}
	plain, numbers := t.best.Options, t.best.Rank
	for _, size := range t.x.Shape() {
		numbers += t.best.Rank * (size - 1)
	}
	t.best.Options.L2 = t.typicalL2(t.best.Rank) / 100
	if t.Fit.Offsets || t.cells <= float64(numbers) {
		return nil
	}
	trial := plain
	trial.Offsets, trial.Checkpoint, trial.Resume = false, nil, nil
	r, err := t.fit(t.x, t.best.Rank, trial)
	plain.Offsets = false
	if err == nil && r.Error < exact*t.variation {
		t.best.Options = plain
	}
	return err
}

// first returns the trial from which the search sets out.
func (t *tuner) first() Trial {
	const firstRank = 8
	ranks, o := t.ranks(), t.Fit
	k, found := slices.BinarySearch(ranks, firstRank)
	if !found {
		k = len(ranks) - 1
	}
	if t.free(Offsets) {
		// Offsets could make a nonnegative model's predictions negative, but not on a level.
		// There it needs them, or the penalty and the stopping rule would see only the level.
		o.Offsets = o.Constraint&cp.NonNegative == 0 || t.farAboveZero()
	}
	return Trial{Rank: ranks[k], Options: o}
}

// farAboveZero reports whether the mean of the known cells is many deviations above zero.
func (t *tuner) farAboveZero() bool {
	const deviations = 6
	return t.x.Sum()/t.cells > deviations*t.deviation
}

// sample finds the best trial of the method Gibbs, which needs no penalty.
func (t *tuner) sample(first Trial) (err error) {
	first.Options.Method = cp.Gibbs
	t.chained = t.large
	t.best, err = t.run(first)
	if err != nil {
		return err
	}
	before := t.best
	rising, err := t.raiseRank(1)
	if err == nil && !rising {
		err = t.dropIdle()
	} else if err == nil && !t.chained && !t.beats(t.best, before, t.doubt()) {
		err = t.dropIdleUnlessWorse(before)
		rising = t.best.Rank > before.Rank
	}
	for _, change := range []move{t.smooth, t.root} {
		changed := false
		if err == nil {
			changed, err = t.climb(change, 0, 1)
		}
		rising = rising || changed && t.chained // brief trials are cheap, and less sure
	}
	if err == nil && rising {
		_, err = t.raiseRank(manyTimes)
	}
	return err
}

// raiseRank climbs the ranks at most that many times, and reports whether it did.
func (t *tuner) raiseRank(times int) (rose bool, err error) {
	if t.chained {
		return t.raiseInChain(times)
	}
	return t.climb(t.stepRank(1), margin, times)
}

// dropIdle lowers the rank while the components lost explain next to nothing. A
// short chain's error is too noisy to tell that, but the noise that it finds is not.
// Where cells are few, idle components take up some of the noise too. So it looks further
// down, for a clear gain, for as long as the hidden cells cannot tell the ranks apart.
func (t *tuner) dropIdle() error {
	const mostRise, clearGain = 1.005, 10 * margin
	first := t.best
	noise := max(first.noise, 1000*t.exact) // the sampler resolves no less
	for trial := first; t.stepRank(-1)(&trial); {
		var err error
		trial, err = t.run(trial)
		switch {
		case err != nil:
			return err
		case trial.noise <= mostRise*noise, t.beats(trial, first, clearGain) && t.beats(trial, t.best, 0):
			t.best = trial
		case !t.beats(trial, t.best, -t.doubt()):
			return nil
		}
	}
	return nil
}

// dropIdleUnlessWorse looks below a trial that a higher rank has beaten by no more than
// chance could, and goes back to the higher rank if that is still the best.
func (t *tuner) dropIdleUnlessWorse(lower Trial) error {
	higher := t.best
	t.best = lower
	err := t.dropIdle()
	if t.beats(higher, t.best, margin) {
		t.best = higher
	}
	return err
}

// doubt returns the standard error of an RMSE at the hidden cells, as a share of it.
func (t *tuner) doubt() float64 { return 1 / math.Sqrt(2*float64(t.hiddenCells)) }

// minimise finds the best trial of a method that minimises. Too high a rank calls
// for a heavy penalty, under which lower ones look worse, so it also sets out
// from the lowest rank with a light one.
func (t *tuner) minimise(first Trial) (err error) {
	if err := t.penalise(first, true); err != nil || t.Rank != 0 {
		return err
	}
	fromAbove := t.best
	first.Rank = 1
	if t.free(L2) {
		first.Options.L2 = rounded(t.typicalL2(1) / 30)
	}
	t.best, err = t.run(first)
	if err != nil {
		return err
	}
	// One more component may gain nothing where two do.
	for moved := true; moved && err == nil && t.best.Rank < fromAbove.Rank; {
		moved, err = t.climb(t.stepRank(1), margin, 1)
		if !moved && err == nil {
			moved, err = t.climb(t.stepRank(2), margin, 1)
		}
	}
	if err == nil {
		err = t.either(t.scaleL2(0.1), t.scaleL2(10), margin, manyTimes)
	}
	if t.beats(fromAbove, t.best, margin) {
		t.best = fromAbove
	}
	return err
}

// penalise finds the best trial of a method that minimises, and its rank if asked.
func (t *tuner) penalise(first Trial, anyRank bool) (err error) {
	if t.free(L2) {
		first.Options.L2 = t.typicalL2(first.Rank)
	}
	t.best, err = t.run(first)
	if err != nil {
		return err
	}
	both := func(scale func(float64) move, factor float64, times int) {
		if err == nil {
			err = t.either(scale(1/factor), scale(factor), margin, times)
		}
	}
	both(t.scaleL2, 10, manyTimes)
	if !anyRank {
		return err
	}
	if err == nil {
		err = t.either(t.stepRank(1), t.stepRank(-1), -margin, manyTimes)
	}
	both(t.scaleL2, 3, 2)
	return err
}
