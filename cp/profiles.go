package cp

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/method/gcp"
	"github.com/polyad-go/polyad/model"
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
		l1, smoothness := cmp.Or(j.original, j).penalties(mode)
		if l1+smoothness == 0 {
			continue
		}
		if e.Profiles == nil {
			e.Profiles = make([]gcp.ProfilePenalty, len(e.Factors))
			e.ProfileUnit = e.relativeCurvature() / e.Unit
		}
		e.Profiles[mode] = gcp.ProfilePenalty{L1: l1, Smooth: smoothness}
	}
	if j.projected != nil && e.Profiles == nil {
		e.imposeProfileSlope(j.projected, j.FreeModes[0])
	}
	if e.method == Auto && (e.Profiles != nil || e.Given != nil) {
		e.method = LBFGS
	}
}

// rescaledSlope is [rescaled] for the slope of the profile penalties.
func rescaledSlope(slope gcp.RowSlope, unit, scale float64) gcp.RowSlope {
	times := func(c float64, v []float64) []float64 { return floats.ScaleTo(make([]float64, len(v)), c, v) }
	return gcp.RowSlope{
		Levels: times(unit*scale, slope.Levels),
		Falls:  times(unit*scale*scale, slope.Falls),
		Limits: times(1/scale, slope.Limits),
	}
}

// profileSlopes returns the record of the profile penalties at some factors. It is nil if there are none,
// or the data's unit is too extreme to hold them.
func (e *generalised) profileSlopes(factors []linalg.Matrix) (slopes []model.ProfileSlope) {
	for mode := range e.Profiles {
		slope := rescaledSlope(e.RowSlope(factors, mode), objectiveUnit(e), e.scale())
		if !numbers.AllFinite(slices.Concat(slope.Levels, slope.Falls, slope.Limits)) {
			return nil
		}
		slopes = append(slopes, model.ProfileSlope(slope))
	}
	return slopes
}

// reorderSlopes puts the components of some slopes in a new order, unless that is nil.
func reorderSlopes(slopes []model.ProfileSlope, order []int) {
	for mode, slope := range slopes {
		if order != nil {
			slopes[mode].Levels = numbers.Pick(slope.Levels, order)
			slopes[mode].Falls = numbers.Pick(slope.Falls, order)
			slopes[mode].Limits = numbers.Pick(slope.Limits, order)
		}
	}
}

// imposeProfileSlope gives the free mode of a projection the slope that the model records, if that is whole.
func (e *generalised) imposeProfileSlope(m *model.Model, mode int) {
	if m.Run == nil || len(m.Run.ProfileSlopes) != len(m.Factors) {
		return
	}
	recorded, rank := m.Run.ProfileSlopes[mode], m.Rank()
	if len(recorded.Levels) != rank || len(recorded.Falls) != rank || len(recorded.Limits) != rank {
		return
	}
	slope := rescaledSlope(gcp.RowSlope(recorded), 1/objectiveUnit(e), 1/e.scale())
	// Each column of scores sums to at most √rows times the model's norm.
	const margin = 4
	largestSum := margin * e.modelNorm * math.Sqrt(float64(e.cells.shape[mode]))
	e.Given = &gcp.GivenSlope{RowSlope: slope, Mode: mode}
	for r, level := range slope.Levels {
		e.Given.Offset += largestSum * max(0, slope.Falls[r]*slope.Limits[r]-level)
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
