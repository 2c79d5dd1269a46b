package normal

import (
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// SingleListed is the Own of a Listed whose entries have no weights of their own, from a
// pass in float32. Its G may fall short of semidefinite by that rounding, so the problems
// need a prior that outweighs it.
type SingleListed struct {
	Listed
	Single layout.SingleGatherer
}

// Add implements Own. With x beside z, the Gram matrix of a row's entries holds both G and b.
func (l SingleListed) Add(first int, g, b linalg.Matrix) {
	rank := b.Cols
	step := 2 * chunkRows(rank)
	z := linalg.Borrow[float32](step, kernel.Active.PaddedWidth(rank+1))
	sums := linalg.Borrow[float32](rank+1, z.Cols)
	x := linalg.Borrow[float64](1, step)
	narrowed := linalg.Borrow[float32](1, step)
	defer linalg.Return(z)
	defer linalg.Return(sums)
	defer linalg.Return(x)
	defer linalg.Return(narrowed)

	var runs []kernel.Run
	row, end := first, l.Rows.Before(first+b.Rows)
	for at := l.Rows.Before(first); at < end; at += step {
		n := min(step, end-at)
		l.Single.Gather(z.RowRange(0, n), at)
		l.Rows.Values(x.Data[:n], at)
		kernel.Active.Narrow(narrowed.Data, x.Data[:n], l.Scale)
		setColumn(*z, rank, narrowed.Data[:n])
		runs, row = l.Rows.Runs(runs[:0], row, at, at+n)
		lo := 0
		for _, run := range runs {
			entries := z.RowRange(lo, lo+int(run.Count)).ColRange(0, rank+1)
			sums.Zero()
			linalg.AddLower(sums.ColRange(0, rank+1), 1, entries, entries)
			i := int(run.Row) - first
			l.addSums(g.Data[i*rank*rank:], b.Row(i), *sums)
			lo += entries.Rows
		}
	}
}

func setColumn(z linalg.Mat[float32], column int, values []float32) {
	cells, stride := z.Data[column:], z.Stride
	for e, v := range values {
		cells[e*stride] = v
	}
}

// addSums adds to a row's G and b the lower triangle of [z x]ᵀ[z x].
func (l SingleListed) addSums(g, b []float64, sums linalg.Mat[float32]) {
	rank, undo := len(b), l.Single.Undo
	sides := sums.Row(rank)
	for r := range b {
		scale, row := l.Weight*undo[r], g[r*rank:][:r+1]
		b[r] += scale * float64(sides[r])
		for s, sum := range sums.Data[r*sums.Stride:][:r+1] {
			row[s] += scale * undo[s] * float64(sum)
			g[s*rank+r] = row[s]
		}
	}
}
