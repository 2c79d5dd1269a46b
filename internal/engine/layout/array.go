package layout

import (
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// An Array is a dense tensor whose modes may be stored in any order, so that a
// product can leave its result as the kernel makes it.
type Array struct {
	// Modes lists the modes from the slowest to the fastest, and Sizes their sizes.
	Modes, Sizes []int
	Values       []float64
	// Singles takes the place of Values for data that is kept in float32.
	Singles []float32
	// Stream takes the place of both for data that is read a [Slab] at a time.
	Stream linalg.Stream
}

// NewArray returns the array with those row-major values.
func NewArray(shape []int, values []float64) Array {
	return Array{Modes: numbers.Below(len(shape)), Sizes: shape, Values: values}
}

// Stored returns the values, in whichever form they have.
func (a Array) Stored() linalg.Values {
	return linalg.Values{Float64: a.Values, Float32: a.Singles, Stream: a.Stream}
}

// Changed returns the stream of a's cells as change leaves them: see [linalg.Values.Changed].
func (a Array) Changed(change func(block []float64, first int)) Array {
	return Array{Modes: a.Modes, Sizes: a.Sizes, Stream: a.Stored().Changed(change)}
}

// Len returns the number of cells.
func (a Array) Len() int { return numbers.Product(a.Sizes) }

// Shape returns the size of each mode, in the modes' own order.
func (a Array) Shape() []int {
	shape := make([]int, len(a.Modes))
	for at, mode := range a.Modes {
		shape[mode] = a.Sizes[at]
	}
	return shape
}

// Place returns where a mode stands in Modes.
func (a Array) Place(mode int) int { return slices.Index(a.Modes, mode) }

// Times returns alpha·a ×ₙ uᵀ, in which the mode has an index for each column of
// u and is the fastest. It uses buffer if that is large enough.
func (a Array) Times(p *pool.Pool, mode int, alpha float64, u linalg.Matrix, buffer []float64) Array {
	return a.times(p, mode, u, buffer, func(u linalg.Matrix) multiplier {
		return func(p *pool.Pool, form linalg.Form, out linalg.Matrix, data linalg.Stored) {
			linalg.StoredProduct(p, form, out, alpha, data, u)
		}
	})
}

// A multiplier sets out to the product of a block of data with its matrix.
type multiplier func(p *pool.Pool, form linalg.Form, out linalg.Matrix, data linalg.Stored)

// times is Times through the multiplier that by makes of a matrix.
func (a Array) times(
	p *pool.Pool, mode int, u linalg.Matrix, buffer []float64, by func(linalg.Matrix) multiplier,
) Array {
	at := a.Place(mode)
	out := linalg.Matrix{Data: buffer}
	rows := a.Len() / a.Sizes[at]
	if a.Stream == nil {
		out.Reshape(rows, u.Cols)
		a.multiply(p, out, at, u, false, by)
	} else {
		if cap(buffer) < rows*u.Cols {
			memory.Require("the data's product with a factor", 8*float64(rows)*float64(u.Cols))
		}
		out.Reshape(rows, u.Cols)
		for slab := range a.Slabs(p) {
			lo, hi, begun := slab.contraction(a.Sizes, modeRange{at, at + 1})
			slab.multiply(p, out.RowRange(lo, hi), at, rowsOf(slab, at, u), begun, by)
		}
	}
	return Array{
		Modes:  slices.Concat(a.Modes[:at], a.Modes[at+1:], []int{mode}),
		Sizes:  slices.Concat(a.Sizes[:at], a.Sizes[at+1:], []int{u.Cols}),
		Values: out.Data,
	}
}

// multiply sets out to the product of u with the mode at a place, or adds that to it.
func (a Array) multiply(
	p *pool.Pool, out linalg.Matrix, at int, u linalg.Matrix, add bool, by func(linalg.Matrix) multiplier,
) {
	slabs, run := numbers.Product(a.Sizes[:at]), numbers.Product(a.Sizes[at+1:])
	const shortRun = 4 // slabs of which are taken together, by one product with u ⊗ I
	if run == 1 || run <= shortRun && slabs > run*u.Cols {
		multiply := by(spread(u, run))
		data := a.Stored().Matrix(0, slabs, u.Rows*run)
		multiply(p, linalg.Form{Add: add}, linalg.Wrap(slabs, run*u.Cols, out.Data), data)
		return
	}
	multiply := by(u)
	form := linalg.Form{TransA: true, Add: add}
	p.Split(out.Rows, float64(u.Rows)*linalg.ElementCost(u.Cols), func(_, lo, hi int) {
		for lo < hi {
			slab := a.Stored().Matrix(lo/run*u.Rows*run, u.Rows, run)
			first := lo % run
			count := min(run-first, hi-lo)
			multiply(nil, form, out.RowRange(lo, lo+count), slab.ColRange(first, first+count))
			lo += count
		}
	})
}

// spread returns the matrix whose row (i, k) holds row i of u in block k of its columns.
func spread(u linalg.Matrix, blocks int) linalg.Matrix {
	if blocks == 1 {
		return u
	}
	m := linalg.New(u.Rows*blocks, blocks*u.Cols)
	for row := range m.Rows {
		copy(m.Row(row)[row%blocks*u.Cols:], u.Row(row/blocks))
	}
	return m
}

// Arranged returns the array in float64, with its modes in that order. It is a copy
// unless it is so already.
func (a Array) Arranged(modes []int) Array { return a.arrangedIn(new(linalg.Matrix), modes) }

// arrangedIn is Arranged, with storage for the copy.
func (a Array) arrangedIn(storage *linalg.Matrix, modes []int) Array {
	if a.Stream != nil {
		memory.Require("a rearranged copy of the data", 2*8*float64(a.Len()))
		values := memory.Make[float64](a.Len())
		a.Stored().Read(values, 0)
		a = Array{Modes: a.Modes, Sizes: a.Sizes, Values: values}
	}
	if slices.Equal(modes, a.Modes) && a.Singles == nil {
		return a
	}
	storage.Reshape(1, a.Len())
	b := Array{Modes: modes, Values: storage.Data}
	var strides []int
	for _, mode := range modes {
		at := a.Place(mode)
		b.Sizes = append(b.Sizes, a.Sizes[at])
		strides = append(strides, numbers.Product(a.Sizes[at+1:]))
	}
	if a.Singles != nil {
		gatherStrided(b.Values, a.Singles, b.Sizes, strides)
	} else {
		gatherStrided(b.Values, a.Values, b.Sizes, strides)
	}
	return b
}

// RowMajor returns the array with its modes in their own order.
func (a Array) RowMajor() Array { return a.Arranged(slices.Sorted(slices.Values(a.Modes))) }

// Unfolding returns the matrix with a row for each index of a mode, whose
// columns run through the others in that order. It may share a's values.
func (a Array) Unfolding(mode int, others []int) linalg.Matrix {
	b := a.Arranged(slices.Concat([]int{mode}, others))
	return linalg.Wrap(b.Sizes[0], numbers.Product(b.Sizes[1:]), b.Values)
}

func gatherStrided[T kernel.Float](dst []float64, src []T, sizes, strides []int) {
	stride := strides[0]
	if len(sizes) == 1 {
		for i := range dst {
			dst[i] = float64(src[i*stride])
		}
		return
	}
	step := len(dst) / sizes[0]
	for i := range sizes[0] {
		gatherStrided(dst[i*step:][:step], src[i*stride:], sizes[1:], strides[1:])
	}
}
