package anomaly

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Options are the choices of [Find].
type Options struct {
	// Rank is chosen by default.
	Rank int
	// Fit holds the options of the CP fits. Its Loss is Gaussian or Poisson: by default
	// Poisson for sparse data with no negative value. It may not have offsets or preprocessing.
	Fit cp.Options
}

// A Result lists anomalies.
type Result struct {
	// Result's model is the one that gave the expected values.
	*cp.Result
	// Anomalies has the most surprising first. Their indices are those of Data.
	Anomalies []Anomaly
	// Data is what was judged, with its slices in the model's order.
	Data tensor.Tensor
	// Counts says that observed and expected values are totals, not means.
	Counts bool
}

// Find fits a model to the ordinary part of x, and lists what that does not explain.
//
// A large outlier bends a fit toward itself, or takes a component and leaves no residual.
// So such components are taken out before the data is judged, and the model is fitted
// again without the anomalies found.
func Find(ctx context.Context, x tensor.Tensor, o Options) (_ *Result, err error) {
	const refits = 2
	defer pool.Recover(&err)
	defer pool.Limit(o.Fit.Threads)()
	if err := o.settle(x); err != nil {
		return nil, err
	}
	r := &Result{Data: x, Counts: o.Fit.Loss == cp.Poisson}
	rest := x
	if r.Counts {
		rest, err = o.withoutBursts(ctx, x)
		if err != nil {
			return nil, err
		}
	}
	r.Result, err = o.firstFit(ctx, rest)
	for round := 0; err == nil; round++ {
		rank := r.Model.Rank()
		r.Model = ordinaryPart(r.Model, r.Counts)
		r.Anomalies, err = list(ctx, r.Model, x, r.Counts, true)
		if err != nil || round == refits || len(r.Anomalies) == 0 {
			break
		}
		rest, err = without(x, r.Anomalies, r.Counts)
		if err == nil {
			r.Result, err = cp.Fit(ctx, rest, rank, o.Fit)
		}
	}
	if err != nil {
		return nil, err
	}
	if err := r.addUnusualTimes(); err != nil {
		return nil, err
	}
	r.Missing = x.Missing()
	r.Warnings = nil // they speak of components, which are not read singly
	return r, nil
}

// settle checks the options, and fills in their defaults.
func (o *Options) settle(x tensor.Tensor) error {
	if err := tensor.Check(x); err != nil {
		return err
	}
	fit := &o.Fit
	switch {
	case fit.Offsets || !fit.Preprocess.IsZero():
		return errors.New("to find anomalies with offsets or preprocessing, fit the `model` first")
	case fit.Loss == nil && holdsCounts(x):
		fit.Loss = cp.Poisson
	case fit.Loss != nil && fit.Loss != cp.Poisson && fit.Loss != cp.Gaussian:
		return errors.New("the `loss` must be gaussian or poisson; for another, fit the `model` first")
	}
	if fit.Loss != cp.Poisson {
		fit.L2 = cmp.Or(fit.L2, 1e-4) // keeps components from cancelling, so that one can be taken out
	}
	fit.Init = cmp.Or(fit.Init, cp.Random)
	fit.Tol = cmp.Or(fit.Tol, 1e-4)
	fit.MaxIter = cmp.Or(fit.MaxIter, 200)
	fit.Starts = cmp.Or(fit.Starts, 2)
	return nil
}

func holdsCounts(x tensor.Tensor) bool {
	_, sparse := x.(*tensor.Sparse)
	return sparse && !slices.ContainsFunc(x.Values(), func(v float64) bool { return v < 0 })
}

// withoutBursts scales down what is far above a model of rank 1, which has no component to
// spare for it: first by the number of cells that have events, and then by the events.
func (o *Options) withoutBursts(ctx context.Context, x tensor.Tensor) (tensor.Tensor, error) {
	for _, steps := range []model.Steps{{Transform: "binary"}, {}} {
		judged, _, err := model.Preprocess(x, steps)
		if err != nil {
			return nil, err
		}
		margins, err := cp.Fit(ctx, judged, 1, o.Fit)
		if err != nil {
			return nil, err
		}
		suspects, err := list(ctx, margins.Model, judged, true, true)
		if err != nil {
			return nil, err
		}
		x, err = without(x, suspects, true)
		if err != nil {
			return nil, err
		}
	}
	return x, nil
}

// firstFit doubles the rank while the fit gains three times what its new parameters would gain from noise.
func (o *Options) firstFit(ctx context.Context, x tensor.Tensor) (*cp.Result, error) {
	const largestRank, cellsForParameter = 16, 4
	best, err := cp.Fit(ctx, x, cmp.Or(o.Rank, 1), o.Fit)
	if err != nil || o.Rank != 0 {
		return best, err
	}
	cells, rows := tensor.Size(x.Shape())-x.Missing(), 0.0
	for _, size := range x.Shape() {
		rows += float64(size)
	}
	for rank := 2; rank <= largestRank && cellsForParameter*float64(rank)*rows <= cells; rank *= 2 {
		next, err := cp.Fit(ctx, x, rank, o.Fit)
		if err != nil {
			return nil, err
		}
		if deviance(best.Model.Run, next.Model.Run, cells) < 3*rows*float64(rank)/2 {
			break
		}
		best = next
	}
	return best, nil
}

// deviance returns twice the gain in log-likelihood from one fit to another.
func deviance(from, to *model.Run, cells float64) float64 {
	const exact = 1e-3
	if from.LogLikelihood != nil {
		return 2 * (*to.LogLikelihood - *from.LogLikelihood)
	}
	return 2 * cells * math.Log((from.Error+exact)/(to.Error+exact))
}

// without returns x with its worst anomalies out of the way. Measurements become missing,
// and an excess of counts is scaled down. Slices stay, since a model needs some of each.
func without(x tensor.Tensor, anomalies []Anomaly, counts bool) (tensor.Tensor, error) {
	const most = 50
	order := len(x.Shape())
	anomalies = slices.DeleteFunc(slices.Clone(anomalies), func(a Anomaly) bool { return a.spans() >= order-1 })
	anomalies = anomalies[:min(len(anomalies), most)]
	values := make([]float64, 0, tensor.Len(x))
	hidden := tensor.Cells{Index: make([][]int32, order)}
	for index, v := range x.All() {
		k := slices.IndexFunc(anomalies, func(a Anomaly) bool { return a.contains(Anomaly{Where: index}) })
		switch {
		case k < 0 || math.IsNaN(v):
		case !counts:
			hidden.Append(index, v)
		case anomalies[k].Reason == High:
			v *= max(anomalies[k].Expected/anomalies[k].Observed, 1e-3)
		}
		values = append(values, v)
	}
	if counts {
		return tensor.WithValues(x, values)
	}
	return tensor.Hide(x, hidden)
}
