package polyad

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// loadFitted reads the data of a model, in the model's order.
func (s *session) loadFitted(source Source, m *model.Model, reading Reading) (tensor.Tensor, error) {
	if err := reading.inherit(source, m.Treatment()); err != nil {
		return nil, err
	}
	r := reader{Reading: reading, filteredFor: m}
	narrowed := r.Exclude != nil || r.MinCells != nil
	if !narrowed { // or else the file has more slices than the model
		r.like = m
		r.Axis = nil
	}
	x, err := s.loadWithoutNewLabels(source, r)
	if err != nil {
		return nil, err
	}
	if !slices.Equal(x.Shape(), m.Shape()) {
		return nil, fmt.Errorf("%s is %s, but the model is %s",
			source, tensor.FormatShape(x.Shape()), tensor.FormatShape(m.Shape()))
	}
	for mode, axis := range x.Axes() {
		own := m.Axes[mode].Labels
		if narrowed && own != nil && axis.Labels != nil && !slices.Equal(own, axis.Labels) {
			return nil, fmt.Errorf("after `exclude`, %s of %s has other labels than the model",
				modeName(m.Axes, mode), source)
		}
	}
	return x, s.checkSameData(source, x, m)
}

// loadWithoutNewLabels reads data that may have grown since its model was fitted. The
// labels that the model lacks are left out, with a warning.
func (s *session) loadWithoutNewLabels(source Source, r reader) (tensor.Tensor, error) {
	d, refusal := s.loadTensor(source, r)
	if refusal == nil {
		return d.Tensor, nil
	}
	if r.like == nil {
		return nil, refusal
	}
	for mode, axis := range r.like.Axes {
		if len(axis.Labels) > 0 {
			r.freeModes = append(r.freeModes, mode)
		}
	}
	d, err := s.loadTensor(source, r)
	if err != nil {
		return nil, refusal
	}
	x, warnings, err := fitting.OnModelSlices(r.like, d.Tensor)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	s.warn(warnings...)
	return x, nil
}

// checkSameData warns if x cannot be the data that the model was fitted to.
func (s *session) checkSameData(source Source, x tensor.Tensor, m *model.Model) error {
	x, _, err := m.Preprocessing.Apply(x, model.SameSamples)
	if err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	if m.Run == nil || !(m.Run.DataNorm > 0) || m.Treatment().Hidden != "" || m.Run.Continued != nil {
		return nil
	}
	if norm := x.Norm(); math.Abs(norm/m.Run.DataNorm-1) > 1e-6 {
		s.warnf("%s has norm %.6g, but the model was fitted to data of norm %.6g", source, norm, m.Run.DataNorm)
	}
	return nil
}

// inherit takes the options that are not given from a run on a source of that name.
func (r *Reading) inherit(source Source, earlier model.Treatment) error {
	if filepath.Base(source.String()) != filepath.Base(earlier.Source) {
		return nil
	}
	for _, option := range optionsOf(r).all {
		if option.Given() {
			continue
		}
		for _, text := range earlier.Reading[option.Name] {
			if err := option.Set(text); err != nil {
				return fmt.Errorf("the model's record of `%s`: %w", option.Name, err)
			}
		}
	}
	return nil
}
