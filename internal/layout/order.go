package layout

import (
	"slices"

	"github.com/polyad-go/polyad/internal/pool"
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
	order := make([]int, len(e.Index[0]))
	e.sortBy(p, modes, order, make([]int, len(order)), make([]int32, len(order)))
	return order
}

// sortBy is SortedBy into result, with scratch slices of the same length.
func (e *Entries) sortBy(p *pool.Pool, modes, result, sorted []int, index []int32) {
	order := result
	for entry := range order {
		order[entry] = entry
	}
	for k := range modes { // the entries are in the order of modes 0, 1, … already
		if tail := modes[k:]; slices.IsSorted(tail) && tail[len(tail)-1] == len(tail)-1 {
			modes = modes[:k]
			break
		}
	}
	for _, mode := range slices.Backward(modes) {
		e.gatherIndex(p, index, mode, order)
		next := make([]int, e.Shape[mode]+1)
		for _, i := range index {
			next[i+1]++
		}
		for i := range next[1:] {
			next[i+1] += next[i]
		}
		for at, i := range index {
			sorted[next[i]] = order[at]
			next[i]++
		}
		order, sorted = sorted, order
	}
	copy(result, order)
}

// gatherIndex sets dst to the entries' indices in a mode, in that order.
func (e *Entries) gatherIndex(p *pool.Pool, dst []int32, mode int, order []int) {
	p.Split(len(order), 2, func(_, lo, hi int) {
		for at := lo; at < hi; at++ {
			dst[at] = e.At(mode, order[at])
		}
	})
}
