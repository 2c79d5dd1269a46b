package gcp

import (
	"slices"
	"sort"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// grouped holds entries in runs that differ only in one or two inner modes, as the days
// on which one route is flown at one hour. A run multiplies the rows of the outer modes
// once, and adds to their gradients once. One pass gives the whole gradient.
type grouped struct {
	inner, outer []int
	// index holds each entry's index in the inner modes, and each run's in the outer ones.
	index [][]int32
	x, w  []float64
	// A run's Row is its place in its chunk. Chunk c has the runs from firstRuns[c] on.
	runs      []kernel.Run
	firstRuns []int
}

// cellsInChunk is how many cells' slopes and rows stay in the first-level cache.
const cellsInChunk = 512

// A chunk's runs have their rows side by side, and each counts once.
var (
	inOrder = func() (index [cellsInChunk]int32) {
		for k := range index {
			index[k] = int32(k)
		}
		return index
	}()
	unitWeights = slices.Repeat([]float64{1}, cellsInChunk)
)

// newGrouped returns the cells, of that shape, in runs along the inner modes.
func newGrouped(p *pool.Pool, c cells, shape, inner []int) *grouped {
	g := &grouped{inner: inner, outer: without(numbers.Below(len(shape)), inner...)}
	if !isLast(inner, len(shape)) {
		entries := layout.Entries{Shape: shape, Index: c.index}
		c = c.reordered(p, entries.SortedBy(p, g.outer))
	}
	g.x, g.w = c.x, c.w
	g.index = make([][]int32, len(shape))
	for _, mode := range inner {
		g.index[mode] = c.index[mode]
	}
	for lo := 0; lo < len(c.x); lo += cellsInChunk {
		g.firstRuns = append(g.firstRuns, len(g.runs))
		g.addRuns(c.index, lo, min(lo+cellsInChunk, len(c.x)))
	}
	g.firstRuns = append(g.firstRuns, len(g.runs))
	return g
}

// addRuns adds the runs of the chunk of cells lo to hi−1.
func (g *grouped) addRuns(index [][]int32, lo, hi int) {
	var changes [cellsInChunk + 1]int32 // not 0 where a run begins
	for _, mode := range g.outer {
		own := index[mode][lo:hi]
		for e, i := range own[1:] {
			changes[e+1] |= i ^ own[e]
		}
	}
	changes[hi-lo] = 1
	begin, row := 0, uint32(0)
	for end, change := range changes[:hi-lo+1] {
		if change == 0 {
			continue
		}
		g.runs = append(g.runs, kernel.Run{Row: row, Count: uint32(end - begin)})
		for _, mode := range g.outer {
			g.index[mode] = append(g.index[mode], index[mode][lo+begin])
		}
		begin = end
		row++
	}
}

// reordered returns a copy of the cells in that order.
func (c cells) reordered(p *pool.Pool, order []int) cells {
	moved := cells{x: inThatOrder(p, c.x, order), w: inThatOrder(p, c.w, order)}
	for _, index := range c.index {
		moved.index = append(moved.index, inThatOrder(p, index, order))
	}
	return moved
}

func inThatOrder[T any](p *pool.Pool, values []T, order []int) []T {
	if values == nil {
		return nil
	}
	moved := make([]T, len(order))
	layout.Gather(p, moved, values, order)
	return moved
}

func (g *grouped) chunks() int { return len(g.firstRuns) - 1 }

// cut returns the first chunk of one of so many parts that cost about the same.
func (g *grouped) cut(part, parts int) int {
	before := func(chunk int) float64 {
		entries := min(chunk*cellsInChunk, len(g.x))
		return groupedCost(len(g.index), len(g.inner), float64(entries), float64(g.firstRuns[chunk]))
	}
	share := float64(part) / float64(parts) * before(g.chunks())
	return sort.Search(g.chunks(), func(chunk int) bool { return before(chunk) >= share })
}

// add returns the sum of f over the chunks lo to hi−1, and adds its gradient to grads. Those
// and the factors have padded rows.
func (g *grouped) add(f Func, grads, factors []linalg.Matrix, lo, hi int, value bool) (sum float64) {
	n := factors[0].Cols
	work := linalg.Borrow[float64](2*cellsInChunk, n)
	defer linalg.Return(work)
	products, sums := work.Data[:cellsInChunk*n], work.Data[cellsInChunk*n:]
	slopes := make([]float64, cellsInChunk)
	var innerGrads [][]float64
	for _, mode := range g.inner {
		innerGrads = append(innerGrads, grads[mode].Data)
	}
	inner := make([]kernel.Lookup, 0, len(g.inner))
	outer := make([]kernel.Lookup, 0, len(g.outer))
	for c := lo; c < hi; c++ {
		first, firstRun := c*cellsInChunk, g.firstRuns[c]
		runs := g.runs[firstRun:g.firstRuns[c+1]]
		m := slopes[:min(cellsInChunk, len(g.x)-first)]
		inner = g.lookups(inner[:0], factors, g.inner, first)
		if c == g.chunks()-1 { // SpreadRuns reads one index more
			for k, mode := range g.inner {
				inner[k].Index = &slices.Concat(g.index[mode][first:], []int32{0})[0]
			}
		}
		outer = g.lookups(outer[:0], factors, g.outer, firstRun)
		clear(products[:len(runs)*n])
		kernel.Active.Scatter(products, unitWeights, inOrder[:], outer, 0, len(runs), n)
		kernel.Active.DotRuns(m, products, runs, inner, 0, n, 0)
		sum += f(part(g.x, first, len(m)), part(g.w, first, len(m)), m, Want{Value: value, Slope: true})
		kernel.Active.SpreadRuns(sums, innerGrads, m, products, runs, inner, 0, n)
		for k, mode := range g.outer {
			own := outer[k]
			outer[k] = kernel.Lookup{Rows: &sums[0], Index: &inOrder[0]}
			kernel.Active.Scatter(grads[mode].Data, unitWeights, g.index[mode][firstRun:], outer, 0, len(runs), n)
			outer[k] = own
		}
	}
	return sum
}

// lookups appends those of some modes, from an entry or a run on.
func (g *grouped) lookups(to []kernel.Lookup, factors []linalg.Matrix, modes []int, first int) []kernel.Lookup {
	for _, mode := range modes {
		to = append(to, kernel.Lookup{Rows: &factors[mode].Data[0], Index: &g.index[mode][first]})
	}
	return to
}
