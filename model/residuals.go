package model

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/tensor"
)

// A SliceFit says how well a model fits each slice of one mode. Sizes are in
// the units of the preprocessed data, and are 0 for a slice with no known cell.
type SliceFit struct {
	// Count is the number of known cells.
	Count []float64
	// Data and Residual are the root mean squares of X and X−M over those cells.
	Data, Residual []float64
	// Leverage is as [Model.Leverage] gives it.
	Leverage []float64
}

const (
	// visitBlock is about how many cells are predicted at a time.
	visitBlock = 1 << 18
	// maxVisits bounds the cells of a sparse tensor that are visited one by one.
	maxVisits = 1 << 30
)

// SliceFits compares the model with the data that it was fitted to, given in
// its own units, and returns one SliceFit for each mode.
//
// The zeros of sparse data are summed in closed form, which resolves residuals
// down to 1e-7 of the data. A link or offsets rule that out, and then a tensor
// of over 2³⁰ cells is refused.
func (m *Model) SliceFits(ctx context.Context, x tensor.Tensor) ([]SliceFit, error) {
	if err := m.checkCopy(); err != nil {
		return nil, err
	}
	x, err := m.InOrder(x)
	if err != nil {
		return nil, err
	}
	x, _, err = m.Preprocessing.Apply(x, SameSamples)
	if err != nil {
		return nil, err
	}
	fitted := *m.Expected()
	fitted.Preprocessing = nil
	unit := cmp.Or(x.Norm(), 1)
	x, split := distributed.Local(x)
	if split != nil {
		fitted.keepSlices(split.Mode, split.First, x.Shape()[split.Mode])
	}
	sums := newSliceSums(x.Shape(), unit)
	switch x := x.(type) {
	case *tensor.Dense:
		err = sums.addDense(ctx, &fitted, x)
	case *tensor.Observed:
		err = sums.addListed(&fitted, x.Cells(), false)
	case *tensor.Sparse:
		err = sums.addSparse(ctx, &fitted, x)
	}
	if split.All().Any(err != nil) {
		return nil, cmp.Or(err, group.ErrElsewhere)
	}
	for mode := range sums.fits {
		fit := &sums.fits[mode]
		for _, own := range []*[]float64{&fit.Count, &fit.Data, &fit.Residual} {
			*own = linalg.SliceTotals(split, mode, *own)
		}
		for i, n := range fit.Count {
			unit := sums.unit * min(n, 1) / math.Sqrt(max(n, 1))
			fit.Data[i] = unit * math.Sqrt(fit.Data[i])
			fit.Residual[i] = unit * math.Sqrt(max(0, fit.Residual[i]))
		}
		fit.Leverage, _ = m.Leverage(mode) // the mode exists
	}
	return sums.fits, ctx.Err()
}

// keepSlices makes m predict only some consecutive slices of a mode. It does not change
// what m held.
func (m *Model) keepSlices(mode, first, count int) {
	m.Factors = slices.Clone(m.Factors)
	m.Factors[mode] = linalg.Gonum(linalg.View(m.Factors[mode]).RowRange(first, first+count))
	if mode < len(m.Offsets) && len(m.Offsets[mode]) > 0 {
		m.Offsets = slices.Clone(m.Offsets)
		m.Offsets[mode] = m.Offsets[mode][first : first+count]
	}
}

// sliceSums gathers sums of squares, in a unit that keeps them in range.
type sliceSums struct {
	fits []SliceFit
	unit float64
}

func newSliceSums(shape []int, unit float64) *sliceSums {
	s := &sliceSums{unit: unit}
	for _, size := range shape {
		s.fits = append(s.fits,
			SliceFit{Count: make([]float64, size), Data: make([]float64, size), Residual: make([]float64, size)})
	}
	return s
}

// terms is what some cells add to the sums of a slice that holds them.
type terms struct{ count, data, residual float64 }

func (s *sliceSums) termsOf(value, predicted float64) terms {
	if math.IsNaN(value) {
		return terms{}
	}
	x, r := value/s.unit, (value-predicted)/s.unit
	return terms{1, x * x, r * r}
}

func (s *sliceSums) add(mode, i int, t terms) {
	fit := &s.fits[mode]
	fit.Count[i] += t.count
	fit.Data[i] += t.data
	fit.Residual[i] += t.residual
}

// addDense visits the cells of x: those of a stream in their own order, if the model allows.
func (s *sliceSums) addDense(ctx context.Context, m *Model, x *tensor.Dense) error {
	filler := m.newFiller()
	if cells := x.Storage(); cells.Stream != nil && cells.ColumnMajor {
		if reversed, ok := filler.reverse(); ok {
			slices.Reverse(s.fits)
			defer slices.Reverse(s.fits)
			return s.addAll(ctx, reversed, linalg.Values{Stream: cells.Stream}.Read)
		}
	}
	return s.addAll(ctx, filler, x.CopyValues)
}

// addAll visits every cell. Read gives the data from a position on.
func (s *sliceSums) addAll(ctx context.Context, filler filler, read func(block []float64, first int)) error {
	shape, last := filler.shape, len(filler.shape)-1
	size, fibres := shape[last], int(tensor.Size(shape[:last]))
	step := min(fibres, max(1, visitBlock/size))
	data := make([]float64, step*size)
	predicted := make([]float64, step*size)
	index := make([]int, last)
	for first := 0; first < fibres && ctx.Err() == nil; first += step {
		n := min(step, fibres-first)
		read(data[:n*size], first*size)
		filler.fill(first, predicted[:n*size])
		for k := range n {
			var fibre terms
			for i := range size {
				t := s.termsOf(data[k*size+i], predicted[k*size+i])
				s.add(last, i, t)
				fibre = terms{fibre.count + t.count, fibre.data + t.data, fibre.residual + t.residual}
			}
			for mode, i := range tensor.Unravel(index, shape[:last], first+k) {
				s.add(mode, i, fibre)
			}
		}
	}
	return ctx.Err()
}

// addListed visits some cells, which may have been counted as zeros already.
func (s *sliceSums) addListed(m *Model, cells tensor.Cells, counted bool) error {
	predicted, err := m.Predict(cells)
	if err != nil {
		return err
	}
	for e, value := range cells.Values {
		t := s.termsOf(value, predicted[e])
		if counted {
			t.count--
			t.residual -= s.termsOf(0, predicted[e]).residual
		}
		for mode, index := range cells.Index {
			s.add(mode, int(index[e]), t)
		}
	}
	return nil
}

func (s *sliceSums) addSparse(ctx context.Context, m *Model, x *tensor.Sparse) error {
	if m.finisher() != nil {
		if cells := tensor.Size(x.Shape()); cells > maxVisits {
			return fmt.Errorf("the residuals of a model with a link or offsets need a visit to each of %.3g cells, "+
				"and the limit is %.3g", cells, float64(maxVisits))
		}
		return s.addAll(ctx, m.newFiller(), scatterer(x))
	}
	unit := m.normalized()
	unit.divide(s.unit)
	for mode := range s.fits {
		for i, energy := range unit.sliceEnergies(mode) {
			s.add(mode, i, terms{count: fibreCount(x.Shape(), mode), residual: energy})
		}
	}
	return s.addListed(m, x.Cells(), true)
}

// scatterer returns a function that spells out consecutive blocks of x.
func scatterer(x *tensor.Sparse) func(block []float64, first int) {
	cells, e := x.Cells(), 0
	return func(block []float64, first int) {
		clear(block)
		for ; e < cells.Len(); e++ {
			position := 0
			for mode, size := range x.Shape() {
				position = position*size + int(cells.Index[mode][e])
			}
			if position >= first+len(block) {
				return
			}
			block[position-first] = cells.Values[e]
		}
	}
}
