// Package layout stores a tensor in the form in which a sweep reads it fastest,
// and takes its products with factors.
//
// A layout stands for its data times a scale, so that fits can work on data of
// norm 1 whatever its unit, without a copy. Factors have no gaps between their
// rows. Results repeat exactly for a given number of threads.
package layout

import "github.com/polyad-go/polyad/internal/engine/linalg"

// Complete is a tensor with no missing cells.
type Complete interface {
	Shape() []int
	// MTTKRP sets out to the tensor's unfolding in a mode, times the Khatri-Rao
	// product of the other modes' factors.
	MTTKRP(out linalg.Matrix, mode int, factors []linalg.Matrix)
	// AnyMode returns a mode whose MTTKRP the layout can take.
	AnyMode() int
	// Cost is about how many nanoseconds one thread takes for an MTTKRP.
	Cost(rank int) float64
}

// Exact is a layout that can sum its squared residuals one by one. That costs a
// pass, but is free of the cancellation in ‖X‖² − 2⟨X,M⟩ + ‖M‖². It may be
// called from several goroutines.
type Exact interface {
	SquaredError(factors []linalg.Matrix) float64
}
