package rawarray

import (
	"io"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/tensor"
)

// WriteTensor is [Layout.Write] for the cells of a tensor.
func (l Layout) WriteTensor(w io.Writer, x *tensor.Dense) error {
	return l.writeRuns(w, x.Len(), Runs(x, l.ColumnMajor))
}

// Runs yields a tensor's cells in either order, in runs that may share their memory. A stream is
// not moved to memory if it has that order, or a method Reversed that gives a stream which has.
func Runs(x *tensor.Dense, columnMajor bool) iter.Seq[[]float64] {
	const runLength = 1 << 19
	stream := streamInOrder(x.Storage(), columnMajor)
	if stream == nil {
		return inOrder(x.Shape(), x.Values(), columnMajor)
	}
	return func(yield func([]float64) bool) {
		buffer := make([]float64, min(runLength, stream.Len()))
		for first := 0; first < stream.Len(); first += runLength {
			run := buffer[:min(runLength, stream.Len()-first)]
			if err := stream.Read(run, first); err != nil {
				pool.Abort(err)
			}
			if !yield(run) {
				return
			}
		}
	}
}

// streamInOrder returns a stream of the cells in that order, or nil if there is none.
func streamInOrder(s tensor.Storage, columnMajor bool) tensor.Stream {
	if s.ColumnMajor == columnMajor {
		return s.Stream
	}
	if reversible, ok := s.Stream.(interface{ Reversed() tensor.Stream }); ok {
		return reversible.Reversed()
	}
	return nil
}

// inOrder yields row-major values in either order.
func inOrder(shape []int, values []float64, columnMajor bool) iter.Seq[[]float64] {
	if columnMajor {
		return byColumns(shape, values)
	}
	return slices.Values([][]float64{values})
}

// LookupWindow is how many consecutive cells of a stream a [Lookup] keeps.
const LookupWindow = 1 << 22

// Lookup returns a function that gives the value of a tensor's listed cell, by its place in row-major
// order. Of a stream it holds only the blocks last read, so the places should advance about in order.
// Several goroutines may call it at once.
func Lookup(x tensor.Tensor) func(place int) float64 {
	const blockLength = 1 << 13
	if !tensor.IsStreamed(x) {
		values := x.Values()
		return func(place int) float64 { return values[place] }
	}
	type block struct {
		first  int
		values []float64
	}
	dense, cells := x.(*tensor.Dense), tensor.Len(x)
	recent := make([]atomic.Pointer[block], LookupWindow/blockLength+1)
	return func(place int) float64 {
		slot, first := &recent[place/blockLength%len(recent)], place/blockLength*blockLength
		b := slot.Load()
		if b == nil || b.first != first {
			b = &block{first, make([]float64, min(blockLength, cells-first))}
			dense.CopyValues(b.values, first)
			slot.Store(b)
		}
		return b.values[place-first]
	}
}
