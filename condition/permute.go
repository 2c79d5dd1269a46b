package condition

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/fitting"
)

// A test holds the samples whose condition is known, ready to be permuted. Its statistic is
// the share of a column's variance that the condition explains, which has one scale for
// all components.
type test struct {
	// columns holds each component's standardised scores or, for a category, ranks.
	columns [][]float64
	// values holds the samples' levels, or their standardised numbers.
	values []float64
	// sizes counts the samples of each level. It is nil for a number.
	sizes []float64
}

func newTest(scores *mat.Dense, c Condition) *test {
	known := c.Known()
	t := &test{values: numbers.Pick(c.Values, known)}
	if c.Levels == nil {
		t.values = standardised(t.values)
	} else {
		for _, members := range c.members() {
			t.sizes = append(t.sizes, float64(len(members)))
		}
	}
	for component := range scores.RawMatrix().Cols {
		column := numbers.Pick(mat.Col(nil, component, scores), known)
		if c.Levels != nil {
			column = midranks(column)
		}
		t.columns = append(t.columns, standardised(column))
	}
	return t
}

func (t *test) scoreCount() int { return len(t.values) * len(t.columns) }

func (t *test) usualPermutations() int {
	if t.scoreCount() > 100_000 {
		return 999
	}
	return 9999
}

// sums returns the sum of a component's column in each level.
func (t *test) sums(levels []float64, component int) []float64 {
	sums := make([]float64, len(t.sizes))
	for i, score := range t.columns[component] {
		sums[int(levels[i])] += score
	}
	return sums
}

// explained returns a component's statistic, for the test's values in some order.
func (t *test) explained(values []float64, component int) (share float64) {
	if t.sizes == nil {
		r := floats.Dot(values, t.columns[component])
		return r * r
	}
	for level, sum := range t.sums(values, component) {
		share += sum * sum / t.sizes[level]
	}
	return share
}

// pValues compares each component's statistic with the largest of any, in each
// permutation. Each has its own random stream, so the threads do not change the result.
func (t *test) pValues(ctx context.Context, permutations int, seed uint64) ([]float64, error) {
	const rounding = 1e-10 // within which two statistics tie
	largest := make([]float64, permutations)
	pool.For(permutations, float64(t.scoreCount()), func(lo, hi int) {
		values := make([]float64, len(t.values))
		for k := lo; k < hi && ctx.Err() == nil; k++ {
			copy(values, t.values)
			random := rand.New(rand.NewPCG(seed, uint64(fitting.Key(seed).With(k))))
			random.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
			for component := range t.columns {
				largest[k] = max(largest[k], t.explained(values, component))
			}
		}
	})
	slices.Sort(largest)
	ps := make([]float64, len(t.columns))
	for component := range ps {
		weaker, _ := slices.BinarySearch(largest, t.explained(t.values, component)-rounding)
		ps[component] = float64(1+permutations-weaker) / float64(1+permutations)
	}
	return ps, ctx.Err()
}
