package model

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/tensor"
)

// fibres evaluates a model's multilinear part along the last mode.
type fibres interface {
	// at returns the vector whose products with the last factor's rows are the
	// fibre through index. It is valid until the next call.
	at(index []int) []float64
}

func (m *Model) newFibres() fibres { return m.Kind.algebra().newFibres(m) }

// cellValue returns the multilinear value of one cell.
func (m *Model) cellValue(f fibres, index []int) float64 {
	last := len(m.Factors) - 1
	return floats.Dot(f.at(index), m.Factors[last].RawRowView(index[last]))
}

// A contraction joins a model's coefficients with one row of each factor but the
// last. It keeps the partial results, so that cells in row-major order share most
// of the work.
type contraction struct {
	factors []*mat.Dense
	index   []int       // the rows last used
	partial [][]float64 // partial[n] is the coefficients contracted in modes below n
}

func newContraction(m *Model) contraction {
	return contraction{
		factors: m.Factors,
		index:   slices.Repeat([]int{-1}, len(m.Factors)-1),
		partial: [][]float64{m.coefficients()},
	}
}

// moveTo notes the rows of a new fibre, and returns the first mode in which they
// differ from the last one's.
func (c *contraction) moveTo(index []int) (first int) {
	for first < len(c.index) && c.index[first] == index[first] {
		first++
	}
	for mode := first; mode < len(c.index); mode++ {
		c.index[mode] = index[mode]
	}
	return first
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
		fibres := f.model.newFibres()
		index := make([]int, last+1)
		scores := linalg.New(tileFibres, f.loadings.Rows)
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
