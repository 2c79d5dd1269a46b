package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/tensor"
)

// fibreMeans returns the mean of each fibre along a mode, and the overall mean
// for a fibre with no known cell. Each sum is taken from the fibre's first value,
// so that a constant fibre's mean is exact.
func fibreMeans(x tensor.Tensor, mode int) []float64 {
	sums := make([]offsetSum, int(fibreCount(x.Shape(), mode)))
	visitFibres(x, mode, func(values []float64, first, step int) {
		for k, v := range values {
			s := &sums[first+k*step]
			if !math.IsNaN(v) {
				if s.count == 0 {
					s.origin = v
				}
				s.sum += v - s.origin
				s.count++
			}
		}
	})
	addUp(distributed.Group(x), sums)
	means := make([]float64, len(sums))
	var overall, total float64
	for f, s := range sums {
		means[f] = s.origin + s.sum/max(s.count, 1)
		overall += means[f] * s.count
		total += s.count
	}
	for f, s := range sums {
		if s.count == 0 {
			means[f] = overall / max(total, 1)
		}
	}
	return means
}

// An offsetSum adds up how far some values lie above an origin, which is one of them.
type offsetSum struct{ origin, sum, count float64 }

// addUp replaces each process's sums by those of all.
func addUp(g *group.Group, sums []offsetSum) {
	if g == nil {
		return
	}
	origins := slices.Repeat([]float64{math.Inf(-1)}, len(sums))
	for f, s := range sums {
		if s.count > 0 {
			origins[f] = s.origin
		}
	}
	g.Max(origins)
	totals, counts := make([]float64, len(sums)), make([]float64, len(sums))
	for f, s := range sums {
		if s.count > 0 {
			totals[f] = s.sum + s.count*(s.origin-origins[f])
			counts[f] = s.count
		}
	}
	g.Sum(totals)
	for f, count := range g.Sum(counts) {
		if count > 0 {
			sums[f] = offsetSum{origins[f], totals[f], count}
		}
	}
}

// A sliceRange describes the known cells of a slice, unlisted zeros included.
// With none, low is above high.
type sliceRange struct{ low, high, count float64 }

func (r sliceRange) peak() float64 { return max(0, -r.low, r.high) }

// sliceRanges returns the range of each slice of a mode.
func sliceRanges(x tensor.Tensor, mode int) []sliceRange {
	own, split := distributed.Local(x)
	ranges := ownSliceRanges(own, mode)
	if split == nil {
		return ranges
	}
	size, first := x.Shape()[mode], 0
	if split.Cuts(mode) {
		first = split.First
	}
	ends := slices.Repeat([]float64{math.Inf(-1)}, 2*size)
	counts := make([]float64, size)
	for i, r := range ranges {
		ends[first+i] = -r.low
		ends[size+first+i] = r.high
		counts[first+i] = r.count
	}
	split.Group.Max(ends)
	ranges = make([]sliceRange, size)
	for i, count := range split.Group.Sum(counts) {
		ranges[i] = sliceRange{-ends[i], ends[size+i], count}
	}
	return ranges
}

// ownSliceRanges is sliceRanges for a tensor that is not shared.
func ownSliceRanges(x tensor.Tensor, mode int) []sliceRange {
	size := x.Shape()[mode]
	ranges := slices.Repeat([]sliceRange{{low: math.Inf(1), high: math.Inf(-1)}}, size)
	listed := make([]float64, size)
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
			r.low = min(r.low, 0)
			r.high = max(r.high, 0)
			n = cells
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
	distributed.Group(x).Sum(rms)
	for i, r := range ranges {
		rms[i] = peaks[i] * math.Sqrt(rms[i]/max(r.count, 1))
	}
	return rms
}
