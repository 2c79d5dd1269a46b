package spectral

import (
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// eachColumnPiece visits unfoldings in memory that lie side by side in Y: Y itself unless it is a stream.
func (y Unfolding) eachColumnPiece(visit func(piece Unfolding, first int)) {
	if y.values.Stream == nil {
		visit(y, 0)
		return
	}
	room, release := y.borrowPiece(y.rows)
	defer release()
	width := len(room) / y.rows
	for first := 0; first < y.cols(); {
		slab, at := first/y.run, first%y.run
		piece := y
		piece.slabs = max(1, min(width/y.run, y.slabs-slab))
		piece.run = min(width, y.run-at)
		runs := y.values.Matrix(slab*y.rows*y.run, piece.slabs*y.rows, y.run).ColRange(at, at+piece.run)
		piece.values = y.read(room, runs)
		visit(piece, first)
		first += piece.cols()
	}
}

// eachRowPiece is eachColumnPiece for unfoldings that lie one below the other.
func (y Unfolding) eachRowPiece(visit func(piece Unfolding, first int)) {
	if y.values.Stream == nil {
		visit(y, 0)
		return
	}
	room, release := y.borrowPiece(y.cols())
	defer release()
	height := len(room) / y.cols()
	for first := 0; first < y.rows; first += height {
		piece := y
		piece.rows = min(height, y.rows-first)
		runs := y.values.Matrix(0, y.slabs, y.rows*y.run).ColRange(first*y.run, (first+piece.rows)*y.run)
		piece.values = y.read(room, runs)
		visit(piece, first)
	}
}

// borrowPiece returns room for a piece, which has at least so many cells.
func (y Unfolding) borrowPiece(least int) (room []float64, release func()) {
	if least > layout.SlabCells(y.values.Len()) {
		return make([]float64, least), func() {}
	}
	return layout.BorrowSlab(y.values.Len())
}

// read copies some runs of a stream into room, with no gaps.
func (y Unfolding) read(room []float64, runs linalg.Stored) linalg.Values {
	piece := linalg.Wrap(runs.Rows, runs.Cols, room)
	if runs.Rows == 1 || runs.Stride == runs.Cols {
		runs.Values.ReadInParallel(y.pool, piece.Data, 0)
		return linalg.Values{Float64: piece.Data}
	}
	y.pool.Split(runs.Rows, float64(runs.Cols), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			runs.Values.Read(piece.Row(i), i*runs.Stride)
		}
	})
	return linalg.Values{Float64: piece.Data}
}

// sumOfPieces sets sum to the total of what set makes of each piece.
func sumOfPieces(sum linalg.Matrix, each func(func(Unfolding, int)), set func(piece Unfolding, term linalg.Matrix)) {
	var term linalg.Matrix
	each(func(piece Unfolding, first int) {
		if first == 0 {
			set(piece, sum)
			return
		}
		term.Reshape(sum.Rows, sum.Cols)
		set(piece, term)
		linalg.AddScaled(sum, 1, term)
	})
}

// scattersColumns reports whether Y is a stream whose pieces of columns would be read in short runs.
func (y Unfolding) scattersColumns() bool {
	const shortRun = 1 << 12
	width := layout.SlabCells(y.values.Len()) / y.rows
	return y.values.Stream != nil && y.slabs == 1 && width < shortRun
}

// gramTimesByRows is gramTimes in two passes, for a single slab.
func (y Unfolding) gramTimesByRows(dst, q linalg.Matrix) {
	w := linalg.New(y.cols(), q.Cols)
	y.eachRowPiece(func(piece Unfolding, first int) {
		rows := q.RowRange(first, first+piece.rows)
		linalg.StoredProduct(y.pool, linalg.Form{TransA: true, Add: true}, w, y.scale, piece.slab(0), rows)
	})
	y.eachRowPiece(func(piece Unfolding, first int) {
		linalg.StoredProduct(y.pool, linalg.Form{}, dst.RowRange(first, first+piece.rows), y.scale, piece.slab(0), w)
	})
}
