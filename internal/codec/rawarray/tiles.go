package rawarray

import (
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

const (
	// tileSize is the number of elements moved at once: few enough to stay in
	// the second-level cache.
	tileSize = 1 << 15
	// minSlabs elements of a row-major array fill a few cache lines.
	minSlabs = 16
	// A tile of a stream may be 1/streamShare of the whole array.
	streamShare = 32
)

// A tiling cuts an array into tiles. In column-major order the array is a
// sequence of slabs, one for each index of the last mode. A tile is the same
// stretch of several neighbouring slabs, so that it is made of long runs both
// in the file and in row-major memory. A row-major array is a single slab.
type tiling struct {
	// inner is the shape of a column-major slab, and nil if the file's order is
	// that of memory.
	inner               []int
	slabSize, slabCount int
	width, depth        int // of a whole tile: elements of a slab, and slabs
}

// A tile is elements start … start+width of slabs slab … slab+depth.
type tile struct{ start, width, slab, depth int }

// newTiling needs a shape with no size of 0. For a stream, the tiles follow
// each other in the file.
func newTiling(shape []int, columnMajor, stream bool) tiling {
	n := numbers.Product(shape)
	shape = slices.DeleteFunc(slices.Clone(shape), func(size int) bool { return size == 1 })
	if !columnMajor || len(shape) < 2 {
		return tiling{slabSize: n, slabCount: 1, width: min(n, tileSize), depth: 1}
	}
	last := len(shape) - 1
	t := tiling{inner: shape[:last], slabSize: n / shape[last], slabCount: shape[last]}
	budget := tileSize
	t.width = min(t.slabSize, tileSize/min(t.slabCount, minSlabs))
	if stream {
		budget = max(tileSize, min(n/streamShare, minSlabs*t.slabSize))
		t.width = min(t.slabSize, budget)
	}
	t.depth = min(t.slabCount, budget/t.width)
	return t
}

func (t tiling) across() int { return (t.slabSize + t.width - 1) / t.width }

func (t tiling) count() int { return t.across() * ((t.slabCount + t.depth - 1) / t.depth) }

func (t tiling) tile(k int) tile {
	start, slab := k%t.across()*t.width, k/t.across()*t.depth
	return tile{start, min(t.width, t.slabSize-start), slab, min(t.depth, t.slabCount-slab)}
}

// newBuffer returns room for a tile in the file's order, if that is not the
// order of memory.
func newBuffer[T float](t tiling) []T {
	if t.inner == nil {
		return nil
	}
	return make([]T, t.width*t.depth)
}

// stage returns where a tile stands in the file's order.
func stage[T float](t tiling, at tile, values, buffer []T) []T {
	if t.inner == nil {
		return values[at.start : at.start+at.width]
	}
	return buffer[:at.width*at.depth]
}

// transpose copies a staged tile into the row-major values, or the other way
// if gather is set.
func transpose[T float](t tiling, at tile, values, staged []T, gather bool) {
	if t.inner == nil {
		return
	}
	index, strides := make([]int, len(t.inner)), make([]int, len(t.inner))
	offset, stride, rest := at.slab, len(values), at.start
	for mode, size := range t.inner {
		stride /= size
		strides[mode], index[mode], rest = stride, rest%size, rest/size
		offset += index[mode] * stride
	}
	for p := range at.width {
		run := values[offset : offset+at.depth]
		if gather {
			for s, v := range run {
				staged[s*at.width+p] = v
			}
		} else {
			for s := range run {
				run[s] = staged[s*at.width+p]
			}
		}
		for mode, size := range t.inner {
			offset += strides[mode]
			index[mode]++
			if index[mode] < size {
				break
			}
			index[mode], offset = 0, offset-size*strides[mode]
		}
	}
}
