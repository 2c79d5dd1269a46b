package anomaly

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// The far tail is fitted up to the largest deviation in 1,000, and the near tail up to the largest in 100.
const farTail, nearTail = 1000, 100

// A tail is a generalised Pareto distribution for the largest of some deviations, which
// are on the scale of a standard normal one where the likelihood is right.
type tail struct {
	// above is the number of deviations beyond the threshold.
	above, threshold, scale, shape float64
}

// A ranking holds the largest of some deviations in ascending order: enough for either tail.
type ranking struct {
	largest []float64
	// count is the number of all deviations.
	count int
}

// newRanking sorts only the deviations above a cut, which a sample of them suggests.
func newRanking(deviations []float64) ranking {
	const sampleSize, keptShare = 4096, 0.2 // the near tail reaches down to 16 in 100
	r := ranking{count: len(deviations)}
	if r.count > 4*sampleSize {
		sample := make([]float64, sampleSize)
		for k := range sample {
			sample[k] = deviations[k*(r.count/sampleSize)]
		}
		slices.Sort(sample)
		cut := stat.Quantile(1-keptShare, stat.Empirical, sample, nil)
		for _, deviation := range deviations {
			if deviation >= cut {
				r.largest = append(r.largest, deviation)
			}
		}
	}
	if len(r.largest) <= 16*r.count/nearTail {
		r.largest = slices.Clone(deviations)
	}
	slices.Sort(r.largest)
	return r
}

// below returns the deviation that has k others above it.
func (r ranking) below(k int) float64 { return r.largest[len(r.largest)-1-k] }

// countFrom returns how many deviations are as large as one in a tail.
func (r ranking) countFrom(deviation float64) int {
	smaller, _ := slices.BinarySearch(r.largest, deviation)
	return len(r.largest) - smaller
}

// fitTail matches three quantiles (Pickands 1975). The highest leaves one deviation
// in oneIn above it, so fewer outliers than that do not move them. The tail is no lighter than
// exponential, nor narrower than a normal one, and its shape is at most heaviest.
func (r ranking) fitTail(oneIn int, heaviest float64) tail {
	const normalGap, exponential, fewest = 0.3, 1e-6, 20
	heaviest = max(heaviest, exponential)
	if r.count < fewest {
		return tail{above: 1, threshold: 3, scale: 1, shape: heaviest}
	}
	k := min(max(8, r.count/oneIn), r.count/fewest)
	low, middle, high := r.below(16*k), r.below(4*k), r.below(k)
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
	ranked := newRanking(deviations)
	far := ranked.fitTail(farTail, heaviest)
	near := ranked.fitTail(nearTail, 0)
	for k, deviation := range deviations {
		score := far.score(deviation)
		if score >= leastScore {
			report(k, score)
		} else if near.score(deviation) >= leastScore {
			report(k, max(score, math.Log10(1/float64(ranked.countFrom(deviation)))))
		}
	}
}
