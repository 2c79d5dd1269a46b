package fitting

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// What a fit is given besides its data meets the data by [tensor.Align]. This file
// says what follows for a start, a resumed model and weights.

// align puts the start and the weights in the order of the coupled data.
func (j *Job) align() error {
	x := j.Coupling.Tensor
	weights, warnings, err := AlignWeights(j.Weights, x)
	if err != nil {
		return err
	}
	j.Weights = weights
	j.Warnings = append(j.Warnings, warnings...)
	return j.alignStart(x)
}

// AlignWeights returns weights, which may be nil, in the order of x's slices. Those
// that they lack have no weight, which the warnings say.
func AlignWeights(weights, x tensor.Tensor) (_ tensor.Tensor, warnings []string, err error) {
	if weights == nil {
		return nil, nil, nil
	}
	if err := tensor.Check(weights); err != nil {
		return nil, nil, Blame("weights", err)
	}
	if distributed.Group(weights) != nil || len(weights.Shape()) != len(x.Shape()) {
		return weights, nil, nil
	}
	for mode, axis := range x.Axes() {
		own, name := weights.Axes()[mode], ModeName(x.Axes(), mode)
		if !own.Keyed() || !axis.Keyed() {
			continue
		}
		a, err := tensor.Align(own, weights.Shape()[mode], axis, x.Shape()[mode])
		if err != nil {
			return nil, nil, Refuse("weights", "%s: %v", name, err)
		}
		if a.Same() {
			continue
		}
		lacking := a.Lacking()
		if len(lacking) == len(a.Sources) {
			return nil, nil, Refuse("weights", "they have none of the labels of %s, such as %q", name, axis.Label(0))
		}
		if len(lacking) > 0 {
			warnings = append(warnings,
				fmt.Sprintf("there are no weights for %s of %s, which are left out", Labels(axis, lacking), name))
		}
		weights, err = a.Move(weights, mode, axis)
		if err != nil {
			return nil, nil, Blame("weights", err)
		}
	}
	return weights, warnings, nil
}

// alignStart gives the start's factors the rows of x. Labels that are new begin
// from the mean row, and their modes are updated first, which folds them in.
func (j *Job) alignStart(x tensor.Tensor) error {
	given, order := j.Start, len(x.Shape())
	if given == nil || len(given.Factors) != order {
		return nil
	}
	start := &model.Model{
		Kind:    given.Kind,
		Weights: given.Weights,
		Core:    given.Core,
		Mean:    given.Mean,
		Link:    given.Link,
		Factors: slices.Clone(given.Factors),
		Offsets: slices.Clone(given.Offsets),
		Axes:    slices.Clone(x.Axes()),
	}
	var grown []int
	for mode, factor := range given.Factors {
		a, moves, err := alignRows(given, mode, x)
		if err != nil {
			return Refuse("init", "%s: %v", ModeName(x.Axes(), mode), err)
		}
		if !moves {
			continue
		}
		j.Start = start
		if err := j.noteNewLabels(a, x.Axes(), mode); err != nil {
			return err
		}
		lacking := a.Lacking()
		if len(lacking) > 0 {
			grown = append(grown, mode)
		}
		start.Factors[mode] = nil
		if len(lacking) < len(a.Sources) {
			start.Factors[mode] = a.Rows(factor)
			FillRows(start.Factors[mode], lacking)
		}
		if mode < len(start.Offsets) && len(start.Offsets[mode]) == len(a.Places) {
			start.Offsets[mode] = a.Rows(mat.NewDense(len(a.Places), 1, start.Offsets[mode])).RawMatrix().Data
		}
	}
	if len(grown) == 0 {
		return nil
	}
	if !slices.ContainsFunc(start.Factors, func(f *mat.Dense) bool { return f != nil }) {
		return Refuse("init", "the start has none of the data's labels")
	}
	if len(j.Order) == 0 {
		j.Order = SweepOrder(grown, nil, order)
	}
	return nil
}

// alignRows matches the rows of a model's factor, which may be nil, to a mode of x,
// and reports whether they must move. Sizes that differ by position are left for
// [CheckStart] to refuse, but for listed data, whose indices name things and may have grown.
func alignRows(m *model.Model, mode int, x tensor.Tensor) (a tensor.Alignment, moves bool, err error) {
	if m.Factors[mode] == nil || m.Factors[mode].IsEmpty() {
		return a, false, nil
	}
	rows, _ := m.Factors[mode].Dims()
	own := m.Axis(mode)
	axis := x.Axes()[mode]
	size := x.Shape()[mode]
	listed := !distributed.Is[*tensor.Dense](x)
	grows := listed && rows < size && !own.Keyed() && !axis.Keyed()
	if !grows && (!own.Keyed() || !axis.Keyed()) {
		return a, false, nil
	}
	a, err = tensor.Align(own, rows, axis, size)
	return a, err == nil && !a.Same() && (grows || a.By != tensor.ByPosition), err
}

// noteNewLabels warns of what the start's factor for a mode does not have, or
// refuses it if the mode is fixed.
func (j *Job) noteNewLabels(a tensor.Alignment, axes []tensor.Axis, mode int) error {
	name := ModeName(axes, mode)
	lacking := a.Lacking()
	if a.Interpolated() > 0 {
		j.Warnings = append(j.Warnings, fmt.Sprintf("the start has %s on another grid, and is interpolated at %s",
			name, spell.Count(a.Interpolated(), "point")))
	}
	switch {
	case len(lacking) == 0:
	case j.Fixes(mode):
		return Refuse("fix", "the start has no row for %s of %s: leave those out, or leave the mode free",
			Labels(axes[mode], lacking), name)
	default:
		j.Warnings = append(j.Warnings, fmt.Sprintf("the start lacks %s of %s, which the fit folds in: %s",
			spell.Count(len(lacking), "label"), name, Labels(axes[mode], lacking)))
	}
	return nil
}

// checkResumedLabels refuses to continue a model whose slices are not those of the
// data, in its order. The data's norm cannot tell.
func checkResumedLabels(m *model.Model, x tensor.Tensor) error {
	if m == nil {
		return nil
	}
	for mode := range m.Factors {
		if _, moves, err := alignRows(m, mode, x); moves || err != nil {
			return Refuse("resume",
				"the model was fitted to other data: the labels of %s differ; start from it by `init`",
				ModeName(x.Axes(), mode))
		}
	}
	return nil
}
