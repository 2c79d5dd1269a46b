package cpsolve

import (
	"math"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// narrowable returns the tensor's layout if its passes may be in float32, or else nil.
func (pr *Problem) narrowable() layout.Narrowable {
	whole, _ := pr.Terms[0].Data.(*Complete)
	if amended, ok := pr.Terms[0].Data.(*Amended); ok && pr.Precision == driver.Single {
		whole = amended.Whole
	}
	if whole == nil {
		return nil
	}
	x, _ := whole.Layout.(layout.Narrowable)
	return x
}

// precisionAt returns the precision of a start's sweeps: the problem's, if the data has
// float32 passes and, where there is a choice, they save time at that rank.
func (pr *Problem) precisionAt(rank int) driver.Precision {
	x := pr.narrowable()
	if x == nil || len(pr.Order) == 0 || pr.Precision == driver.Mixed && !x.SinglePays(rank) {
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
func (pr *Problem) singleNoise(at Point) float64 {
	_, magnitude := at.of(pr.Terms[0]).squaredNorm()
	return pr.narrowable().SingleNoise() * magnitude
}

// estimateSingle is [Problem.estimate] for a sweep of float32 passes. A mixed schedule
// turns to float64 where the noise would matter, but a single one must measure.
func (pr *Problem) estimateSingle(at Point, squared, before float64) driver.Report {
	report := pr.report(at, squared, max(pr.singleNoise(at), rounding))
	report.Single = true
	hidden := squared
	if !pr.Endless && report.Noise > 0.1*pr.Tol*report.Objective {
		hidden = min(hidden, math.Abs(before-report.Objective))
	}
	if pr.Precision == driver.Single && hidden < 30*report.Noise && pr.Terms[0].Exact() {
		return pr.measure(at)
	}
	return report
}

// Estimate returns a report in float64 on some factors. It is quicker than
// [Problem.Measure], but may have more noise.
func (pr *Problem) Estimate(factors []linalg.Matrix) driver.Report {
	at := pr.newPoint(factors, Direct)
	whole, complete := pr.Terms[0].Data.(*Complete)
	needsPartial := complete && whole.Exact() && len(factors) > 2 // which in float64 would raise the peak memory
	if !complete || needsPartial || len(pr.Terms) > 1 {
		return pr.measure(at)
	}
	squared := pr.Split.All().Total(whole.expandedError(pr.own(at, pr.Terms[0])))
	return pr.report(at, squared, expansionNoise(at))
}
