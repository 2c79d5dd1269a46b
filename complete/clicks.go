package complete

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/codec/history"
	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/recommend"
	"github.com/polyad-go/polyad/tensor"
)

// Clicks are the choices for sparse data that the options of a fit cannot state. The
// zero value fits the data as it is.
type Clicks struct {
	// Ignored lists the contexts over which the data is summed. The model still has
	// those modes, and gives all of their labels the same row.
	Ignored []int `json:"ignored,omitempty"`
	// ByCell applies any transform before that sum, not after it. Under the transform binary,
	// a pair then counts once for each of the contexts in which it occurs.
	ByCell bool `json:"by_cell,omitempty"`
	// Damping keeps busy users and popular items from taking over the components. It has
	// a d for the users and one for the items. Each that has n pairs gets the weight
	// (n+10)^(−2d) in the squared error.
	Damping [2]float64 `json:"damping,omitzero"`
}

// ClicksOf returns the choices with which [Fit] made a model of sparse data. For any
// other model they are the zero value.
func ClicksOf(m *model.Model) (c Clicks, err error) {
	if m == nil || m.Run == nil || m.Run.Tuning == nil {
		return c, nil
	}
	if err := json.Unmarshal(m.Run.Tuning, &c); err != nil {
		return c, fmt.Errorf("the model's record of its tuning is damaged: %w", err)
	}
	return c, nil
}

func (c Clicks) damps() bool  { return c.Damping != [2]float64{} }
func (c Clicks) isZero() bool { return len(c.Ignored) == 0 && !c.damps() }

// A view is sparse data as some choices have a fit see it.
type view struct {
	Clicks
	whole, data tensor.Tensor
	transform   model.Steps
	// kept lists the modes that the data still has. For each, scales holds what its
	// slices were multiplied by, or nil.
	kept   []int
	scales [][]float64
}

// fitUnder is cp.Fit under some choices. Models go in and come out in the terms of x.
func (t *tuner) fitUnder(x tensor.Tensor, rank int, o cp.Options, c Clicks) (*cp.Result, error) {
	if c.isZero() {
		return t.fit(x, rank, o)
	}
	if !canView(o, c) {
		return nil, fitting.Refuse("init", "the earlier fit summed over contexts or weighed popular items less, "+
			"which does not go with these options; leave them out, or tune afresh")
	}
	v, err := newView(x, c, o.Preprocess)
	if err != nil {
		return nil, err
	}
	o.Preprocess = model.Steps{}
	o.Start = v.narrow(o.Start)
	o.Resume = v.narrow(o.Resume)
	if save := o.Checkpoint; save != nil {
		o.Checkpoint = func(m *model.Model) error { return save(v.widen(m)) }
	}
	r, stopped := t.fit(v.data, rank, o)
	if r != nil {
		r.Model = v.widen(r.Model)
		r.Run = r.Model.Run
		r.Options.Preprocess = v.transform
	}
	return r, stopped
}

// canView reports whether options mean the same for a view: they name no mode or cell,
// and under damping the loss is least squares.
func canView(o cp.Options, c Clicks) bool {
	named := len(o.Constraints) + len(o.Order) + len(o.Fix) + len(o.Symmetric) + len(o.Sides) + len(o.Similar)
	scalable := isLeastSquares(o) && o.Constraint&^cp.NonNegative == 0
	return named == 0 && !o.Preprocess.NamesModes() && !o.Offsets && o.Weights == nil && (!c.damps() || scalable)
}

func isLeastSquares(o cp.Options) bool { return o.Loss == nil || o.Loss == cp.Gaussian }

func newView(x tensor.Tensor, c Clicks, transform model.Steps) (*view, error) {
	user, item := recommend.Modes(x.Axes())
	order := len(x.Shape())
	isNoContext := func(mode int) bool { return mode == user || mode == item }
	if tensor.CheckModes(c.Ignored, order) != nil || slices.ContainsFunc(c.Ignored, isNoContext) {
		return nil, fmt.Errorf("only contexts can be ignored, and the modes %v are not all such", c.Ignored)
	}
	if _, split := distributed.Local(x); split != nil && !isNoContext(split.Mode) {
		return nil, errors.New("clicks whose longest mode is a context run on a single process only")
	}
	v := &view{Clicks: c, whole: x, transform: transform}
	v.kept = slices.DeleteFunc(numbers.Below(order), func(mode int) bool { return slices.Contains(c.Ignored, mode) })
	v.scales = make([][]float64, len(v.kept))
	before, after := model.Steps{}, transform
	if c.ByCell {
		before, after = after, before
	}
	x, _, err := model.Preprocess(x, before)
	if err != nil {
		return nil, fitting.Blame("transform", err)
	}
	x, err = sumInto(x, v.kept)
	if err != nil {
		return nil, err
	}
	v.data, _, err = model.Preprocess(x, after)
	if err != nil || !c.damps() {
		return v, fitting.Blame("transform", err)
	}
	return v, v.damp(slices.Index(v.kept, user), slices.Index(v.kept, item))
}

// sumInto returns the sum of sparse x over all but some modes, among which is any that is cut.
func sumInto(x tensor.Tensor, modes []int) (summed tensor.Tensor, err error) {
	own, split := distributed.Local(x)
	cells := own.(*tensor.Sparse).Cells()
	cells.Index = numbers.Pick(cells.Index, modes)
	summed, err = tensor.NewSparse(numbers.Pick(own.Shape(), modes), cells)
	if err != nil {
		return nil, err
	}
	if split != nil {
		narrow := *split
		narrow.Shape, narrow.Mode = numbers.Pick(split.Shape, modes), slices.Index(modes, split.Mode)
		summed = distributed.New(summed, &narrow)
	}
	copy(summed.Axes(), numbers.Pick(x.Axes(), modes))
	return summed, nil
}

// damp scales the slices of the users and the items, which weighs each cell by the square.
func (v *view) damp(user, item int) (err error) {
	const fewPairs = 10 // so that the rarest do not count for most
	own, split := distributed.Local(v.data)
	cells, shape := own.(*tensor.Sparse).Cells(), own.Shape()
	pairs, err := history.Distinct([][]int32{cells.Index[user], cells.Index[item]}, []int{shape[user], shape[item]})
	if err != nil {
		return err
	}
	values := slices.Clone(cells.Values)
	for k, mode := range []int{user, item} {
		scales := make([]float64, shape[mode])
		for _, i := range pairs[k] {
			scales[i]++
		}
		scales = linalg.SliceTotals(split, mode, scales)
		mean := floats.Sum(scales) / float64(len(scales))
		for i, count := range scales {
			scales[i] = math.Pow((count+fewPairs)/(mean+fewPairs), -v.Damping[k])
		}
		v.scales[mode] = scales
		if split.Cuts(mode) {
			scales = scales[split.First:]
		}
		for e, i := range cells.Index[mode] {
			values[e] *= scales[i]
		}
	}
	own, err = tensor.WithValues(own, values)
	v.data = distributed.With(v.data, own)
	return err
}

// widen returns a model of the view as one of the whole data.
func (v *view) widen(fitted *model.Model) *model.Model {
	m := fitted.Clone()
	m.Forget()
	for k, scales := range v.scales {
		for i, scale := range scales {
			floats.Scale(1/scale, m.Factors[k].RawRowView(i))
		}
	}
	for _, mode := range slices.Sorted(slices.Values(v.Ignored)) {
		size := v.whole.Shape()[mode]
		ones := mat.NewDense(size, m.Rank(), slices.Repeat([]float64{1}, size*m.Rank()))
		m.Factors = slices.Insert(m.Factors, mode, ones)
	}
	m.Axes = slices.Clone(v.whole.Axes())
	m.Normalize(nil)
	m.Sort()
	m.Run.RowPenalties = nil                 // they were for the view's rows
	m.Run.Tuning, _ = json.Marshal(v.Clicks) // the damping is finite, or there would be no fit
	if !v.transform.IsZero() {
		m.Preprocessing = &model.Preprocessing{Steps: v.transform, Shape: m.Shape()}
		m.Run.Options = withSteps(m.Run.Options, v.transform)
	}
	return m
}

// withSteps adds preprocessing to the record of a fit's options.
func withSteps(record json.RawMessage, steps model.Steps) json.RawMessage {
	options := map[string]json.RawMessage{}
	_ = json.Unmarshal(record, &options) // the fit wrote it, and none of this can fail
	options["preprocess"], _ = json.Marshal(steps)
	record, _ = json.Marshal(options)
	return record
}

// narrow is the inverse of widen, for a model that may be nil or have other labels.
func (v *view) narrow(wide *model.Model) *model.Model {
	if wide == nil || len(wide.Factors) != len(v.whole.Shape()) {
		return wide
	}
	m := wide.Clone()
	m.Forget()
	m.Preprocessing = nil
	for _, mode := range v.Ignored {
		floats.Mul(m.Weights, m.Factors[mode].RawRowView(0))
	}
	m.Factors = numbers.Pick(m.Factors, v.kept)
	m.Axes = numbers.Pick(m.Axes, v.kept)
	for k, scales := range v.scales {
		// Where the labels do not meet, the fit says so.
		a, err := tensor.Align(m.Axes[k], m.Shape()[k], v.data.Axes()[k], v.data.Shape()[k])
		if scales == nil || err != nil {
			continue
		}
		for i, place := range a.Places {
			if place != tensor.Unseen {
				floats.Scale(scales[place], m.Factors[k].RawRowView(i))
			}
		}
	}
	return m
}
