package model

import (
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/tensor"
)

// A grouping numbers the fibres along a mode, or its slices: a cell belongs to the
// one whose number is the sum of its indices, each times its mode's element here.
type grouping []int

func byFibre(shape []int, along int) grouping {
	strides, stride := make(grouping, len(shape)), 1
	for mode, size := range slices.Backward(shape) {
		if mode != along {
			strides[mode] = stride
			stride *= size
		}
	}
	return strides
}

func bySlice(shape []int, mode int) grouping {
	strides := make(grouping, len(shape))
	strides[mode] = 1
	return strides
}

// inRuns returns a function that visits a block of x's stored cells, given its place.
func (g grouping) inRuns(x *tensor.Dense, visit visitor) func(block []float64, place int) {
	shape := x.Shape()
	fastestFirst := numbers.Below(len(g))
	if !x.Storage().ColumnMajor {
		slices.Reverse(fastestFirst)
	}
	along := fastestFirst[0]
	return func(block []float64, place int) {
		var index [tensor.MaxOrder]int
		first := 0
		for _, mode := range fastestFirst {
			index[mode] = place % shape[mode]
			place /= shape[mode]
			first += index[mode] * g[mode]
		}
		for len(block) > 0 {
			run := block[:min(len(block), shape[along]-index[along])]
			visit(run, first, g[along])
			block = block[len(run):]
			for _, mode := range fastestFirst {
				if mode != along && index[mode]+1 < shape[mode] {
					index[mode]++
					first += g[mode]
					break
				}
				first -= index[mode] * g[mode]
				index[mode] = 0
			}
		}
	}
}

// visitStream visits copies of the cells of a stream, in one pass.
func (g grouping) visitStream(x *tensor.Dense, visit visitor) {
	visitBlock, place := g.inRuns(x, visit), 0
	linalg.Values{Stream: x.Storage().Stream}.EachBlock(func(block []float64) {
		visitBlock(block, place)
		place += len(block)
	})
}

// transformedStream returns the stream of x after a transform, or none.
func transformedStream(x *tensor.Dense, name string) (tensor.Tensor, error) {
	t := transforms[name]
	if t.forward != nil || math.IsInf(x.Norm(), 0) {
		if place, v := tensor.FirstWhere(x, t.refuses); place >= 0 {
			return nil, outsideDomain(name, tensor.Unravel(make([]int, len(x.Shape())), x.Shape(), place), v)
		}
	}
	if t.forward == nil {
		return x.View(), nil
	}
	return x.Changed(func(block []float64, _ int) {
		for k, v := range block {
			block[k] = t.forward(v)
		}
	}), nil
}

// changeFibres returns y as change leaves it, which visits its cells by their fibre along a mode.
// Cells in memory change in place, and those of a stream whenever they are read.
func changeFibres(y tensor.Tensor, mode int, change visitor) tensor.Tensor {
	if !tensor.IsStreamed(y) {
		visitFibres(y, mode, change)
		return y
	}
	stream := y.(*tensor.Dense)
	return stream.Changed(byFibre(y.Shape(), mode).inRuns(stream, change))
}

// changeSlices is changeFibres by the cells' index in a mode.
func changeSlices(y tensor.Tensor, mode int, change visitor) tensor.Tensor {
	if !tensor.IsStreamed(y) {
		visitSlices(y, mode, change)
		return y
	}
	stream := y.(*tensor.Dense)
	return stream.Changed(bySlice(y.Shape(), mode).inRuns(stream, change))
}
