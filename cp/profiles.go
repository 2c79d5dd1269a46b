package cp

import (
	"cmp"
	"math"

	"github.com/polyad-go/polyad/internal/method/gcp"
)

// penalties returns the weights of a mode's L1 and roughness penalties, or 0 for one that it lacks.
func (j *job) penalties(mode int) (l1, smoothness float64) {
	if j.constraints[mode].Has(L1) {
		l1 = cmp.Or(j.L1, defaultL1) / math.Sqrt(float64(j.Data.WholeShape()[mode]))
	}
	if j.constraints[mode].Has(Smooth) {
		smoothness = cmp.Or(j.Smoothness, defaultSmoothness)
	}
	return l1, smoothness
}

// addProfilePenalties gives a loss of amounts the penalties of the constraints L1 and Smooth.
// Only a method of whole gradients takes them.
func (e *generalised) addProfilePenalties(j *job) {
	for mode := range e.Factors {
		l1, smoothness := j.penalties(mode)
		if l1+smoothness == 0 {
			continue
		}
		if e.Profiles == nil {
			e.Profiles = make([]gcp.ProfilePenalty, len(e.Factors))
			e.ProfileUnit = e.relativeCurvature() / e.Unit
			if e.method == Auto {
				e.method = LBFGS
			}
		}
		e.Profiles[mode] = gcp.ProfilePenalty{L1: l1, Smooth: smoothness}
	}
}

// relativeCurvature returns the c for which a model that is off by a small share h
// loses about c·h². That is ‖X‖² under least squares, and half the counts under Poisson's
// loss, so a penalty in this unit has about the same effect under each.
func (e *generalised) relativeCurvature() float64 {
	const h = 1e-3
	mean := e.totals.sum / e.totals.weight
	slopes := make([]float64, 2)
	e.loss.Derivative(slopes, []float64{mean, mean}, []float64{(1 - h) * e.typical, (1 + h) * e.typical})
	return e.totals.weight * e.typical * math.Abs(slopes[1]-slopes[0]) / (4 * h)
}
