// Package hooi fits Tucker models with orthonormal factors to tensors that have
// no missing cells: by the higher-order SVD and by higher-order orthogonal
// iteration (De Lathauwer, De Moor and Vandewalle, SIMAX 21(4), 2000).
//
// The data is scaled to norm 1, so a model's squared error is 1 − ‖core‖².
package hooi

import (
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/spectral"
)

// Noise is the rounding error in 1 − ‖core‖².
const Noise = 4e-15

// An Iteration improves a model by setting each factor in turn to the leading
// singular vectors of the data's projection on the others.
type Iteration struct {
	pool    *pool.Pool
	data    layout.Projector
	order   []int
	factors []linalg.Matrix
	core    layout.Array
	effort  spectral.Effort
	passes  driver.Schedule
	// projection is the storage of each mode's.
	projection linalg.Matrix
}

// New returns the iteration from orthonormal factors, which it takes over. A
// sweep updates the modes in order. With no modes it only finds
// the core, from the projection for mode 0.
func New(p *pool.Pool, data layout.Projector, factors []linalg.Matrix, order []int) *Iteration {
	return &Iteration{pool: p, data: data, order: order, factors: factors, effort: sweepEffort}
}

// sweepEffort is enough to follow the exact iteration closely. Starting from the
// present factor, even a search that is cut short cannot raise the error.
var sweepEffort = spectral.Effort{Tolerance: 1e-6, Products: 30}

// Step implements driver.Method.
func (it *Iteration) Step() driver.Report {
	for _, mode := range it.order {
		it.update(mode)
	}
	if len(it.order) == 0 {
		it.setCore(0, layout.Contract(it.pool, it.data, 0, it.factors))
	} else {
		it.findCore(it.order[len(it.order)-1])
	}
	return it.note(report(it.core))
}

func (it *Iteration) update(mode int) {
	u := it.factors[mode]
	y := &it.projection
	y.Reshape(u.Rows, layout.Width(it.factors, it.data.Others(mode)))
	it.projector().Project(mode, it.factors, func(_, first int, block linalg.Matrix) {
		y.RowRange(first, first+block.Rows).CopyFrom(block)
	})
	effort := it.effort
	effort.Start = u
	it.factors[mode] = leading(it.pool, layout.NewArray([]int{y.Rows, y.Cols}, y.Data), 1, 0, u.Cols, effort)
}

// findCore finds the core from the projection for the mode that was updated last.
func (it *Iteration) findCore(mode int) {
	core := linalg.New(it.factors[mode].Cols, it.projection.Cols)
	linalg.MulTransA(it.pool, core, it.factors[mode], it.projection)
	it.setCore(mode, core)
}

func (it *Iteration) setCore(mode int, unfolding linalg.Matrix) {
	it.core = layout.Fold(unfolding, mode, it.data.Others(mode), it.factors)
}

// Model implements driver.Method.
func (it *Iteration) Model() []linalg.Matrix { return matrices(it.factors, it.core) }

// matrices lists a model as the factors, and then the row-major core as one row.
func matrices(factors []linalg.Matrix, core layout.Array) []linalg.Matrix {
	return append(slices.Clone(factors), linalg.Wrap(1, len(core.Values), core.RowMajor().Values))
}

// report describes the model that has that core.
func report(core layout.Array) driver.Report {
	norm := linalg.Norm(nil, core.Values)
	objective := max((1-norm)*(1+norm), Noise)
	return driver.Report{Objective: objective, Error: math.Sqrt(objective), Noise: Noise, Monotone: true}
}

// Direct is a model that needs no iteration, as a driver.Method.
type Direct struct {
	Factors []linalg.Matrix
	Core    layout.Array
}

// Step implements driver.Method.
func (d Direct) Step() driver.Report {
	r := report(d.Core)
	r.Verdict = driver.Settled
	return r
}

// Model implements driver.Method.
func (d Direct) Model() []linalg.Matrix { return matrices(d.Factors, d.Core) }
