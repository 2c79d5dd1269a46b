package layout

import (
	"slices"
	"unsafe"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// Entries lists cells in row-major order: cell e is at (Index[0][e], …).
type Entries struct {
	Shape  []int
	Index  [][]int32
	Values []float64
	// Renumber[n], if it is not nil, maps Index[n] to the indices that Shape[n]
	// counts, keeping their order. It serves to leave out empty slices.
	Renumber [][]int32
}

// Sparse holds a tensor's nonzeros once for each mode, sorted by that mode's
// index. So a thread owns whole rows of an MTTKRP, sums each in registers, and
// needs no lock. Bit-packed records make the copies together about as large as
// one list of coordinates.
type Sparse struct {
	pool     *pool.Pool
	shape    []int
	entries  int
	scale    float64
	modes    []tiled
	narrowed singleFactors
}

// NewSparse returns the layout of scale times the entries, for the MTTKRPs of
// the given modes. Its blocking suits factors of that rank, but any will do.
func NewSparse(p *pool.Pool, e Entries, scale float64, modes []int, rank int) *Sparse {
	x := &Sparse{pool: p, shape: e.Shape, entries: len(e.Values), scale: scale, modes: make([]tiled, len(e.Shape))}
	x.narrowed.pool = p
	valueBits := significantBits(p, e.Values)
	for _, mode := range modes {
		x.modes[mode] = newTiled(p, e, mode, valueBits, rank)
	}
	return x
}

// Shape implements Complete.
func (x *Sparse) Shape() []int { return x.shape }

// AnyMode implements Complete.
func (x *Sparse) AnyMode() int {
	return slices.IndexFunc(x.modes, func(t tiled) bool { return t.parts != nil })
}

// Cost implements Complete.
func (x *Sparse) Cost(rank int) float64 { return float64(x.entries) * entryCost(len(x.shape), rank) }

// SharingPays reports whether starts of a rank gain by sharing passes over x. A wide pass over
// entries saves only their decoding, which may cost less than copying the factors side by side.
func SharingPays(x Complete, rank int) bool {
	const copyCost = 1.5 // nanoseconds for an element
	switch x.(type) {
	case *Sparse, singleSparse:
		return x.Cost(0) > copyCost*float64(numbers.Sum(x.Shape())*rank)
	}
	return true
}

// entryCost is about how many nanoseconds it takes to multiply an entry's rows.
func entryCost(order, rank int) float64 { return float64(order-1) * kernel.Active.RecordCost.At(rank) }

// MTTKRP implements Complete.
func (x *Sparse) MTTKRP(out linalg.Matrix, mode int, factors []linalg.Matrix) {
	sparsePass(x, out, x.scale, mode, factors)
}

// sparsePass takes an MTTKRP of alpha times the entries, in one precision.
func sparsePass[T kernel.Float](x *Sparse, out linalg.Mat[T], alpha T, mode int, factors []linalg.Mat[T]) {
	t, rank := &x.modes[mode], out.Cols
	operands := operandsOf(&t.sorted, factors)
	records := t.records
	records.Ahead = ahead(t.gathered*rank*int(unsafe.Sizeof(alpha))/8, kernel.Active.FetchFrom)
	spilled := linalg.Borrow[T](len(t.parts), rank)
	defer linalg.Return(spilled)
	spilled.Zero()
	x.pool.Run(len(t.parts), func(index int) {
		part := &t.parts[index]
		out.RowRange(part.lo, part.hi).Zero()
		for _, b := range part.spill {
			kernel.Accumulate(kernel.Active, spilled.Row(index), alpha, &records, b, operands, rank)
		}
		for _, b := range part.batches {
			kernel.Accumulate(kernel.Active, out.Data, alpha, &records, b, operands, rank)
		}
	})
	for index, part := range t.parts {
		if part.lo > 0 {
			linalg.AddScaled(out.RowRange(part.lo-1, part.lo), 1, spilled.RowRange(index, index+1))
		}
	}
}
