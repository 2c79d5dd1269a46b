package travel

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tucker"
)

// A Result is a model with an account of its fit.
type Result struct {
	// Model predicts a link's seconds, and keeps the trips for [Open].
	Model *model.Model
	// Observed counts the tensor's cells that some trip passed, and Undriven the
	// links that none did.
	Observed, Undriven int
	Warnings           []string
	// Solve is the time that the sweeps took, and Setup the rest.
	Setup, Solve time.Duration
}

// Fit completes the tensor of some trips, after a trial on the earlier ones that
// calibrates its intervals. If ctx is cancelled once the sweeps of the whole are under
// way, it returns the best model so far with the context's error.
func Fit(ctx context.Context, trips *Trips, o Options) (_ *Result, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	began := time.Now()
	if err := cmp.Or(ctx.Err(), trips.check(), o.settle()); err != nil {
		return nil, err
	}
	h, err := newHistory(trips, o)
	if err != nil {
		return nil, err
	}
	h.calibration, err = h.calibrate(ctx)
	if err != nil {
		return nil, err
	}
	r, observed, stopped := h.complete(ctx)
	if r == nil {
		return nil, stopped
	}
	m, err := h.model(r.Model)
	if err != nil {
		return nil, err
	}
	return &Result{
		Model:    m,
		Observed: observed,
		Undriven: h.undriven,
		Warnings: h.allWarnings(r),
		Setup:    time.Since(began) - r.Solve,
		Solve:    r.Solve,
	}, stopped
}

// complete fits the offsets, and then a Tucker model to what they leave in that many observed cells.
func (h *history) complete(ctx context.Context) (r *tucker.Result, observed int, err error) {
	x, sides, err := h.tensors()
	if err != nil {
		return nil, 0, err
	}
	weights, err := precisions(x)
	if err != nil {
		return nil, 0, err
	}
	observed = len(x.Values())
	runtime.GC() // so that the fit's layout takes the room of what came before
	r, err = tucker.Fit(ctx, x, h.ranks(x.Shape()), h.tuckerOptions(weights, sides))
	runtime.GC()
	return r, observed, err
}

// history is the trips of a fit, with the indices of its model.
type history struct {
	Options
	axes []tensor.Axis
	// The trips are in the order of their ends, and the first are fitted.
	trips, fitted []Trip
	undriven      int
	offsets
	calibration calibration
	warnings    []string
}

func newHistory(trips *Trips, o Options) (*history, error) {
	if o.Links == nil {
		o.Links = &Links{IDs: trips.Links}
	}
	var unknown []string
	o.Links, unknown = o.Links.startingWith(trips.Links)
	if len(unknown) > 0 {
		return nil, fmt.Errorf("`links` lacks %s that the trips pass: %s",
			spell.Count(len(unknown), "link"), table.List(unknown))
	}
	h := &history{Options: o, axes: []tensor.Axis{
		{Name: "link", Labels: o.Links.IDs},
		{Name: "driver", Labels: trips.Drivers},
		slotAxis(o.Slots, trips.Zone),
	}}
	h.warnings = trips.lookalikes(o.Links.IDs)
	list := slices.Clone(trips.List)
	h.trips = byEnd(list)
	if copies := len(list) - len(h.trips); copies > 0 {
		h.warnings = append(h.warnings,
			fmt.Sprintf("left out %s: the same vehicle, links and times as another",
				spell.Count(copies, "repeated trip")))
	}
	h.fitted = h.trips
	if o.Test != nil {
		if err := h.holdBack(o.Test); err != nil {
			return nil, err
		}
	}
	for k := range h.fitted {
		h.fitted[k].fitted = true
	}
	return h, nil
}

// holdBack keeps from the fit what the first test trip could not have known.
func (h *history) holdBack(test *Trips) error {
	if err := test.check(); err != nil {
		return fmt.Errorf("`test`: %w", err)
	}
	h.fitted = endedBefore(h.trips, test.Start())
	late := len(h.trips) - len(h.fitted)
	overlap := fmt.Sprintf("%d of the %d training trips had not ended when the first test trip began, at %s",
		late, len(h.trips), FormatTime(test.Start()))
	if late > len(h.fitted) {
		return fmt.Errorf("%s, and a trip may use only earlier ones: split the trips by time", overlap)
	}
	if late > 0 {
		h.warnings = append(h.warnings, overlap+": they are folded in as recent trips, not fitted")
	}
	return nil
}

func (h *history) tuckerOptions(weights tensor.Tensor, sides []tensor.Side) tucker.Options {
	o := tucker.Options{
		Weights:  weights,
		Sides:    sides,
		Starts:   1,
		Seed:     h.Seed,
		Tol:      h.Tol,
		MaxIter:  h.MaxIter,
		Threads:  h.Threads,
		Progress: h.Progress,
	}
	if h.Resume != nil {
		bare := *h.Resume
		bare.Mean = 0
		bare.Offsets = nil
		bare.Link = model.Identity
		o.Resume = &bare
	}
	if h.Checkpoint != nil {
		o.CheckpointEvery = h.CheckpointEvery
		o.Checkpoint = func(residuals *model.Model) error {
			m, err := h.model(residuals)
			if err != nil {
				return err
			}
			return h.Checkpoint(m)
		}
	}
	return o
}

// withOffsets turns the model of what the offsets leave into one of seconds.
func (h *history) withOffsets(residuals *model.Model) *model.Model {
	m := residuals.Clone()
	m.Mean = h.mean
	m.Offsets = h.byMode[:]
	m.Link = model.Log
	return m
}

// model adds all that [Open] needs.
func (h *history) model(residuals *model.Model) (_ *model.Model, err error) {
	m := h.withOffsets(residuals)
	storeTrips(m, h.trips)
	m.Run.Options, err = json.Marshal(h.Options)
	if err == nil {
		m.Run.Tuning, err = json.Marshal(h.calibration)
	}
	return m, err
}

// allWarnings leaves out those of empty slices, which are the rule here.
func (h *history) allWarnings(r *tucker.Result) []string {
	warnings := h.warnings
	asked, ranks := h.Ranks, r.Model.Ranks()
	if len(asked) > 0 && !slices.Equal(slices.Repeat(asked, len(ranks)/len(asked)), ranks) {
		warnings = append(warnings,
			fmt.Sprintf("the core is reduced to %s, the largest that a %s tensor can use",
				tensor.FormatShape(ranks), tensor.FormatShape(r.Model.Shape())))
	}
	return append(warnings, fitting.CapWarning(r.Run, h.Tol)...)
}
