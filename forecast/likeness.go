package forecast

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// A likeness says which slices resemble which. It comes from whole slices, and serves every column.
type likeness struct {
	// weights holds, for each period, a weight for each time. It is below 1 for a slice,
	// such as a holiday, that is far from all of its neighbours in the same phase.
	weights map[int][]float64
	// alike lists, for each time, the half of the latest slices that are nearest to it, itself included.
	alike [][]int
}

// likenessOf takes the columns of a time factor in an orthonormal basis.
func likenessOf(columns [][]float64, rules []rule) likeness {
	l := likeness{weights: map[int][]float64{}}
	for _, rule := range rules {
		if l.weights[rule.period] == nil {
			l.weights[rule.period] = weightsInPhase(columns, rule.period)
		}
	}
	for t := range columns[0] {
		l.alike = append(l.alike, nearestHalf(columns, t))
	}
	return l
}

func squaredDistance(columns [][]float64, t, u int) (sum float64) {
	for _, column := range columns {
		sum += (column[t] - column[u]) * (column[t] - column[u])
	}
	return sum
}

func nearestHalf(columns [][]float64, t int) (times []int) {
	const latest = 14
	distances := map[int]float64{}
	for u := t; u >= 0 && u > t-latest; u-- {
		if distance := squaredDistance(columns, t, u); !math.IsNaN(distance) {
			distances[u] = distance
			times = append(times, u)
		}
	}
	slices.SortStableFunc(times, func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })
	return times[:(len(times)+1)/2]
}

func weightsInPhase(columns [][]float64, period int) []float64 {
	const usualShare, farTimesUsual = 0.75, 3
	distances := nearestInPhase(columns, period)
	weights := slices.Repeat([]float64{1}, len(distances))
	measured := slices.DeleteFunc(slices.Sorted(slices.Values(distances)), math.IsNaN)
	if len(measured) == 0 {
		return weights
	}
	far := farTimesUsual * stat.Quantile(usualShare, stat.Empirical, measured, nil)
	for t, distance := range distances {
		if distance > far && far > 0 {
			weights[t] = far / distance
		}
	}
	return weights
}

// nearestInPhase returns each slice's least squared distance from those up to two
// periods away, or NaN if there is none. Two slices alone in a phase are equally far from
// each other, so for them the slices next in time count too.
func nearestInPhase(columns [][]float64, period int) []float64 {
	nearest := slices.Repeat([]float64{math.NaN()}, len(columns[0]))
	for _, lag := range []int{period, 2 * period, 1} {
		for t := lag; t < len(nearest); t++ {
			distance := squaredDistance(columns, t, t-lag)
			for _, u := range []int{t, t - lag} {
				inPhase := (len(nearest) - u%period + period - 1) / period
				if lag%period != 0 && inPhase > 2 {
					continue
				}
				if math.IsNaN(nearest[u]) || distance < nearest[u] {
					nearest[u] = distance
				}
			}
		}
	}
	return nearest
}
