package complete

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A tuner runs trials, and keeps the best.
type tuner struct {
	Options
	holdOut
	ctx context.Context
	x   tensor.Tensor
	// cells counts the known cells.
	cells float64
	// variation is their standard deviation, as a share of their RMS. It is small for
	// data on a level, and errors are judged beside it.
	variation float64
	// deviation is the same in their own units.
	deviation float64
	// exact is an RMSE at which all models are as good.
	exact float64

	// On large data, the sampler's trials are chained: see chain.go.
	large, chained bool

	trials []Trial
	best   Trial
	// earlier is the model that is brought up to date, or nil.
	earlier  *model.Model
	warnings []string
}

func newTuner(ctx context.Context, x tensor.Tensor, o Options) (t *tuner, err error) {
	x, err = checked(x, o)
	if err != nil {
		return nil, err
	}
	t = &tuner{Options: o, ctx: ctx, x: x, cells: knownCells(x)}
	rms := x.Norm() / math.Sqrt(t.cells)
	t.variation = variation(x, t.cells, rms)
	t.deviation = t.variation * rms
	t.exact = 1e-7 * t.deviation
	t.large = t.isLarge()
	t.Fit.Method = cmp.Or(o.Fit.Method, cp.Auto)
	t.Fit.Start = nil
	if start := o.Fit.Start; start != nil && !isBaseline(start) {
		t.earlier = start
		t.holdOut = withNoneHidden(x)
		return t, nil
	}
	if t.sharesClicks() {
		t.holdOut = withNoneHidden(x)
		return t, nil
	}
	t.holdOut, err = newHoldOut(x, o)
	return t, err
}

func (t *tuner) warnf(format string, args ...any) {
	t.warnings = append(t.warnings, fmt.Sprintf(format, args...))
}

// variation returns the standard deviation of the known cells over their RMS, or for
// constant data a share at which rounding begins to show.
func variation(x tensor.Tensor, cells, rms float64) float64 {
	const least = 1e-7
	mean := x.Sum() / cells / rms
	return max(math.Sqrt(max(1-mean*mean, 0)), least)
}

// free reports whether a choice is left to tuning.
func (t *tuner) free(c Choice) bool {
	o, given := &t.Fit, false
	switch c {
	case L2:
		given = o.L2 != 0
	case Offsets:
		given = o.Offsets
	case Smooth:
		given = o.Constraint != 0 || len(o.Constraints) > 0
	case Transform:
		given = o.Preprocess.Transform != "" || len(o.Preprocess.Normalise)+len(o.Preprocess.CLR) > 0
	case ZeroWeight:
		given = o.ZeroWeight != 0 || o.Weights != nil
	}
	return t.Keep&c == 0 && !given
}

// fit is cp.Fit, without the offsets of tuning's own if the options allow none.
func (t *tuner) fit(x tensor.Tensor, rank int, o cp.Options) (*cp.Result, error) {
	r, err := cp.Fit(t.ctx, x, rank, o)
	if refusal, ok := errors.AsType[*cp.OptionError](err); ok && refusal.Option == "offsets" && t.free(Offsets) {
		o.Offsets = false
		return cp.Fit(t.ctx, x, rank, o)
	}
	return r, err
}

// toleranceOf returns the tolerance of a method's fits. The sampler takes none.
func toleranceOf(method cp.Method) float64 {
	if method == cp.Gibbs {
		return 0
	}
	return tolerance
}

// run completes a trial of which the rank and the options are set.
func (t *tuner) run(trial Trial) (Trial, error) {
	if t.clicks {
		return t.runClicks(trial)
	}
	o := trial.Options
	o.Starts, o.Checkpoint, o.Resume, o.Draws = 1, nil, nil, 0
	o.MaxIter = t.sweeps(trial.Rank, trialTime, leastSweeps, 200)
	o.Tol = max(o.Tol, toleranceOf(o.Method))
	fit := t.fit
	if t.chained {
		fit = t.fitInChain
	}
	r, err := fit(t.train, trial.Rank, o)
	if err != nil {
		return trial, err
	}
	trial.Options.Offsets = r.Options.Offsets
	if r.Model.Draws != nil {
		trial.noise = stat.Mean(r.Model.Draws.Noise, nil)
	}
	trial.RMSE, err = t.rmse(r.Model)
	if err != nil {
		return trial, err
	}
	trial.last = nil
	t.trials = append(t.trials, trial)
	if t.chained && r.Model.Draws != nil {
		trial.last, trial.settled = lastDraw(r.Model), hasSettled(r.Model.Draws)
	}
	return trial, nil
}

// beats reports whether a is better than b by a share, which may be negative.
func (t *tuner) beats(a, b Trial, share float64) bool {
	if a.Lists != nil {
		return a.listScore() > b.listScore()*(1+share)
	}
	return max(a.RMSE, t.exact) < max(b.RMSE, t.exact)*(1-share)
}

// The effort, in estimated nanoseconds on one thread.
const trialTime, finalTime, longestSweep = 1.2e9, 6e9, 5e7

// leastSweeps is the length of a trial from a random start, however long that takes.
const leastSweeps = 30

// tolerance ends a fit when further sweeps would hardly change its predictions.
const tolerance = 1e-4

// sweepTime estimates the time of a sweep from the data's size: each entry's part
// of its rows' problems, each row's solution, and each mode's prior.
func (t *tuner) sweepTime(rank int) (time float64) {
	k := float64(rank + len(t.x.Shape()))
	for _, size := range t.x.Shape() {
		time += t.cells*(5+0.04*k*k) + float64(size)*(300+4*k*k) + 15*k*k*k
	}
	return time
}

// sweeps returns how many fit in a time, within bounds.
func (t *tuner) sweeps(rank int, time, least, most float64) int {
	return int(max(least, min(time/t.sweepTime(rank), most)))
}

// finalOptions returns those of the fit to all the data.
func (t *tuner) finalOptions() cp.Options {
	const chainSweeps, mostChains = 400, 4
	if t.clicks {
		return t.finalClickOptions()
	}
	o := t.best.Options
	if o.Method != cp.Gibbs {
		o.MaxIter, o.Tol = cmp.Or(o.MaxIter, t.sweeps(t.best.Rank, finalTime, 100, 1000)), cmp.Or(o.Tol, tolerance)
		return o
	}
	least := 150.0
	if t.carryOn(&o, t.best.Rank) && t.best.settled {
		least = briefFinal
	}
	// Chains find different modes of the posterior, so several beat a long one.
	sweeps := t.sweeps(t.best.Rank, finalTime, least, 1.5*mostChains*chainSweeps)
	o.Starts = cmp.Or(o.Starts, max(1, min(sweeps/chainSweeps, mostChains)))
	o.MaxIter = cmp.Or(o.MaxIter, max(sweeps/o.Starts, min(sweeps, chainSweeps)))
	return o
}

// ranks returns the ranks worth trying: none that is too slow, or more than an
// exact model of any data of that shape needs.
func (t *tuner) ranks() []int {
	if t.Rank != 0 {
		return []int{t.Rank}
	}
	const alwaysAffordable = 32
	shape := t.x.Shape()
	ranks := []int{1, 2, 3, 4, 6, 8, 16, 32, 64, 128}
	if t.chained { // a brief trial costs less than a last fit of too high a rank
		ranks = []int{1, 2, 3, 4, 6, 8, 12, 16, 24, 32}
	}
	return slices.DeleteFunc(ranks, func(rank int) bool {
		return float64(rank) > tensor.Size(shape)/float64(slices.Max(shape)) ||
			rank > alwaysAffordable && t.sweepTime(rank) > longestSweep
	})
}
