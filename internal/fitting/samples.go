package fitting

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// NewSamples checks that x holds new samples along one of a model's modes, which
// it may lack if it is one sample. It returns them preprocessed as the model's
// data was, and the preprocessing that undoes that.
func NewSamples(m *model.Model, x tensor.Tensor, mode int) (tensor.Tensor, *model.Preprocessing, error) {
	if err := cmp.Or(m.Validate(), tensor.Check(x)); err != nil {
		return nil, nil, err
	}
	if err := tensor.CheckMode(mode, len(m.Factors)); err != nil {
		return nil, nil, Blame("mode", err)
	}
	want, given := m.Shape(), x.Shape()
	want[mode] = 1
	if len(given) == len(want) {
		want[mode] = given[mode]
	} else if slices.Equal(slices.Insert(slices.Clone(given), min(mode, len(given)), 1), want) {
		var err error
		x, err = tensor.Reshape(x, want...)
		if err != nil {
			return nil, nil, err
		}
	}
	if !slices.Equal(x.Shape(), want) {
		return nil, nil, fmt.Errorf("the data is %s, but must match the model's %s in all but %s",
			tensor.FormatShape(given), tensor.FormatShape(m.Shape()), ModeName(m.Axes, mode))
	}
	return m.Preprocessing.Apply(x, mode)
}
