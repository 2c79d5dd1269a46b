package recommend

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/model"
)

// A catalogue holds items of a separable model so that the best for a user are found
// without scoring all. No item with the row v scores more than ‖w/s‖·‖v∘s‖ under the
// weights w, for any scales s. So items are taken by falling ‖v∘s‖, until that bound
// is below a list's last score. The lists are exact.
type catalogue struct {
	scales []float64
	blocks []block
}

// A block is some items that are scored by one product.
type block struct {
	items []int32
	// columns holds each item's row, and below that its offset.
	columns linalg.Matrix
	// No item from this block on has a larger ‖v∘s‖, or a larger offset.
	norm, offset float64
}

// blockItems is few enough that a batch's scores stay in the first-level cache.
const blockItems = 96

// balancingScales returns the s that gives v∘s and w/s the same size in every component,
// which makes the bound tightest on average.
func balancingScales(m *model.Model, item int) []float64 {
	scales := floats.MulTo(make([]float64, len(m.Weights)), m.Weights, m.Weights)
	for mode, factor := range m.Factors {
		squares := linalg.ColumnSquares(nil, linalg.View(factor))
		floats.Scale(1/float64(m.Shape()[mode]), squares)
		if mode == item {
			floats.Div(scales, squares)
		} else {
			floats.Mul(scales, squares)
		}
	}
	for r, ratio := range scales {
		scales[r] = math.Pow(ratio, 0.25)
		if scales[r] == 0 || !numbers.Finite(scales[r]) {
			scales[r] = 1
		}
	}
	return scales
}

// newCatalogue returns the catalogue of some items of a model that has no draws.
func newCatalogue(m *model.Model, mode int, items []int32, scales []float64) *catalogue {
	byNorm := make([]scored, len(items))
	scaled := make([]float64, len(scales))
	for k, i := range items {
		floats.MulTo(scaled, m.Factors[mode].RawRowView(int(i)), scales)
		byNorm[k] = scored{i, floats.Norm(scaled, 2)}
	}
	slices.SortFunc(byNorm, byScore)
	c := &catalogue{scales: scales}
	for part := range slices.Chunk(byNorm, blockItems) {
		c.blocks = append(c.blocks, newBlock(m, mode, part))
	}
	for k := len(c.blocks) - 2; k >= 0; k-- {
		c.blocks[k].offset = max(c.blocks[k].offset, c.blocks[k+1].offset)
	}
	return c
}

func newBlock(m *model.Model, mode int, byNorm []scored) block {
	rank := len(m.Weights)
	b := block{columns: linalg.New(rank+1, len(byNorm)), norm: byNorm[0].score}
	for k, s := range byNorm {
		own := rowOf(m, mode, int(s.item))
		for r, v := range own.weights {
			b.columns.Row(r)[k] = v
		}
		b.columns.Row(rank)[k] = own.level
		b.items = append(b.items, s.item)
	}
	b.offset = slices.Max(b.columns.Row(rank))
	return b
}

// offer offers each list the items that can enter it. Its scores lack its level.
func (c *catalogue) offer(lists []pending) {
	rank := len(c.scales)
	weights := linalg.Borrow[float64](len(lists), rank+1)
	defer linalg.Return(weights)
	scores := linalg.Borrow[float64](len(lists), blockItems)
	defer linalg.Return(scores)

	// The lists that are still open come first, in the order of the weights' rows.
	open := make([]openList, len(lists))
	scaled := make([]float64, rank)
	for k := range lists {
		own := lists[k].average.expected.joined(lists[k].user.expected)
		copy(weights.Row(k), own.weights)
		weights.Row(k)[rank] = 1
		open[k] = openList{&lists[k].shortlist, floats.Norm(floats.DivTo(scaled, own.weights, c.scales), 2)}
	}
	for _, b := range c.blocks {
		for k := len(open) - 1; k >= 0; k-- {
			if open[k].isClosedTo(b) {
				last := len(open) - 1
				copy(weights.Row(k), weights.Row(last))
				open[k] = open[last]
				open = open[:last]
			}
		}
		if len(open) == 0 {
			return
		}
		scores.Reshape(len(open), len(b.items))
		linalg.Mul(nil, *scores, weights.RowRange(0, len(open)), b.columns)
		for k, list := range open {
			list.offerEach(b.items, scores.Row(k))
		}
	}
}

// An openList is a shortlist with the ‖w/s‖ of its weights.
type openList struct {
	*shortlist
	norm float64
}

// isClosedTo reports whether no item from a block on can enter the list.
func (l openList) isClosedTo(b block) bool {
	const rounding = 1e-12
	product := l.norm * b.norm
	return product+b.offset+rounding*(product+math.Abs(b.offset)) < l.floor
}
