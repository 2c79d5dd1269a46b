package tensor

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// chunkSize is how many entries a scan takes at a time. It is fixed, so that
// sums do not depend on the number of threads, and small enough for a second
// pass to find them in cache.
const chunkSize = 1 << 14

// scan returns what body makes of each chunk of 0…n, working in parallel.
func scan[T any](n int, body func(lo, hi int) T) []T {
	results := make([]T, (n+chunkSize-1)/chunkSize)
	pool.For(len(results), chunkSize, func(lo, hi int) {
		for k := lo; k < hi; k++ {
			results[k] = body(k*chunkSize, min((k+1)*chunkSize, n))
		}
	})
	return results
}

// firstIn returns the first place in 0…n that search finds, or −1. Search
// returns a place counting from lo, or −1.
func firstIn(n int, search func(lo, hi int) int) int {
	for k, e := range scan(n, search) {
		if e >= 0 {
			return k*chunkSize + e
		}
	}
	return -1
}

func countNaN(values []float64) float64 {
	return floats.Sum(scan(len(values), func(lo, hi int) float64 {
		if !math.IsNaN(kernel.Active.SumSquares(values[lo:hi], 1)) {
			return 0
		}
		n := 0
		for _, v := range values[lo:hi] {
			if math.IsNaN(v) {
				n++
			}
		}
		return float64(n)
	}))
}

// sum adds the values that are not NaN.
func sum(values []float64) float64 {
	return floats.Sum(scan(len(values), func(lo, hi int) (total float64) {
		for _, v := range values[lo:hi] {
			if !math.IsNaN(v) {
				total += v
			}
		}
		return total
	}))
}

// norm returns the 2-norm of the values that are not NaN, for any magnitude.
func norm(values []float64) float64 {
	return linalg.Norm(nil, scan(len(values), func(lo, hi int) float64 { return chunkNorm(values[lo:hi]) }))
}

func chunkNorm(values []float64) float64 {
	if n := linalg.Norm(nil, values); !math.IsNaN(n) {
		return n
	}
	known := linalg.Borrow[float64](1, len(values))
	defer linalg.Return(known)
	for k, v := range values {
		known.Data[k] = numbers.ZeroIfNaN(v)
	}
	return linalg.Norm(nil, known.Row(0))
}
