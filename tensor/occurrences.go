package tensor

import (
	"math"
	"slices"
)

// Occurrences counts the known cells of each slice of a mode, and those of them that are not
// zero. Given several modes, as for the two ends of a link, it adds up their counts. There must
// be at least one, and they must have the same size.
func Occurrences(x Tensor, modes ...int) (nonzero, known []float64) {
	size := x.Shape()[modes[0]]
	_, listsKnown := x.(*Observed)
	nonzero = make([]float64, size)
	known = make([]float64, size)
	if !listsKnown {
		cellsOfSlice := Size(x.Shape()) / float64(size)
		known = slices.Repeat([]float64{cellsOfSlice * float64(len(modes))}, size)
	}
	for index, v := range x.All() {
		for _, mode := range modes {
			i := index[mode]
			if listsKnown {
				known[i]++
			}
			if math.IsNaN(v) {
				known[i]--
			} else if v != 0 {
				nonzero[i]++
			}
		}
	}
	return nonzero, known
}
