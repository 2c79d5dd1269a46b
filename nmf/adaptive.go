package nmf

import (
	"fmt"
	"math"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
)

// The search for the number of sweeps is our reconstruction of Li, Zhang and
// Zhang's self-adaptive NMF, whose step formulas are not available. For F rows it
// probes one run from F sweeps toward 2F, and stops where more do not pay.
const (
	// worthwhile is the share of the loss that F more sweeps must promise at the
	// present slope. Under least squares that is 0.1% of the error.
	worthwhile = 2e-3
	// The slope is measured over the last F/windows sweeps, which is also the
	// shortest step between probes.
	windows = 32
)

// adapt returns the options of an adaptive fit to that many rows.
func adapt(o cp.Options, rows int) cp.Options {
	hasUpdates := o.Loss == nil || o.Loss == cp.Gaussian || o.Loss == cp.Poisson && o.L2 <= 0
	if hasUpdates && (o.Method == "" || o.Method == cp.Auto) {
		o.Method = cp.Multiplicative
	}
	if o.Starts == 0 {
		o.Starts = 1
	}
	o.Tol, o.MaxIter = cp.NoTol, 2*rows
	o.Enough = func(history []float64) bool {
		_, enough := probe(history, rows)
		return enough
	}
	return o
}

// probe follows the search along a run's losses, as far as they go. It returns
// the sweeps probed, and whether the last of them ends the search.
func probe(history []float64, rows int) (probes []int, enough bool) {
	window := max(1, rows/windows)
	for sweeps := max(rows, window+1); sweeps <= len(history); {
		probes = append(probes, sweeps)
		before, now := history[sweeps-1-window], history[sweeps-1]
		// surplus is how many times over the slope pays.
		surplus := (before - now) / now * float64(rows) / float64(window) / worthwhile
		if !(surplus > 1) || now < exactLoss {
			return probes, true
		}
		if sweeps == 2*rows {
			break
		}
		// Late in a run the slope falls about as 1/sweeps², so it would stop paying
		// at sweeps·√surplus. Go halfway there, or halfway to the bracket's end.
		goal := min(float64(sweeps)*math.Sqrt(surplus), float64(2*rows))
		sweeps = min(sweeps+max(window, (int(goal)-sweeps)/2), 2*rows)
	}
	return probes, false
}

// exactLoss is a share of the zero model's loss that leaves nothing to gain.
const exactLoss = 1e-24

// adapted records the search, and warns if it ran out.
func (r *Result) adapted(rows int) {
	r.Probes, _ = probe(r.History, rows)
	if r.Stop == model.MaxIter {
		r.Warnings = append(r.Warnings, fmt.Sprintf(
			"%s: sweeps still paid at %d, twice the number of rows, where the search ends; "+
				"a fit without `adaptive` runs on",
			spell.Unconverged, r.Sweeps,
		))
	}
}
