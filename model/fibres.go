package model

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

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

// A filler predicts fibres of the last mode, a tile to a matrix product.
type filler struct {
	model *Model
	// kept lists the slices to predict in each mode, nil being all, and shape counts them.
	kept  [][]int
	shape []int
	// loadings holds the kept rows of the last factor, transposed.
	loadings linalg.Matrix
	finish   func(index []int, value float64) float64
	// reversed says that finish takes the modes in the opposite order to the model's.
	reversed bool
}

const tileFibres, tileLength = 96, 4096

func (m *Model) newFiller() filler { return m.newFillerOf(make([][]int, len(m.Factors))) }

func (m *Model) newFillerOf(kept [][]int) filler {
	f := filler{model: m, kept: kept, shape: m.Shape(), finish: m.finisher()}
	for mode, indices := range kept {
		if indices != nil {
			f.shape[mode] = len(indices)
		}
	}
	last := len(kept) - 1
	rows := linalg.View(m.Factors[last])
	if kept[last] != nil {
		whole := rows
		rows = linalg.New(len(kept[last]), whole.Cols)
		for k, i := range kept[last] {
			copy(rows.Row(k), whole.Row(i))
		}
	}
	f.loadings = linalg.New(rows.Cols, rows.Rows)
	f.loadings.TransposeFrom(rows)
	return f
}

// slice returns the model's index of a mode's kth kept slice.
func (f filler) slice(mode, k int) int {
	if f.kept[mode] == nil {
		return k
	}
	return f.kept[mode][k]
}

// locate fills index, but for the last mode, with the model's position of a fibre, and returns it.
func (f filler) locate(index []int, fibre int) []int {
	last := len(f.shape) - 1
	for mode, k := range tensor.Unravel(index[:last], f.shape[:last], fibre) {
		index[mode] = f.slice(mode, k)
	}
	return index
}

// fill writes the predictions of whole fibres to values in row-major order, after skipping some.
func (f filler) fill(skipped int, values []float64) {
	f.fillColumns(skipped, 0, f.shape[len(f.shape)-1], values)
}

// fillColumns is fill for width cells of each fibre, from left on.
func (f filler) fillColumns(skipped, left, width int, values []float64) {
	all := linalg.Wrap(len(values)/width, width, values)
	down, across := (all.Rows+tileFibres-1)/tileFibres, (width+tileLength-1)/tileLength
	pool.For(down*across, float64(len(values)/(down*across)), func(lo, hi int) {
		fibres := f.model.newFibres()
		index := make([]int, len(f.shape))
		scores := linalg.New(min(tileFibres, all.Rows), f.loadings.Rows)
		for t := lo; t < hi; t++ {
			first, from := t/across*tileFibres, t%across*tileLength
			tile := all.RowRange(first, min(first+tileFibres, all.Rows)).ColRange(from, min(from+tileLength, width))
			for k := 0; k < tile.Rows && (t == lo || from == 0); k++ {
				copy(scores.Row(k), fibres.at(f.locate(index, skipped+first+k)))
			}
			linalg.Mul(nil, tile, scores.RowRange(0, tile.Rows), f.loadings.ColRange(left+from, left+from+tile.Cols))
			for k := 0; k < tile.Rows && f.finish != nil; k++ {
				f.finishRun(tile.Row(k), f.locate(index, skipped+first+k), left+from)
			}
		}
	})
}

// finishRun takes the cells of the fibre at index, from one on, to the data's units. It overwrites index.
func (f filler) finishRun(run []float64, index []int, from int) {
	last := len(index) - 1
	along := last
	if f.reversed {
		slices.Reverse(index)
		along = 0
	}
	for k, v := range run {
		index[along] = f.slice(last, from+k)
		run[k] = f.finish(index, v)
	}
}
