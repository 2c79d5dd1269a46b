package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/tensor"
)

// Steps says how to prepare data for a fit. They run once, in the order given
// here, and ignore missing cells.
type Steps struct {
	// Normalise names at most one mode, along which each fibre is scaled to the
	// median of their totals. A missing cell counts as the mean of its fibre's known ones.
	Normalise []int `json:"normalise,omitempty"`
	// Transform is "log1p", "sqrt", "binary" (1 for any value above 0) or empty.
	Transform string `json:"transform,omitempty"`
	// CLR names at most one mode, along which to take centred log-ratios: each
	// value's logarithm less the mean of its fibre's. A zero counts as half the least
	// positive value, and a fibre of zeros alone becomes missing. The result is dense.
	CLR []int `json:"clr,omitempty"`
	// Center lists the modes across which to subtract the mean.
	Center []int `json:"center,omitempty"`
	// Scale lists the modes within which to scale each slice to unit RMS.
	// Constant slices are left alone.
	Scale []int `json:"scale,omitempty"`
}

// A transform is a map with its inverse. It keeps zero, and so sparsity.
type transform struct {
	forward, inverse func(float64) float64
	domain           string
}

var transforms = map[string]transform{
	"log1p": {math.Log1p, math.Expm1, "above -1"},
	// No square root is negative, so the nearest to a negative value is 0.
	"sqrt": {math.Sqrt, func(v float64) float64 { return v * max(v, 0) }, "of 0 or more"},
	// How often is lost, so a model of whether an event occurs predicts just that.
	"binary": {occurs, nil, "of 0 or more"},
}

func occurs(count float64) float64 {
	if count < 0 {
		return math.NaN()
	}
	return min(math.Ceil(count), 1)
}

// IsZero reports whether there is nothing to do.
func (s Steps) IsZero() bool { return s.Transform == "" && !s.NamesModes() }

// NamesModes reports whether what is done to a value depends on the cell that holds it.
func (s Steps) NamesModes() bool {
	return len(s.Normalise)+len(s.CLR)+len(s.Center)+len(s.Scale) > 0
}

func (s Steps) clone() Steps {
	s.Normalise = slices.Clone(s.Normalise)
	s.CLR = slices.Clone(s.CLR)
	s.Center = slices.Clone(s.Center)
	s.Scale = slices.Clone(s.Scale)
	return s
}

func (s Steps) check(order int) error {
	if _, ok := transforms[s.Transform]; !ok && s.Transform != "" {
		return fmt.Errorf("there is no transform %q: use log1p, sqrt or binary", s.Transform)
	}
	if len(s.Normalise) > 1 || len(s.CLR) > 1 {
		return errors.New("`normalise` and `clr` each take one mode")
	}
	if len(s.Normalise) > 0 && s.Transform == "binary" {
		return errors.New("`transform=binary` leaves nothing of what `normalise` does")
	}
	if err := tensor.CheckModes(s.Normalise, order); err != nil {
		return fmt.Errorf("normalising: %w", err)
	}
	if err := tensor.CheckModes(s.CLR, order); err != nil {
		return fmt.Errorf("log-ratios: %w", err)
	}
	if err := tensor.CheckModes(s.Center, order); err != nil {
		return fmt.Errorf("centring: %w", err)
	}
	if err := tensor.CheckModes(s.Scale, order); err != nil {
		return fmt.Errorf("scaling: %w", err)
	}
	return nil
}

// Preprocessing holds steps with the totals, means and scales that they found. A nil
// one does nothing.
type Preprocessing struct {
	Steps
	// Shape is that of the data.
	Shape []int `json:"shape"`
	// Totals holds the total of each fibre along the mode in Normalise, unless it
	// had none, and Total what they were all scaled to.
	Totals FibreValues `json:"totals,omitzero"`
	Total  float64     `json:"total,omitempty"`
	// LogMeans holds the mean logarithm of each fibre along the mode in CLR, unless
	// it had no positive value, and ZeroValue what a zero counted as.
	LogMeans  FibreValues `json:"log_means,omitzero"`
	ZeroValue float64     `json:"zero_value,omitempty"`
	// Means[k] holds the mean of each fibre along mode Center[k], in row-major
	// order of the other modes.
	Means [][]float64 `json:"means,omitempty"`
	// Scales[k] holds what each slice of mode Scale[k] was divided by.
	Scales [][]float64 `json:"scales,omitempty"`
}

// check returns an error unless p is whole and suits data of that shape.
func (p *Preprocessing) check(shape []int) error {
	if p == nil {
		return nil
	}
	if !slices.Equal(p.Shape, shape) {
		return fmt.Errorf("the preprocessing is for %s data, not %s",
			tensor.FormatShape(p.Shape), tensor.FormatShape(shape))
	}
	if err := p.Steps.check(len(shape)); err != nil {
		return err
	}
	if len(p.Means) != len(p.Center) || len(p.Scales) != len(p.Scale) {
		return errors.New("the preprocessing lacks its means or scales")
	}
	for k, mode := range p.Center {
		if float64(len(p.Means[k])) != fibreCount(shape, mode) || !numbers.AllFinite(p.Means[k]) {
			return fmt.Errorf("the preprocessing needs %.0f finite means across mode %d",
				fibreCount(shape, mode), mode+1)
		}
	}
	for k, mode := range p.Scale {
		if s := p.Scales[k]; len(s) != shape[mode] || !numbers.AllFinite(s) || slices.Min(s) <= 0 {
			return fmt.Errorf("the preprocessing needs %d positive scales within mode %d", shape[mode], mode+1)
		}
	}
	return p.checkCompositions()
}

// Inverse returns a function that takes a cell's preprocessed value back to the
// data's own units. Where a [tensor.Unseen] index has no total, mean or scale
// of its own, it uses a typical one.
func (p *Preprocessing) Inverse() func(index []int, value float64) float64 {
	if p == nil {
		return func(_ []int, value float64) float64 { return value }
	}
	means, scales := withAverages(p.Means), withAverages(p.Scales)
	inverse := transforms[p.Transform].inverse
	usualLogMean := stat.Mean(p.LogMeans.Values, nil)
	return func(index []int, value float64) float64 {
		for k, mode := range slices.Backward(p.Scale) {
			value *= scales[k].at(index[mode])
		}
		for k, mode := range slices.Backward(p.Center) {
			value += means[k].at(fibreOf(index, p.Shape, mode))
		}
		for _, mode := range p.CLR {
			value = math.Exp(value + p.LogMeans.at(fibreOf(index, p.Shape, mode), usualLogMean))
		}
		if inverse != nil {
			value = inverse(value)
		}
		for _, mode := range p.Normalise {
			value *= p.Totals.at(fibreOf(index, p.Shape, mode), p.Total) / p.Total
		}
		return value
	}
}

// averaged is a list whose average stands in for an unseen entry.
type averaged struct {
	values  []float64
	average float64
}

func withAverages(lists [][]float64) []averaged {
	all := make([]averaged, len(lists))
	for k, values := range lists {
		all[k] = averaged{values, stat.Mean(values, nil)}
	}
	return all
}

func (a averaged) at(i int) float64 {
	if i == tensor.Unseen {
		return a.average
	}
	return a.values[i]
}

// fibreCount returns the number of fibres along a mode.
func fibreCount(shape []int, mode int) float64 {
	return tensor.Size(shape[:mode]) * tensor.Size(shape[mode+1:])
}

// fibreOf returns which fibre along a mode holds a cell, or [tensor.Unseen].
func fibreOf(index, shape []int, along int) int {
	fibre := 0
	for mode, i := range index {
		if mode == along {
			continue
		}
		if i == tensor.Unseen {
			return tensor.Unseen
		}
		fibre = fibre*shape[mode] + i
	}
	return fibre
}
