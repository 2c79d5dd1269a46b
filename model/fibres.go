package model

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// fibres contracts a model with one row of each factor but the last. It keeps
// the partial results, so that cells in row-major order share most of the work.
type fibres struct {
	model   *Model
	index   []int       // the rows last used
	partial [][]float64 // partial[n] is the coefficients contracted in modes below n
}

func (m *Model) newFibres() *fibres {
	f := &fibres{m, slices.Repeat([]int{-1}, len(m.Factors)-1), [][]float64{m.coefficients()}}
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
		for r, v := range row {
			floats.AddScaled(to, v, from[r*len(to):(r+1)*len(to)])
		}
	}
	return f.partial[len(f.index)]
}
