package anomaly

import (
	"math"
	"slices"
)

// The far tail is fitted up to the largest deviation in 1,000, and the near tail up to the largest in 100.
const farTail, nearTail = 1000, 100

// A tail is a generalised Pareto distribution for the largest of some deviations, which
// are on the scale of a standard normal one where the likelihood is right.
type tail struct {
	// above is the number of deviations beyond the threshold.
	above, threshold, scale, shape float64
}

// fitTail matches three quantiles (Pickands 1975) of ascending deviations. The highest leaves one
// in oneIn above it, so fewer outliers than that do not move them. The tail is no lighter than
// exponential, nor narrower than a normal one, and its shape is at most heaviest.
func fitTail(sorted []float64, oneIn int, heaviest float64) tail {
	const normalGap, exponential, fewest = 0.3, 1e-6, 20
	heaviest = max(heaviest, exponential)
	n := len(sorted)
	if n < fewest {
		return tail{above: 1, threshold: 3, scale: 1, shape: heaviest}
	}
	k := min(max(8, n/oneIn), n/fewest)
	low, middle, high := sorted[n-1-16*k], sorted[n-1-4*k], sorted[n-1-k]
	gap := max(middle-low, normalGap)
	shape := min(max(math.Log((high-middle)/gap)/math.Log(4), exponential), heaviest)
	return tail{float64(4 * k), middle, gap * shape / (1 - math.Pow(4, -shape)), shape}
}

// score returns −log₁₀ of the expected number of deviations as large, or −Inf short of the tail.
func (t tail) score(deviation float64) float64 {
	const ordinary = 3.5
	if deviation < max(t.threshold, ordinary) {
		return math.Inf(-1)
	}
	return math.Log1p(t.shape*(deviation-t.threshold)/t.scale)/t.shape/math.Ln10 - math.Log10(t.above)
}

// standOut calls report for each of the deviations that is too large for their tail.
//
// Where outliers are many, as bursts are in a log of messages, they make up the far tail and
// hide each other. So a deviation that is too large for the near tail is reported too. Its
// score is still that among all, which is below leastScore and may be negative.
func standOut(deviations []float64, report func(k int, score float64)) {
	const heaviest = 0.15 // a heavier tail is made of anomalies
	sorted := slices.Sorted(slices.Values(deviations))
	far := fitTail(sorted, farTail, heaviest)
	near := fitTail(sorted, nearTail, 0)
	for k, deviation := range deviations {
		score := far.score(deviation)
		if score >= leastScore {
			report(k, score)
		} else if near.score(deviation) >= leastScore {
			smaller, _ := slices.BinarySearch(sorted, deviation)
			report(k, max(score, math.Log10(1/float64(len(sorted)-smaller))))
		}
	}
}
