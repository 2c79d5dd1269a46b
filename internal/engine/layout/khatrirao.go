package layout

import (
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// khatriRaoRows sets dst to the rows, from first on, of the Khatri-Rao product
// of the factors. That of no factors is one row of ones.
func khatriRaoRows[T kernel.Float](dst linalg.Mat[T], factors []linalg.Mat[T], first int) {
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
	heads := linalg.Borrow[T]((first+dst.Rows-1)/last.Rows-top+1, dst.Cols)
	defer linalg.Return(heads)
	khatriRaoRows(*heads, others, top)
	for done := 0; done < dst.Rows; {
		head, i := (first+done)/last.Rows-top, (first+done)%last.Rows
		rows := min(last.Rows-i, dst.Rows-done)
		terms := kernel.Stack[T]{Data: last.Data[i*last.Stride:], Row: last.Stride}
		kernel.Contract(kernel.Active, dst.Data[done*dst.Stride:], dst.Stride,
			terms, heads.Row(head), 0, rows, dst.Cols, 1, false)
		done += rows
	}
}

// khatriRaoBlock is how many elements of a Khatri-Rao product exist at a time:
// they stay in the second-level cache.
const khatriRaoBlock = 1 << 15

// eachKhatriRaoBlock calls use on consecutive blocks of rows lo to hi−1 of the
// factors' Khatri-Rao product.
func eachKhatriRaoBlock[T kernel.Float](
	factors []linalg.Mat[T], rank, lo, hi int, use func(first int, block linalg.Mat[T]),
) {
	if len(factors) == 1 {
		use(lo, factors[0].RowRange(lo, hi))
		return
	}
	blocks := ((hi-lo)*rank + khatriRaoBlock - 1) / khatriRaoBlock
	step := (hi - lo + blocks - 1) / blocks
	buffer := linalg.Borrow[T](step, rank)
	defer linalg.Return(buffer)
	for ; lo < hi; lo += step {
		block := buffer.RowRange(0, min(step, hi-lo))
		khatriRaoRows(block, factors, lo)
		use(lo, block)
	}
}
