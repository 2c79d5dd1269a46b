package hooi

import (
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/layout"
)

// Allow lets the sweeps take their passes in a precision, if the data has such passes and,
// where there is a choice, that saves time. Tol is the driver's.
func (it *Iteration) Allow(p driver.Precision, tol float64) *Iteration {
	var ranks []int
	for _, u := range it.factors {
		ranks = append(ranks, u.Cols)
	}
	data, ok := it.data.Own.(layout.NarrowableProjector)
	if ok && len(it.order) > 0 && (p != driver.Mixed || data.SinglePays(ranks)) {
		it.passes = driver.NewSchedule(p, tol)
	}
	return it
}

// pass returns the data in the precision of the present sweep.
func (it *Iteration) pass() Data {
	if it.passes.Single() {
		return Data{it.data.Own.(layout.NarrowableProjector).Single(), it.data.Split}
	}
	return it.data
}

// note completes the report on a sweep, and settles the precision of the next.
func (it *Iteration) note(r driver.Report) driver.Report {
	if !it.passes.Single() {
		return r
	}
	r.Single = true
	r.Noise = it.data.Own.(layout.NarrowableProjector).SingleNoise()
	return it.passes.Note(r, r.Noise)
}

// InDouble returns the present model, with its core found again in float64.
func (it *Iteration) InDouble() Direct {
	return Direct{Factors: it.factors, Core: it.data.Core(it.pool, 0, it.factors)}
}
