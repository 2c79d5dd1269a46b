package cp

import (
	"math"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// The generalised engine works in units of its own, in which typical data is about 1.

func (e *generalised) rescale() {
	l, ok := e.loss.(named)
	if !ok || l.unscale == nil {
		return
	}
	e.dataScale = min(e.totals.weight/e.totals.magnitude, math.MaxFloat64)
	e.totals.sum *= e.dataScale
	e.totals.magnitude *= e.dataScale
	if l.family == &huber {
		e.loss = Huber(l.p * e.dataScale)
	}
}

// findLevels measures the objective from the model that fits every cell, in units
// of the loss of a poor one: zero where that means no signal, and otherwise a constant.
func (e *generalised) findLevels(j *job) error {
	const mostOdds, rounding = 100, 4e-16
	domain := e.loss.Domain()
	mean := e.totals.sum / e.totals.weight
	poor := []float64{0}
	density := e.totals.weight / e.cells.wholeSize
	if e.cells.zeroWeight == 0 {
		density = j.Data.Density()
	}
	// norm is about that of a good model.
	norm := e.dataScale * j.Data.Norm / math.Sqrt(density)
	e.typical = math.Copysign(norm/math.Sqrt(tensor.Size(j.Data.WholeShape())), mean)
	if domain.NonNegative || domain.Link != model.Identity {
		bestModel(e.loss, poor, []float64{mean})
		e.typical = poor[0]
	}
	switch domain.Link {
	case model.Odds:
		e.typical = min(e.typical, mostOdds)
	case model.Log, model.Logit: // a large random m would overflow
		e.typical = math.Copysign(max(1, -e.typical), e.typical)
		norm = math.Abs(e.typical) * math.Sqrt(tensor.Size(j.Data.WholeShape()))
	}
	least, magnitude, constant := e.cells.levels(e.loss, e.dataScale, poor[0])
	if !(magnitude+math.Abs(constant)+norm*norm <= math.MaxFloat64) {
		return fitting.Refuse("loss", "%s is not finite on this data", fitting.LossName(e.given))
	}
	sums := 0.0 // parts of a loss that cancel, such as Poisson's Σ m
	if domain.NonNegative {
		sums = e.totals.magnitude
	}
	e.Least = least
	e.Noise = rounding * (magnitude + math.Abs(constant) + sums)
	e.Unit = constant - least
	e.modelNorm, e.L2 = norm, j.ridge()/norm/norm
	if e.Unit <= 1e6*e.Noise { // the data is constant
		e.Unit = magnitude + e.totals.weight
	}
	if !domain.NonNegative && domain.Link == model.Identity {
		_, _, constant = e.cells.levels(e.loss, e.dataScale, mean)
	}
	if constant-least > 1e6*e.Noise {
		e.nullDeviance = (constant - least) / e.Unit
	}
	e.addProfilePenalties(j)
	return nil
}

func (e *generalised) objective(r driver.Report) float64 {
	if e.divergence {
		return max(e.total(r)-e.total(driver.Report{}), 0)
	}
	return e.total(r)
}

// total returns the total loss and the penalty, in the data's units.
func (e *generalised) total(r driver.Report) float64 {
	total := e.Least + r.Objective*e.Unit
	if l, ok := e.given.(named); ok && l.unscale != nil {
		total = l.unscale(total, e.dataScale, l.p, e.totals)
	}
	return max(-math.MaxFloat64, min(total*e.cells.WeightUnit, math.MaxFloat64))
}
