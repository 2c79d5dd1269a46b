package spectral

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Processes that share a tensor hold some columns each of most of its unfoldings, so that
// YYᵀ is a sum over them. Of the cut mode's unfolding they hold some rows each, and then
// YᵀY is. Either way, every process gets whole vectors, by the steps that one would take.

// UnfoldShared is [Unfold] for a tensor of which a is this process's slices. The modes of
// all processes' arrays must lie in the same order. The unfolding's methods are collective.
func UnfoldShared(p *pool.Pool, a layout.Array, scale float64, split *group.Split, mode int) Unfolding {
	y := Unfold(p, a, scale, mode)
	y.split, y.mode = split, mode
	y.wholeRows = int(split.OverRows(mode).Total(float64(y.rows)))
	y.wholeCols = int(split.OverData(mode).Total(float64(y.cols())))
	return y
}

// SparseLeadingShared is [SparseLeading] for a tensor of which e lists this process's slices.
// It is collective. The rows of the cut mode's vectors are those of each process in turn.
func SparseLeadingShared(
	p *pool.Pool, e layout.Entries, split *group.Split, mode, k int, effort Effort,
) (vectors linalg.Matrix, singular []float64, err error) {
	if split.Cuts(mode) {
		e, err = wholeFibres(p, e, split)
		if err != nil {
			return vectors, nil, err
		}
		mode = 0
	}
	vectors, singular = leadingOfFibres(p, e, split.All(), mode, k, effort)
	return vectors, singular, nil
}

// batchElements is about how much of an unfolding a process receives at a time.
const batchElements = 1 << 20

// gramTimesAcross sets this process's rows of dst to those of YYᵀq, and the others to zero.
// Each process holds some rows of Y.
func (y Unfolding) gramTimesAcross(dst, q linalg.Matrix) {
	dst.Zero()
	first := y.split.First
	own, q := dst.RowRange(first, first+y.rows), q.RowRange(first, first+y.rows)
	step := min(y.cols(), max(1, batchElements*y.split.Group.Size()/y.wholeRows/8))
	scratch := linalg.Borrow[float64](0, 0)
	products := linalg.New(step, q.Cols)
	defer linalg.Return(scratch)
	for lo := 0; lo < y.cols(); lo += step {
		count := min(step, y.cols()-lo)
		block, transposed := y.columnsAsTheyLie(scratch, lo, count)
		w := products.RowRange(0, count)
		linalg.Product(y.pool, linalg.Form{TransA: !transposed}, w, y.scale, block, q)
		y.split.Group.Sum(w.Data[:count*q.Cols])
		linalg.Product(y.pool, linalg.Form{TransA: transposed, Add: true}, own, y.scale, block, w)
	}
}

// columnsAsTheyLie returns some columns, not scaled, or else their transpose. It copies them
// to scratch only if it must.
func (y Unfolding) columnsAsTheyLie(scratch *linalg.Matrix, first, count int) (_ linalg.Matrix, transposed bool) {
	if y.slabs == 1 {
		return y.slab(0).ColRange(first, first+count).Wide(scratch), false
	}
	scratch.Reshape(count, y.rows)
	return y.columnBlock(*scratch, first), true
}

// gramAcross returns YYᵀ, where each process holds some rows of Y. The processes trade
// their parts of a batch of columns, so that each has some columns whole.
func (y Unfolding) gramAcross() linalg.Matrix {
	g := y.split.Group
	heights := g.Each(float64(y.rows))
	width := max(1, min(batchElements/y.wholeRows, (y.cols()+g.Size()-1)/g.Size()))
	gram := linalg.New(y.wholeRows, y.wholeRows)
	scratch, sent := linalg.New(width, y.rows), linalg.New(g.Size()*y.rows, width)
	for lo := 0; lo < y.cols(); lo += width * g.Size() {
		sent.Zero() // the last batch is padded
		for process := range heights {
			first := lo + process*width
			if count := min(width, y.cols()-first); count > 0 {
				part := sent.RowRange(process*y.rows, (process+1)*y.rows).ColRange(0, count)
				part.TransposeFrom(y.columnBlock(scratch.RowRange(0, count), first))
			}
		}
		linalg.Scale(sent, y.scale)
		route, _ := g.NewRoute(slices.Repeat([]int{y.rows * width}, g.Size())) // a batch is within the limit
		columns := layout.NewArray([]int{y.wholeRows, width}, group.Exchange(route, sent.Data))
		linalg.AddScaled(gram, 1, Unfold(y.pool, columns, 1, 0).gram(false))
	}
	g.Sum(gram.Data)
	return gram
}

// wholeFibres trades the entries of a process's slices for others, so that each fibre
// along the cut mode lies in one process. In what it returns, that mode comes first, and
// its indices count through the processes.
func wholeFibres(p *pool.Pool, e layout.Entries, split *group.Split) (layout.Entries, error) {
	g, cut := split.Group, split.Mode
	modes := slices.Insert(slices.Delete(numbers.Below(len(e.Shape)), cut, cut+1), 0, cut)
	heights := g.Each(float64(e.Shape[cut]))
	first := int(floats.Sum(heights[:g.Rank()]))

	holders := make([]int32, len(e.Values))
	for k := range holders {
		var hash uint64
		for _, mode := range modes[1:] {
			hash = (hash + uint64(e.Index[mode][k])) * 0x9e3779b97f4a7c15 // Fibonacci hashing
		}
		holders[k] = int32((hash >> 32) % uint64(g.Size()))
	}
	counts := g.SortByProcess(holders)
	order := make([]int, len(holders))
	for k, place := range holders {
		order[place] = k
	}
	route, err := g.NewRoute(counts)
	if err != nil {
		return e, err
	}

	traded := layout.Entries{Shape: numbers.Pick(e.Shape, modes)}
	traded.Shape[0] = int(floats.Sum(heights))
	index, values := make([]int32, len(order)), make([]float64, len(order))
	for _, mode := range modes {
		e.GatherIndex(p, index, mode, order)
		for k := 0; mode == cut && k < len(index); k++ {
			index[k] += int32(first)
		}
		traded.Index = append(traded.Index, group.Exchange(route, index))
	}
	layout.Gather(p, values, e.Values, order)
	traded.Values = group.Exchange(route, values)
	return traded, nil
}
