package reference

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/tensor"
)

// An estimate is the state of one start.
type estimate struct {
	*problem
	factors []linalg.Matrix
	// sets holds the components that each sample may have.
	sets [][]int
	// round counts the choices of those, and history holds the loss after each sweep since the last.
	round     int
	history   []float64
	converged bool
}

func (p *problem) newEstimate(start int) *estimate {
	e := &estimate{problem: p, sets: make([][]int, p.data.Shape()[p.samples])}
	key := fitting.Key(cmp.Or(p.Seed, 1)).With(start)
	for mode, size := range p.data.Shape() {
		factor := fitting.RandomFactor(nil, key.With(mode), size, p.rank(), nil, true)
		if known := p.library.Profiles[mode]; known != nil {
			factor.ColRange(0, len(p.library.Names)).CopyFrom(linalg.View(known))
		}
		e.factors = append(e.factors, factor)
	}
	return e
}

func (e *estimate) clone() *estimate {
	twin := *e
	twin.factors = linalg.CloneAll(e.factors)
	twin.sets = slices.Clone(e.sets) // a set is replaced, and never changed
	return &twin
}

// design returns, for each component, its values in a slice of a mode when its amount there is 1.
func (e *estimate) design(mode int) linalg.Matrix {
	var others []mat.Matrix
	for _, other := range numbers.BelowExcept(len(e.factors), mode) {
		others = append(others, linalg.Gonum(e.factors[other]))
	}
	product, err := tensor.KhatriRao(others...)
	if err != nil {
		panic(err) // the factors have one rank, and the memory was checked
	}
	return linalg.View(mat.DenseCopyOf(product.T()))
}

// A sliceVisitor is given a slice of a mode, and that mode's design.
type sliceVisitor func(i int, design linalg.Matrix, values, weights []float64)

// allSlices is eachSlice for a pass that is not to be cut short.
func (e *estimate) allSlices(mode int, visit sliceVisitor) {
	_ = e.eachSlice(context.Background(), mode, visit) // which only its context can fail
}

// eachSlice calls visit for the slices of a mode, on all threads, until ctx ends.
func (e *estimate) eachSlice(ctx context.Context, mode int, visit sliceVisitor) error {
	design := e.design(mode)
	pool.For(e.factors[mode].Rows, float64(design.Cols*design.Rows*design.Rows), func(lo, hi int) {
		for i := lo; i < hi && ctx.Err() == nil; i++ {
			visit(i, design, e.values[mode].slice(i), e.weights[mode].slice(i))
		}
	})
	return ctx.Err()
}

// fitAmounts settles each sample's components and their amounts, given the profiles.
func (e *estimate) fitAmounts(ctx context.Context) error {
	return e.eachSlice(ctx, e.samples, func(i int, design linalg.Matrix, values, weights []float64) {
		var amounts []float64
		if e.selects() {
			amounts = e.choose(design, values, weights, cmp.Or(e.Seed, 1))
			e.sets[i] = support(amounts)
		} else {
			e.sets[i] = numbers.Below(e.rank())
			amounts = e.regress(design, values, weights).solve(e.sets[i], nil)
		}
		copy(e.factors[e.samples].Row(i), amounts)
	})
}
