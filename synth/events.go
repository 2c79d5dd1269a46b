package synth

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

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
