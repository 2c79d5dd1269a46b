package synth

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/model"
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

// drawEvents counts n events, each of which picks a component by its total and
// then an index from each of its columns. It rescales m to the expected counts.
func drawEvents(rng *rand.Rand, m *model.Model, n float64) (*tensor.Sparse, error) {
	if err := scaleToEvents(m, n); err != nil {
		return nil, err
	}
	cells, err := tensor.NewCells(len(m.Factors), n)
	if err != nil {
		return nil, err
	}
	counts := make([]int, len(m.Weights))
	component := newSampler(slices.Clone(m.Weights))
	for range int(n) {
		counts[component.draw(rng)]++
		cells.Values = append(cells.Values, 1)
	}
	for mode, f := range m.Factors {
		columns := linalg.New(len(counts), f.RawMatrix().Rows)
		columns.TransposeFrom(linalg.View(f))
		for r, count := range counts {
			index := newSampler(columns.Row(r))
			for range count {
				cells.Index[mode] = append(cells.Index[mode], int32(index.draw(rng)))
			}
		}
	}
	return tensor.AdoptSparse(m.Shape(), cells)
}

// scaleToEvents makes each column of m sum to 1, and its weights to n.
func scaleToEvents(m *model.Model, n float64) error {
	if !m.Kind.IsCP() || m.Mean != 0 || len(m.Offsets) > 0 || m.Link != model.Identity ||
		m.Preprocessing != nil {
		return errors.New("events need a plain CP model, with no offsets, link or preprocessing")
	}
	if floats.Min(m.Weights) < 0 || slices.ContainsFunc(m.Factors, func(f *mat.Dense) bool { return mat.Min(f) < 0 }) {
		return errors.New("events need nonnegative weights and factors, such as those of rand or stochastic")
	}
	m.Normalize(nil)
	for _, f := range m.Factors {
		floats.Mul(m.Weights, sumToOne(f))
	}
	total := floats.Sum(m.Weights)
	if total == 0 {
		return errors.New("events cannot be drawn from a model that is all zero")
	}
	floats.Scale(n/total, m.Weights)
	return nil
}

// A sampler holds the running totals of the odds of each index.
type sampler []float64

// newSampler overwrites odds.
func newSampler(odds []float64) sampler { return floats.CumSum(odds, odds) }

func (s sampler) draw(rng *rand.Rand) int {
	return sort.SearchFloat64s(s, (1-rng.Float64())*s[len(s)-1])
}
