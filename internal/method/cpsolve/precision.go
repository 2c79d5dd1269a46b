package cpsolve

import (
	"math"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/layout"
)

// precisionAt returns the precision of a start's sweeps: the problem's, if the data has
// float32 passes and, where there is a choice, they save time at that rank.
func (pr *Problem) precisionAt(rank int) driver.Precision {
	whole, _ := pr.Terms[0].Data.(*Complete)
	if amended, ok := pr.Terms[0].Data.(*Amended); ok && pr.Precision == driver.Single {
		whole = amended.Whole
	}
	if whole == nil || len(pr.Order) == 0 {
		return driver.Double
	}
	x, ok := whole.Layout.(layout.Narrowable)
	if !ok || pr.Precision == driver.Mixed && !x.SinglePays(rank) {
		return driver.Double
	}
	return pr.Precision
}

// layoutAt returns the layout whose passes have the point's precision.
func (x *Complete) layoutAt(at Point) layout.Complete {
	if narrowable, ok := x.Layout.(layout.Narrowable); ok && at.single {
		return narrowable.Single()
	}
	return x.Layout
}

// singleNoise is the rounding error that float32 passes leave in 2⟨X,M⟩.
func singleNoise(at Point) float64 {
	_, magnitude := at.squaredNorm()
	return driver.SingleNoise * magnitude
}

// estimateSingle is [Problem.estimate] for a sweep of float32 passes. A mixed schedule
// turns to float64 where the noise would matter, but a single one must measure.
func (pr *Problem) estimateSingle(at Point, squared, before float64) driver.Report {
	report := pr.report(at, squared, max(singleNoise(at), rounding))
	report.Single = true
	hidden := squared
	if !pr.Endless && report.Noise > 0.1*pr.Tol*report.Objective {
		hidden = min(hidden, math.Abs(before-report.Objective))
	}
	if pr.Precision == driver.Single && hidden < 10*report.Noise && pr.Terms[0].Exact() {
		return pr.measure(at)
	}
	return report
}
