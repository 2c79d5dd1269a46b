package layout

import (
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
)

// At returns an entry's index in a mode, renumbered.
func (e *Entries) At(mode, entry int) int32 {
	i := e.Index[mode][entry]
	if e.Renumber == nil || e.Renumber[mode] == nil {
		return i
	}
	return e.Renumber[mode][i]
}

// SortedBy returns the entries' places in the order of some modes' indices, the
// first mode's slowest. Ties stay in row-major order.
func (e *Entries) SortedBy(p *pool.Pool, modes []int) []int {
	n := len(e.Index[0])
	order := memory.Make[int](n)
	e.sortBy(p, modes, order, memory.Make[int](n), memory.Make[int32](n))
	return order
}

// sortBy is SortedBy into result, with scratch slices of the same length.
func (e *Entries) sortBy(p *pool.Pool, modes, result, sorted []int, index []int32) {
	for k := range modes { // the entries are in the order of modes 0, 1, … already
		if tail := modes[k:]; slices.IsSorted(tail) && tail[len(tail)-1] == len(tail)-1 {
			modes = modes[:k]
			break
		}
	}
	order := result
	if len(modes)%2 == 1 {
		order, sorted = sorted, order
	}
	for entry := range order {
		order[entry] = entry
	}
	for _, mode := range slices.Backward(modes) {
		e.GatherIndex(p, index, mode, order)
		countingSort(p, len(index), e.Shape[mode], func(lo, hi int, counts []int) {
			for _, i := range index[lo:hi] {
				counts[i]++
			}
		}, func(lo, hi int, next []int) {
			for at, i := range index[lo:hi] {
				sorted[next[i]] = order[lo+at]
				next[i]++
			}
		})
		order, sorted = sorted, order
	}
}

// countingSort sorts n items by keys below size, on several threads. count counts the
// keys of a range of items, and place is then given where its first item with each
// key goes. It returns where each key starts, and then n.
func countingSort(p *pool.Pool, n, size int, count, place func(lo, hi int, byKey []int)) []int {
	// Each thread needs a count for every key, which must not outweigh its items.
	cost := 5 * min(1, float64(n)/float64(size))
	next := make([][]int, p.Parts(n, cost))
	p.Split(n, cost, func(part, lo, hi int) {
		next[part] = memory.Make[int](size)
		count(lo, hi, next[part])
	})
	starts, total := memory.Make[int](size+1), 0
	for key := range size {
		for _, counts := range next {
			counts[key], total = total, total+counts[key]
		}
		starts[key+1] = total
	}
	p.Split(n, cost, func(part, lo, hi int) { place(lo, hi, next[part]) })
	return starts
}

// GatherIndex sets dst to the entries' renumbered indices in a mode, in that order.
func (e *Entries) GatherIndex(p *pool.Pool, dst []int32, mode int, order []int) {
	Gather(p, dst, e.Index[mode], order)
	if e.Renumber != nil && e.Renumber[mode] != nil {
		Gather(p, dst, e.Renumber[mode], dst)
	}
}

// Gather sets dst[k] to src[order[k]].
func Gather[T any, I int | int32](p *pool.Pool, dst, src []T, order []I) {
	p.Split(len(order), 2, func(_, lo, hi int) {
		dst := dst[lo:hi]
		for k, from := range order[lo:hi] {
			dst[k] = src[from]
		}
	})
}
