package hooi

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/spectral"
)

// LeastAdaptive is the least error to which a model can be shrunk, since its square
// must stand clear of the rounding in 1 − ‖core‖².
const LeastAdaptive = 1e-6

// Smallest returns about the smallest model of the tensor scale·a, of norm 1, whose error
// is sure to be at most maxError. If there is a split, a is this process's slices.
//
// A truncated HOSVD gives each mode an even share of the error, though noise that one
// mode drops is then gone from all. So this finds a model with room to spare and shrinks
// it, which weighs all modes together.
func Smallest(
	ctx context.Context, p *pool.Pool, a layout.Array, scale float64, split *group.Split, maxError float64,
) (Direct, error) {
	data := Data{layout.NewDenseProjector(p, a, scale), split}
	shape := data.shape()
	first, limit := sketchRanks(shape, a.Stream != nil)
	m, found := sketchWithRoom(ctx, p, data, first, limit, maxError)
	if err := split.All().Cancelled(ctx); found || err != nil {
		return m, err
	}
	const spent = 0.1 // of the error, and so a hundredth of its square
	roomy := Truncation{Error: spent * maxError, Order: layout.ShortestFirst(shape), Sequential: true, Split: split}
	factors := make([]linalg.Matrix, len(a.Sizes))
	core, err := roomy.Dense(ctx, p, a, scale, factors)
	if err != nil {
		return Direct{}, err
	}
	return Direct{Factors: factors, Core: core}.Shrink(p, maxError), nil
}

// sketchRanks returns the first rank for sketchWithRoom to try, and the limit beyond which it
// would be no cheaper than an HOSVD. A stream has no limit but its shape, since the HOSVD of
// noisy data keeps most of it in memory.
func sketchRanks(shape []int, streamed bool) (first, limit int) {
	const usual, least = 24, 4
	secondLongest := slices.Sorted(slices.Values(shape))[len(shape)-2]
	if streamed {
		return min(usual, max(least, secondLongest/4)), secondLongest
	}
	return usual, secondLongest / 4
}

// sketchWithRoom is Smallest by a randomised iteration, whose ranks double until they are
// more than enough. It takes two passes over the data for each try, and no Gram matrix of
// an unfolding. It gives up at the limit.
func sketchWithRoom(
	ctx context.Context, p *pool.Pool, data Data, firstRank, limit int, maxError float64,
) (Direct, bool) {
	const spareRank, fewestCells = 2, 1 << 20
	shape := data.shape()
	if numbers.Product(shape) < fewestCells {
		return Direct{}, false
	}
	factors := make([]linalg.Matrix, len(shape))
	for rank := firstRank; rank <= limit; rank *= 2 {
		for mode, size := range shape {
			factors[mode].Rows = size
			factors[mode] = spectral.Basis(p, factors[mode], min(rank, size))
		}
		roomy, m, meets := sketchAndShrink(ctx, p, data, factors, maxError)
		cramped := slices.ContainsFunc(m.Factors, func(u linalg.Matrix) bool {
			return u.Rows > rank && u.Cols > rank-spareRank
		})
		if meets && !cramped {
			return m, true
		}
		if data.Split.All().Cancelled(ctx) != nil || !roomy.mayMeet(maxError, limit) {
			break
		}
	}
	return Direct{}, false
}

// sketchAndShrink improves some factors in place. It returns their model and, if that meets
// the error, the same shrunk. It sweeps again while that may gain as much as a rank would.
func sketchAndShrink(
	ctx context.Context, p *pool.Pool, data Data, factors []linalg.Matrix, maxError float64,
) (roomy, shrunk Direct, meets bool) {
	const mostSweeps = 4
	it := New(p, data, factors, nil)
	it.effort = roughEffort
	it.update(0)
	for range mostSweeps {
		gain := 0.0 // of the last update
		for step := range factors {
			if data.Split.All().Cancelled(ctx) != nil {
				return roomy, shrunk, false
			}
			mode, before := (step+1)%len(factors), energy(it.core)
			it.update(mode)
			it.findCore(mode)
			gain = energy(it.core) - before
		}
		roomy = Direct{Factors: slices.Clone(factors), Core: it.core}
		shortfall := neededEnergy(maxError) - energy(it.core)
		if shortfall > gain {
			return roomy, shrunk, false
		}
		meets = shortfall <= 0
		if !meets {
			continue
		}
		shrunk = roomy.Shrink(p, maxError)
		if gain < slices.Min(shrunk.lastSlices()) {
			break
		}
	}
	return roomy, shrunk, meets
}

// mayMeet reports whether ranks up to a limit could meet an error, if each further slice of
// the core held even twice as much as the last does.
func (d Direct) mayMeet(maxError float64, limit int) bool {
	most := energy(d.Core)
	for mode, last := range d.lastSlices() {
		u := d.Factors[mode]
		most += 2 * last * float64(min(limit, u.Rows)-u.Cols)
	}
	return most >= neededEnergy(maxError)
}

// lastSlices returns the squared norm of the core's last slice in each mode.
func (d Direct) lastSlices() []float64 {
	energies := make([]float64, len(d.Factors))
	for at, mode := range d.Core.Modes {
		size, run := d.Core.Sizes[at], numbers.Product(d.Core.Sizes[at+1:])
		for first := (size - 1) * run; first < len(d.Core.Values); first += size * run {
			part := d.Core.Values[first:][:run]
			energies[mode] += floats.Dot(part, part)
		}
	}
	return energies
}
