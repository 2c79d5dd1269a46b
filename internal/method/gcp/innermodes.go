package gcp

import (
	"math"
	"math/bits"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
)

// groupedCost returns the cost of a gradient by runs with that many inner modes. Its unit is
// one pass over a cell, of which a plain gradient makes one more than the order.
func groupedCost(order, inner int, entries, runs float64) float64 {
	const runToll = 3
	return entries*(0.4+0.8*float64(inner)) + runs*float64(order-inner+runToll)
}

// chooseInner returns the inner modes that make the gradient of some cells cheapest, or nil
// if runs would gain nothing. It tries each mode, the best with each other, and the last two.
func chooseInner(p *pool.Pool, index [][]int32) []int {
	order := len(index)
	entries := float64(len(index[0]))
	const sortingToll = 1.25
	var best []int
	least := entries * float64(order+1)
	try := func(candidates [][]int) (fewest []int) {
		runs := countRuns(p, index, candidates)
		for k, inner := range candidates {
			cost := groupedCost(order, len(inner), entries, runs[k])
			if !isLast(inner, order) {
				cost *= sortingToll
			}
			if cost < least {
				best, least = inner, cost
			}
		}
		return candidates[slices.Index(runs, slices.Min(runs))]
	}
	var singles [][]int
	for mode := range order {
		singles = append(singles, []int{mode})
	}
	first := try(singles)[0]
	if order > 2 && least > groupedCost(order, 2, entries, 0) {
		pairs := [][]int{{order - 2, order - 1}}
		for mode := 0; order > 3 && mode < order; mode++ { // any one outer mode has long runs
			if mode != first {
				pairs = append(pairs, []int{min(mode, first), max(mode, first)})
			}
		}
		try(pairs)
	}
	return best
}

// isLast reports whether cells in row-major order lie in runs along those modes, which ascend.
func isLast(inner []int, order int) bool { return inner[0] == order-len(inner) }

// without removes some modes from a list.
func without(modes []int, some ...int) []int {
	return slices.DeleteFunc(modes, func(mode int) bool { return slices.Contains(some, mode) })
}

// countRuns estimates, for each choice of inner modes, how many distinct indices the other
// modes have. It counts those whose hash lies in a small range.
func countRuns(p *pool.Pool, index [][]int32, candidates [][]int) []float64 {
	const sampleSize = 2048
	entries := len(index[0])
	halvings := bits.Len(uint(entries / sampleSize))
	highest := uint64(math.MaxUint64) >> halvings
	counts := make([]float64, len(candidates))
	runAll(p, len(candidates), float64(len(candidates)*entries), func(k int) {
		outer := without(numbers.Below(len(index)), candidates[k]...)
		var sample []uint64
		for lo := 0; lo < entries; lo += cellsInChunk {
			var room [cellsInChunk]uint64
			hashes := room[:min(cellsInChunk, entries-lo)]
			for _, mode := range outer[1:] {
				for e, i := range index[mode][lo:][:len(hashes)] {
					hashes[e] = mix(hashes[e], i)
				}
			}
			for e, i := range index[outer[0]][lo:][:len(hashes)] {
				if hash := mix(hashes[e], i); hash <= highest {
					sample = append(sample, hash)
				}
			}
		}
		slices.Sort(sample)
		counts[k] = float64(len(slices.Compact(sample)) << halvings)
	})
	return counts
}

// mix takes an index into a hash, by Knuth's multiplicative method.
func mix(hash uint64, index int32) uint64 {
	return (bits.RotateLeft64(hash, 32) + uint64(index) + 1) * 0x9e3779b97f4a7c15
}
