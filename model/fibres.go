package model

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
	"github.com/polyad-go/polyad/tensor"
)

// fibres contracts a model with one row of each factor but the last. It keeps
// the partial results, so that cells in row-major order share most of the work.
type fibres struct {
	model   *Model
	index   []int       // the rows last used
	partial [][]float64 // partial[n] is the coefficients contracted in modes below n
	run     [1]kernel.Run
}

func (m *Model) newFibres() *fibres {
	f := &fibres{model: m, index: slices.Repeat([]int{-1}, len(m.Factors)-1), partial: [][]float64{m.coefficients()}}
	for mode, rank := range m.Ranks()[:len(f.index)] {
		n := len(f.partial[mode])
		if m.Kind == Tucker {
			n /= rank
		}
		f.partial = append(f.partial, make([]float64, n))
	}
	return f
}

// value returns the multilinear value of one cell.
func (f *fibres) value(index []int) float64 {
	last := len(f.index)
	return floats.Dot(f.at(index), f.model.Factors[last].RawRowView(index[last]))
}

// at returns the vector whose products with the last factor's rows are the
// fibre through index. It is valid until the next call.
func (f *fibres) at(index []int) []float64 {
	mode := 0
	for mode < len(f.index) && f.index[mode] == index[mode] {
		mode++
	}
	for ; mode < len(f.index); mode++ {
		f.index[mode] = index[mode]
		row, from, to := f.model.Factors[mode].RawRowView(index[mode]), f.partial[mode], f.partial[mode+1]
		if f.model.Kind != Tucker {
			floats.MulTo(to, from, row)
			continue
		}
		clear(to)
		f.run[0].Count = uint32(len(row))
		kernel.Active.Combine(to, from, row, f.run[:], len(to))
	}
	return f.partial[len(f.index)]
}

// A filler predicts whole fibres of the last mode, a tile to a matrix product.
type filler struct {
	model    *Model
	loadings linalg.Matrix // the last factor, transposed
	finish   func(index []int, value float64) float64
}

const tileFibres, tileLength = 96, 4096

func (m *Model) newFiller() filler {
	last := linalg.View(m.Factors[len(m.Factors)-1])
	f := filler{m, linalg.Wrap(last.Cols, last.Rows, memory.Make[float64](last.Cols*last.Rows)), m.finisher()}
	f.loadings.TransposeFrom(last)
	return f
}

// fill writes predictions to values in row-major order, after skipping some fibres.
func (f filler) fill(skipped int, values []float64) {
	shape, last := f.model.Shape(), len(f.model.Factors)-1
	size := shape[last]
	all := linalg.Wrap(len(values)/size, size, values)
	down, across := (all.Rows+tileFibres-1)/tileFibres, (size+tileLength-1)/tileLength
	pool.For(down*across, float64(len(values)/(down*across)), func(lo, hi int) {
		fibres, index, scores := f.model.newFibres(), make([]int, last+1), linalg.New(tileFibres, f.loadings.Rows)
		for t := lo; t < hi; t++ {
			first, from := t/across*tileFibres, t%across*tileLength
			tile := all.RowRange(first, min(first+tileFibres, all.Rows)).ColRange(from, min(from+tileLength, size))
			for k := 0; k < tile.Rows && (t == lo || from == 0); k++ {
				copy(scores.Row(k), fibres.at(tensor.Unravel(index, shape[:last], skipped+first+k)))
			}
			linalg.Mul(nil, tile, scores.RowRange(0, tile.Rows), f.loadings.ColRange(from, from+tile.Cols))
			for k := 0; k < tile.Rows && f.finish != nil; k++ {
				tensor.Unravel(index, shape[:last], skipped+first+k)
				row := tile.Row(k)
				for i, v := range row {
					index[last] = from + i
					row[i] = f.finish(index, v)
				}
			}
		}
	})
}
