package layout

import (
	"cmp"
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// DenseProjector projects an array where it lies.
//
// A pass over it contracts one mode, and leaves a smaller tensor that serves
// every other mode for as long as that factor stays as it is. Contracting the
// factor that changed last makes a pass last for all but one mode of a sweep.
type DenseProjector struct {
	pool  *pool.Pool
	data  Array
	scale float64
	// room bounds the elements of a stream's partial tensor.
	room float64

	partial    Array
	contracted int      // the mode that partial has contracted, or −1
	rounded    bool     // whether a pass in float32 made it
	seen       []uint64 // the fingerprints of the last projection's factors

	// The storage of the partial tensor's products, in turn, and of the last one's unfolding.
	products [][]float64
	unfolded linalg.Matrix
}

// A factor that keeps more than this share of the tensor is not worth a pass, unless
// no other will do.
const worthwhile = 0.25

// KeptShares returns the share of a tensor that contracting each mode to its rank
// keeps, from the least to the greatest.
func KeptShares(shape, ranks []int) []float64 {
	kept := make([]float64, len(shape))
	for mode, size := range shape {
		kept[mode] = min(1, float64(ranks[mode])/float64(size))
	}
	slices.Sort(kept)
	return kept
}

// ProjectorBytes returns about how much a DenseProjector holds at once at those ranks,
// which is two partial tensors and their products, and the most that a sweep
// allocates, with a partial tensor for each mode that it may contract. A stream's
// projector can do without them.
func ProjectorBytes(shape, ranks []int) (held, most float64) {
	kept := KeptShares(shape, ranks)
	whole := 8 * float64(numbers.Product(shape))
	for k, share := range kept {
		if k < 2 || share <= worthwhile {
			most += whole * share * (1 + 2*kept[1])
		}
	}
	return min(3*whole*kept[1], most), most
}

// NewDenseProjector returns the projector of scale·a.
func NewDenseProjector(p *pool.Pool, a Array, scale float64) *DenseProjector {
	x := &DenseProjector{
		pool:       p,
		data:       a,
		scale:      scale,
		contracted: -1,
		seen:       make([]uint64, len(a.Modes)),
		products:   make([][]float64, len(a.Modes)),
	}
	if a.Stream != nil {
		x.room = roomForStreamed()
	}
	return x
}

// Shape implements Projector.
func (x *DenseProjector) Shape() []int { return x.data.Shape() }

// Others implements Projector.
func (x *DenseProjector) Others(mode int) []int { return othersBySize(x.Shape(), mode) }

// Project implements Projector.
func (x *DenseProjector) Project(mode int, factors []linalg.Matrix, visit func(part, first int, y linalg.Matrix)) {
	visit(0, 0, x.unfold(x.projection(mode, factors, false), mode))
}

// unfold returns a mode's projection as a matrix, which lasts until the next.
func (x *DenseProjector) unfold(y Array, mode int) linalg.Matrix {
	others := x.Others(mode)
	return y.arrangedIn(&x.unfolded, slices.Concat([]int{mode}, others)).Unfolding(mode, others)
}

// projection returns the tensor's product with the other modes' transposed factors. Its pass
// is in float32 if single is set and that is faster.
func (x *DenseProjector) projection(mode int, factors []linalg.Matrix, single bool) Array {
	var others []int // the one that a sweep in the usual order comes to last, first
	for back := 1; back < len(factors); back++ {
		others = append(others, (mode+len(factors)-back)%len(factors))
	}
	kept := func(n int) float64 { return float64(factors[n].Cols) / float64(factors[n].Rows) }
	slices.SortStableFunc(others, func(a, b int) int { return cmp.Compare(kept(a), kept(b)) })
	changed := slices.DeleteFunc(slices.Clone(others), func(n int) bool { return !x.hasChanged(n, factors[n]) })
	if x.contracted < 0 || x.contracted == mode || slices.Contains(changed, x.contracted) || x.rounded && !single {
		x.contracted = others[0]
		if len(changed) > 0 && kept(changed[0]) <= worthwhile {
			x.contracted = changed[0]
		}
		u := factors[x.contracted]
		if !x.keepsPartial(x.contracted, u.Cols) {
			x.contracted = -1
			return x.projectionBySlabs(mode, factors)
		}
		x.rounded = single && narrows(x.data.Stored(), x.scale, u.Cols)
		if x.rounded {
			x.partial = x.data.times(x.pool, x.contracted, u, x.partial.Values, x.singleMultiplier)
		} else {
			x.partial = x.data.Times(x.pool, x.contracted, x.scale, u, x.partial.Values)
		}
	}
	y := x.partial
	for k, n := range slices.DeleteFunc(others, func(n int) bool { return n == x.contracted }) {
		y = y.Times(x.pool, n, 1, factors[n], x.products[k])
		x.products[k] = y.Values
	}
	return y
}

// keepsPartial reports whether to contract a mode of the whole tensor. For a stream, the result
// must fit, and each slab must bring enough terms to repay a visit to their sums.
func (x *DenseProjector) keepsPartial(mode, rank int) bool {
	const visitsPerTerm = 4
	if x.data.Stream == nil {
		return true
	}
	at := x.data.Place(mode)
	size, terms := x.data.Sizes[at], slabSizes(x.data.Sizes)[at]
	return float64(x.data.Len()/size)*float64(rank) <= x.room && rank <= visitsPerTerm*terms
}

// projectionBySlabs sums the projections of the slabs. That takes a pass, but no partial tensor.
func (x *DenseProjector) projectionBySlabs(mode int, factors []linalg.Matrix) Array {
	others, at := x.Others(mode), x.data.Place(mode)
	rows, width := x.data.Sizes[at], Width(factors, others)
	memory.Require("a projection of the data", 8*float64(rows)*float64(width))
	sum := linalg.New(rows, width)
	buffers := make([][]float64, len(others))
	for slab := range x.data.Slabs(x.pool) {
		sizes := slab.Shape()
		order := slices.Clone(others)
		kept := func(n int) float64 { return float64(factors[n].Cols) / float64(sizes[n]) }
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(kept(a), kept(b)) })
		y, alpha := slab.Array, x.scale
		for k, n := range order {
			y = y.Times(x.pool, n, alpha, rowsOf(slab, slab.Place(n), factors[n]), buffers[k])
			buffers[k] = y.Values
			alpha = 1
		}
		linalg.AddScaled(rowsOf(slab, at, sum), 1, y.Unfolding(mode, others))
	}
	return Fold(sum, mode, others, factors)
}

// Release gives the memory of the partial tensor back, until the next projection.
func (x *DenseProjector) Release() {
	memory.Release(x.partial.Values)
	x.partial, x.contracted = Array{}, -1
	clear(x.products)
	x.unfolded = linalg.Matrix{}
}

// hasChanged reports whether a factor differs from the last one of its mode, and remembers it.
func (x *DenseProjector) hasChanged(mode int, factor linalg.Matrix) bool {
	before := x.seen[mode]
	x.seen[mode] = fingerprint(x.pool, factor)
	return x.seen[mode] != before
}
