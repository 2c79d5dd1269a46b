package complete

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// On large data, most of a sampler's time would go on leaving a random start. So there
// each trial, and the last fit, goes on from the last draw of the best trial.

const (
	// A trial that goes on from another makes briefSweeps, and the last fit at least briefFinal.
	briefSweeps, briefFinal = 12, 42
	// All trials then keep as many draws, since fewer would add to a trial's error.
	briefDraws = briefSweeps - briefSweeps/3
)

// isLarge reports whether a trial of middling rank overruns its time.
func (t *tuner) isLarge() bool {
	const middlingRank = 16
	return leastSweeps*t.sweepTime(middlingRank) > trialTime
}

// fitInChain is fit for a chained trial. A sampler that has not settled gets more sweeps.
func (t *tuner) fitInChain(x tensor.Tensor, rank int, o cp.Options) (*cp.Result, error) {
	const mostExtensions = 2
	if t.carryOn(&o, rank) {
		o.MaxIter = briefSweeps
	}
	if o.Method != cp.Gibbs {
		o.MaxIter -= briefDraws / 2 // it has no draws to collect
		return t.fit(x, rank, o)
	}
	o.Draws = briefDraws
	r, err := t.fit(x, rank, o)
	for k := 0; err == nil && k < mostExtensions && !hasSettled(r.Model.Draws); k++ {
		o.Start, o.MaxIter = lastDraw(r.Model), briefSweeps
		r, err = t.fit(x, rank, o)
	}
	return r, err
}

// hasSettled reports whether the noise that a sampler finds is about as high in its later draws.
func hasSettled(draws *model.Draws) bool {
	half := draws.Count() / 2
	return stat.Mean(draws.Noise[half:], nil) > (1-margin)*stat.Mean(draws.Noise[:half], nil)
}

// raiseInChain is raiseRank for chained trials, whose ranks lie half as far apart. It makes
// no trial of a higher rank if the best does as well without its idle components.
func (t *tuner) raiseInChain(times int) (rose bool, err error) {
	const gain = margin / 2
	for range times {
		if dropped, err := t.climb(t.keepActive, -gain, 1); dropped || err != nil {
			return false, err
		}
		moved, err := t.climb(t.stepRank(1), gain, 1)
		if !moved && err == nil { // a few more components may gain nothing where twice as many do
			moved, err = t.climb(t.stepRank(2), margin, 1)
		}
		if !moved || err != nil {
			return rose, err
		}
		rose = true
	}
	return rose, nil
}

// keepActive lowers the rank to that of the components that are larger than one which fitted
// only noise would be, and one to spare.
func (t *tuner) keepActive(trial *Trial) bool {
	shape := t.x.Shape()
	idle := trial.noise * math.Sqrt(tensor.Size(shape)*t.parameters(1)/t.cells)
	rank := 1 + floats.Count(func(weight float64) bool { return weight > idle }, trial.last.Weights)
	lower := t.Rank == 0 && rank < trial.Rank
	trial.Rank = rank
	return lower
}

// probePenalty reports whether a method that minimises beats the best trial, a sampler's, under
// the penalty that its priors come to. If not, no other penalty will make it much the better.
func (t *tuner) probePenalty(trial Trial) (bool, error) {
	unexplained := min(1, t.best.RMSE/t.deviation)
	trial.Options.L2 = rounded(t.typicalL2(trial.Rank) * unexplained * unexplained)
	trial, err := t.run(trial)
	return err == nil && t.beats(trial, t.best, 0), err
}

// carryOn sets a fit to start where the best trial ended, and reports whether it could.
func (t *tuner) carryOn(o *cp.Options, rank int) bool {
	from := t.best
	if from.last == nil || o.Preprocess.Transform != from.Options.Preprocess.Transform || o.Resume != nil {
		return false
	}
	o.Start = resized(from.last, rank, from.noise, fitting.Key(cmp.Or(o.Seed, 1)).With(-6).With(rank))
	return true
}

// lastDraw returns the last of a sampler's draws as a model of its own.
func lastDraw(m *model.Model) *model.Model {
	rank, draws := m.Rank(), m.Draws
	first := len(draws.Weights) - len(draws.Weights)/draws.Count()
	last := &model.Model{Kind: model.CP, Weights: slices.Clone(draws.Weights[first:][:rank]), Mean: m.Mean}
	for _, f := range draws.Factors {
		last.Factors = append(last.Factors, linalg.Gonum(linalg.View(f).ColRange(first, first+rank).Clone()))
	}
	for mode, offsets := range m.Offsets { // the draw's own column holds its departure from them
		column := first + rank + mode
		scale := draws.Weights[column]
		for other, f := range draws.Factors {
			if other != mode {
				scale *= f.At(0, column)
			}
		}
		own := mat.Col(nil, column, draws.Factors[mode])
		last.Offsets = append(last.Offsets, floats.AddScaledTo(own, offsets, scale, own))
	}
	last.Normalize(nil)
	last.Sort()
	return last
}

// resized returns a model of that rank with the heaviest components of m. Any more are random,
// and together add half of the noise to a cell.
func resized(m *model.Model, rank int, noise float64, key fitting.Key) *model.Model {
	kept := min(rank, m.Rank())
	start := &model.Model{Kind: model.CP, Weights: make([]float64, rank), Mean: m.Mean, Offsets: m.Offsets}
	weight := noise / 2 / math.Sqrt(float64(max(1, rank-kept)))
	for mode, size := range m.Shape() {
		f := fitting.RandomFactor(nil, key.With(mode), size, rank, nil, false)
		f.ColRange(0, kept).CopyFrom(linalg.View(m.Factors[mode]).ColRange(0, kept))
		start.Factors = append(start.Factors, linalg.Gonum(f))
		weight *= math.Sqrt(float64(size))
	}
	floats.AddConst(weight, start.Weights)
	copy(start.Weights, m.Weights[:kept])
	return start
}
