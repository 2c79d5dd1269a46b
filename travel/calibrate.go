package travel

import (
	"context"
	"encoding/json"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/tensor"
)

// A calibration turns estimates into intervals, as split conformal prediction does. It
// holds, in order, the errors made on trips that a fit had not seen: log(time/estimate)
// over the path's spread.
type calibration struct {
	// Informed holds the errors made with recent trips, and Usual those made without.
	Informed []float64 `json:"informed_errors"`
	Usual    []float64 `json:"usual_errors"`
}

// The trips that a calibration estimates are the last fifth, within these limits.
const (
	heldShare = 5
	// fewestHeld gives way to half of the trips.
	fewestHeld, mostHeld = 100, 50_000
	mostErrors           = 1000
)

// calibrate fits the earlier trips alone, and estimates some of the later ones, each from
// those that had ended before it. The whole fit's own errors would be too small.
func (h *history) calibrate(ctx context.Context) (c calibration, err error) {
	count := len(h.fitted)
	held := min(max(count/heldShare, fewestHeld), mostHeld, count/2)
	if held == 0 {
		return c, nil
	}
	e, err := h.without(held).estimator(ctx)
	if err != nil {
		return c, err
	}
	began := func(t Trip) bool { return t.Start() <= e.historyEnd }
	later := slices.DeleteFunc(slices.Clone(e.trips[count-held:]), began)
	errors := min(len(later), mostErrors)
	for k := range errors {
		t := later[k*len(later)/errors]
		if t.Driver != tensor.Unseen && e.trust[t.Driver] == 0 {
			t.Driver = tensor.Unseen
		}
		now := e.at(t.Start())
		c.Informed = append(c.Informed, e.errorOf(t, now))
		c.Usual = append(c.Usual, e.errorOf(t, now.withoutRecent()))
	}
	slices.Sort(c.Informed)
	slices.Sort(c.Usual)
	return c, nil
}

// without returns the history in which the last of the fitted trips are only folded in.
func (h *history) without(held int) *history {
	earlier := &history{axes: h.axes, trips: slices.Clone(h.fitted), Options: Options{
		Ranks:    h.Ranks,
		Slots:    h.Slots,
		HalfLife: h.HalfLife,
		Links:    h.Links,
		Tol:      max(h.Tol, DefaultTol),
		MaxIter:  min(h.MaxIter, DefaultMaxIter),
		Seed:     h.Seed,
		Threads:  h.Threads,
	}}
	earlier.fitted = earlier.trips[:len(h.fitted)-held]
	for k := len(earlier.fitted); k < len(earlier.trips); k++ {
		earlier.trips[k].fitted = false
	}
	return earlier
}

func (h *history) estimator(ctx context.Context) (*Estimator, error) {
	r, _, err := h.complete(ctx)
	if err != nil {
		return nil, err
	}
	return newEstimator(h.withOffsets(r.Model), h.trips, h.Options), nil
}

func (e *Estimator) errorOf(t Trip, m moment) float64 {
	const digits = 4
	r := e.newRoute(linksOf(t), t.Driver, m)
	logRatio := math.Log(max(t.Seconds(), shortestPass) / total(r.concatenate()))
	return numbers.Rounded(logRatio/e.spread.of(r), digits)
}

// loadCalibration returns that of e's model. For a model that has none, it makes one from
// the trips, though without the links' features.
func (e *Estimator) loadCalibration(o Options) (c calibration) {
	if json.Unmarshal(e.Run.Tuning, &c) == nil {
		return c
	}
	o.Links = &Links{IDs: e.Axes[linkMode].Labels}
	h := &history{Options: o, axes: e.Axes, fitted: fittedOf(e.trips)}
	c, _ = h.calibrate(context.Background()) // if it fails, there are no bounds
	return c
}
