package gcp

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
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
	order := rand.New(rand.NewPCG(seed, 0)).Perm(len(pop.Values))
	index := renumbered(pop.Entries)
	p.Run(len(index), func(mode int) {
		pop.shares[mode] = make([]float64, pop.Shape[mode])
		for _, i := range index[mode] {
			pop.shares[mode][i] += 1 / float64(len(order))
		}
		index[mode] = numbers.Pick(index[mode], order)
	})
	pop.Entries = layout.Entries{Shape: pop.Shape, Index: index, Values: numbers.Pick(pop.Values, order)}
	pop.Weights = numbers.Pick(pop.Weights, order)
}

// anyShare returns the chance that DrawAny picks index i of a mode.
func (pop *Population) anyShare(mode, i int) float64 {
	return (pop.shares[mode][i] + 1/float64(pop.Shape[mode])) / 2
}

// DrawAny sets the indices and weights of some cells, from first on, to those of a draw
// from all the cells of listed data, such that its weighted sum estimates theirs. A model
// is large where the entries are, so each index is that of some entry half of the time,
// and uniform otherwise.
func (pop *Population) DrawAny(rng *rand.Rand, index [][]int32, weights []float64, first int) {
	weights = weights[first:]
	for k := range weights {
		weights[k] = float64(len(weights))
	}
	for mode, size := range pop.Shape {
		listed := pop.Index[mode]
		e := rng.IntN(len(pop.Values))
		drawn := index[mode][first:]
		for k := range drawn {
			e++
			if e == len(listed) {
				e = 0
			}
			word := rng.Uint64()
			uniform, _ := bits.Mul64(word, uint64(size))
			drawn[k] = [2]int32{int32(uniform), listed[e]}[word&1] // with no branch to mispredict
		}
		for k, i := range drawn {
			weights[k] *= pop.anyShare(mode, int(i))
		}
	}
	for k, times := range weights {
		weights[k] = 1 / times
	}
}
