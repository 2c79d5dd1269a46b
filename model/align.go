package model

import (
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/tensor"
)

// Axis returns a mode's axis, which is empty if the model has none, or is nil.
func (m *Model) Axis(mode int) tensor.Axis {
	if m == nil || mode >= len(m.Axes) {
		return tensor.Axis{}
	}
	return m.Axes[mode]
}

// InOrder returns the model's own data with its slices in the model's order: x
// itself if they are. Slices are matched as [tensor.Align] does, and each must have
// a counterpart.
func (m *Model) InOrder(x tensor.Tensor) (tensor.Tensor, error) {
	if err := m.checkData(x); err != nil {
		return nil, err
	}
	for mode, size := range m.Shape() {
		own, theirs := m.Axis(mode), x.Axes()[mode]
		if !own.Keyed() || !theirs.Keyed() {
			continue
		}
		a, err := tensor.Align(theirs, size, own, size)
		if err != nil {
			return nil, fmt.Errorf("mode %d: %w", mode+1, err)
		}
		if i := slices.Index(a.Places, tensor.Unseen); i >= 0 {
			return nil, fmt.Errorf("mode %d of the data has %q, which the model lacks", mode+1, theirs.Label(i))
		}
		if !a.Same() {
			x, err = a.Move(x, mode, own)
			if err != nil {
				return nil, err
			}
		}
	}
	return x, nil
}

// alignFactor gives a mode's factor the rows of another model's mode. It does not
// change the matrix that m held.
func (m *Model) alignFactor(mode int, to *Model) error {
	size, want := m.Shape()[mode], to.Shape()[mode]
	a, err := tensor.Align(m.Axis(mode), size, to.Axis(mode), want)
	switch {
	case err != nil:
		return fmt.Errorf("mode %d: %w", mode+1, err)
	case size != want && a.By != tensor.ByCoordinate:
		return fmt.Errorf("mode %d has size %d in one model and %d in the other", mode+1, want, size)
	case len(a.Lacking()) > 0:
		return fmt.Errorf("mode %d: only the first model has the label %q", mode+1, to.Axis(mode).Label(a.Lacking()[0]))
	case !a.Same():
		m.Factors[mode] = a.Rows(m.Factors[mode])
	}
	return nil
}
