package complete

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/recommend"
	"github.com/polyad-go/polyad/tensor"
)

// Two kinds of model are tuned for clicks. Least squares, of high rank and under a heavy
// penalty, suits users who have many. Bayesian Poisson CP suits thin logs, and contexts.

// searchClicks sets the best trial for sparse data.
func (t *tuner) searchClicks() error {
	if t.train == nil {
		t.best = t.firstClicks(cmp.Or(t.Rank, 1))
		t.best.RMSE = math.NaN()
		if t.Clicks == nil {
			t.best.Clicks = Clicks{}
		}
		return nil
	}
	poisson := t.Fit.Loss == cp.Poisson
	var leader Trial
	if !poisson {
		if err := t.tuneGivenLoss(); err != nil {
			return err
		}
		leader = t.best
	}
	if poisson || t.mayChooseLoss() {
		tried, err := t.tunePoisson(leader)
		if err == nil && !tried && poisson {
			err = t.tuneGivenLoss()
		}
		if err != nil {
			return err
		}
		if leader.Lists != nil && !t.beats(t.best, leader, margin) {
			t.best = leader
		}
	}
	return t.matchPopularity()
}

func (t *tuner) mayChooseLoss() bool {
	isOpen := t.Fit.Loss == nil && t.Fit.Method == cp.Auto && t.free(L2) && t.free(ZeroWeight)
	return isOpen && slices.Min(t.x.Values()) >= 0
}

// firstClicks returns a trial with no context, in which each pair counts once.
func (t *tuner) firstClicks(rank int) Trial {
	const penaltyForEach = 0.02 // of the components
	trial := Trial{Rank: cmp.Or(t.Rank, min(rank, t.highestRank())), Options: t.Fit}
	if t.free(Transform) && slices.Min(t.x.Values()) > 0 {
		trial.Options.Preprocess.Transform = "binary"
	}
	if t.free(L2) && isPenalisedLeastSquares(t.Fit) {
		trial.Options.L2 = rounded(penaltyForEach * float64(trial.Rank))
	}
	if t.Clicks != nil {
		trial.Clicks = *t.Clicks
		return trial
	}
	if canView(t.Fit, trial.Clicks) {
		trial.Clicks.Ignored = t.contexts()
	}
	for side := range trial.Clicks.Damping {
		t.stepDamping(side, 2)(&trial)
	}
	return trial
}

// tuneGivenLoss finds the best trial under the loss of the options, by default least squares.
func (t *tuner) tuneGivenLoss() (err error) {
	const firstRank = 32
	t.best, err = t.run(t.firstClicks(firstRank))
	if err != nil {
		return err
	}
	err = inTurn(
		t.scaling(t.scalePenalty, 3),
		t.tuneDamping,
		t.tuneRepeats,
		t.tuneClickRank,
		t.addContexts,
		t.scaling(t.scalePenalty, 1.7),
	)
	if err != nil {
		return err
	}
	return t.tuneLightZeros()
}

// tuneLightZeros replaces the best trial if one whose zeros weigh less does better, once
// its other choices have been made to suit.
func (t *tuner) tuneLightZeros() (err error) {
	const withinReach = 0.03
	plain, light := t.best, t.best
	if !t.lightenZeros(&light) {
		return nil
	}
	t.best, err = t.run(light)
	if err == nil && t.beats(t.best, plain, -withinReach) {
		err = inTurn(t.scaling(t.scalePenalty, 2), t.scaling(t.scaleZeros, 2))
	}
	if err == nil && !t.beats(t.best, plain, margin) {
		t.best = plain
	}
	return err
}

// inTurn takes some steps of a search, until one fails.
func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// scaling returns the step that divides or multiplies a choice for as long as that gains.
func (t *tuner) scaling(scale func(float64) move, factor float64) func() error {
	return func() error { return t.either(scale(1/factor), scale(factor), margin, manyTimes) }
}

func (t *tuner) tuneDamping() error {
	for side := range t.best.Clicks.Damping {
		if err := t.either(t.stepDamping(side, 1), t.stepDamping(side, -1), margin, manyTimes); err != nil {
			return err
		}
	}
	return nil
}

func (t *tuner) tuneRepeats() error {
	moved, err := t.climb(t.countRepeats("log1p"), margin, 1)
	if moved && err == nil {
		_, err = t.climb(t.countRepeats(""), margin, 1)
	}
	return err
}

// tuneClickRank lowers the rank only for a gain, since all of the data bears a higher one.
func (t *tuner) tuneClickRank() error {
	return t.either(t.stepClickRank(1), t.stepClickRank(-1), margin, manyTimes)
}

// tunePoisson finds the best trial of Bayesian Poisson CP, unless that falls far behind
// another trial, which may be empty. It tries none if that is too slow, or if the options
// given are for another method.
func (t *tuner) tunePoisson(leader Trial) (tried bool, err error) {
	const firstRank, farBehind = 12, 0.1
	first := t.poissonTrial(firstRank)
	t.countByCell(true)(&first)
	if t.Fit.Method != cp.Auto && t.Fit.Method != cp.CVB || !t.affords(first) && t.Fit.Method == cp.Auto {
		return false, nil
	}
	trial, err := t.run(first)
	if _, refused := errors.AsType[*cp.OptionError](err); refused {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	t.best = trial
	if err := t.addContexts(); err != nil {
		return true, err
	}
	if leader.Lists != nil && !t.beats(t.best, leader, -farBehind) {
		return true, nil
	}
	if _, err := t.climb(t.countByCell(false), margin, 1); err != nil {
		return true, err
	}
	return true, inTurn(t.tuneRepeats, t.tuneClickRank)
}

func (t *tuner) poissonTrial(rank int) Trial {
	trial := t.firstClicks(rank)
	trial.Options.Loss = cp.Poisson
	trial.Options.Method = cp.CVB
	trial.Options.L2 = t.Fit.L2
	trial.Clicks.Damping = [2]float64{}
	return trial
}

// matchPopularity replaces a best trial whose lists are worse than the most popular items.
// Those are the lists of a Poisson model of rank 1, in which each pair counts once.
func (t *tuner) matchPopularity() error {
	losesToPopularity := func(trial Trial) bool { return trial.Lists.NDCG < trial.Lists.Popularity.NDCG }
	if !losesToPopularity(t.best) {
		return nil
	}
	if t.Rank == 0 && t.mayChooseLoss() && canView(t.Fit, Clicks{}) {
		_, err := t.run(t.poissonTrial(1))
		if _, refused := errors.AsType[*cp.OptionError](err); err != nil && !refused {
			return err
		}
	}
	for _, trial := range slices.DeleteFunc(slices.Clone(t.trials), losesToPopularity) {
		if losesToPopularity(t.best) || t.beats(trial, t.best, 0) {
			t.best = trial
		}
	}
	if losesToPopularity(t.best) {
		lists := t.best.Lists
		t.warnf("with the choices given, the model's lists are worse than the most popular items: "+
			"NDCG %.4g against %.4g", lists.NDCG, lists.Popularity.NDCG)
	}
	return nil
}

// runClicks is run for sparse data.
func (t *tuner) runClicks(trial Trial) (Trial, error) {
	o := trial.Options
	o.Starts, o.Checkpoint, o.Resume = 1, nil, nil
	o.MaxIter = clickSweeps(o)
	o.Tol = max(o.Tol, toleranceOf(o.Method))
	r, err := t.fitUnder(t.train, trial.Rank, o, trial.Clicks)
	if err != nil {
		return trial, err
	}
	if err := t.judgeLists(&trial, r.Model); err != nil {
		return trial, err
	}
	t.trials = append(t.trials, trial)
	return trial, nil
}

// clickSweeps returns the length of a trial. Lists settle long before the objective does.
func clickSweeps(o cp.Options) int {
	if isLeastSquares(o) {
		return 10
	}
	return 60
}

// finalClickOptions returns those of the fit to all of the sparse data.
func (t *tuner) finalClickOptions() cp.Options {
	o := t.best.Options
	o.MaxIter = cmp.Or(o.MaxIter, 10*clickSweeps(o))
	o.Tol = cmp.Or(o.Tol, toleranceOf(o.Method))
	o.Starts = cmp.Or(o.Starts, 1) // the lowest objective does not make the best lists
	return o
}

// judgeLists completes a trial from the lists of its model.
func (t *tuner) judgeLists(trial *Trial, m *model.Model) error {
	const ampleCells = 5000 // each needs a list of its own
	if err := m.Remember(t.train); err != nil {
		return err
	}
	user, item := recommend.Modes(m.Axes)
	modes := recommend.Options{User: strconv.Itoa(user + 1), Item: strconv.Itoa(item + 1), Threads: t.Fit.Threads}
	recommender, err := recommend.New(m, modes)
	if err != nil {
		return err
	}
	lists, err := recommender.Evaluate(t.ctx, recommend.Test{Cells: t.hidden})
	if errors.Is(err, recommend.ErrNothingNew) {
		return errors.New("sparse data is taken for clicks or counts, but these values are not positive; " +
			"if its unlisted cells are missing, add `absent=missing`")
	}
	trial.RMSE, trial.Lists = math.NaN(), &lists
	if err != nil || len(t.contexts()) == 0 {
		return err
	}
	sample := recommend.Test{Cells: evenSample(t.hidden, ampleCells), InContext: true}
	inContext, err := recommender.Evaluate(t.ctx, sample)
	trial.InContext = &inContext
	return err
}

// listScore returns what tuning raises: the NDCG, times that in context if there is any.
// The root makes a share of it the mean of the two shares.
func (trial Trial) listScore() float64 {
	if trial.InContext == nil || trial.InContext.Popularity.NDCG == 0 {
		return trial.Lists.NDCG
	}
	return math.Sqrt(trial.Lists.NDCG * trial.InContext.NDCG)
}

// evenSample returns evenly spaced cells that are positive, at most so many.
func evenSample(cells tensor.Cells, most int) tensor.Cells {
	positive := slices.DeleteFunc(numbers.Below(cells.Len()), func(e int) bool { return !(cells.Values[e] > 0) })
	var chosen []int
	for run := range slices.Chunk(positive, len(positive)/most+1) {
		chosen = append(chosen, run[0])
	}
	sample := tensor.Cells{Values: numbers.Pick(cells.Values, chosen)}
	for _, index := range cells.Index {
		sample.Index = append(sample.Index, numbers.Pick(index, chosen))
	}
	return sample
}
