package cp

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/method/cpsolve"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// bayesian is the engine of the method Gibbs.
type bayesian struct {
	*leastSquares
	job   *job
	chain cpsolve.Chain
	key   fitting.Key
	// chains holds the samplers begun so far, by their factors' width.
	chains map[int][]*cpsolve.Gibbs
}

func (j *job) newBayesian() (*bayesian, error) {
	base, err := j.newLeastSquares()
	if err != nil {
		return nil, err
	}
	e := &bayesian{leastSquares: base, job: j, key: fitting.Key(j.Seed).With(-4), chains: map[int][]*cpsolve.Gibbs{}}
	e.chain.Cells, e.chain.Sweeps = float64(len(j.Data.Values())-j.Data.Holes), j.MaxIter
	_, e.chain.Spread = j.level()
	if j.Resume != nil {
		past := len(j.Resume.Run.History)
		e.key, e.chain.Sweeps, j.Starts = e.key.With(past), max(1, j.MaxIter-past), 1
	}
	e.chain.Counts = make([][]float64, len(j.constraints))
	for mode, shares := range j.Coverage {
		cells := tensor.Size(j.Data.Shape()) / float64(len(shares))
		e.chain.Counts[mode] = floats.ScaleTo(make([]float64, len(shares)), cells, shares)
	}
	numbers := 0.0
	for _, size := range j.Data.Shape() {
		numbers += float64(size) * float64(j.width(j.rank()))
	}
	// Few draws add their own scatter to predictions, and many make a large file.
	const leastDraws, mostDraws, mostNumbers = 20, 200, 6e6
	draws := cmp.Or(j.Draws, int(max(leastDraws, min(mostNumbers/numbers, mostDraws))))
	e.chain.Keep = min((draws+j.Starts-1)/j.Starts, e.chain.Sweeps)
	return e, memory.Check("the posterior draws", 3*8*numbers*float64(e.chain.Keep*j.Starts))
}

func (e *bayesian) begin(start int, factors []linalg.Matrix) driver.Method {
	chain, key := e.chain, e.key.With(start)
	chain.Seed = func(sweep, mode, row int) uint64 { return uint64(key.With(sweep).With(mode).With(row)) }
	sampler := cpsolve.NewGibbs(&e.Problem, chain, factors, cpsolve.Direct)
	e.chains[factors[0].Cols] = append(e.chains[factors[0].Cols], sampler)
	return sampler
}

func (e *bayesian) together(int) (int, func([]int, func(int))) { return 0, nil }

// final reports on the mean of the draws.
func (e *bayesian) final(run *driver.Run) driver.Report {
	mean := e.posterior(run).mean()
	squared, _ := e.Terms[0].SquaredError(cpsolve.Point{Factors: mean})
	return driver.Report{Objective: squared, Error: math.Sqrt(squared)}
}

func (e *bayesian) annotate(m *model.Model, run *driver.Run, factors []linalg.Matrix) []linalg.Matrix {
	factors = linalg.CloneAll(factors)
	e.job.addDraws(m, e.posterior(run), factors)
	return factors
}

// posterior returns the draws of all chains of a run's rank.
func (e *bayesian) posterior(run *driver.Run) (p posterior) {
	for _, sampler := range e.chains[run.Model()[0].Cols] {
		p = append(p, sampler.Draws()...)
	}
	return slices.DeleteFunc(p, func(d cpsolve.Draw) bool { return math.IsNaN(d.Variance) })
}

// noise returns, in the data's units, a draw's deviation for a cell of weight 1.
func (j *job) noise(d cpsolve.Draw) float64 {
	return math.Sqrt(d.Variance*j.Data.WeightUnit) * j.Data.Norm
}
