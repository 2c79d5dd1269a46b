package fitting

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/tensor"
)

// weigh lists the cells that have both a value and a weight.
func (d *Data) weigh(weights tensor.Tensor, split *group.Split) error {
	if err := checkWeightsShape(weights, d.Tensor); err != nil {
		return err
	}
	d.WeightUnit = 0
	for k, w := range weights.Values() {
		if w < 0 || math.IsInf(w, 0) {
			return fmt.Errorf("the weight at %s is %v, but must be finite, and 0 or more",
				distributed.Position(weights, split, k), w)
		}
		if w > d.WeightUnit {
			d.WeightUnit = w
		}
	}
	d.WeightUnit = split.All().Max([]float64{d.WeightUnit})[0]
	if d.WeightUnit == 0 {
		return errors.New("none is above 0")
	}
	_, observed := d.Tensor.(*tensor.Observed)
	if _, dense := weights.(*tensor.Dense); dense && !observed {
		return d.weighDense(weights.Values())
	}
	if d.weighsEveryCell(weights) {
		d.Weights = weights.Values()
		if d.WeightUnit != 1 {
			d.Weights = slices.Clone(d.Weights)
			for k := range d.Weights {
				d.Weights[k] /= d.WeightUnit
			}
		}
		return nil
	}
	source := weights
	if observed {
		source = d.Tensor
	}
	cells := tensor.Cells{Index: make([][]int32, len(d.Shape()))}
	d.Weights = []float64{}
	for index := range source.All() {
		if v, w := d.At(index...), weights.At(index...)/d.WeightUnit; w > 0 && !math.IsNaN(v) {
			cells.Append(index, v)
			d.Weights = append(d.Weights, w)
		}
	}
	x, err := tensor.AdoptObserved(d.Shape(), cells)
	if err == nil {
		copy(x.Axes(), d.Axes())
		d.Tensor = x
	}
	return err
}

// weighsEveryCell reports whether weights list just the observed cells, and leave
// none out, so that the data needs no copy.
func (d *Data) weighsEveryCell(weights tensor.Tensor) bool {
	x, observed := d.Tensor.(*tensor.Observed)
	w, listed := weights.(*tensor.Observed)
	return observed && listed && slices.EqualFunc(x.Cells().Index, w.Cells().Index, slices.Equal) &&
		!slices.ContainsFunc(w.Values(), func(v float64) bool { return !(v/d.WeightUnit > 0) })
}

func (d *Data) weighDense(weights []float64) error {
	x, err := tensor.ToDense(d.Tensor)
	err = cmp.Or(err, memory.Check("weighted data", 16*float64(len(weights))))
	if err != nil {
		return err
	}
	values := slices.Clone(x.Values())
	d.Weights = make([]float64, len(values))
	for k, w := range weights {
		w /= d.WeightUnit
		if w > 0 && !math.IsNaN(values[k]) {
			d.Weights[k] = w
		} else {
			values[k] = math.NaN()
		}
	}
	d.Tensor, err = tensor.WithValues(x, values)
	return err
}

func checkWeightsShape(weights, x tensor.Tensor) error {
	if !slices.Equal(weights.Shape(), x.Shape()) {
		return fmt.Errorf("they are %s, but the data is %s",
			tensor.FormatShape(weights.Shape()), tensor.FormatShape(x.Shape()))
	}
	return nil
}
