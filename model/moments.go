package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/tensor"
)

// fibreMeans returns the mean of each fibre along a mode, and the overall mean
// for a fibre with no known cell. Each sum is taken from the fibre's first value,
// so that a constant fibre's mean is exact.
func fibreMeans(x tensor.Tensor, mode int) []float64 {
	sums := make([]struct{ origin, sum, count float64 }, int(fibreCount(x.Shape(), mode)))
	visitFibres(x, mode, func(values []float64, first, step int) {
		for k, v := range values {
			s := &sums[first+k*step]
			if !math.IsNaN(v) {
				if s.count == 0 {
					s.origin = v
				}
				s.sum, s.count = s.sum+(v-s.origin), s.count+1
			}
		}
	})
	means := make([]float64, len(sums))
	var overall, total float64
	for f, s := range sums {
		means[f] = s.origin + s.sum/max(s.count, 1)
		overall, total = overall+means[f]*s.count, total+s.count
	}
	for f, s := range sums {
		if s.count == 0 {
			means[f] = overall / max(total, 1)
		}
	}
	return means
}

// A sliceRange describes the known cells of a slice, unlisted zeros included.
// With none, low is above high.
type sliceRange struct{ low, high, count float64 }

func (r sliceRange) peak() float64 { return max(0, -r.low, r.high) }

// sliceRanges returns the range of each slice of a mode.
func sliceRanges(x tensor.Tensor, mode int) []sliceRange {
	size := x.Shape()[mode]
	ranges, listed := slices.Repeat([]sliceRange{{low: math.Inf(1), high: math.Inf(-1)}}, size), make([]float64, size)
	visitSlices(x, mode, func(values []float64, first, step int) {
		for k, v := range values {
			switch r := &ranges[first+k*step]; {
			case math.IsNaN(v):
				r.count-- // the listed cells are added below
			case v < r.low || v > r.high:
				r.low, r.high = min(r.low, v), max(r.high, v)
			}
		}
	})
	cells := fibreCount(x.Shape(), mode)
	if l, ok := x.(cellList); ok {
		for _, i := range l.Cells().Index[mode] {
			listed[i]++
		}
	} else {
		floats.AddConst(cells, listed)
	}
	_, sparse := x.(*tensor.Sparse)
	for i, n := range listed {
		r := &ranges[i]
		if sparse && n < cells {
			r.low, r.high, n = min(r.low, 0), max(r.high, 0), cells
		}
		r.count += n
	}
	return ranges
}

// sliceRMS returns the root mean square of the known cells of each slice.
func sliceRMS(x tensor.Tensor, mode int, ranges []sliceRange) []float64 {
	peaks, rms := make([]float64, len(ranges)), make([]float64, len(ranges))
	for i, r := range ranges {
		peaks[i] = r.peak()
	}
	visitSlices(x, mode, func(values []float64, first, step int) {
		for k, v := range values {
			i := first + k*step
			v /= peaks[i]
			if !math.IsNaN(v) { // so that no square overflows
				rms[i] += v * v
			}
		}
	})
	for i, r := range ranges {
		rms[i] = peaks[i] * math.Sqrt(rms[i]/max(r.count, 1))
	}
	return rms
}
