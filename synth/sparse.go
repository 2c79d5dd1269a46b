package synth

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/polyad-go/polyad/tensor"
)

// RandomSparse returns a tensor with exactly n entries, or with that share of
// its cells (rounded up) if n is below 1. Their positions are uniform and
// distinct, and their values uniform between 0 and 1.
func RandomSparse(shape []int, n float64, seed uint64) (*tensor.Sparse, error) {
	if err := tensor.CheckShape(shape); err != nil {
		return nil, err
	}
	if !(n >= 0 && countOf(n, shape) <= tensor.Size(shape)) {
		return nil, fmt.Errorf("a %s tensor cannot have %g entries", tensor.FormatShape(shape), n)
	}
	rng := newRand(seed, sparseStream)
	cells, err := distinctCells(rng, shape, countOf(n, shape))
	if err != nil {
		return nil, err
	}
	for e := range cells.Values {
		cells.Values[e] = 1 - rng.Float64()
	}
	return tensor.AdoptSparse(shape, cells)
}

// countOf returns n as a count: below 1, it is a share of the cells.
func countOf(n float64, shape []int) float64 {
	if n < 1 {
		return shareOf(n, shape)
	}
	return math.Ceil(n)
}

// shareOf returns a share of the cells, rounded up, but not on account of
// rounding error: 0.07 of 100 is 7.
func shareOf(share float64, shape []int) float64 {
	return math.Ceil(share * tensor.Size(shape) * (1 - 1e-12))
}

// distinctCells draws n different cells, all equally likely, in row-major order.
func distinctCells(rng *rand.Rand, shape []int, n float64) (tensor.Cells, error) {
	const crowded = 1.0 / 16 // from this density, visiting every cell beats redrawing
	c, err := tensor.NewCells(len(shape), n)
	if err != nil {
		return c, err
	}
	if size := tensor.Size(shape); n >= crowded*size {
		selectCells(rng, &c, shape, int(n), int(size))
	}
	for err == nil && c.Len() < int(n) {
		for range int(n) - c.Len() {
			for mode, size := range shape {
				c.Index[mode] = append(c.Index[mode], rng.Int32N(int32(size)))
			}
			c.Values = append(c.Values, 1)
		}
		_, err = c.Merge(shape, tensor.First)
	}
	return c, err
}

// selectCells takes n of all the cells in one pass (Knuth's Algorithm S).
func selectCells(rng *rand.Rand, c *tensor.Cells, shape []int, n, size int) {
	index := make([]int, len(shape))
	for cell := 0; c.Len() < n; cell++ {
		if rng.IntN(size-cell) < n-c.Len() {
			c.Append(tensor.Unravel(index, shape, cell), 1)
		}
	}
}

// coveringCells is distinctCells with at least one cell in every slice.
func coveringCells(rng *rand.Rand, shape []int, n float64) (tensor.Cells, error) {
	const attempts = 20
	for range attempts {
		if c, err := distinctCells(rng, shape, n); err != nil || covers(c, shape) {
			return c, err
		}
	}
	return tensor.Cells{}, fmt.Errorf("%.0f known cells leave a slice of a %s tensor empty: lower the missing share",
		n, tensor.FormatShape(shape))
}

func covers(c tensor.Cells, shape []int) bool {
	for mode, indices := range c.Index {
		seen := make([]bool, shape[mode])
		for _, i := range indices {
			seen[i] = true
		}
		if slices.Contains(seen, false) {
			return false
		}
	}
	return true
}
