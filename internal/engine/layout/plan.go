package layout

import (
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/kernel"
)

// A modeRange is the modes lo to hi−1, which are adjacent in memory.
type modeRange struct{ lo, hi int }

func (r modeRange) has(mode int) bool { return r.lo <= mode && mode < r.hi }

// roomForPartial returns how many elements the partial tensor may have: a small share
// of the tensor or, at high ranks, where it saves the most, up to 512 MB.
func roomForPartial(cells, rank float64) float64 {
	return max(0.17*cells, 1<<22, min(2048*rank*rank, 1<<26))
}

// PartialBytes returns the size of the largest partial tensor that sweeps keep.
func (x *Dense) PartialBytes(rank int) (bytes float64) {
	for _, mode := range x.order {
		if r := x.plan(mode, rank); r.hi-r.lo < len(x.sizes)-1 && !x.outgrowsRoom(r, rank) {
			bytes = max(bytes, 8*float64(rank)*float64(x.values.Len()/numbers.Product(x.sizes[r.lo:r.hi])))
		}
	}
	return bytes
}

// Passes are planned for horizon sweeps ahead. Each sweep counts for a little less
// than the one before, or else every plan could begin with the same short cut.
const horizon, discount = 12, 0.7

// plan returns the modes to contract for an MTTKRP that the partial tensor
// cannot serve: the first pass of the cheapest way through the next few sweeps.
func (x *Dense) plan(mode, rank int) modeRange {
	key := [2]int{mode, rank}
	if _, known := x.plans[key]; !known {
		x.plans[key] = x.cheapest(mode, rank)
	}
	return x.plans[key]
}

func (x *Dense) cheapest(mode, rank int) modeRange {
	at := slices.Index(x.order, mode)
	upcoming := slices.Repeat(x.order, horizon+1)[max(at, 0):]
	if at < 0 {
		upcoming = []int{mode}
	}
	// cost[u] is the least cost of the updates from u on, beginning with a pass.
	cost := make([]float64, len(upcoming)+1)
	var first modeRange
	later := math.Pow(discount, 1/float64(len(x.order)))
	for u := len(upcoming) - 1; u >= 0; u-- {
		cost[u] = math.Inf(1)
		for lo := range x.sizes {
			for r := (modeRange{lo, lo + 1}); r.hi <= len(x.sizes) && !r.has(upcoming[u]); r.hi++ {
				served := slices.IndexFunc(upcoming[u:], r.has)
				if served < 0 {
					served = len(upcoming) - u
				}
				if r.hi-r.lo == len(x.sizes)-1 {
					served = 1 // the result is the MTTKRP itself, and is not kept
				}
				// A pass's cost is shared evenly among the updates that it serves.
				rest := math.Pow(later, float64(served))
				if c := x.passCost(r, rank, served)*(1-rest)/float64(served) + rest*cost[u+served]; c < cost[u] {
					cost[u], first = c, r
				}
			}
		}
	}
	return first
}

// passCost estimates the time to contract a range and serve some updates from
// the result, in units of reading the tensor once.
func (x *Dense) passCost(r modeRange, rank, served int) float64 {
	cells := float64(x.values.Len())
	middle := float64(numbers.Product(x.sizes[r.lo:r.hi]))
	inner := numbers.Product(x.sizes[r.hi:])
	partial := float64(rank) / middle
	pass := max(1, float64(rank)/kernel.Active.Balance)
	// A tile of the product is about twelve rows of the result.
	rows := float64(inner)
	if inner == 1 {
		rows = cells / middle
	}
	cost := pass*(1+6/rows) + partial*float64(2+served)
	if r.hi-r.lo > 1 {
		cost += 2 * middle * float64(rank) / cells // the Khatri-Rao rows
	}
	if partial*cells > roomForPartial(cells, float64(rank)) {
		cost += 100 * partial // only if nothing smaller will do
	}
	if x.values.Stream != nil {
		cost += x.streamCost(r, rank)
	}
	return cost
}

// streamCost is what a pass costs beyond passCost's usual terms if the tensor is a stream.
func (x *Dense) streamCost(r modeRange, rank int) float64 {
	const reading, prohibitive = 4, 1e6
	// Each slab reads and writes all the rows that it adds to.
	cost := reading + 2*float64(rank)/float64(numbers.Product(slabSizes(x.sizes)[r.lo:r.hi]))
	if x.outgrowsRoom(r, rank) {
		cost += prohibitive
	}
	return cost
}

// outgrowsRoom reports whether contracting a range of a stream would leave a partial tensor that is too large.
func (x *Dense) outgrowsRoom(r modeRange, rank int) bool {
	kept := x.values.Stream != nil && r.hi-r.lo < len(x.sizes)-1
	return kept && float64(x.values.Len()/numbers.Product(x.sizes[r.lo:r.hi]))*float64(rank) > x.room
}
