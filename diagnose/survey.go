package diagnose

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
)

const (
	defaultStarts = 5
	// Fits with too many components creep on for thousands of sweeps, so by default
	// a start ends at surveySweeps, or when a window of sweeps has gained less than
	// the share creep of what is left.
	surveySweeps, window, creep = 200, 5, 5e-4
	// coreSteps bounds a fit to compressed data, whose steps are mostly Gauss-Newton's.
	coreSteps = 30
	// smallData is the number of cells below which a polish leaves the other
	// threads to the fits that run beside it.
	smallData = 1 << 18
	// margin is how many more vectors than components a compressed mode keeps.
	margin = 4
	// polishSweeps is enough on the data itself, after a fit to its compressed form.
	polishSweeps = 6
)

// A surveyor makes the many fits of a diagnostic.
type surveyor struct {
	cp.Options
	// compresses says that the data is complete and dense, and the fit plain
	// least squares.
	compresses bool
	// hints are models whose leading components may be a better start than any other.
	hints []*model.Model
}

func newSurveyor(x tensor.Tensor, o cp.Options) surveyor {
	o.Starts, o.Seed = cmp.Or(o.Starts, defaultStarts), cmp.Or(o.Seed, 1)
	if progress := o.Progress; progress != nil {
		var mu sync.Mutex // fits run side by side
		o.Progress = func(p cp.Progress) {
			mu.Lock()
			defer mu.Unlock()
			progress(p)
		}
	}
	_, dense := x.(*tensor.Dense)
	free := o.Constraint == 0 && len(o.Constraints) == 0 && o.L1 <= 0 && o.L2 <= 0 && o.Start == nil &&
		len(o.Symmetric) == 0
	free = free && !o.Offsets && o.Method != cp.Gibbs
	if o.L2 == 0 && (o.Method == "" || o.Method == cp.Auto) {
		o.L2 = option.Zero // components that cancel are evidence, and must not be cured
	}
	complete := dense && x.Missing() == 0
	return surveyor{Options: o, compresses: complete && free && leastSquares(o) && !coupled(o) && o.Tol == 0}
}

func leastSquares(o cp.Options) bool {
	return (o.Loss == nil || o.Loss == cp.Gaussian) && o.Weights == nil && o.ZeroWeight == 0
}

func coupled(o cp.Options) bool { return len(o.Sides)+len(o.Similar) > 0 }

// brief returns options whose starts end early, unless the caller has set a
// tolerance. unseen is the objective of what compression has left out.
func brief(o cp.Options, unseen float64) cp.Options {
	o.MaxIter = cmp.Or(o.MaxIter, surveySweeps)
	if o.Tol != 0 || o.Method == cp.Gibbs {
		return o
	}
	o.Enough = func(history []float64) bool {
		last := len(history) - 1
		return last >= 2*window &&
			history[last-window]-history[last] < creep*min(history[last]+unseen, history[0]-history[last])
	}
	return o
}

// fit returns the model of every start of each rank, the best first. If polish
// is not set, even the best may have seen only the compressed data.
func (s surveyor) fit(ctx context.Context, x tensor.Tensor, ranks []int, polish bool) ([][]*model.Model, error) {
	models, err := s.fitAfresh(ctx, x, ranks, polish)
	for k := 0; k < len(models) && err == nil; k++ {
		models[k], err = s.tryHints(ctx, x, models[k])
	}
	return models, err
}

// fitAfresh is fit without the hints.
func (s surveyor) fitAfresh(ctx context.Context, x tensor.Tensor, ranks []int, polish bool) ([][]*model.Model, error) {
	if !s.compresses {
		return fitRanks(ctx, x, ranks, brief(s.Options, 0))
	}
	c, err := s.compress(ctx, x, slices.Max(ranks)+margin)
	if err != nil {
		return nil, err
	}
	o := brief(s.Options, c.unseen)
	o.Preprocess = model.Steps{}
	o.Threads = 1
	o.MaxIter = cmp.Or(s.MaxIter, coreSteps)
	o.Init = cmp.Or(o.Init, cp.SVD) // random starts lose weak components to strong ones
	models := make([][]*model.Model, len(ranks))
	small := tensor.Len(x) < smallData
	finish := func(k int) (err error) {
		if polish {
			models[k][0], err = s.polish(ctx, x, models[k][0])
		}
		return err
	}
	err = eachRank(s.Threads, len(ranks), func(k int) error { // a core is too small to share among threads
		starts, err := fitRanks(ctx, c.core, ranks[k:k+1], o)
		if err != nil {
			return err
		}
		for _, m := range starts[0] {
			c.expand(m, x.Axes())
		}
		models[k] = starts[0]
		if small {
			return finish(k)
		}
		return nil
	})
	for k := 0; k < len(models) && err == nil && !small; k++ {
		err = finish(k)
	}
	return models, err
}

// eachRank calls use on the places of some rising ranks, side by side and the dearest
// first. It returns the error of the lowest that has one.
func eachRank(threads, count int, use func(k int) error) error {
	p, errs := pool.New(threads), make([]error, count)
	defer p.Close()
	p.Run(count, func(task int) { errs[count-1-task] = use(count - 1 - task) })
	return cmp.Or(errs...)
}

func fitRanks(ctx context.Context, x tensor.Tensor, ranks []int, o cp.Options) ([][]*model.Model, error) {
	results, err := cp.FitRanks(ctx, x, ranks, o)
	models := make([][]*model.Model, len(results))
	for k, starts := range results {
		for _, r := range starts {
			models[k] = append(models[k], r.Model)
		}
	}
	return models, err
}

func (s surveyor) polish(ctx context.Context, x tensor.Tensor, start *model.Model) (*model.Model, error) {
	o := s.Options
	o.Start = start
	o.Starts = 1
	o.MaxIter = polishSweeps
	if tensor.Len(x) < smallData {
		o.Threads = 1
	}
	o.Enough = func(history []float64) bool {
		last := len(history) - 1
		return last > 0 && history[last-1]-history[last] < creep*history[last]
	}
	r, err := cp.Fit(ctx, x, start.Rank(), o)
	if err != nil {
		return nil, err
	}
	return r.Model, nil
}
