package layout

import (
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// Dense is an array, read where it lies.
//
// A pass over it contracts a range of modes with their factors and leaves a much
// smaller partial tensor, from which the MTTKRP of every other mode follows for
// as long as those factors stay as they are, into the next sweep too. That is
// the multi-sweep dimension tree of Ma and Solomonik (arXiv 2010.12056): a
// three-way sweep takes one and a half passes.
type Dense struct {
	pool  *pool.Pool
	shape []int
	// modes lists the modes as they are stored. Below, a mode is known by its place in that list.
	modes  []int
	sizes  []int
	values linalg.Values
	scale  float64
	order  []int
	plans  map[[2]int]modeRange // by mode and rank
	// room bounds the elements of a stream's partial tensor.
	room float64

	contracted modeRange
	partial    []float64 // the memory of a row for each index of the other modes, in either precision
	used       []uint64  // the fingerprints of the factors that went into partial
	narrowed   singleFactors
}

// NewDense returns the layout of scale·a. It plans its passes for sweeps
// that update the modes in the given order, leaving any others fixed.
func NewDense(p *pool.Pool, a Array, scale float64, order []int) *Dense {
	x := &Dense{
		pool:     p,
		shape:    a.Shape(),
		modes:    a.Modes,
		sizes:    a.Sizes,
		values:   a.Stored(),
		scale:    scale,
		narrowed: singleFactors{pool: p},
		plans:    map[[2]int]modeRange{},
		used:     make([]uint64, len(a.Modes)),
	}
	if a.Stream != nil {
		x.room = roomForStreamed()
	}
	for _, mode := range order {
		x.order = append(x.order, a.Place(mode))
	}
	return x
}

// slabs yields the slabs of a stream, each with a layout for one pass over it.
func (x *Dense) slabs(yield func(Slab, *Dense) bool) {
	for slab := range (Array{Modes: x.modes, Sizes: x.sizes, Stream: x.values.Stream}).Slabs(x.pool) {
		if !yield(slab, NewDense(x.pool, slab.Array, x.scale, nil)) {
			return
		}
	}
}

// Shape implements Complete.
func (x *Dense) Shape() []int { return x.shape }

// AnyMode implements Complete.
func (x *Dense) AnyMode() int { return 0 }

// Cost implements Complete.
func (x *Dense) Cost(rank int) float64 {
	return float64(x.values.Len()) * linalg.ElementCost(rank) * 2 / float64(len(x.shape))
}

// MTTKRP implements Complete.
func (x *Dense) MTTKRP(out linalg.Matrix, mode int, factors []linalg.Matrix) {
	densePass[float64]{x, x.scale}.mttkrp(out, mode, factors)
}

// A densePass takes the products of alpha times a layout's values, in one precision.
type densePass[T kernel.Float] struct {
	*Dense
	alpha float64
}

func (x densePass[T]) mttkrp(out linalg.Mat[T], mode int, factors []linalg.Mat[T]) {
	x.mttkrpAt(out, slices.Index(x.modes, mode), numbers.Pick(factors, x.modes))
}

// mttkrpAt is mttkrp for a mode's place, and factors in the order of their places, which it may rearrange.
func (x densePass[T]) mttkrpAt(out linalg.Mat[T], mode int, factors []linalg.Mat[T]) {
	if !x.canServe(mode, factors) {
		modes := x.plan(mode, out.Cols)
		if x.outgrowsRoom(modes, out.Cols) {
			x.mttkrpBySlabs(out, mode, factors)
			return
		}
		if modes.hi-modes.lo == len(x.sizes)-1 {
			x.contract(out, modes, factors)
			return
		}
		x.contracted = modes
		x.contract(x.partialTensor(out.Cols), modes, factors)
		for n := modes.lo; n < modes.hi; n++ {
			x.used[n] = fingerprint(x.pool, factors[n])
		}
	}
	rest := slices.Delete(factors, x.contracted.lo, x.contracted.hi)
	if mode >= x.contracted.hi {
		mode -= x.contracted.hi - x.contracted.lo
	}
	reducePartial(x.pool, out, x.partialTensor(out.Cols), rest[:mode], rest[mode+1:])
}

// mttkrpBySlabs sums the MTTKRPs of a stream's slabs, whose partial tensors are small.
func (x densePass[T]) mttkrpBySlabs(out linalg.Mat[T], mode int, factors []linalg.Mat[T]) {
	term := linalg.Borrow[T](out.Rows, out.Cols)
	defer linalg.Return(term)
	out.Zero()
	x.contracted = modeRange{} // the slabs take the partial tensor's memory
	for slab, part := range x.slabs {
		sums := rowsOf(slab, mode, out)
		part.partial = x.partial
		densePass[T]{part, x.alpha}.mttkrpAt(term.RowRange(0, sums.Rows), mode, rowsOfEach(slab, factors))
		x.partial = part.partial
		linalg.AddScaled(sums, 1, term.RowRange(0, sums.Rows))
	}
}

// partialTensor returns the partial tensor, for which it makes room if there is none.
func (x densePass[T]) partialTensor(rank int) linalg.Mat[T] {
	rows := x.values.Len() / numbers.Product(x.sizes[x.contracted.lo:x.contracted.hi])
	if len(memory.View[T](x.partial)) < rows*rank {
		memory.Release(x.partial)
		x.partial = memory.Make[float64](rows * rank) // pages that float32 passes leave alone cost nothing
	}
	return linalg.Wrap(rows, rank, memory.View[T](x.partial))
}

func (x densePass[T]) canServe(mode int, factors []linalg.Mat[T]) bool {
	if x.contracted.has(mode) {
		return false
	}
	for n := x.contracted.lo; n < x.contracted.hi; n++ {
		if x.used[n] != fingerprint(x.pool, factors[n]) {
			return false
		}
	}
	return x.contracted.hi > 0
}

// contract makes one pass. Seen as outer × middle × inner, where the middle is
// the modes to contract and K their Khatri-Rao product, the tensor gives
// out[o,i,:] = Σₘ X[o,m,i]·K[m,:].
func (x densePass[T]) contract(out linalg.Mat[T], modes modeRange, factors []linalg.Mat[T]) {
	if x.values.Stream == nil {
		x.contractHeld(out, modes, factors, false)
		return
	}
	for slab, part := range x.slabs {
		lo, hi, begun := slab.contraction(x.sizes, modes)
		densePass[T]{part, x.alpha}.contractHeld(out.RowRange(lo, hi), modes, rowsOfEach(slab, factors), begun)
	}
}

// contractHeld is contract for values in memory. It adds to out if that holds sums already begun.
func (x densePass[T]) contractHeld(out linalg.Mat[T], modes modeRange, factors []linalg.Mat[T], begun bool) {
	outer := numbers.Product(x.sizes[:modes.lo])
	middle := numbers.Product(x.sizes[modes.lo:modes.hi])
	inner := numbers.Product(x.sizes[modes.hi:])
	factors = factors[modes.lo:modes.hi]
	// multiply adds the terms m = first… to the rows of sums for o = lo…hi−1.
	multiply := func(p *pool.Pool, sums linalg.Mat[T], lo, hi, first int, k linalg.Mat[T], add bool) {
		if inner == 1 {
			a := x.values.Matrix(0, outer, middle).RowRange(lo, hi).ColRange(first, first+k.Rows)
			linalg.StoredProduct(p, linalg.Form{Add: add}, sums.RowRange(lo, hi), x.alpha, a, k)
			return
		}
		for o := lo; o < hi; o++ {
			a := x.values.Matrix((o*middle+first)*inner, k.Rows, inner)
			rows := sums.RowRange(o*inner, (o+1)*inner)
			linalg.StoredProduct(p, linalg.Form{TransA: true, Add: add}, rows, x.alpha, a, k)
		}
	}
	cost := float64(x.values.Len()) * linalg.ElementCost(out.Cols)
	switch {
	case middle > out.Rows && len(out.Data) <= privateSums:
		linalg.SumInParts(x.pool, out, middle, cost, func(sums linalg.Mat[T], lo, hi int) {
			eachKhatriRaoBlock(factors, out.Cols, lo, hi, func(first int, k linalg.Mat[T]) {
				multiply(nil, sums, 0, outer, first, k, first > lo || begun && lo == 0)
			})
		})
	case outer >= 8*x.pool.Threads():
		x.pool.Split(outer, cost/float64(outer), func(_, lo, hi int) {
			eachKhatriRaoBlock(factors, out.Cols, 0, middle, func(first int, k linalg.Mat[T]) {
				multiply(nil, out, lo, hi, first, k, first > 0 || begun)
			})
		})
	default:
		eachKhatriRaoBlock(factors, out.Cols, 0, middle, func(first int, k linalg.Mat[T]) {
			multiply(x.pool, out, 0, outer, first, k, first > 0 || begun)
		})
	}
}

// privateSums is the size of a result of which each thread can have a copy.
const privateSums = 1 << 16

// reducePartial takes an MTTKRP from the partial tensor P, seen as before × size ×
// after: out[i,:] = Σ P[b,i,a,:] ∘ B[b,:] ∘ A[a,:], where B and A are the
// Khatri-Rao products of the factors before and after the mode.
func reducePartial[T kernel.Float](p *pool.Pool, out, partial linalg.Mat[T], before, after []linalg.Mat[T]) {
	rank, behind := out.Cols, 1
	for _, f := range after {
		behind *= f.Rows
	}
	others := slices.Concat(before, after)
	terms := partial.Rows / out.Rows
	// add sums the terms lo…hi−1, counted over (b, a), into rows top… of sums.
	add := func(sums linalg.Mat[T], top, lo, hi int) {
		sums.Zero()
		eachKhatriRaoBlock(others, rank, lo, hi, func(first int, k linalg.Mat[T]) {
			for t := 0; t < k.Rows; {
				b, a := (first+t)/behind, (first+t)%behind
				stack := kernel.Stack[T]{
					Data: partial.Data[((b*out.Rows+top)*behind+a)*rank:],
					Row:  behind * rank,
					Term: rank,
				}
				count := min(behind-a, k.Rows-t)
				if behind == 1 {
					count = min(termStreams, k.Rows-t)
					stack.Term = out.Rows * rank
				}
				kernel.Contract(kernel.Active, sums.Data, sums.Stride,
					stack, k.Data[t*k.Stride:], k.Stride, sums.Rows, rank, count, true)
				t += count
			}
		})
	}
	cost := 0.2 * float64(len(partial.Data))
	if len(before) > 0 && len(out.Data) <= privateSums || out.Rows < 4*p.Threads() {
		linalg.SumInParts(p, out, terms, cost, func(sums linalg.Mat[T], lo, hi int) { add(sums, 0, lo, hi) })
		return
	}
	p.Split(out.Rows, cost/float64(out.Rows), func(_, lo, hi int) { add(out.RowRange(lo, hi), lo, 0, terms) })
}

// termStreams is how many distant rows of the partial tensor are read side by side.
const termStreams = 8
