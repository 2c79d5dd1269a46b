package anomaly

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/tensor"
)

// A model's time factor follows the level of each slice, so a day on which everything
// stops leaves no residual. Levels are therefore compared with those of nearby times.

// addUnusualTimes adds the slices of time that are high or low as a whole, even without
// the anomalies that were found within them.
func (r *Result) addUnusualTimes() error {
	time := timeMode(r.Model)
	if time < 0 {
		return nil
	}
	rest, err := without(r.Data, r.Anomalies, r.Counts)
	if err != nil {
		return err
	}
	judged, whole := newLevels(rest, time), newLevels(r.Data, time)
	deviations := make([]float64, len(judged.totals))
	usual := make([]float64, len(deviations))
	for t := range deviations {
		deviations[t], usual[t] = judged.judge(t, r.Counts)
	}
	axis := r.Data.Axes()[time]
	standOut(deviations, func(t int, score float64) {
		a := Anomaly{Where: slices.Repeat([]int{All}, len(r.Data.Shape())), Score: score}
		a.Where[time] = t
		a.Observed = whole.totals[t]
		a.Expected = whole.totalAt(t, usual[t])
		if !r.Counts {
			a.Observed /= whole.cells[t]
			a.Expected /= whole.cells[t]
		}
		a.Reason = direction(a.Observed, a.Expected)
		partial := axis.Bin != "" && t == 0 || axis.Label(t) == axis.Unfinished
		if a.Reason == High || !partial {
			r.Anomalies = append(r.Anomalies, a)
		}
	})
	r.Anomalies = distinct(r.Anomalies, r.Counts)
	return nil
}

// levels holds sums over the known cells of each slice of time.
type levels struct {
	// means sums each cell's mean over all times.
	totals, means, cells []float64
	// signed says that the data has a negative value.
	signed bool
}

func newLevels(x tensor.Tensor, time int) levels {
	size := x.Shape()[time]
	known, holes := splitHoles(x)
	series := newPartition(x.Shape(), time)
	places, holePlaces := series.assign(known), series.assign(holes)
	_, sparse := x.(*tensor.Sparse)
	times := make([]float64, len(series.keys)) // at which each series is known
	l := levels{totals: make([]float64, size), means: make([]float64, size), cells: make([]float64, size)}

	// Sparse data is known but for its holes, and other data where it has values.
	listed, listedPlaces, sign := known, places, 1.0
	if sparse {
		listed, listedPlaces, sign = holes, holePlaces, -1
		floats.AddConst(float64(size), times)
	}
	for _, place := range listedPlaces {
		times[place] += sign
	}
	means := series.sum(places, known.Values)
	for place := range means {
		means[place] /= max(times[place], 1)
	}
	if sparse {
		floats.AddConst(floats.Sum(means), l.means)
		floats.AddConst(tensor.Size(series.shape), l.cells)
	}
	for e, t := range listed.Index[time] {
		l.means[t] += sign * means[listedPlaces[e]]
		l.cells[t] += sign
	}
	for e, t := range known.Index[time] {
		l.totals[t] += known.Values[e]
		l.signed = l.signed || known.Values[e] < 0
	}
	return l
}

// leastRatio keeps the logarithm of an empty slice finite.
const leastRatio = 0.01

// at returns the level of a slice: the logarithm of its ratio to the means or, for signed
// data, its mean difference from them. It is NaN if too few cells are known.
func (l levels) at(t int, fullest float64) float64 {
	const leastKnown = 0.25
	switch {
	case l.cells[t] < leastKnown*fullest:
		return math.NaN()
	case l.signed:
		return (l.totals[t] - l.means[t]) / l.cells[t]
	}
	return math.Log(l.totals[t]/l.means[t] + leastRatio)
}

// totalAt returns the total that a slice would have at some level.
func (l levels) totalAt(t int, level float64) float64 {
	if l.signed {
		return l.means[t] + level*l.cells[t]
	}
	return l.means[t] * max(0, math.Exp(level)-leastRatio)
}

// judge returns how far a slice's level is from those round it, and their median. Their centre
// and deviation come from the first and last deciles, between which nights and weekends lie too.
func (l levels) judge(t int, counts bool) (deviation, usual float64) {
	const around, fewest, decilesApart, leastSpread = 24, 10, 2.56, 0.01
	first, end := max(0, t-around), min(len(l.totals), t+around+1)
	fullest := slices.Max(l.cells[first:end])
	var others []float64
	for u := first; u < end; u++ {
		if level := l.at(u, fullest); u != t && !math.IsNaN(level) {
			others = append(others, level)
		}
	}
	own := l.at(t, fullest)
	if len(others) < fewest || math.IsNaN(own) {
		return 0, 0
	}
	slices.Sort(others)
	quantile := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, others, nil) }
	usual = quantile(0.5)
	low, high := quantile(0.1), quantile(0.9)
	spread := (high - low) / decilesApart
	if !l.signed {
		spread = max(spread, leastSpread)
	}
	if counts { // Poisson's noise, on the scale of logarithms
		spread = math.Hypot(spread, 1/math.Sqrt(max(l.totalAt(t, usual), l.totals[t])))
	}
	if spread == 0 {
		return 0, usual
	}
	return math.Abs(own-(low+high)/2) / spread, usual
}
