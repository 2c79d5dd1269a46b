package layout

import (
	"slices"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Compressed is a tensor in the form of a Tucker model. Its MTTKRP is a basis times
// the core's, for the factors' coordinates in the other bases.
type Compressed struct {
	pool  *pool.Pool
	shape []int // of all slices
	core  *Dense
	bases []linalg.Matrix
	share float64 // of the slices
	// coordinates holds each factor's, and the core's MTTKRP in the place of its mode.
	coordinates []linalg.Matrix
}

// NewCompressed returns the layout of a row-major core with a basis for each mode,
// for sweeps that update the modes in the given order.
func NewCompressed(p *pool.Pool, bases []linalg.Matrix, core []float64, order []int) *Compressed {
	x := &Compressed{pool: p, bases: bases, share: 1, coordinates: make([]linalg.Matrix, len(bases))}
	var ranks []int
	for _, basis := range bases {
		x.shape = append(x.shape, basis.Rows)
		ranks = append(ranks, basis.Cols)
	}
	x.core = NewDense(p, NewArray(ranks, core), 1, order)
	return x
}

// Slices returns the layout of a mode's slices lo to hi−1, in place of x.
func (x *Compressed) Slices(mode, lo, hi int) *Compressed {
	part := *x
	part.bases = slices.Clone(x.bases)
	part.bases[mode] = x.bases[mode].RowRange(lo, hi)
	part.share = float64(hi-lo) / float64(x.shape[mode])
	return &part
}

// Shape implements Complete.
func (x *Compressed) Shape() (shape []int) {
	for _, basis := range x.bases {
		shape = append(shape, basis.Rows)
	}
	return shape
}

// AnyMode implements Complete.
func (x *Compressed) AnyMode() int { return 0 }

// Cost implements Complete.
func (x *Compressed) Cost(rank int) float64 {
	return x.share * CompressedCost(x.shape, x.core.sizes, rank)
}

// CompressedCost is the Cost of a Compressed of that shape with a core of those ranks.
func CompressedCost(shape, ranks []int, rank int) float64 {
	cells := 2 / float64(len(shape))
	for _, size := range ranks {
		cells *= float64(size)
	}
	for n, size := range shape {
		cells += float64(size * ranks[n])
	}
	return cells * linalg.ElementCost(rank)
}

// MTTKRP implements Complete.
func (x *Compressed) MTTKRP(out linalg.Matrix, mode int, factors []linalg.Matrix) {
	for n, basis := range x.bases {
		x.coordinates[n].Reshape(basis.Cols, out.Cols)
		if n != mode {
			linalg.MulTransA(x.pool, x.coordinates[n], basis, factors[n])
		}
	}
	x.core.MTTKRP(x.coordinates[mode], mode, x.coordinates)
	linalg.Mul(x.pool, out, x.bases[mode], x.coordinates[mode])
}
