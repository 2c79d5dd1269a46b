// Package forecast predicts the next slices of a tensor that has a time mode.
//
// It fits a CP model in which recent slices weigh more, and continues each column of
// the time mode's factor with a level, a trend and a period (after Dunlavy, Kolda and
// Acar 2011). Its choices are made by back-testing: the last slices are hidden, and
// forecast from those before them.
package forecast

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Options are the choices of [Fit].
type Options struct {
	// Time is the mode that is continued.
	Time int
	// Ahead is the number of slices to forecast, 1 by default.
	Ahead int
	// Rank is chosen by default.
	Rank int
	// Period is the length of the data's cycle in slices, or 1 for none. By default it is found.
	Period int
	// HalfLife is the age, in slices, at which a slice counts half. It is chosen by
	// default, and +Inf weighs all slices alike.
	HalfLife float64
	// Fit holds the options of the CP fits. Its Loss is Gaussian or Poisson: by default
	// Poisson for sparse counts that are mostly zero. It may not have weights, sides, offsets,
	// preprocessing or a start.
	Fit cp.Options
}

// A Result is a forecast, and the evidence for it.
type Result struct {
	// Result is the fit to the weighted past, but its Model is the forecast: the time
	// mode holds the slices to come.
	*cp.Result
	// Past is the same model over the data's own slices, in time's order.
	Past *model.Model
	// HalfLife is +Inf if all slices weigh alike.
	HalfLife float64
	// Period is that of most of the forecast, or 0 if that has none.
	Period   int
	Backtest Backtest
	// OwnPastWeight is the weight that the model's predictions give to each cell's own past,
	// beside the components. If it is not 0, they need the model's records.
	OwnPastWeight float64
	// Ends lists the modes of sparse data that have the same labels, as a network's do, or is nil.
	Ends []int
	// RepeatShare is the share of the coming events that [Result.Links] gives to the
	// past's own links. The components hold no part of that.
	RepeatShare float64

	// repeats lists the cells that the past has had, each with its part of those events.
	repeats tensor.Cells
}

const (
	fewestSlices = 3
	widestScale  = 1e120
	mostAhead    = 1 << 20
)

// Fit forecasts the slices that follow x. If the labels of the time mode are dates or
// numbers, they put the slices in order, show where some are absent, and are continued.
// A last slice that its axis calls unfinished is the first to be forecast.
func Fit(ctx context.Context, x tensor.Tensor, o Options) (_ *Result, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Fit.Threads)()
	if err := o.check(x); err != nil {
		return nil, err
	}
	o.Ahead = max(o.Ahead, 1)
	line, err := newTimeline(x, o.Time, o.Ahead)
	if err != nil {
		return nil, err
	}
	h, err := newHistory(line.data, o)
	if err != nil {
		return nil, err
	}
	s, err := newSearch(h)
	if err != nil {
		return nil, err
	}
	best, err := s.choose(ctx)
	if err != nil {
		return nil, err
	}
	past, err := h.decompose(ctx, len(h.slices), best.structure, o.lastFit(best.rank))
	if err != nil {
		return nil, err
	}
	future := past.continued(o.Ahead, s.shared, best.separately)
	r := &Result{Result: past.fit, Past: past.model(), HalfLife: best.halfLife, Ends: h.endsOfLinks()}
	if future.period > 1 {
		r.Period = future.period
	}
	r.Model = past.forecast(future, best.adjustment)
	r.Model.Axes[o.Time] = line.future
	r.Missing = x.Missing()
	r.Warnings = append(line.warnings, r.Warnings...)
	h.describe(r.Model)
	if err := r.Model.Validate(); err != nil {
		return nil, fmt.Errorf("the forecast failed: %w", err)
	}
	own, squaredError, err := s.chooseOwnPast(ctx, best, r.Period)
	if err != nil {
		return nil, err
	}
	r.OwnPastWeight = own.weight
	r.Backtest = s.backtest(squaredError, r.Period)
	mix, err := s.chooseMixture(ctx, best)
	if err != nil {
		return nil, err
	}
	r.RepeatShare = mix.share
	r.repeats = h.expectedRepeats(r.Model, mix)
	if err := h.averageWithOwnPast(r.Model, own); err != nil {
		return nil, err
	}
	r.warn(o.Ahead)
	return r, nil
}

func (o *Options) check(x tensor.Tensor) error {
	if err := tensor.Check(x); err != nil {
		return err
	}
	if err := tensor.CheckMode(o.Time, len(x.Shape())); err != nil {
		return fmt.Errorf("`time`: %w", err)
	}
	fit := &o.Fit
	norm := x.Norm()
	switch {
	case norm > widestScale || norm > 0 && norm < 1/widestScale:
		return fmt.Errorf("the data's norm is %.3g, whose squared errors are out of range; change its units", norm)
	case len(x.Shape()) < 2:
		return errors.New("a forecast needs a mode besides time")
	case x.Shape()[o.Time] < fewestSlices:
		return fmt.Errorf("`time`: the mode has %s, and a forecast needs %d",
			spell.Count(x.Shape()[o.Time], "slice"), fewestSlices)
	case o.Ahead < 0 || o.Ahead > mostAhead:
		return fmt.Errorf("`ahead` must be from 1 to %d", mostAhead)
	case o.Rank < 0 || o.Period < 0 || o.HalfLife < 0 || math.IsNaN(o.HalfLife):
		return errors.New("`rank`, `period` and `half-life` must be positive")
	case fit.Weights != nil || fit.Sides != nil || fit.Similar != nil || fit.Offsets || fit.Start != nil ||
		!fit.Preprocess.IsZero():
		return errors.New("a forecast takes no weights, side matrices, offsets, preprocessing or start")
	}
	for _, mode := range fit.Symmetric {
		if mode == o.Time {
			return errors.New("`time` cannot be one of the modes of `symmetric`")
		}
	}
	return nil
}

// lastFit returns the options of the fit to all of the data. A large model gains little
// from more starts or a finer tolerance.
func (o *Options) lastFit(rank int) cp.Options {
	fit := o.Fit
	if rank >= searchRank {
		fit.Starts = cmp.Or(fit.Starts, 1)
		fit.Tol = cmp.Or(fit.Tol, 10*fitTol)
	}
	return fit
}

func (r *Result) warn(ahead int) {
	test := r.Backtest
	if ahead > test.Ahead {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the data is only long enough to back-test %s ahead, not %d",
			spell.Count(test.Ahead, "slice"), ahead))
	}
	clearlyLess := test.RMSE - 0.01*test.LastSlice
	if test.LastSlice > 0 && (test.LastSlice < clearlyLess || test.PeriodAgo < clearlyLess) {
		r.Warnings = append(r.Warnings, "in the back-test, repeating an earlier slice had less error than the forecast")
	}
}
