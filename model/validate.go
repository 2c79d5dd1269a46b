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
// read from a file or put together by hand.
func (m *Model) Validate() error {
	if err := m.exists(); err != nil {
		return err
	}
	for _, check := range []func() error{m.checkFactors, m.checkKind, m.checkAxes, m.checkOffsets, m.checkDraws, m.checkSeen} {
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
	return nil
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
	switch m.Kind {
	case Tucker:
		return m.checkCore()
	case NMF:
		if len(m.Factors) != 2 {
			return fmt.Errorf("an NMF model has 2 modes, not %d", len(m.Factors))
		}
		return m.checkWeights()
	case CP:
		return m.checkWeights()
	case ComplEx:
		return m.checkComplex()
	}
	return fmt.Errorf("the model is of the unknown kind %q", m.Kind)
}

func (m *Model) checkWeights() error {
	for mode, rank := range m.Ranks() {
		if rank != len(m.Weights) {
			return fmt.Errorf("the factor of mode %d has %d columns, but there are %d weights",
				mode+1, rank, len(m.Weights))
		}
	}
	if !numbers.AllFinite(m.Weights) {
		return errors.New("the model's weights are not finite")
	}
	return nil
}

func (m *Model) checkCore() error {
	switch {
	case m.Core == nil:
		return errors.New("the Tucker model has no core")
	case !slices.Equal(m.Core.Shape(), m.Ranks()):
		return fmt.Errorf("the core is %s, but the factors have %s columns",
			tensor.FormatShape(m.Core.Shape()), tensor.FormatShape(m.Ranks()))
	case !numbers.AllFinite(m.Core.Values()):
		return errors.New("the model's core is not finite")
	}
	return nil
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
