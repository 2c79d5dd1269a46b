package hooi

import (
	"cmp"
	"context"
	"fmt"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/spectral"
)

// A Truncation is a higher-order SVD, cut to ranks or to an error.
type Truncation struct {
	// Ranks holds each mode's rank. If it is nil, each mode keeps the fewest
	// vectors that lose at most its even share of Error².
	Ranks []int
	Error float64
	// Order lists the modes whose factors are to be found.
	Order []int
	// Sequential shrinks the tensor in each mode before it turns to the next
	// (Vannieuwenhoven, Vandebril and Meerbergen, SISC 34(2), 2012).
	Sequential bool
	// Rough settles for vectors that are good enough to start an iteration.
	Rough bool
	// Split says which slices this process has, if not all.
	Split *group.Split
}

var roughEffort = spectral.Effort{Tolerance: 1e-2, Products: 3}

// Dense fills in the factors of a tensor scale·a of norm 1. The others must be
// orthonormal. It returns the core.
func (t Truncation) Dense(
	ctx context.Context, p *pool.Pool, a layout.Array, scale float64, factors []linalg.Matrix,
) (layout.Array, error) {
	x := denseTensor{a, p, scale, t.Split}
	core := x
	for mode, u := range factors {
		if u.Cols > 0 {
			core = core.times(mode, u)
		}
	}
	for _, mode := range t.Order {
		if err := t.Split.All().Cancelled(ctx); err != nil {
			return core.Array, err
		}
		if t.Sequential {
			x = core
		}
		switch {
		case t.Ranks == nil:
			factors[mode] = x.enough(mode, t.Error*t.Error/float64(len(factors)))
		case t.Rough:
			u, _ := x.unfold(mode).Leading(t.Ranks[mode], roughEffort)
			factors[mode] = spectral.Basis(p, u, t.Ranks[mode])
		default:
			factors[mode] = x.leading(mode, t.Ranks[mode], spectral.Effort{})
		}
		if t.Sequential || !t.Split.Cuts(mode) {
			core = core.times(mode, factors[mode])
		}
	}
	if core.split != nil && factors[t.Split.Mode].Cols > 0 { // it comes last, so that the least is summed
		core = core.times(t.Split.Mode, factors[t.Split.Mode])
	}
	return core.Array, nil
}

// Sparse fills in the factors of a sparse tensor. It cannot be sequential, as a
// shrunken tensor is no longer sparse.
func (t Truncation) Sparse(ctx context.Context, p *pool.Pool, e layout.Entries, factors []linalg.Matrix) (err error) {
	for _, mode := range t.Order {
		err = t.Split.All().Cancelled(ctx)
		if err != nil {
			return err
		}
		if t.Ranks != nil {
			factors[mode], err = t.leadingSparse(p, e, mode)
		} else {
			factors[mode], err = t.enoughSparse(ctx, p, e, mode)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t Truncation) leadingSparse(p *pool.Pool, e layout.Entries, mode int) (linalg.Matrix, error) {
	var effort spectral.Effort
	if t.Rough {
		effort = roughEffort
	}
	u, _, err := spectral.SparseLeadingShared(p, e, t.Split, mode, t.Ranks[mode], effort)
	if err != nil {
		return u, err
	}
	return spectral.Basis(p, u, t.Ranks[mode]), nil
}

// enoughSparse doubles the number of vectors until some of them are enough.
func (t Truncation) enoughSparse(ctx context.Context, p *pool.Pool, e layout.Entries, mode int) (linalg.Matrix, error) {
	const firstTry, matrices = 16, 10 // that an iteration keeps
	processes := t.Split.All()
	norm, size := processes.Norm(linalg.Norm(p, e.Values)), layout.WholeShape(t.Split, e.Shape)[mode]
	for k := firstTry; ; k *= 2 {
		what := fmt.Sprintf("an error of %g, with a rank above %d in mode %d,", t.Error, k/2, mode+1)
		need := 8 * matrices * float64(size) * float64(min(k, size))
		if err := cmp.Or(processes.Cancelled(ctx), memory.Check(what, need)); err != nil {
			return linalg.Matrix{}, err
		}
		u, singular, err := spectral.SparseLeadingShared(p, e, t.Split, mode, k, spectral.Effort{Tolerance: 1e-4})
		if err != nil {
			return u, err
		}
		lost := 1 + roundingNoise
		for j, s := range singular {
			lost -= (s / norm) * (s / norm)
			if lost <= t.Error*t.Error/float64(len(e.Shape)) {
				return u.ColRange(0, j+1).Clone(), nil
			}
		}
		if len(singular) < k {
			return spectral.Basis(p, u, max(u.Cols, 1)), nil
		}
	}
}
