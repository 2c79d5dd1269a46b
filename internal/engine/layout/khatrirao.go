package layout

import (
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// KhatriRaoRows sets dst to the rows, from first on, of the Khatri-Rao product
// of the factors. That of no factors is one row of ones.
func KhatriRaoRows(dst linalg.Matrix, factors []linalg.Matrix, first int) {
	if len(factors) == 0 {
		dst.Fill(1)
		return
	}
	last, others := factors[len(factors)-1], factors[:len(factors)-1]
	if len(others) == 0 {
		dst.CopyFrom(last.RowRange(first, first+dst.Rows))
		return
	}
	top := first / last.Rows
	heads := linalg.Borrow[float64]((first+dst.Rows-1)/last.Rows-top+1, dst.Cols)
	defer linalg.Return(heads)
	KhatriRaoRows(*heads, others, top)
	for done := 0; done < dst.Rows; {
		head, i := (first+done)/last.Rows-top, (first+done)%last.Rows
		rows := min(last.Rows-i, dst.Rows-done)
		terms := kernel.Terms{Data: last.Data[i*last.Stride:], Row: last.Stride}
		kernel.Active.Contract(
			dst.Data[done*dst.Stride:], dst.Stride, terms, heads.Row(head), 0, rows, dst.Cols, 1, false,
		)
		done += rows
	}
}

// khatriRaoBlock is how many elements of a Khatri-Rao product exist at a time:
// they stay in the second-level cache.
const khatriRaoBlock = 1 << 15

// eachKhatriRaoBlock calls use on consecutive blocks of rows lo to hi−1 of the
// factors' Khatri-Rao product.
func eachKhatriRaoBlock(factors []linalg.Matrix, rank, lo, hi int, use func(first int, block linalg.Matrix)) {
	if len(factors) == 1 {
		use(lo, factors[0].RowRange(lo, hi))
		return
	}
	blocks := ((hi-lo)*rank + khatriRaoBlock - 1) / khatriRaoBlock
	step := (hi - lo + blocks - 1) / blocks
	buffer := linalg.Borrow[float64](step, rank)
	defer linalg.Return(buffer)
	for ; lo < hi; lo += step {
		block := buffer.RowRange(0, min(step, hi-lo))
		KhatriRaoRows(block, factors, lo)
		use(lo, block)
	}
}
