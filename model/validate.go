package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/tensor"
)

// Validate returns an error unless the model's parts are finite and agree with
// each other. The other methods rely on that, so call it on a model that was
// read from a file or put together by hand. For a model of an unknown kind they
// return an error or, if they have none to return, give NaN or change nothing.
func (m *Model) Validate() error {
	if err := m.exists(); err != nil {
		return err
	}
	checks := []func() error{
		m.checkFactors, m.checkKind, m.checkAxes, m.checkOffsets, m.checkBounds, m.checkDraws, m.checkSeen,
		m.checkBands, m.checkOverrides,
	}
	for _, check := range checks {
		if err := check(); err != nil {
			return err
		}
	}
	if _, ok := links[m.Link]; !ok {
		return fmt.Errorf("the model has the unknown link %q", m.Link)
	}
	if !slices.Contains([]IndexBase{"", FromZero, FromOne}, m.IndexBase) {
		return fmt.Errorf("the model's index base is %q, not 0 or 1", m.IndexBase)
	}
	return m.Preprocessing.check(m.Shape())
}

// exists is as much of Validate as a call needs that must cost nothing.
func (m *Model) exists() error {
	if m == nil || len(m.Factors) == 0 {
		return errors.New("there is no model")
	}
	return m.Kind.Check()
}

// checkData returns an error unless x is a tensor of the model's shape.
func (m *Model) checkData(x tensor.Tensor) error {
	if err := cmp.Or(m.exists(), tensor.Check(x)); err != nil {
		return err
	}
	if !slices.Equal(x.Shape(), m.Shape()) {
		return fmt.Errorf("the data is %s, but the model is %s",
			tensor.FormatShape(x.Shape()), tensor.FormatShape(m.Shape()))
	}
	return nil
}

func (m *Model) checkFactors() error {
	if order := len(m.Factors); order < 2 || order > tensor.MaxOrder {
		return fmt.Errorf("a model has 2 to %d modes, not %d", tensor.MaxOrder, order)
	}
	for mode, f := range m.Factors {
		if f == nil || f.IsEmpty() {
			return fmt.Errorf("mode %d has no factor", mode+1)
		}
		size, rank := f.Dims()
		if rank > MaxRank {
			return fmt.Errorf("mode %d has %d components, above the limit of %d", mode+1, rank, MaxRank)
		}
		for i := range size {
			if !numbers.AllFinite(f.RawRowView(i)) {
				return fmt.Errorf("row %d of the factor of mode %d is not finite", i+1, mode+1)
			}
		}
	}
	return tensor.CheckShape(m.Shape())
}

func (m *Model) checkKind() error {
	if m.Profiles != nil && m.Kind != PARAFAC2 {
		return fmt.Errorf("a model of the kind %s has no profiles", m.Kind)
	}
	rules, _ := m.Kind.rules()
	return rules.validate(m)
}

func (m *Model) checkAxes() error {
	if len(m.Axes) != len(m.Factors) {
		return fmt.Errorf("the model has %d axes for %d modes", len(m.Axes), len(m.Factors))
	}
	for mode, size := range m.Shape() {
		if err := m.Axes[mode].Check(size); err != nil {
			return fmt.Errorf("mode %d: %w", mode+1, err)
		}
	}
	return nil
}

func (m *Model) checkOffsets() error {
	if !numbers.Finite(m.Mean) {
		return errors.New("the model's mean is not finite")
	}
	shape := m.Shape()
	if len(m.Offsets) != 0 && len(m.Offsets) != len(shape) {
		return fmt.Errorf("the model has offsets for %d modes, not %d", len(m.Offsets), len(shape))
	}
	for mode, offsets := range m.Offsets {
		if len(offsets) != 0 && len(offsets) != shape[mode] || !numbers.AllFinite(offsets) {
			return fmt.Errorf("mode %d needs %d finite offsets, or none", mode+1, shape[mode])
		}
	}
	return nil
}
