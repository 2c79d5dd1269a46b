package model

import (
	"slices"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/tensor"
)

// A visitor takes a run of a tensor's own values, of which the kth belongs to the
// fibre or slice first + k·step. Runs of one fibre or slice come in the order
// in which they are stored and never at the same time, so sums repeat on any number of threads.
type visitor func(values []float64, first, step int)

// A cellList is a tensor that is not dense.
type cellList interface{ Cells() tensor.Cells }

// valueCost is about how many nanoseconds a visitor spends on a value.
const valueCost = 2

// visitFibres visits the listed cells by their fibre along a mode.
func visitFibres(x tensor.Tensor, mode int, visit visitor) {
	const longest = 4096 // run, so that its sums stay in cache
	if tensor.IsStreamed(x) {
		byFibre(x.Shape(), mode).visitStream(x.(*tensor.Dense), visit)
		return
	}
	x, split := distributed.Local(x)
	if split.OverData(mode) != nil {
		visit = amongAllFibres(visit, split, x.Shape(), mode)
	}
	shape, values := x.Shape(), x.Values()
	if listed, ok := x.(cellList); ok {
		cells := listed.Cells()
		index := make([]int, len(shape))
		for e := range values {
			visit(values[e:e+1], fibreOf(cells.At(e, index), shape, mode), 0)
		}
		return
	}
	size := shape[mode]
	after := int(tensor.Size(shape[mode+1:]))
	pool.For(len(values)/size, valueCost*float64(size), func(lo, hi int) {
		for fibre, n := lo, 1; fibre < hi; fibre += n {
			block := values[fibre/after*size*after+fibre%after:]
			if after == 1 {
				visit(block[:size], fibre, 0)
				continue
			}
			n = min(longest, hi-fibre, after-fibre%after)
			for i := range size {
				visit(block[i*after:][:n], fibre, 1)
			}
		}
	})
}

// amongAllFibres takes a visitor of the whole tensor's fibres along a mode that is not cut,
// and returns one of the fibres of a process's slices, which have that shape.
func amongAllFibres(visit visitor, split *group.Split, shape []int, mode int) visitor {
	perSlice := int(tensor.Size(shape[split.Mode+1:]))
	if mode > split.Mode {
		perSlice /= shape[mode]
	}
	// The process's fibres are runs of held, which recur in the whole every period.
	held, period := shape[split.Mode]*perSlice, split.Shape[split.Mode]*perSlice
	return func(values []float64, first, step int) {
		for len(values) > 0 {
			n := len(values)
			if step > 0 {
				n = min(n, held-first%held)
			}
			visit(values[:n], first/held*period+split.First*perSlice+first%held, step)
			values = values[n:]
			first += n
		}
	}
}

// visitSlices visits the listed cells by their index in a mode.
func visitSlices(x tensor.Tensor, mode int, visit visitor) {
	if tensor.IsStreamed(x) {
		bySlice(x.Shape(), mode).visitStream(x.(*tensor.Dense), visit)
		return
	}
	x, split := distributed.Local(x)
	if split.Cuts(mode) {
		inWhole := visit
		visit = func(values []float64, first, step int) { inWhole(values, split.First+first, step) }
	}
	values := x.Values()
	if listed, ok := x.(cellList); ok {
		for e, i := range listed.Cells().Index[mode] {
			visit(values[e:e+1], int(i), 0)
		}
		return
	}
	size := x.Shape()[mode]
	after := int(tensor.Size(x.Shape()[mode+1:]))
	pool.For(size, valueCost*float64(len(values)/size), func(lo, hi int) {
		for block := range slices.Chunk(values, size*after) {
			if after == 1 {
				visit(block[lo:hi], lo, 1)
				continue
			}
			for i := lo; i < hi; i++ {
				visit(block[i*after:][:after], i, 0)
			}
		}
	})
}
