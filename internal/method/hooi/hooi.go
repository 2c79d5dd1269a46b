// Package hooi fits Tucker models with orthonormal factors to tensors that have
// no missing cells: by the higher-order SVD and by higher-order orthogonal
// iteration (De Lathauwer, De Moor and Vandewalle, SIMAX 21(4), 2000).
//
// The data is scaled to norm 1, so a model's squared error is 1 − ‖core‖².
//
// If processes share the data, each passes over its own slices, and all hold the whole model.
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

// roundingNoise is the rounding error in 1 − ‖core‖².
const roundingNoise = 4e-15

// An Iteration improves a model by setting each factor in turn to the leading
// singular vectors of the data's projection on the others.
type Iteration struct {
	pool    *pool.Pool
	data    Data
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
func New(p *pool.Pool, data Data, factors []linalg.Matrix, order []int) *Iteration {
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
		it.core = it.data.Core(it.pool, 0, it.factors)
	} else {
		it.findCore(it.order[len(it.order)-1])
	}
	return it.note(report(it.core))
}

func (it *Iteration) update(mode int) {
	it.pass().project(&it.projection, mode, it.factors)
	y := denseTensor{pool: it.pool, Array: it.data.fold(it.projection, mode, it.factors), scale: 1}
	if it.data.Split.Cuts(mode) {
		y.split = it.data.Split
	}
	effort := it.effort
	effort.Start = it.factors[mode]
	it.factors[mode] = y.leading(mode, effort.Start.Cols, effort)
}

// findCore finds the core from the projection for the mode that was updated last.
func (it *Iteration) findCore(mode int) {
	u := it.data.own(it.factors)[mode]
	core := linalg.New(u.Cols, it.projection.Cols)
	linalg.MulTransA(it.pool, core, u, it.projection)
	it.data.Split.OverRows(mode).Sum(core.Data)
	it.core = it.data.fold(core, mode, it.factors)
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
	objective := max((1-norm)*(1+norm), roundingNoise)
	return driver.Report{Objective: objective, Error: math.Sqrt(objective), Noise: roundingNoise, Monotone: true}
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
