package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/memory"
	"github.com/polyad-go/polyad/internal/numbers"
	"github.com/polyad-go/polyad/tensor"
)

// SameSamples tells [Preprocessing.Apply] that no mode holds new samples.
const SameSamples = -1

// centringNoise bounds the rounding error that centring leaves in a slice,
// relative to its largest magnitude beforehand.
const centringNoise = 1e-14

// Preprocess returns a copy of x after the steps, and what is needed to undo or
// repeat them. With no steps it returns x itself and nil.
func Preprocess(x tensor.Tensor, steps Steps) (tensor.Tensor, *Preprocessing, error) {
	if err := tensor.Check(x); err != nil {
		return nil, nil, err
	}
	if steps.IsZero() {
		return x, nil, nil
	}
	if err := steps.check(len(x.Shape())); err != nil {
		return nil, nil, err
	}
	steps.Center, steps.Scale = slices.Clone(steps.Center), slices.Clone(steps.Scale)
	p := &Preprocessing{Steps: steps}
	p.Means, p.Scales = make([][]float64, len(p.Center)), make([][]float64, len(p.Scale))
	return p.run(x)
}

// Apply repeats the preprocessing on x, which holds new samples along a mode,
// or along none if that is [SameSamples]. Means and scales that all samples
// share are reused, and those that belong to one sample are found from x. It
// returns the copy and the preprocessing that undoes it.
func (p *Preprocessing) Apply(x tensor.Tensor, mode int) (tensor.Tensor, *Preprocessing, error) {
	if p == nil {
		return x, nil, nil
	}
	q := &Preprocessing{Steps: p.Steps, Means: slices.Clone(p.Means), Scales: slices.Clone(p.Scales)}
	want := slices.Clone(p.Shape)
	if mode != SameSamples && len(x.Shape()) == len(want) {
		if err := tensor.CheckMode(mode, len(want)); err != nil {
			return nil, nil, err
		}
		want[mode] = x.Shape()[mode]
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

// run preprocesses a copy of x, finding the means and scales that p lacks.
func (p *Preprocessing) run(x tensor.Tensor) (tensor.Tensor, *Preprocessing, error) {
	if _, sparse := x.(*tensor.Sparse); sparse && len(p.Center) > 0 {
		return nil, nil, errors.New("centring would make sparse data dense")
	}
	p.Shape = slices.Clone(x.Shape())
	if err := memory.Check("preprocessing", p.workspace()); err != nil {
		return nil, nil, err
	}
	y, err := tensor.Clone(x)
	if err != nil {
		return nil, nil, err
	}
	if err := transformValues(y, p.Transform); err != nil {
		return nil, nil, err
	}
	before := sliceRanges(y, p.Scale)
	after := before
	for k, mode := range p.Center {
		if p.Means[k] == nil {
			p.Means[k] = fibreMeans(y, mode)
		}
		update(y, func(index []int, v float64) float64 { return v - p.Means[k][fibreOf(index, p.Shape, mode)] })
	}
	if len(p.Center) > 0 {
		after = sliceRanges(y, p.Scale)
	}
	for k, mode := range p.Scale {
		if p.Scales[k] == nil {
			p.Scales[k] = sliceRMS(y, mode)
			for i, r := range after[k] {
				if r.high-r.low <= centringNoise*before[k][i].peak() || p.Scales[k][i] == 0 {
					p.Scales[k][i] = 1
				}
			}
		}
		update(y, func(index []int, v float64) float64 { return v / p.Scales[k][index[mode]] })
	}
	return y, p, nil
}

// workspace returns the bytes that the means, scales and their sums take.
func (p *Preprocessing) workspace() float64 {
	bytes := 0.0
	for _, mode := range p.Center {
		bytes += 16 * fibreCount(p.Shape, mode)
	}
	for _, mode := range p.Scale {
		bytes += 80 * float64(p.Shape[mode])
	}
	return bytes
}

// update replaces each listed value of x.
func update(x tensor.Tensor, f func(index []int, v float64) float64) {
	values, e := x.Values(), 0
	for index, v := range x.All() {
		values[e] = f(index, v)
		e++
	}
}

func transformValues(x tensor.Tensor, name string) (err error) {
	t, ok := transforms[name]
	update(x, func(index []int, v float64) float64 {
		switch {
		case err != nil || math.IsNaN(v):
		case math.IsInf(v, 0):
			err = fmt.Errorf("cell %s is infinite", tensor.FormatIndex(index))
		case ok:
			w := t.forward(v)
			if !numbers.Finite(w) {
				err = fmt.Errorf("%s needs values %s, but cell %s is %g", name, t.domain, tensor.FormatIndex(index), v)
			}
			return w
		}
		return v
	})
	return err
}

// fibreMeans returns the mean of each fibre along a mode, and the overall mean
// for a fibre with no known cell. Running means are exact for constant fibres.
func fibreMeans(x tensor.Tensor, mode int) []float64 {
	shape := x.Shape()
	means := make([]float64, int(fibreCount(shape, mode)))
	counts := make([]float64, len(means))
	var overall, total float64
	for index, v := range x.All() {
		if !math.IsNaN(v) {
			f := fibreOf(index, shape, mode)
			counts[f]++
			means[f] += (v - means[f]) / counts[f]
			overall, total = overall+v, total+1
		}
	}
	for f, n := range counts {
		if n == 0 && total > 0 {
			means[f] = overall / total
		}
	}
	return means
}

// A sliceRange describes the known cells of a slice, unlisted zeros included.
type sliceRange struct{ low, high, count float64 }

func (r sliceRange) peak() float64 { return max(-r.low, r.high) }

func (r *sliceRange) add(v, times float64) {
	if r.count == 0 {
		r.low, r.high = v, v
	}
	r.low, r.high, r.count = min(r.low, v), max(r.high, v), r.count+times
}

// sliceRanges returns the range of each slice of each of the modes.
func sliceRanges(x tensor.Tensor, modes []int) [][]sliceRange {
	_, sparse := x.(*tensor.Sparse)
	all := make([][]sliceRange, len(modes))
	for k, mode := range modes {
		ranges, listed := make([]sliceRange, x.Shape()[mode]), make([]float64, x.Shape()[mode])
		for index, v := range x.All() {
			listed[index[mode]]++
			if !math.IsNaN(v) {
				ranges[index[mode]].add(v, 1)
			}
		}
		for i, n := range listed {
			if zeros := fibreCount(x.Shape(), mode) - n; sparse && zeros > 0 {
				ranges[i].add(0, zeros)
			}
		}
		all[k] = ranges
	}
	return all
}

// sliceRMS returns the root mean square of the known cells of each slice.
func sliceRMS(x tensor.Tensor, mode int) []float64 {
	ranges := sliceRanges(x, []int{mode})[0]
	rms := make([]float64, len(ranges))
	for index, v := range x.All() {
		if i := index[mode]; v != 0 && !math.IsNaN(v) {
			v /= ranges[i].peak() // so that no square overflows
			rms[i] += v * v
		}
	}
	for i, r := range ranges {
		rms[i] = r.peak() * math.Sqrt(rms[i]/max(r.count, 1))
	}
	return rms
}
