package fitting

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Samples are new slices along one of a model's modes, made ready to be projected.
type Samples struct {
	// Data has the model's slices in the other modes, and is preprocessed as the
	// model's data was. Weights, if there are any, has the same slices.
	Data, Weights tensor.Tensor
	Warnings      []string

	model *model.Model
	mode  int
	// preprocessing undoes what was done to Data.
	preprocessing *model.Preprocessing
}

// NewSamples matches x, and weights that may be nil, to a model in all modes but
// one, which they may lack if x is one sample. What the model does not have is left out.
func NewSamples(m *model.Model, x, weights tensor.Tensor, mode int) (_ *Samples, err error) {
	if err := cmp.Or(m.Validate(), tensor.Check(x)); err != nil {
		return nil, err
	}
	if err := tensor.CheckMode(mode, len(m.Factors)); err != nil {
		return nil, Blame("mode", err)
	}
	s := &Samples{model: m, mode: mode}
	s.Data, err = s.withSampleMode(x)
	if err != nil {
		return nil, err
	}
	if len(s.Data.Shape()) != len(m.Factors) {
		return nil, s.mismatch(x)
	}
	if err := s.takeWeights(weights); err != nil {
		return nil, err
	}
	for other := range m.Factors {
		if other == mode {
			continue
		}
		if err := s.match(other, x); err != nil {
			return nil, err
		}
	}
	s.Data, s.preprocessing, err = m.Preprocessing.Apply(s.Data, mode)
	return s, err
}

func (s *Samples) mismatch(x tensor.Tensor) error {
	return fmt.Errorf("the data is %s, but must match the model's %s in all but %s",
		tensor.FormatShape(x.Shape()), tensor.FormatShape(s.model.Shape()), ModeName(s.model.Axes, s.mode))
}

// withSampleMode gives a single sample the mode that it lacks.
func (s *Samples) withSampleMode(x tensor.Tensor) (tensor.Tensor, error) {
	if len(x.Shape()) != len(s.model.Factors)-1 {
		return x, nil
	}
	return WithSampleMode(x, s.mode)
}

// WithSampleMode returns a single sample as data in which that mode has size 1.
func WithSampleMode(x tensor.Tensor, mode int) (tensor.Tensor, error) {
	y, err := tensor.Reshape(x, slices.Insert(slices.Clone(x.Shape()), mode, 1)...)
	if err != nil {
		return nil, err
	}
	copy(y.Axes(), slices.Insert(slices.Clone(x.Axes()), mode, tensor.Axis{}))
	return y, nil
}

// takeWeights puts the weights in the order of the samples as they were given.
func (s *Samples) takeWeights(weights tensor.Tensor) (err error) {
	if weights == nil {
		return nil
	}
	if err := tensor.Check(weights); err != nil {
		return Blame("weights", err)
	}
	weights, err = s.withSampleMode(weights)
	if err != nil {
		return Blame("weights", err)
	}
	s.Weights, s.Warnings, err = AlignWeights(weights, s.Data)
	if err != nil {
		return err
	}
	return Blame("weights", checkWeightsShape(s.Weights, s.Data))
}

// match gives the samples the model's slices in one mode. given is the data as it came.
func (s *Samples) match(mode int, given tensor.Tensor) error {
	own, size := s.Data.Axes()[mode], s.Data.Shape()[mode]
	axis := s.model.Axes[mode]
	want := s.model.Shape()[mode]
	name := ModeName(s.model.Axes, mode)
	a, err := tensor.Align(own, size, axis, want)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	case a.Same():
		return nil
	case a.By == tensor.ByPosition:
		return s.mismatch(given)
	case len(a.Lacking()) == want:
		return fmt.Errorf("the model has none of the data's labels in %s, such as %q", name, own.Label(0))
	}
	if a.Interpolated() > 0 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("the data has %s on another grid, and is interpolated at %s",
			name, spell.Count(a.Interpolated(), "point")))
	}
	if unused := a.Unused(); len(unused) > 0 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("left out %s of %s that the model lacks: %s",
			spell.Count(len(unused), "label"), name, Labels(own, unused)))
	}
	s.Data, err = a.Move(s.Data, mode, axis)
	if err != nil || s.Weights == nil {
		return err
	}
	s.Weights, err = a.Move(s.Weights, mode, axis)
	return Blame("weights", err)
}

// Options returns those of a fit that finds the samples' scores, with the model's other factors
// held fixed. Of the given ones, it keeps only those that control the run.
func (s *Samples) Options(given Options) Options {
	start := &model.Model{Kind: model.CP, Factors: slices.Clone(s.model.Factors)}
	start.Factors[s.mode] = nil
	if s.model.Kind.HasCore() {
		start.Kind = s.model.Kind
		start.Core = s.model.Core
	} else {
		start.Weights = s.model.Weights
		start.Offsets = s.model.Offsets
	}
	return Options{
		Start:    start,
		Fix:      numbers.BelowExcept(len(start.Factors), s.mode),
		Weights:  s.Weights,
		Tol:      given.Tol,
		MaxIter:  given.MaxIter,
		Threads:  given.Threads,
		Progress: given.Progress,
	}
}

// Model returns the model of the samples, from the fit that found their scores.
func (s *Samples) Model(fitted *model.Model) *model.Model {
	m := s.model.Clone()
	axis := s.Data.Axes()[s.mode]
	axis.Name = cmp.Or(axis.Name, m.Axes[s.mode].Name)
	m.Factors[s.mode], m.Axes[s.mode] = fitted.Factors[s.mode], axis
	m.Preprocessing = s.preprocessing
	m.Run = fitted.Run
	m.Sides, m.Draws, m.Bands = nil, nil, nil
	m.Forget()
	return m
}

// ZeroModel returns the model of samples that are all zeros, which no fit takes. It is nil
// for any other samples, and for a model whose values are not zero where its scores are.
func (s *Samples) ZeroModel() *model.Model {
	m := s.model
	if m.Link != model.Identity || m.Mean != 0 || len(m.Offsets) > 0 {
		return nil
	}
	if k, _ := tensor.FirstWhere(s.Data, func(v float64) bool { return math.Abs(v) > 0 }); k >= 0 {
		return nil
	}
	if s.Data.Missing() == tensor.Size(s.Data.Shape()) {
		return nil
	}
	zero := &model.Model{
		Factors: make([]*mat.Dense, len(m.Factors)),
		Run:     &model.Run{Loss: "gaussian", Stop: model.Converged},
	}
	if m.Run != nil {
		zero.Run.Loss, zero.Run.Method = m.Run.Loss, m.Run.Method
	}
	zero.Factors[s.mode] = mat.NewDense(s.Data.Shape()[s.mode], m.Ranks()[s.mode], nil)
	return s.Model(zero)
}

// OnModelSlices returns x with the model's slices in every mode, and warnings of what
// that leaves out.
func OnModelSlices(m *model.Model, x tensor.Tensor) (_ tensor.Tensor, warnings []string, err error) {
	s := &Samples{model: m, Data: x}
	for mode, axis := range x.Axes() {
		if !axis.Keyed() || !m.Axis(mode).Keyed() {
			continue
		}
		if err := s.match(mode, x); err != nil {
			return nil, nil, err
		}
	}
	return s.Data, s.Warnings, nil
}
