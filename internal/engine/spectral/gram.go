package spectral

import (
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// sumOver sets sum to the total of what add adds for blocks of 0…n, whose items
// have that many elements. add is given a scratch matrix with a row for each item.
func (y Unfolding) sumOver(
	sum linalg.Matrix, n, elements int, cost float64, add func(sum, scratch linalg.Matrix, first int),
) {
	const blockElements = 1 << 15
	step := max(blockElements/elements/48, 2) * 48
	linalg.SumInParts(y.pool, sum, n, cost*float64(n), func(sum linalg.Matrix, lo, hi int) {
		sum.Zero()
		scratch := linalg.Borrow[float64](min(step, hi-lo), elements)
		defer linalg.Return(scratch)
		for ; lo < hi; lo += step {
			add(sum, scratch.RowRange(0, min(step, hi-lo)), lo)
		}
	})
}

// gramSide returns the size of the smaller Gram matrix. Processes that hold some columns
// each can form only YYᵀ.
func (y Unfolding) gramSide() int {
	if y.split.OverData(y.mode) != nil {
		return y.wholeRows
	}
	return min(y.wholeRows, y.wholeCols)
}

// smallerGram returns YYᵀ or YᵀY, whichever is smaller.
func (y Unfolding) smallerGram() linalg.Matrix {
	ofColumns := y.gramSide() < y.wholeRows
	if y.split.Cuts(y.mode) && !ofColumns {
		return y.gramAcross()
	}
	gram := y.gram(ofColumns)
	y.split.All().Sum(gram.Data)
	return gram
}

// gram returns YYᵀ, or YᵀY, for this process's part of Y.
func (y Unfolding) gram(ofColumns bool) linalg.Matrix {
	side := y.rows
	if ofColumns {
		side = y.cols()
	}
	if y.values.Stream != nil {
		memory.Require("the Gram matrix of an unfolding", gramBytes(side))
	}
	gram := linalg.New(side, side)
	if !ofColumns {
		sumOfPieces(gram, y.eachColumnPiece, func(piece Unfolding, term linalg.Matrix) {
			piece.lowerGram(term, piece.cols(), piece.columnBlock)
		})
	} else {
		sumOfPieces(gram, y.eachRowPiece, func(piece Unfolding, term linalg.Matrix) {
			piece.lowerGram(term, piece.rows, piece.rowBlock)
		})
	}
	linalg.Mirror(gram)
	return gram
}

// gramBytes is about how much memory it takes to sum and decompose a Gram matrix.
func gramBytes(side int) float64 { return 4 * 8 * float64(side) * float64(side) }

// lowerGram sets gram's lower triangle to that of BᵀB, where block gives B's rows, which are so many terms.
func (y Unfolding) lowerGram(gram linalg.Matrix, terms int, block func(linalg.Matrix, int) linalg.Matrix) {
	side := gram.Rows
	y.sumOver(gram, terms, side, float64(side)*linalg.ElementCost(side), func(sum, scratch linalg.Matrix, first int) {
		b := block(scratch, first)
		alpha := y.scale * y.scale
		if alpha < 1e-200 || alpha > 1e200 { // the unscaled squares would overflow or vanish
			scratch.CopyFrom(b)
			linalg.Scale(scratch, y.scale)
			b, alpha = scratch, 1
		}
		linalg.AddLower(sum, alpha, b, b)
	})
}

// gramTimes sets dst to YYᵀq.
func (y Unfolding) gramTimes(dst, q linalg.Matrix) {
	switch {
	case y.split.Cuts(y.mode):
		y.gramTimesAcross(dst, q)
	case y.scattersColumns():
		y.gramTimesByRows(dst, q)
	default:
		sumOfPieces(dst, y.eachColumnPiece, func(piece Unfolding, term linalg.Matrix) { piece.gramTimesHeld(term, q) })
	}
	y.split.All().Sum(dst.Data[:dst.Rows*dst.Cols])
}

// gramTimesHeld is gramTimes for values in memory, from which it reads each block of columns once.
func (y Unfolding) gramTimesHeld(dst, q linalg.Matrix) {
	const shortRun = 16
	cost := 2 * float64(y.rows) * linalg.ElementCost(q.Cols)
	y.sumOver(dst, y.cols(), y.rows, cost, func(sum, scratch linalg.Matrix, first int) {
		w := linalg.Borrow[float64](scratch.Rows, q.Cols)
		defer linalg.Return(w)
		add := func(block linalg.Matrix, transposed bool, count int) {
			linalg.Product(nil, linalg.Form{TransA: !transposed}, w.RowRange(0, count), y.scale, block, q)
			linalg.Product(nil, linalg.Form{TransA: transposed, Add: true}, sum, y.scale, block, w.RowRange(0, count))
		}
		if y.run < shortRun {
			add(y.columnBlock(scratch, first), true, scratch.Rows)
			return
		}
		y.eachRun(first, first+scratch.Rows, func(_ int, run linalg.Matrix) { add(run, false, run.Cols) })
	})
}
