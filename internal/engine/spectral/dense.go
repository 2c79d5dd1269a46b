package spectral

import (
	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// An Unfolding is an array, times a scale, seen as a matrix Y with a
// row for each index of one mode. The array is a stack of slabs, each with those
// rows and a run of the columns.
type Unfolding struct {
	pool             *pool.Pool
	slabs, rows, run int
	values           linalg.Values
	scale            float64
	// If processes share the tensor, rows and cols count this one's part of Y.
	split                *group.Split
	mode                 int
	wholeRows, wholeCols int
}

// Unfold returns a mode's unfolding of scale·a, without a copy. The scale
// should bring the data to a size whose square does not overflow.
func Unfold(p *pool.Pool, a layout.Array, scale float64, mode int) Unfolding {
	at := a.Place(mode)
	y := Unfolding{
		pool:   p,
		slabs:  numbers.Product(a.Sizes[:at]),
		rows:   a.Sizes[at],
		run:    numbers.Product(a.Sizes[at+1:]),
		values: a.Stored(),
		scale:  scale,
	}
	y.wholeRows, y.wholeCols = y.rows, y.cols()
	return y
}

func (y Unfolding) cols() int { return y.slabs * y.run }

// Leading returns the leading left singular vectors, as columns, and the singular
// values. There are k of them, or as many as are not zero. Each vector's largest
// element is positive.
func (y Unfolding) Leading(k int, effort Effort) (vectors linalg.Matrix, singular []float64) {
	side, rows := y.gramSide(), y.wholeRows
	k = min(k, rows, y.wholeCols)
	if k == 0 {
		return linalg.Matrix{Rows: rows}, nil
	}
	cells := float64(rows) * float64(y.wholeCols)
	gramCost := cells*(0.5+linalg.ElementCost(side)*0.6) + min(spectrumCost(side), 20*stepCost(side, k))
	productCost := 2 * cells * linalg.ElementCost(k)
	if y.values.Stream != nil {
		const readCost, prohibitive = 4, 1e6 // nanoseconds for a cell, and a factor
		gramCost += cells * readCost
		productCost += cells * readCost
		if !memory.Spares(gramBytes(side)) {
			gramCost *= prohibitive
		}
	}
	vectors, values, ok := tryIteration(y.pool, y.gramTimes, rows, k, effort, productCost, gramCost)
	if ok {
		return singularPairs(vectors, values)
	}
	effort.Start = vectors
	if side < rows {
		effort = Effort{Tolerance: effort.Tolerance}
	}
	vectors, values = leadingOf(y.pool, y.smallerGram(), k, effort)
	return y.leftVectors(vectors, values)
}

// Spectrum returns the squares of all singular values, descending, and a
// function that gives the leading vectors as Leading does.
func (y Unfolding) Spectrum() (squares []float64, leading func(k int) linalg.Matrix) {
	spectrum := linalg.NewSpectrum(y.smallerGram())
	return spectrum.Values, func(k int) linalg.Matrix {
		vectors, _ := y.leftVectors(spectrum.Vectors(k), spectrum.Values)
		return vectors
	}
}

// leftVectors turns eigenpairs of the smaller Gram matrix into singular pairs.
func (y Unfolding) leftVectors(vectors linalg.Matrix, values []float64) (linalg.Matrix, []float64) {
	k := resolved(values[:vectors.Cols])
	if y.gramSide() == y.wholeRows || k == 0 {
		vectors, singular := singularPairs(vectors, values)
		vectors.Rows = y.wholeRows
		return vectors, singular
	}
	u := linalg.New(y.rows, k)
	y.eachRowPiece(func(piece Unfolding, first int) {
		piece.times(u.RowRange(first, first+piece.rows), vectors.ColRange(0, k))
	})
	u = linalg.Whole(y.split, y.mode, u, 1)
	return singularPairs(u.ColRange(0, extend(y.pool, u, 0)), values)
}

// times sets dst to Yv.
func (y Unfolding) times(dst, v linalg.Matrix) {
	linalg.EachBlock(y.pool, y.rows, y.cols(), float64(y.cols())*linalg.ElementCost(v.Cols), func(lo, hi int) {
		block := linalg.Borrow[float64](hi-lo, y.cols())
		linalg.Product(nil, linalg.Form{}, dst.RowRange(lo, hi), y.scale, y.rowBlock(*block, lo), v)
		linalg.Return(block)
	})
}

// slab returns one slab.
func (y Unfolding) slab(s int) linalg.Stored { return y.values.Matrix(s*y.rows*y.run, y.rows, y.run) }

// rowBlock returns as many rows as buffer has, from first on and not scaled:
// where they lie if it can, and otherwise in buffer.
func (y Unfolding) rowBlock(buffer linalg.Matrix, first int) linalg.Matrix {
	last := first + buffer.Rows
	if y.slabs == 1 {
		return y.slab(0).RowRange(first, last).Wide(&buffer)
	}
	wide := linalg.Borrow[float64](0, 0)
	defer linalg.Return(wide)
	if y.run == 1 {
		buffer.TransposeFrom(y.values.Matrix(0, y.slabs, y.rows).ColRange(first, last).Wide(wide))
		return buffer
	}
	for s := range y.slabs {
		buffer.ColRange(s*y.run, (s+1)*y.run).CopyFrom(y.slab(s).RowRange(first, last).Wide(wide))
	}
	return buffer
}

// columnBlock is rowBlock for the rows of Yᵀ.
func (y Unfolding) columnBlock(buffer linalg.Matrix, first int) linalg.Matrix {
	if y.run == 1 {
		return y.values.Matrix(first*y.rows, buffer.Rows, y.rows).Wide(&buffer)
	}
	y.eachRun(first, first+buffer.Rows, func(column int, run linalg.Matrix) {
		buffer.RowRange(column-first, column-first+run.Cols).TransposeFrom(run)
	})
	return buffer
}

// eachRun visits columns lo to hi−1, a slab at a time.
func (y Unfolding) eachRun(lo, hi int, visit func(column int, run linalg.Matrix)) {
	wide := linalg.Borrow[float64](0, 0)
	defer linalg.Return(wide)
	for lo < hi {
		at := lo % y.run
		count := min(y.run-at, hi-lo)
		visit(lo, y.slab(lo/y.run).ColRange(at, at+count).Wide(wide))
		lo += count
	}
}
