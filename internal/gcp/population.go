package gcp

import (
	"math/rand/v2"
	"slices"

	"github.com/polyad-go/polyad/internal/layout"
	"github.com/polyad-go/polyad/internal/pool"
)

// A Population is the cells from which batches are drawn. Sparse data has two
// strata (Kolda and Hong, SIAM J. Math. Data Sci. 2, 2020): all cells taken for
// zeros, and the listed ones to amend that, so that no draw needs a search.
type Population struct {
	// Entries lists the cells, or has no Index if it holds all in row-major order.
	layout.Entries
	Weights []float64
	// F is the Func of the entries, and Zeros that of all cells, or nil.
	F, Zeros Func

	// shares holds the share of the entries that each index of each mode has.
	shares [][]float64
}

// Shuffle makes the population ready for draws. It copies listed entries in a random
// order, so that any run of them is a sample that is read at the speed of a stream.
func (pop *Population) Shuffle(p *pool.Pool, seed uint64) {
	pop.shares = make([][]float64, len(pop.Shape))
	if pop.Index == nil {
		for mode, size := range pop.Shape {
			pop.shares[mode] = slices.Repeat([]float64{1 / float64(size)}, size)
		}
		return
	}
	order, index := rand.New(rand.NewPCG(seed, 0)).Perm(len(pop.Values)), make([][]int32, len(pop.Shape))
	p.Run(len(index), func(mode int) {
		index[mode], pop.shares[mode] = permuted(pop.Index[mode], order), make([]float64, pop.Shape[mode])
		for k, i := range index[mode] {
			if pop.Renumber != nil && pop.Renumber[mode] != nil {
				i = pop.Renumber[mode][i]
			}
			index[mode][k] = i
			pop.shares[mode][i] += 1 / float64(len(order))
		}
	})
	pop.Entries = layout.Entries{Shape: pop.Shape, Index: index, Values: permuted(pop.Values, order)}
	pop.Weights = permuted(pop.Weights, order)
}

func permuted[T any](values []T, order []int) []T {
	if values == nil {
		return nil
	}
	result := make([]T, len(order))
	for k, from := range order {
		result[k] = values[from]
	}
	return result
}

// anyShare returns the chance that DrawAny picks index i of a mode.
func (pop *Population) anyShare(mode, i int) float64 {
	return (pop.shares[mode][i] + 1/float64(pop.Shape[mode])) / 2
}

// DrawAny picks one of all the cells of listed data for each of weights, and sets
// these so that the weighted sum over them estimates that over all. A model is
// large where the entries are, so each index is that of some entry half of the
// time, and uniform otherwise.
func (pop *Population) DrawAny(rng *rand.Rand, weights []float64, place func(k, mode, i int)) {
	for k := range weights {
		weights[k] = 1 / float64(len(weights))
	}
	for mode, size := range pop.Shape {
		listed, e := pop.Index[mode], rng.IntN(len(pop.Values))
		for k := range weights {
			i := rng.IntN(2 * size)
			if e++; e == len(listed) {
				e = 0
			}
			if i >= size {
				i = int(listed[e])
			}
			place(k, mode, i)
			weights[k] /= pop.anyShare(mode, i)
		}
	}
}
