package tensor

import "github.com/polyad-go/polyad/internal/pool"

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
