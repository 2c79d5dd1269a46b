package layout

import (
	"iter"
	"slices"
	"sync"
	"weak"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// A Slab is consecutive cells of an array that make an array themselves: one index of each
// of the slowest modes, a range of the next mode, and the whole of the others. A pass over
// a stream takes its slabs in order, so that a file is read from start to end.
type Slab struct {
	Array
	// Corner holds the index of its first cell in the whole, in the order of Modes.
	Corner []int
	// Start is the place at which that cell is stored.
	Start int
}

// SlabCells returns the most cells in a slab of an array with that many. It does not depend
// on the memory that is free, so that sums repeat.
func SlabCells(cells int) int {
	const fewestSlabs, most = 32, 1 << 23
	return min(max(cells/fewestSlabs, 1), most)
}

// slabSizes returns the sizes of the first slab, which no other exceeds.
func slabSizes(sizes []int) []int {
	slab := slices.Clone(sizes)
	room := SlabCells(numbers.Product(sizes))
	for at, size := range slices.Backward(sizes) {
		slab[at] = min(size, max(room, 1))
		room /= size
	}
	return slab
}

// spareSlabs holds those that are not in use, until the garbage collector takes them.
// A sync.Pool would keep one for each CPU on which a pass has run.
var spareSlabs struct {
	sync.Mutex
	list []weak.Pointer[linalg.Matrix]
}

// BorrowSlab returns room for a slab of an array with that many cells, until release is called.
func BorrowSlab(cells int) (room []float64, release func()) {
	buffer, size := takeSpareSlab(), SlabCells(cells)
	if cap(buffer.Data) < size {
		memory.Require("a pass over the data", 2*8*float64(size)) // the slab, and as much to work in
	}
	buffer.Reshape(1, size)
	return buffer.Data, func() {
		spareSlabs.Lock()
		defer spareSlabs.Unlock()
		spareSlabs.list = append(spareSlabs.list, weak.Make(buffer))
	}
}

// takeSpareSlab returns an empty matrix if there is none.
func takeSpareSlab() *linalg.Matrix {
	spareSlabs.Lock()
	defer spareSlabs.Unlock()
	for last, spare := range slices.Backward(spareSlabs.list) {
		spareSlabs.list = spareSlabs.list[:last]
		if buffer := spare.Value(); buffer != nil {
			return buffer
		}
	}
	return new(linalg.Matrix)
}

// Slabs yields slabs of float64 that cover the array, and share their memory. An array
// that is held in float64 is its own only slab.
func (a Array) Slabs(p *pool.Pool) iter.Seq[Slab] {
	return func(yield func(Slab) bool) {
		corner := make([]int, len(a.Sizes))
		if a.Values != nil {
			yield(Slab{Array: a, Corner: corner})
			return
		}
		room, release := BorrowSlab(a.Len())
		defer release()
		largest := slabSizes(a.Sizes)
		slab := Slab{Array: Array{Modes: a.Modes, Sizes: slices.Clone(largest)}, Corner: corner}
		for ; slab.Start < a.Len(); slab.Start += slab.Len() {
			rest := slab.Start
			for at, size := range slices.Backward(a.Sizes) {
				corner[at] = rest % size
				slab.Sizes[at] = min(largest[at], size-corner[at])
				rest /= size
			}
			slab.Values = room[:slab.Len()]
			a.Stored().ReadInParallel(p, slab.Values, slab.Start)
			if !yield(slab) {
				return
			}
		}
	}
}

// rowsOf returns the rows of a factor that go with a slab, given its mode's place.
func rowsOf[T kernel.Float](s Slab, at int, factor linalg.Mat[T]) linalg.Mat[T] {
	return factor.RowRange(s.Corner[at], s.Corner[at]+s.Sizes[at])
}

// rowsOfEach is rowsOf for all factors, in the order in which their modes are stored.
func rowsOfEach[T kernel.Float](s Slab, factors []linalg.Mat[T]) []linalg.Mat[T] {
	rows := make([]linalg.Mat[T], len(factors))
	for at, factor := range factors {
		rows[at] = rowsOf(s, at, factor)
	}
	return rows
}

// contraction returns the rows that the slab adds to when an array of those sizes has
// some modes contracted, and whether an earlier slab has begun their sums.
func (s Slab) contraction(sizes []int, modes modeRange) (lo, hi int, begun bool) {
	rows := 1
	for at, size := range sizes {
		if modes.has(at) {
			begun = begun || s.Corner[at] > 0
			continue
		}
		lo = lo*size + s.Corner[at]
		rows *= s.Sizes[at]
	}
	return lo, lo + rows, begun
}

// roomForStreamed returns how many elements a partial tensor of a stream may have. A quarter
// of the memory leaves room for the slabs, the partial tensor's own products and garbage.
func roomForStreamed() float64 { return memory.Room() / 4 / 8 }
