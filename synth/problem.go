// Package synth simulates tensors whose true model is known: test problems and
// starts like those of Tensor Toolbox's create_problem, create_guess and
// sptenrand, and a few named examples. The same seed gives the same result.
package synth

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// NoNoise is the [Options.Noise] that makes the data equal to the model.
const NoNoise = -1

// The defaults of a problem.
const (
	DefaultRank  = 2
	DefaultNoise = 0.1
)

// DefaultShape returns the shape of a problem that is given none.
func DefaultShape() []int { return []int{100, 100, 100} }

// Options describes a problem. The zero value is a 100×100×100 tensor of CP rank
// 2 with 10% noise.
type Options struct {
	// Kind is [model.CP], by default, or [model.Tucker].
	Kind  model.Kind
	Shape []int
	// Ranks holds one rank, or for Tucker one for each mode.
	Ranks []int
	// Factors is [Normal] by default, and [Uniform] for events.
	Factors Generator
	// Weights, for CP, is [Uniform] by default, and Core, for Tucker, [Normal].
	Weights, Core Generator
	// Collinearity, if above 0, is the cosine between any two columns of a factor.
	Collinearity float64
	// Truth is a model to draw data from, in place of all of the above.
	Truth *model.Model

	// Noise is ‖X−M‖/‖M‖ over the known cells: 0.1 by default, or [NoNoise].
	Noise float64
	// Missing is the share of cells to leave out. No slice is left empty.
	Missing float64
	// Observed lists the known cells in a [tensor.Observed], so that the whole
	// tensor need not fit in memory. Otherwise missing cells are NaN.
	Observed bool
	// Events, if above 0, makes a [tensor.Sparse] of counts from that many events,
	// or from that share of the cells if below 1. The model must be nonnegative
	// CP, and is rescaled to the expected counts. Noise does not apply.
	Events float64

	Seed uint64
}

// A Problem is simulated data with the model that it was drawn from.
type Problem struct {
	Data tensor.Tensor
	// Truth is in the standard form of [model.Model.Arrange].
	Truth *model.Model
	// Description says what a named example stands for.
	Description string
}

// Create simulates a problem.
func Create(o Options) (*Problem, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	rng := newRand(o.Seed, problemStream)
	truth, err := o.plant(rng)
	if err != nil {
		return nil, err
	}
	var data tensor.Tensor
	if o.Events > 0 {
		data, err = drawEvents(rng, truth, countOf(o.Events, truth.Shape()))
	} else {
		data, err = o.measure(rng, truth)
	}
	if err != nil {
		return nil, err
	}
	copy(data.Axes(), truth.Axes)
	truth.Arrange(nil)
	return &Problem{Data: data, Truth: truth}, nil
}

func (o Options) check() error {
	switch {
	case o.Noise != NoNoise && !within(o.Noise, math.Inf(1)):
		return fmt.Errorf("the noise must be 0 or more, not %g", o.Noise)
	case !within(o.Missing, 1):
		return fmt.Errorf("the missing share must be from 0 to below 1, not %g", o.Missing)
	case !within(o.Collinearity, 1):
		return fmt.Errorf("the collinearity must be from 0 to below 1, not %g", o.Collinearity)
	case !within(o.Events, math.Inf(1)):
		return fmt.Errorf("the number of events must be 0 or more, not %g", o.Events)
	case o.Events > 0 && (o.Missing > 0 || o.Observed):
		return errors.New("counted events have no missing cells: ask for one or the other")
	case o.Collinearity > 0 && (o.Events > 0 || o.Factors == Uniform || o.Factors == Stochastic):
		return errors.New("factors of a chosen collinearity cannot also be nonnegative")
	}
	return nil
}

// within reports whether 0 ≤ v < limit, which NaN is not.
func within(v, limit float64) bool { return v >= 0 && v < limit }

// plant returns the true model.
func (o Options) plant(rng *rand.Rand) (*model.Model, error) {
	if o.Truth != nil {
		truth := o.Truth.Clone()
		truth.Forget()
		return truth, truth.Validate()
	}
	if len(o.Shape) == 0 {
		o.Shape = DefaultShape()
	}
	if len(o.Ranks) == 0 {
		o.Ranks = []int{DefaultRank}
	}
	switch {
	case o.Events > 0:
		o.Factors = cmp.Or(o.Factors, Uniform)
	case o.Collinearity > 0 && cmp.Or(o.Factors, Normal) == Normal:
		o.Factors = Orthogonal
	}
	m, err := randomModel(rng, o.Kind, o.Shape, o.Ranks, cmp.Or(o.Factors, Normal))
	if err != nil {
		return nil, err
	}
	if o.Collinearity > 0 {
		for _, f := range m.Factors {
			correlate(f, o.Collinearity)
		}
	}
	if m.Kind.HasCore() {
		return m, cmp.Or(o.Core, Normal).fill(rng, m.Core.Values(), 1)
	}
	return m, cmp.Or(o.Weights, Uniform).fill(rng, m.Weights, 1)
}

// measure returns the model's values at the cells that are kept, with noise.
func (o Options) measure(rng *rand.Rand, truth *model.Model) (tensor.Tensor, error) {
	noise := max(0, cmp.Or(o.Noise, DefaultNoise))
	if o.Missing == 0 && !o.Observed {
		x, err := truth.Dense()
		if err != nil {
			return nil, err
		}
		addNoise(rng, x.Values(), noise)
		return x, nil
	}
	shape := truth.Shape()
	cells, err := coveringCells(rng, shape, shareOf(1-o.Missing, shape))
	if err != nil {
		return nil, err
	}
	cells.Values, err = truth.Predict(cells)
	if err != nil {
		return nil, err
	}
	addNoise(rng, cells.Values, noise)
	x, err := tensor.AdoptObserved(shape, cells)
	if err != nil || o.Observed {
		return x, err
	}
	return tensor.ToDense(x)
}

// addNoise adds Gaussian noise whose norm is exactly level times the values'. It
// draws the noise twice, first for its norm, so as not to store it.
func addNoise(rng *rand.Rand, values []float64, level float64) {
	if level == 0 {
		return
	}
	seed, sum := rng.Uint64(), 0.0
	noise := newRand(seed, problemStream)
	for range values {
		e := noise.NormFloat64()
		sum += e * e
	}
	scale := level * linalg.Norm(nil, values) / math.Sqrt(sum)
	noise = newRand(seed, problemStream)
	for k := range values {
		values[k] += scale * noise.NormFloat64()
	}
}
