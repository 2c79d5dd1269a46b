package model

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

// An Outlier is a slice that deserves a look before the model is trusted.
type Outlier struct {
	Index int
	// Misfit says that the model fits it far worse than the others, and
	// Influential that it has a component largely to itself.
	Misfit, Influential bool
	// Score is, for a misfit, −log₁₀ of how many slices of a sound mode would fit as poorly.
	Score float64
}

const (
	fewestSlices  = 5    // below which no slice can be called typical
	residualFloor = 1e-6 // of the data's size: less is rounding or tolerance
	falseAlarms   = 0.01 // the chance of naming any slice of a sound mode
	madToSigma    = 1.4826
)

// Outliers returns the slices that stand out, largest residual first.
//
// A slice is a misfit if the logarithm of its residual lies more than 3.5
// robust deviations above the median (Iglewicz and Hoaglin 1993; more in a long
// mode, to keep false alarms at 1%) and the residual is twice the median. Being
// large is not enough: its relative error must also pass the median slice's, or
// twice that of the whole tensor.
//
// A slice is influential if its leverage is above ½ (Huber 1981) and above three
// times the mean. Residual may be nil, to judge by leverage alone.
func (f SliceFit) Outliers() []Outlier {
	residual, relative, score := f.misfitLimits()
	leverage := max(0.5, 3*floats.Sum(f.Leverage)/float64(len(f.Leverage)))
	var found []Outlier
	for i, h := range f.Leverage {
		misfit := f.Residual != nil && f.Residual[i] > residual && f.Residual[i] > relative*f.Data[i]
		if misfit {
			found = append(found, Outlier{i, true, h > leverage, score(f.Residual[i])})
		} else if h > leverage {
			found = append(found, Outlier{Index: i, Influential: true})
		}
	}
	if f.Residual != nil {
		slices.SortStableFunc(found, func(a, b Outlier) int {
			return cmp.Compare(f.Residual[b.Index], f.Residual[a.Index])
		})
	}
	return found
}

// misfitLimits returns the residual and the relative error that a misfit exceeds,
// and the score of a residual beyond them.
func (f SliceFit) misfitLimits() (residual, relative float64, score func(float64) float64) {
	var logs, ratios []float64
	var data, left float64
	for i, r := range f.Residual {
		if f.Data[i] > 0 { // an empty slice fits trivially
			logs = append(logs, math.Log(max(r, math.SmallestNonzeroFloat64)))
			ratios = append(ratios, r/f.Data[i])
		}
		weight := math.Sqrt(f.Count[i])
		data, left = math.Hypot(data, weight*f.Data[i]), math.Hypot(left, weight*r)
	}
	if len(logs) < fewestSlices {
		return math.Inf(1), 0, nil
	}
	centre := numbers.Median(logs)
	for k, v := range logs {
		logs[k] = math.Abs(v - centre)
	}
	z := max(3.5, mathext.NormalQuantile(1-falseAlarms/float64(len(logs))))
	reach := max(math.Ln2, z*madToSigma*numbers.Median(logs))
	// Beyond the limit the tail is taken to be exponential, with the normal one's slope there.
	score = func(r float64) float64 {
		return -math.Log10(falseAlarms) + z*z*((math.Log(r)-centre)/reach-1)/math.Ln10
	}
	residual = max(math.Exp(centre+reach), residualFloor*slices.Max(f.Data))
	relative = min(numbers.Median(ratios), 2*left/data)
	return residual, relative, score
}
