package anomaly

import (
	"math"
	"slices"
)

// A tail is a generalised Pareto distribution for the largest of some deviations, which
// are on the scale of a standard normal one where the likelihood is right.
type tail struct {
	// above is the number of deviations beyond the threshold.
	above, threshold, scale, shape float64
}

// fitTail matches three quantiles (Pickands 1975), which a few outliers do not move. The
// tail is no lighter than exponential, nor narrower than a normal one, and its shape is at most heaviest.
func fitTail(deviations []float64, heaviest float64) tail {
	const normalGap, exponential, fewest = 0.3, 1e-6, 20
	heaviest = max(heaviest, exponential)
	n := len(deviations)
	if n < fewest {
		return tail{above: 1, threshold: 3, scale: 1, shape: heaviest}
	}
	sorted := slices.Sorted(slices.Values(deviations))
	k := min(max(8, n/1000), n/fewest)
	low, middle, high := sorted[n-1-16*k], sorted[n-1-4*k], sorted[n-1-k]
	gap := max(middle-low, normalGap)
	shape := min(max(math.Log((high-middle)/gap)/math.Log(4), exponential), heaviest)
	return tail{float64(4 * k), middle, gap * shape / (1 - math.Pow(4, -shape)), shape}
}

// score returns −log₁₀ of the expected number of deviations as large.
func (t tail) score(deviation float64) float64 {
	const ordinary = 3.5
	if deviation < max(t.threshold, ordinary) {
		return 0
	}
	return math.Log1p(t.shape*(deviation-t.threshold)/t.scale)/t.shape/math.Ln10 - math.Log10(t.above)
}

// standOut calls report for each of the deviations that is too large for their tail.
func standOut(deviations []float64, report func(k int, score float64)) {
	const heaviest = 0.15 // a heavier tail is made of anomalies
	t := fitTail(deviations, heaviest)
	for k, deviation := range deviations {
		if score := t.score(deviation); score >= leastScore {
			report(k, score)
		}
	}
}
