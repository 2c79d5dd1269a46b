package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/tensor"
)

// SameSamples tells [Preprocessing.Apply] that no mode holds new samples.
const SameSamples = -1

// centringNoise bounds the rounding error that centring leaves in a slice,
// relative to its largest magnitude beforehand.
const centringNoise = 1e-14

// Preprocess returns a copy of x after the steps, and what is needed to undo or
// repeat them. With no steps it returns x itself and nil.
//
// A tensor over a [tensor.Stream] is not copied, unless it is to be normalised or have its
// log-ratios taken. The result is then a stream that applies the steps as it is read.
func Preprocess(x tensor.Tensor, steps Steps) (_ tensor.Tensor, _ *Preprocessing, err error) {
	defer pool.Recover(&err)
	if err := tensor.Check(x); err != nil {
		return nil, nil, err
	}
	if steps.IsZero() {
		return x, nil, nil
	}
	if err := steps.check(len(x.Shape())); err != nil {
		return nil, nil, err
	}
	p := &Preprocessing{Steps: steps.clone()}
	p.Means = make([][]float64, len(p.Center))
	p.Scales = make([][]float64, len(p.Scale))
	return p.run(x)
}

// Apply repeats the preprocessing on x, which holds new samples along a mode,
// or along none if that is [SameSamples]. Totals, means and scales that all
// samples share are reused, and those that belong to one sample are found from x. It
// returns the copy and the preprocessing that undoes it.
func (p *Preprocessing) Apply(x tensor.Tensor, mode int) (tensor.Tensor, *Preprocessing, error) {
	if p == nil {
		return x, nil, nil
	}
	q := *p
	q.Means, q.Scales = slices.Clone(p.Means), slices.Clone(p.Scales)
	want := slices.Clone(p.Shape)
	if mode != SameSamples && len(x.Shape()) == len(want) {
		if err := tensor.CheckMode(mode, len(want)); err != nil {
			return nil, nil, err
		}
		want[mode] = x.Shape()[mode]
		if !slices.Contains(p.Normalise, mode) {
			q.Totals = FibreValues{}
		}
		if !slices.Contains(p.CLR, mode) {
			q.LogMeans = FibreValues{}
		}
		for k, across := range p.Center {
			if across != mode {
				q.Means[k] = nil
			}
		}
		if k := slices.Index(p.Scale, mode); k >= 0 {
			q.Scales[k] = nil
		}
	}
	if !slices.Equal(x.Shape(), want) {
		return nil, nil, fmt.Errorf("the data is %s, but the model's preprocessing needs %s",
			tensor.FormatShape(x.Shape()), tensor.FormatShape(want))
	}
	return q.run(x)
}

// run preprocesses a copy of x, finding the totals, means and scales that p lacks.
func (p *Preprocessing) run(x tensor.Tensor) (tensor.Tensor, *Preprocessing, error) {
	if distributed.Is[*tensor.Sparse](x) && len(p.Center) > 0 && len(p.CLR) == 0 {
		return nil, nil, errors.New("centring would make sparse data dense")
	}
	if distributed.Group(x) != nil && len(p.Normalise)+len(p.CLR) > 0 {
		return nil, nil, errors.New("`normalise` and `clr` run on a single process only")
	}
	p.Shape = slices.Clone(x.Shape())
	if err := memory.Check("preprocessing", p.workspace()); err != nil {
		return nil, nil, err
	}
	y, err := p.mapValues(x)
	if err != nil {
		return nil, nil, err
	}
	before := p.ranges(y)
	after := before
	if len(p.Center) > 0 {
		y = p.center(y)
		after = p.ranges(y)
	}
	return p.scale(y, before, after), p, nil
}

// mapValues returns a copy of x after the steps that come before centring.
func (p *Preprocessing) mapValues(x tensor.Tensor) (_ tensor.Tensor, err error) {
	if len(p.Normalise) > 0 {
		x, err = tensor.Clone(x)
		if err != nil {
			return nil, err
		}
		if err := p.normalise(x); err != nil {
			return nil, err
		}
	}
	y, err := transformed(x, p.Transform)
	if err != nil || len(p.CLR) == 0 {
		return y, err
	}
	dense, err := tensor.ToDense(y)
	if err != nil {
		return nil, fmt.Errorf("`clr` makes the data dense: %w", err)
	}
	dense, err = dense.Load()
	if err != nil {
		return nil, err
	}
	return dense, p.takeLogRatios(dense)
}

// ranges returns those of the slices of each mode whose scales are to be found.
func (p *Preprocessing) ranges(y tensor.Tensor) [][]sliceRange {
	all := make([][]sliceRange, len(p.Scale))
	for k, mode := range p.Scale {
		if p.Scales[k] == nil {
			all[k] = sliceRanges(y, mode)
		}
	}
	return all
}

func (p *Preprocessing) center(y tensor.Tensor) tensor.Tensor {
	for k, mode := range p.Center {
		if p.Means[k] == nil {
			p.Means[k] = fibreMeans(y, mode)
		}
		y = changeFibres(y, mode, subtracting(p.Means[k]))
	}
	return y
}

func subtracting(means []float64) visitor {
	return func(values []float64, first, step int) {
		switch step {
		case 0:
			floats.AddConst(-means[first], values)
		case 1:
			floats.Sub(values, means[first:][:len(values)])
		default:
			for e := range values {
				values[e] -= means[first+e*step]
			}
		}
	}
}

func dividingBy(scales []float64) visitor {
	return func(values []float64, first, step int) {
		if step == 1 {
			floats.Div(values, scales[first:][:len(values)])
			return
		}
		for e := range values {
			values[e] /= scales[first+e*step]
		}
	}
}

// scale tells the constant slices by their ranges before and after centring.
func (p *Preprocessing) scale(y tensor.Tensor, before, after [][]sliceRange) tensor.Tensor {
	for k, mode := range p.Scale {
		if p.Scales[k] == nil {
			now := after[k]
			if k > 0 {
				now = sliceRanges(y, mode)
			}
			p.Scales[k] = sliceRMS(y, mode, now)
			for i, r := range after[k] {
				if r.high-r.low <= centringNoise*before[k][i].peak() || p.Scales[k][i] == 0 {
					p.Scales[k][i] = 1
				}
			}
		}
		y = changeSlices(y, mode, dividingBy(p.Scales[k]))
	}
	return y
}

// transformed returns a copy of x after a transform, or none.
func transformed(x tensor.Tensor, name string) (tensor.Tensor, error) {
	if tensor.IsStreamed(x) {
		return transformedStream(x.(*tensor.Dense), name)
	}
	y, err := distributed.Convert(x, tensor.Clone)
	if err != nil {
		return nil, err
	}
	t, to := transforms[name], y.Values()
	if t.forward != nil {
		pool.For(len(to), 5*valueCost, func(lo, hi int) {
			for e := lo; e < hi; e++ {
				to[e] = t.forward(to[e])
			}
		})
	}
	if numbers.AllFinite(to) {
		return y, nil
	}
	for index, v := range x.All() {
		if t.refuses(v) {
			return nil, outsideDomain(name, index, v)
		}
	}
	return y, nil
}

// refuses reports whether a known value has no finite image.
func (t transform) refuses(v float64) bool {
	return math.IsInf(v, 0) || t.forward != nil && !math.IsNaN(v) && !numbers.Finite(t.forward(v))
}

func outsideDomain(name string, index []int, v float64) error {
	if math.IsInf(v, 0) {
		return fmt.Errorf("cell %s is infinite", tensor.FormatIndex(index))
	}
	return fmt.Errorf("%s needs values %s, but cell %s is %g",
		name, transforms[name].domain, tensor.FormatIndex(index), v)
}

// workspace returns the bytes that the means, scales and their sums take.
func (p *Preprocessing) workspace() float64 {
	bytes := 0.0
	for _, mode := range p.Center {
		bytes += 32 * fibreCount(p.Shape, mode)
	}
	for _, mode := range p.Scale {
		bytes += 104 * float64(p.Shape[mode])
	}
	return bytes
}
