package layout

import (
	"slices"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// blockElements of a level's sums stay in the first-level cache.
const blockElements = 1 << 11

// blockRows returns how many sums of that width to take at a time. Wide ones come as
// many as are wanted for a product, if the second-level cache holds them.
func blockRows(width, wanted int) int {
	return max(blockElements/width, min(wanted, 64*blockElements/width), 1)
}

// walkTree is Project for alpha times the entries, in one precision. It reads copies of the
// factors, whose rows may be padded.
func walkTree[T kernel.Float](
	x *Trees, mode int, alpha T, factors []linalg.Matrix, copies []linalg.Mat[T],
	visit func(part, first int, y linalg.Mat[T]),
) {
	t, rows := &x.trees[mode], x.shape[mode]
	width := Width(factors, t.others)
	work := func(rows int) float64 { return t.work(rows, factors) }
	x.pool.SplitByWork(rows, x.pool.Parts(rows, work(rows)/float64(rows)), work, func(part, lo, end int) {
		w := newWalk(t, alpha, factors, copies)
		defer w.close()
		step := blockRows(width, 24)
		y := linalg.Borrow[T](min(step, rows), w.levels[0].stride)
		defer linalg.Return(y)
		for ; lo < end; lo += step {
			block := y.RowRange(0, min(step, end-lo))
			w.sums(block, 0, lo)
			visit(part, lo, block)
		}
	})
}

// A walk is one thread's way through a tree.
type walk[T kernel.Float] struct {
	leaves *sorted
	alpha  T
	levels []walkLevel[T]
	runs   []kernel.Run
}

// A walkLevel is a level with what a walk needs to sum its nodes' children.
type walkLevel[T kernel.Float] struct {
	*level
	// A node's sum has width columns, and lies stride from the next.
	width, stride int
	// operand names the children's factor, which has rank columns and perhaps padding.
	operand [1]kernel.OperandOf[T]
	rank    int
	// rows and below have room for some children's factor rows and their sums. Fibres need none.
	rows, below *linalg.Mat[T]
}

func newWalk[T kernel.Float](t *tree, alpha T, factors []linalg.Matrix, copies []linalg.Mat[T]) *walk[T] {
	w := &walk[T]{leaves: &t.leaves, alpha: alpha, levels: make([]walkLevel[T], len(t.levels))}
	for k, mode := range slices.Backward(t.others) {
		l := &w.levels[k]
		l.level = &t.levels[k]
		l.rank = factors[mode].Cols
		l.width = Width(factors, t.others[k:])
		field := kernel.NewOperand(0, 32)
		if k+1 == len(t.others) {
			field = t.leaves.fields[0]
			l.stride = copies[mode].Cols
		} else {
			next := &w.levels[k+1]
			step := blockRows(next.width, 32)
			l.stride = l.width
			l.rows = linalg.Borrow[T](step, copies[mode].Cols)
			l.below = linalg.Borrow[T](step, next.stride)
		}
		l.operand[0] = kernel.OperandOf[T]{Rows: &copies[mode].Data[0], Byte: field.Byte, Bits: field.Bits}
	}
	return w
}

func (w *walk[T]) close() {
	for _, l := range w.levels[:len(w.levels)-1] {
		linalg.Return(l.rows)
		linalg.Return(l.below)
	}
}

// sums sets the rows of out to the sums of a level's nodes, from first on.
func (w *walk[T]) sums(out linalg.Mat[T], depth, first int) {
	out.Zero()
	l := &w.levels[depth]
	children := l.children[first:][:out.Rows+1]
	if depth+1 == len(w.levels) {
		w.sumFibres(out, children)
		return
	}
	next := &w.levels[depth+1]
	rows, below := l.rows.ColRange(0, l.rank), l.below.ColRange(0, next.width)
	node := 0
	for lo, end := children[0], children[out.Rows]; lo < end; lo += below.Rows {
		hi := min(lo+below.Rows, end)
		w.sums(l.below.RowRange(0, hi-lo), depth+1, lo)
		kernel.Gather(kernel.Active, l.rows.Data, rows.Stride, &next.index, lo, hi-lo, l.operand[:], rows.Stride)
		for at := lo; at < hi; {
			for children[node+1] <= at {
				node++
			}
			stop := min(children[node+1], hi)
			addOuterProducts(out.Row(node), &rows, &below, at-lo, stop-lo)
			at = stop
		}
	}
}

// addOuterProducts adds aᵀb, over rows lo to hi−1, to sum. Nodes are many and
// small, so it calls the kernel itself.
func addOuterProducts[T kernel.Float](sum []T, a, b *linalg.Mat[T], lo, hi int) {
	tile := kernel.ProductOf[T](kernel.Active)
	transposed := kernel.Strided[T]{Data: a.Data[lo*a.Stride:], Row: 1, Col: a.Stride}
	for j := 0; j < b.Cols; j += tile.Panel(b.Cols - j) {
		tile.Multiply(sum[j:], b.Cols, transposed, b.Data[lo*b.Stride+j:], b.Stride,
			a.Cols, tile.Panel(b.Cols-j), hi-lo, 1, kernel.Resume, kernel.Next{})
	}
}

func (w *walk[T]) sumFibres(out linalg.Mat[T], starts []int) {
	w.runs = slices.Grow(w.runs[:0], len(starts))[:len(starts)]
	runs, count := w.runs, 0
	for i, end := range starts[1:] {
		runs[count] = kernel.Run{Row: uint32(i), Count: uint32(end - starts[i])}
		if end > starts[i] {
			count++
		}
	}
	if count > 0 {
		batch := kernel.RunBatch{First: starts[0], Runs: runs[:count]}
		operands := w.levels[len(w.levels)-1].operand[:]
		kernel.Accumulate(kernel.Active, out.Data, w.alpha, &w.leaves.records, batch, operands, out.Cols)
	}
}
