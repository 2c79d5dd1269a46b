package fitting

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
)

// Data is a tensor that has been checked, weighed, preprocessed and measured. If
// several processes share it, it is this one's slices, with measures of the whole.
type Data struct {
	tensor.Tensor
	Split         *group.Split
	Preprocessing *model.Preprocessing
	// Weights holds each listed cell's weight, as a share of the largest, which
	// is WeightUnit. It is nil if all are 1.
	Weights    []float64
	WeightUnit float64
	// Norm is √(Σ w·x²), and Holes the number of listed cells here that are NaN.
	Norm  float64
	Holes int

	// missing counts all missing cells, and weight sums the others' weights.
	missing, weight float64
	// keepsSingles says that large float32 data is to have no float64 copy, and singles is its Array.
	keepsSingles bool
	singles      layout.Array
}

// Listed is a tensor that lists its cells by position: Sparse or Observed.
type Listed interface {
	tensor.Tensor
	Cells() tensor.Cells
}

// Prepare makes x ready for a fit. Weights may be nil. Cells of weight 0, or of
// none, become missing before the steps see them.
func Prepare(p *pool.Pool, x, weights tensor.Tensor, steps model.Steps) (*Data, error) {
	return prepare(p, x, weights, steps, option.AutoPrecision)
}

func prepare(p *pool.Pool, x, weights tensor.Tensor, steps model.Steps, precision option.Precision) (*Data, error) {
	if err := tensor.Check(x); err != nil {
		return nil, err
	}
	if len(x.Shape()) < 2 {
		return nil, errors.New("a model needs data with at least two modes")
	}
	d := &Data{WeightUnit: 1}
	d.Tensor, d.Split = distributed.Local(x)
	if dense, ok := d.Tensor.(*tensor.Dense); ok {
		d.Tensor = dense.View() // so that a method that needs float64s does not leave them in x
	}
	if weights != nil {
		if err := tensor.Check(weights); err != nil {
			return nil, Blame("weights", err)
		}
		if err := d.weigh(distributed.Local(weights)); err != nil {
			return nil, Blame("weights", err)
		}
	}
	err := d.measure(p)
	if err != nil {
		return d, err
	}
	d.avoidCopies(steps, precision)
	if steps.IsZero() {
		return d, nil
	}
	if _, sparse := d.Tensor.(*tensor.Sparse); sparse && len(steps.Center) > 0 && len(steps.CLR) == 0 {
		return nil, Refuse("center", "it would make sparse data dense")
	}
	x, d.Preprocessing, err = model.Preprocess(distributed.With(x, d.Tensor), steps)
	if err != nil {
		return nil, err
	}
	d.Tensor, _ = distributed.Local(x)
	d.roundToSingles()
	if weights != nil && len(steps.CLR) > 0 { // which lists other cells
		if err := d.weigh(distributed.Local(weights)); err != nil {
			return nil, Blame("weights", err)
		}
	}
	return d, d.measure(p)
}

func (d *Data) measure(p *pool.Pool) error {
	d.Norm, d.Holes = d.normAndHoles(p)
	if math.IsInf(d.Norm, 0) {
		if k, _ := tensor.FirstWhere(d.Tensor, func(v float64) bool { return math.IsInf(v, 0) }); k >= 0 {
			return fmt.Errorf("the value at %s is infinite", d.Position(k))
		}
	}
	if d.Weights != nil {
		weighted := slices.Clone(d.Filled())
		for k, w := range d.Weights {
			weighted[k] *= math.Sqrt(w)
		}
		d.Norm = linalg.Norm(p, weighted)
	}
	d.count()
	switch {
	case d.weight == 0:
		return errors.New("every cell of the data is missing")
	case d.Norm == 0:
		return errors.New("the data is all zeros, so there is nothing to fit")
	case d.Norm < 1e-290 || d.Norm > 1e290:
		return fmt.Errorf("the data's norm is %.3g, outside the limits of 1e-290 to 1e290", d.Norm)
	}
	return nil
}

// normAndHoles returns the norm of the listed cells that are not NaN, and the number of those that are.
func (d *Data) normAndHoles(p *pool.Pool) (norm float64, holes int) {
	if d.Streamed() {
		return d.Tensor.Norm(), int(d.Tensor.Missing()) // which share one pass
	}
	values := d.Stored()
	norm = values.Norm(p)
	if numbers.Finite(norm) {
		return norm, 0
	}
	count := values.Sum(p, 0.5, func(block []float64) float64 { return float64(numbers.CountNaN(block)) })
	return d.Tensor.Norm(), int(count)
}

// count takes the measures of the whole tensor.
func (d *Data) count() {
	d.missing = float64(d.Holes)
	d.weight = tensor.Size(d.Shape()) - float64(d.Holes)
	if _, observed := d.Tensor.(*tensor.Observed); observed {
		d.missing = d.Tensor.Missing()
		d.weight = float64(len(d.Values()))
	}
	if d.Weights != nil {
		d.weight = floats.Sum(d.Weights)
	}
	g := d.Split.All()
	d.Norm = g.Norm(d.Norm)
	d.missing = g.Total(d.missing)
	d.weight = g.Total(d.weight)
}

// WholeShape returns the shape of the whole tensor.
func (d *Data) WholeShape() []int {
	if d.Split != nil {
		return d.Split.Shape
	}
	return d.Shape()
}

// Len returns the number of listed cells here.
func (d *Data) Len() int { return tensor.Len(d.Tensor) }

// Stored returns the listed values, in the precision and order in which they lie.
func (d *Data) Stored() linalg.Values {
	if x, dense := d.Tensor.(*tensor.Dense); dense {
		return arrayOf(x).Stored()
	}
	return linalg.Values{Float64: d.Values()}
}

// arrayOf returns a dense tensor where it lies. A column-major one has its modes reversed.
func arrayOf(x *tensor.Dense) layout.Array {
	cells := x.Storage()
	a := layout.NewArray(slices.Clone(x.Shape()), cells.Float64)
	a.Singles, a.Stream = cells.Float32, cells.Stream
	if cells.ColumnMajor {
		slices.Reverse(a.Modes)
		slices.Reverse(a.Sizes)
	}
	return a
}

// Position spells the place of listed cell k.
func (d *Data) Position(k int) string { return distributed.Position(d.Tensor, d.Split, k) }

// Missing counts the missing cells.
func (d *Data) Missing() float64 { return d.missing }

// Density returns the mean weight of all cells, a missing one's being 0.
func (d *Data) Density() float64 { return d.weight / tensor.Size(d.WholeShape()) }

// Filled returns the listed values with 0 for NaN: the tensor's own if it has none.
func (d *Data) Filled() []float64 {
	values := d.Values()
	if d.Holes == 0 {
		return values
	}
	filled := memory.Make[float64](len(values))
	pool.For(len(values), 1, func(lo, hi int) {
		for k, v := range values[lo:hi] {
			filled[lo+k] = numbers.ZeroIfNaN(v)
		}
	})
	return filled
}

// Known returns the cells of dense or observed data that are not missing, with
// their weights if they have any.
func (d *Data) Known() (layout.Entries, []float64, error) {
	if x, ok := d.Tensor.(*tensor.Observed); ok {
		return Entries(x), d.Weights, nil
	}
	x, err := tensor.ToObserved(d.Tensor)
	if err != nil {
		return layout.Entries{}, nil, err
	}
	return Entries(x), d.KnownWeights(), nil
}

// KnownWeights returns the weights of dense data's cells that are not missing, or nil if all are 1.
func (d *Data) KnownWeights() []float64 {
	return slices.DeleteFunc(slices.Clone(d.Weights), func(w float64) bool { return w == 0 })
}

// HoleEntries returns the listed cells that are NaN, with values of 0.
func (d *Data) HoleEntries() layout.Entries {
	shape := d.Shape()
	if d.Streamed() {
		holes := d.streamedHoles()
		return layout.Entries{Shape: shape, Index: holes.Index, Values: holes.Values}
	}
	cells := tensor.Cells{Index: make([][]int32, len(shape))}
	index := make([]int, len(shape))
	listed, _ := d.Tensor.(Listed)
	for k, v := range d.Values() {
		switch {
		case !math.IsNaN(v):
		case listed != nil:
			cells.Append(listed.Cells().At(k, index), 0)
		default:
			cells.Append(tensor.Unravel(index, shape, k), 0)
		}
	}
	return layout.Entries{Shape: shape, Index: cells.Index, Values: cells.Values}
}

// Entries returns a tensor's listed cells for a layout.
func Entries(x Listed) layout.Entries {
	return layout.Entries{Shape: x.Shape(), Index: x.Cells().Index, Values: x.Values()}
}
