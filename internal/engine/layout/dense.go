package layout

import (
	"slices"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// Dense is a row-major array, read where it lies.
//
// A pass over it contracts a range of modes with their factors and leaves a much
// smaller partial tensor, from which the MTTKRP of every other mode follows for
// as long as those factors stay as they are, into the next sweep too. That is
// the multi-sweep dimension tree of Ma and Solomonik (arXiv 2010.12056): a
// three-way sweep takes one and a half passes.
type Dense struct {
	pool   *pool.Pool
	shape  []int
	values []float64
	scale  float64
	order  []int
	plans  map[[2]int]modeRange // by mode and rank

	contracted modeRange
	partial    linalg.Matrix // a row for each index of the other modes
	used       []uint64      // the fingerprints of the factors that went into partial
}

// NewDense returns the layout of scale·values. It plans its passes for sweeps
// that update the modes in the given order, leaving any others fixed.
func NewDense(p *pool.Pool, shape []int, values []float64, scale float64, order []int) *Dense {
	return &Dense{
		pool: p, shape: shape, values: values, scale: scale, order: order,
		plans: map[[2]int]modeRange{}, used: make([]uint64, len(shape)),
	}
}

// Shape implements Complete.
func (x *Dense) Shape() []int { return x.shape }

// AnyMode implements Complete.
func (x *Dense) AnyMode() int { return 0 }

// Cost implements Complete.
func (x *Dense) Cost(rank int) float64 {
	return float64(len(x.values)) * linalg.ElementCost(rank) * 2 / float64(len(x.shape))
}

// MTTKRP implements Complete.
func (x *Dense) MTTKRP(out linalg.Matrix, mode int, factors []linalg.Matrix) {
	if !x.canServe(mode, factors) {
		modes := x.plan(mode, out.Cols)
		if modes.hi-modes.lo == len(x.shape)-1 {
			x.contract(out, modes, factors)
			return
		}
		x.contracted = modes
		x.partial.Reshape(len(x.values)/product(x.shape[modes.lo:modes.hi]), out.Cols)
		x.contract(x.partial, modes, factors)
		for n := modes.lo; n < modes.hi; n++ {
			x.used[n] = fingerprint(x.pool, factors[n])
		}
	}
	rest := slices.Delete(slices.Clone(factors), x.contracted.lo, x.contracted.hi)
	if mode >= x.contracted.hi {
		mode -= x.contracted.hi - x.contracted.lo
	}
	x.finish(out, rest[:mode], rest[mode+1:])
}

func (x *Dense) canServe(mode int, factors []linalg.Matrix) bool {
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
func (x *Dense) contract(out linalg.Matrix, modes modeRange, factors []linalg.Matrix) {
	outer := product(x.shape[:modes.lo])
	middle := product(x.shape[modes.lo:modes.hi])
	inner := product(x.shape[modes.hi:])
	factors = factors[modes.lo:modes.hi]
	// multiply adds the terms m = first… to the rows of sums for o = lo…hi−1.
	multiply := func(p *pool.Pool, sums linalg.Matrix, lo, hi, first int, k linalg.Matrix, add bool) {
		if inner == 1 {
			a := linalg.Wrap(outer, middle, x.values).RowRange(lo, hi).ColRange(first, first+k.Rows)
			linalg.Product(p, linalg.Form{Add: add}, sums.RowRange(lo, hi), x.scale, a, k)
			return
		}
		for o := lo; o < hi; o++ {
			a := linalg.Wrap(k.Rows, inner, x.values[(o*middle+first)*inner:])
			linalg.Product(p, linalg.Form{TransA: true, Add: add}, sums.RowRange(o*inner, (o+1)*inner), x.scale, a, k)
		}
	}
	cost := float64(len(x.values)) * linalg.ElementCost(out.Cols)
	switch {
	case middle > out.Rows && len(out.Data) <= privateSums:
		linalg.SumInParts(x.pool, out, middle, cost, func(sums linalg.Matrix, lo, hi int) {
			eachKhatriRaoBlock(factors, out.Cols, lo, hi, func(first int, k linalg.Matrix) {
				multiply(nil, sums, 0, outer, first, k, first > lo)
			})
		})
	case outer >= 8*x.pool.Threads():
		x.pool.Split(outer, cost/float64(outer), func(_, lo, hi int) {
			eachKhatriRaoBlock(factors, out.Cols, 0, middle, func(first int, k linalg.Matrix) {
				multiply(nil, out, lo, hi, first, k, first > 0)
			})
		})
	default:
		eachKhatriRaoBlock(factors, out.Cols, 0, middle, func(first int, k linalg.Matrix) {
			multiply(x.pool, out, 0, outer, first, k, first > 0)
		})
	}
}

// privateSums is the size of a result of which each thread can have a copy.
const privateSums = 1 << 16

// finish takes an MTTKRP from the partial tensor P, seen as before × size ×
// after: out[i,:] = Σ P[b,i,a,:] ∘ B[b,:] ∘ A[a,:], where B and A are the
// Khatri-Rao products of the factors before and after the mode.
func (x *Dense) finish(out linalg.Matrix, before, after []linalg.Matrix) {
	rank, behind := out.Cols, 1
	for _, f := range after {
		behind *= f.Rows
	}
	others, terms := slices.Concat(before, after), x.partial.Rows/out.Rows
	// add sums the terms lo…hi−1, counted over (b, a), into rows top… of sums.
	add := func(sums linalg.Matrix, top, lo, hi int) {
		sums.Zero()
		eachKhatriRaoBlock(others, rank, lo, hi, func(first int, k linalg.Matrix) {
			for t := 0; t < k.Rows; {
				b, a := (first+t)/behind, (first+t)%behind
				p := kernel.Terms{
					Data: x.partial.Data[((b*out.Rows+top)*behind+a)*rank:],
					Row:  behind * rank,
					Term: rank,
				}
				count := min(behind-a, k.Rows-t)
				if behind == 1 {
					count, p.Term = min(termStreams, k.Rows-t), out.Rows*rank
				}
				kernel.Active.Contract(
					sums.Data, sums.Stride, p, k.Data[t*k.Stride:], k.Stride, sums.Rows, rank, count, true,
				)
				t += count
			}
		})
	}
	cost := 0.2 * float64(len(x.partial.Data))
	if len(before) > 0 && len(out.Data) <= privateSums || out.Rows < 4*x.pool.Threads() {
		linalg.SumInParts(x.pool, out, terms, cost, func(sums linalg.Matrix, lo, hi int) { add(sums, 0, lo, hi) })
		return
	}
	x.pool.Split(out.Rows, cost/float64(out.Rows), func(_, lo, hi int) { add(out.RowRange(lo, hi), lo, 0, terms) })
}

// termStreams is how many distant rows of the partial tensor are read side by side.
const termStreams = 8

// SquaredError implements Exact.
func (x *Dense) SquaredError(factors []linalg.Matrix) float64 {
	return x.SumOverBlocks(factors, func(_ int, data, model linalg.Matrix) float64 {
		linalg.AddScaled(model, -x.scale, data)
		return kernel.Active.SumSquares(model.Data, 1)
	})
}

// SumOverBlocks returns the sum of f over small blocks that cover the tensor,
// seen as a matrix. f is given the place of the block's first cell, the block
// of data (not scaled) and that of the CP model, which it may overwrite.
func (x *Dense) SumOverBlocks(factors []linalg.Matrix, f func(first int, data, model linalg.Matrix) float64) float64 {
	const width, cells = 512, 1 << 14
	cut, rank := len(x.shape)-1, factors[0].Cols
	for cut > 1 && product(x.shape[cut:]) < width/8 {
		cut--
	}
	all := linalg.Wrap(product(x.shape[:cut]), product(x.shape[cut:]), x.values)
	return x.pool.Sum(all.Rows, float64(all.Cols)*(0.5+linalg.ElementCost(rank)), func(top, bottom int) float64 {
		var left, right, transposed, model linalg.Matrix
		sum := 0.0
		for j := 0; j < all.Cols; j += width {
			cols := min(width, all.Cols-j)
			right.Reshape(cols, rank)
			KhatriRaoRows(right, factors[cut:], j)
			transposed.Reshape(rank, cols)
			transposed.TransposeFrom(right)
			for i := top; i < bottom; i += cells / cols {
				rows := min(cells/cols, bottom-i)
				left.Reshape(rows, rank)
				KhatriRaoRows(left, factors[:cut], i)
				model.Reshape(rows, cols)
				linalg.Mul(nil, model, left, transposed)
				sum += f(i*all.Cols+j, all.RowRange(i, i+rows).ColRange(j, j+cols), model)
			}
		}
		return sum
	})
}
