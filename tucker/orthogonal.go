package tucker

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/spectral"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/method/hooi"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// orthogonal is the engine of the HOSVD and HOOI.
type orthogonal struct {
	*job
	data hooi.Data
	// first holds the factors of the first start that are not to be random, and
	// core their core if it is known.
	first []linalg.Matrix
	core  layout.Array
}

// sketchFrom is the size of dense data from which HOOI starts at random. Its first
// sweep is then a randomised HOSVD, which costs less than an exact one and, with
// so many columns, is nearly as good.
const sketchFrom = 1 << 23

func (j *job) newOrthogonal(ctx context.Context) (engine, error) {
	e := &orthogonal{job: j, first: make([]linalg.Matrix, len(j.Data.Shape()))}
	if err := e.checkMemory(); err != nil {
		return nil, err
	}
	t := hooi.Truncation{
		Ranks:      j.ranks,
		Error:      j.Error,
		Sequential: j.method != HOSVD,
		Rough:      j.method == HOOI && j.Error == 0,
		Split:      j.split,
	}
	if err := e.takeGiven(); err != nil {
		return nil, err
	}
	_, dense := j.Data.Tensor.(*tensor.Dense)
	if !t.Rough || j.Init == SVD || j.Init == "" && (!dense || j.listed < sketchFrom) {
		t.Order = slices.DeleteFunc(slices.Clone(j.FreeModes), j.Gives)
	}
	if err := e.truncate(ctx, t); err != nil {
		return nil, err
	}
	if j.ranks == nil {
		if err := e.takeRanks(); err != nil {
			return nil, err
		}
	}
	modes := j.FreeModes
	if !j.iterates() || len(modes) == 0 {
		modes = []int{0} // only to find the core
	}
	e.data = hooi.Data{Own: j.project(j.Data, j.Compaction, 1/j.Data.Norm, modes), Split: j.split}
	if j.adapts && !dense {
		e.take(hooi.Direct{Factors: e.first, Core: e.firstCore(modes[0])}.Shrink(j.Pool, j.Error))
		return e, e.takeRanks()
	}
	return e, nil
}

// take makes a model the first start.
func (e *orthogonal) take(m hooi.Direct) {
	e.first = m.Factors
	e.core = m.Core
}

// takeRanks gives the job the ranks that the error has chosen.
func (e *orthogonal) takeRanks() error {
	e.ranks = nil
	for _, u := range e.first {
		e.ranks = append(e.ranks, u.Cols)
	}
	return cmp.Or(fitting.Blame("error", checkRanks(e.ranks)), e.checkMemory())
}

// firstCore returns the core of the first start, if need be from the projection for a mode.
func (e *orthogonal) firstCore(mode int) layout.Array {
	if e.core.Values != nil {
		return e.core
	}
	return e.data.Core(e.Pool, mode, e.first)
}

// takeGiven starts from the spans of the factors that the user gave.
func (e *orthogonal) takeGiven() error {
	for mode := range e.first {
		if !e.Gives(mode) {
			continue
		}
		given, _ := unitRMS(linalg.View(e.Given().Factors[mode]))
		if e.Fixes(mode) && !linalg.Cholesky(linalg.NewProduct(transA, given, given)) {
			return fitting.Refuse("fix", "the columns of the factor for mode %d are not independent", mode+1)
		}
		e.first[mode] = spectral.Basis(e.Pool, given, given.Cols)
	}
	return nil
}

func (e *orthogonal) truncate(ctx context.Context, t hooi.Truncation) error {
	if len(t.Order) == 0 {
		return nil
	}
	x, listed := e.Data.Tensor.(fitting.Listed)
	if !listed {
		return e.truncateDense(ctx, t)
	}
	if t.Rough && t.Order[0] == e.FreeModes[0] {
		t.Order = t.Order[1:] // the first update does not use its own factor
	}
	return t.Sparse(ctx, e.Pool, e.Compaction.Entries(fitting.Entries(x)), e.first)
}

func (e *orthogonal) truncateDense(ctx context.Context, t hooi.Truncation) (err error) {
	data := e.Data.Array()
	if !e.adapts {
		e.core, err = t.Dense(ctx, e.Pool, data, 1/e.Data.Norm, e.first)
		return err
	}
	smallest, err := hooi.Smallest(ctx, e.Pool, data, 1/e.Data.Norm, e.split, e.Error)
	e.take(smallest)
	return err
}

// checkMemory refuses ranks whose factors, core and projections would not fit.
func (e *orthogonal) checkMemory() error {
	if e.ranks == nil {
		return nil
	}
	const copies = 4
	cells := tensor.Size(e.ranks)
	var widest, partials float64
	for mode, size := range e.Compaction.Shape(e.Data.Shape()) {
		widest = max(widest, float64(size)*cells/float64(e.ranks[mode]))
	}
	if _, listed := e.Data.Tensor.(fitting.Listed); listed && !e.iterates() {
		widest = 0
	} else if !listed && e.iterates() && !e.Data.Streamed() {
		partials, _ = layout.ProjectorBytes(e.Data.Shape(), e.ranks)
	}
	return memory.Check(
		"a core of "+tensor.FormatShape(e.ranks)+" with its factors and projections",
		8*(copies*cells+2*widest)+partials+e.factorBytes(copies),
	)
}

func (e *orthogonal) sweepCost() float64 {
	cost := 0.0
	for mode, size := range e.compactShape() {
		width := tensor.Size(e.ranks) / float64(e.ranks[mode])
		side := min(width, float64(size))
		cost += e.projectionCost(e.ranks[mode]) + 0.05*float64(size)*width*side + 30*side*side
	}
	return cost
}

func (e *orthogonal) begin(start int) driver.Method {
	if !e.iterates() {
		return hooi.Direct{Factors: e.first, Core: e.firstCore(0)}
	}
	factors := slices.Clone(e.first)
	for mode, u := range factors {
		if u.Cols == 0 || start > 0 && !e.Fixes(mode) {
			factors[mode] = spectral.Basis(e.Pool, e.random(start, mode, false), e.ranks[mode])
		}
	}
	iteration := hooi.New(e.Pool, e.data, factors, e.FreeModes)
	return iteration.Allow(e.PassPrecision(), cmp.Or(e.Tol, driver.DefaultTol))
}

func (e *orthogonal) model(matrices []linalg.Matrix) (*model.Model, error) {
	core := layout.NewArray(e.ranks, slices.Clone(matrices[len(e.ranks)].Data))
	floats.Scale(e.Data.Norm, core.Values)
	factors := make([]linalg.Matrix, len(e.ranks))
	for mode := range factors {
		var link linalg.Matrix
		if e.Fixes(mode) {
			factors[mode], link = e.asGiven(mode, matrices[mode])
		} else {
			factors[mode] = e.filled(mode, matrices[mode])
			link = linalg.Diagonal(spectral.SettleSigns(factors[mode]))
		}
		core = core.Times(e.Pool, mode, 1, link, nil)
	}
	return e.assemble(core, factors)
}
