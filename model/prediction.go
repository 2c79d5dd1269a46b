package model

import (
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/tensor"
)

// Part returns the model's values, in the data's own units, in the slices that are listed
// for each mode. A mode that has no list is whole, so nil gives every cell.
//
// The tensor is over a [tensor.Stream]: its cells are worked out whenever they are read, so it
// can be saved even if it is larger than memory. The model must not change meanwhile.
func (m *Model) Part(indices [][]int) (*tensor.Dense, error) {
	if err := m.exists(); err != nil {
		return nil, err
	}
	shape := m.Shape()
	if len(indices) > len(shape) {
		return nil, fmt.Errorf("the model has %d modes, not %d", len(shape), len(indices))
	}
	kept, axes := make([][]int, len(shape)), make([]tensor.Axis, len(shape))
	copy(axes, m.Axes)
	for mode, listed := range indices {
		if listed == nil {
			continue
		}
		if len(listed) == 0 || slices.Min(listed) < 0 || slices.Max(listed) >= shape[mode] {
			return nil, fmt.Errorf("mode %d needs some of its %d slices, and has no others", mode+1, shape[mode])
		}
		kept[mode] = slices.Clone(listed)
		shape[mode] = len(listed)
		axes[mode] = axes[mode].Select(listed)
	}
	if cells := tensor.Size(shape); cells > mostPredicted {
		return nil, memory.Check("a dense "+tensor.FormatShape(shape)+" tensor", 8*cells)
	}
	x, err := tensor.NewDenseOver(shape, tensor.Storage{Stream: prediction{m.Expected().newFillerOf(kept)}})
	if err != nil {
		return nil, err
	}
	copy(x.Axes(), axes)
	return x, nil
}

// mostPredicted is the most cells that a float64 counts exactly, and more than any memory holds.
const mostPredicted = 1 << 53

// A prediction is the stream of a filler's values.
type prediction struct{ filler }

func (p prediction) Len() int { return int(tensor.Size(p.shape)) }

func (p prediction) Read(dst []float64, first int) error {
	size := p.shape[len(p.shape)-1]
	for rest := dst; len(rest) > 0; {
		fibre, from := first/size, first%size
		count := len(rest) / size * size
		if from > 0 || count == 0 {
			count = min(len(rest), size-from)
			p.fillColumns(fibre, from, count, rest[:count])
		} else {
			p.fill(fibre, rest[:count])
		}
		rest = rest[count:]
		first += count
	}
	return checkPredictions(dst)
}

// Reversed returns the same values in column-major order, or nil if the kind has no quick way to them.
func (p prediction) Reversed() tensor.Stream {
	f, ok := p.reverse()
	if !ok {
		return nil
	}
	return prediction{f}
}

// reverse returns the filler that takes the modes in the opposite order, if there is one.
func (f filler) reverse() (_ filler, ok bool) {
	if !f.model.Kind.IsCP() && !f.model.Kind.HasCore() {
		return filler{}, false
	}
	order := numbers.Below(len(f.shape))
	slices.Reverse(order)
	m := &Model{Kind: f.model.Kind, Weights: f.model.Weights, Factors: numbers.Pick(f.model.Factors, order)}
	if m.Kind.HasCore() {
		core, err := tensor.Permute(f.model.Core, order...)
		if err != nil {
			return filler{}, false
		}
		m.Core = core
	}
	r := m.newFillerOf(numbers.Pick(f.kept, order))
	r.finish, r.reversed = f.finish, !f.reversed
	return r, true
}
