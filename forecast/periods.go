package forecast

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

const (
	longestPeriod = 2016 // a week of five minutes
	mostPeriods   = 4
)

// likelyPeriods returns 1 and the periods that are worth a back-test: the lags at which the
// most energy has its highest peak of autocorrelation, and the lag at which all series
// together repeat best, which finds the week behind a day.
func likelyPeriods(columns [][]float64) []int {
	longest := min(longestPeriod, len(columns[0])/2)
	votes := map[int]float64{}
	pooled := make([]float64, longest+2)
	n := min(len(columns[0]), 4*longestPeriod)
	for _, column := range columns {
		products := autocovariances(detrended(column[len(column)-n:]), longest+1)
		floats.Add(pooled, products)
		if lag := highestPeak(products); lag > 0 {
			votes[lag] += products[lag]
		}
	}
	periods := slices.Sorted(maps.Keys(votes))
	slices.SortStableFunc(periods, func(a, b int) int { return cmp.Compare(votes[b], votes[a]) })
	periods = append([]int{1}, periods[:min(len(periods), mostPeriods-1)]...)
	for lag := range pooled {
		pooled[lag] /= float64(max(n-lag, 1))
	}
	if lag := highestPeak(pooled); lag > 0 && !slices.Contains(periods, lag) {
		periods = append(periods, lag)
	}
	return periods
}

// detrended returns a series less its least-squares line, with 0 for NaN.
func detrended(series []float64) []float64 {
	line := rule{period: 1, halfLife: math.Inf(1), trend: true}.track(series, likeness{})
	for t := range series {
		line.add(t)
	}
	rest := make([]float64, len(series))
	for t, y := range series {
		rest[t] = numbers.ZeroIfNaN(y - line.fitted(t))
	}
	return rest
}

// autocovariances returns Σ y(t)·y(t+lag) for each lag from 0 to longest.
func autocovariances(y []float64, longest int) []float64 {
	products := make([]float64, longest+1)
	for lag := range min(len(products), len(y)) {
		products[lag] = floats.Dot(y[lag:], y[:len(y)-lag])
	}
	return products
}

// highestPeak returns the lag, from 2, of the highest positive local maximum, or 0.
func highestPeak(products []float64) (best int) {
	height := 0.0
	for lag := 2; lag+1 < len(products); lag++ {
		if p := products[lag]; p > height && p > products[lag-1] && p >= products[lag+1] {
			best, height = lag, p
		}
	}
	return best
}
