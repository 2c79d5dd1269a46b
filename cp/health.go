package cp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/method/components"
	"github.com/polyad-go/polyad/model"
)

// A health says how far a model is from cancelling and from running away.
type health struct {
	// congruence is the least between two components.
	congruence float64
	// growth is the largest weight over the data's norm or, where cells are missing,
	// the model's largest value over the data's, if that is more.
	growth float64
}

// A model must be tolerable, and should be sound if that costs under affordable of its error.
var (
	sound     = health{congruence: -0.5, growth: 1.5}
	tolerable = health{congruence: model.Degenerate, growth: 2.5}
	// A minimum that is within attainable has not run off toward infinity.
	attainable = health{congruence: -0.98, growth: 10}
)

func (h health) within(limit health) bool {
	return h.congruence > limit.congruence && h.growth < limit.growth
}

func (m *mending) healthOf(set *components.Set) health {
	geometry := set.Geometry()
	h := health{congruence: geometry.LeastCongruence()}
	if !m.growthIsHeld {
		h.growth = m.growth(set, geometry)
	}
	return h
}

func (j *job) growth(set *components.Set, geometry components.Geometry) (growth float64) {
	link := j.loss().Domain().Link
	incomplete := j.Data.Missing() > 0 || j.Data.Weights != nil
	canCancel := slices.ContainsFunc(j.constraints, func(c Constraint) bool { return !c.Has(signed) })
	if link == model.Identity && (incomplete || canCancel) {
		growth = slices.Max(geometry.Sizes) / j.engine.scale() / j.wholeNorm()
	}
	if incomplete {
		peaks := set.Peaks()
		floats.Scale(1/j.engine.scale(), peaks)
		link.Apply(peaks)
		growth = max(growth, floats.Norm(peaks, math.Inf(1))/j.largestValue())
	}
	return growth
}

// wholeNorm returns the data's norm if its missing cells were like the known ones.
func (j *job) wholeNorm() float64 { return j.Data.Norm / math.Sqrt(j.Data.Density()) }

// largestValue returns the greatest magnitude among the known cells.
func (j *job) largestValue() float64 {
	if j.largest == 0 {
		j.Data.Stored().EachBlock(func(block []float64) {
			for _, v := range block {
				if math.Abs(v) > j.largest { // which NaN is not
					j.largest = math.Abs(v)
				}
			}
		})
		j.largest = j.Data.Split.All().Max([]float64{j.largest})[0]
	}
	return j.largest
}
