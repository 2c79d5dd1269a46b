package layout

import (
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// A SingleGatherer is a Gatherer in float32.
type SingleGatherer struct {
	// Gather fills the rows of z, whose stride must be at least the rank's PaddedWidth.
	Gather func(z linalg.Mat[float32], first int)
	// Undo holds what each column of z must be multiplied by.
	Undo []float64
}

// SinglePays reports whether a SingleGatherer saves time at that rank.
func (x *Slices) SinglePays(rank int) bool {
	return singleEntriesPay(x.shape, 1, x.Mode(x.AnyMode()).Len(), rank)
}

// SingleGatherer returns that of a mode's entries, for some factors.
func (x *Slices) SingleGatherer(p *pool.Pool, mode int, factors []linalg.Matrix) SingleGatherer {
	rank := factors[mode].Cols
	narrowed := singleFactors{pool: p}
	narrowed.set(factors, mode, 0, rank, kernel.Active.PaddedWidth(rank))
	return SingleGatherer{gatherer(x.Mode(mode), narrowed.copies), narrowed.undo}
}
