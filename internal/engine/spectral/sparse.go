package spectral

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// SparseLeading is [Unfolding.Leading] for a tensor whose unlisted cells are zero.
func SparseLeading(
	p *pool.Pool, e layout.Entries, mode, k int, effort Effort,
) (vectors linalg.Matrix, singular []float64) {
	return leadingOfFibres(p, e, nil, mode, k, effort)
}

// leadingOfFibres is SparseLeading for a group whose processes each list some whole fibres.
func leadingOfFibres(
	p *pool.Pool, e layout.Entries, g *group.Group, mode, k int, effort Effort,
) (vectors linalg.Matrix, singular []float64) {
	n, norm := e.Shape[mode], g.Norm(linalg.Norm(p, e.Values))
	k = min(k, n, int(g.Total(float64(len(e.Values)))))
	if k == 0 || norm == 0 {
		return linalg.Matrix{Rows: n}, nil
	}
	y := newFibres(p, e, mode, 1/norm)
	entries := g.Total(float64(len(y.values)))
	productCost := entries * (3 + 0.2*float64(k))
	gramCost := g.Total(y.pairs) + 2*float64(n)*float64(n) + min(spectrumCost(n), 20*stepCost(n, k))
	if n > max(largestGram, 2*searchBlocks*k) {
		gramCost = math.Inf(1)
	}
	ownProduct := y.operator(p, k)
	product := func(dst, q linalg.Matrix) {
		ownProduct(dst, q)
		g.Sum(dst.Data[:dst.Rows*dst.Cols])
	}
	vectors, values, ok := tryIteration(p, product, n, k, effort, productCost, gramCost-layoutCost*entries)
	if !ok {
		effort.Start = vectors
		gram := y.gram(p)
		g.Sum(gram.Data)
		vectors, values = leadingOf(p, gram, k, effort)
	}
	vectors, singular = singularPairs(vectors, values)
	vectors.Rows = n
	floats.Scale(norm, singular)
	return vectors, singular
}

const (
	largestGram = 2048 // rows, which makes 32 MB
	layoutCost  = 30   // nanoseconds to lay an entry out for products
)

// fibres is a sparse unfolding, by its columns of several entries. A column of
// one entry adds only to the diagonal of the Gram matrix.
type fibres struct {
	starts   []int // column c has entries starts[c] to starts[c+1]−1
	rows     []int32
	values   []float64
	diagonal []float64
	pairs    float64 // of entries that share a column
}

func newFibres(p *pool.Pool, e layout.Entries, mode int, scale float64) *fibres {
	// Entries are in row-major order, so sorting by the later modes brings those
	// of a fibre together, by rising row.
	order := e.SortedBy(p, numbers.Below(len(e.Shape))[mode+1:])
	rows := memory.Make[int32](len(order))
	values := memory.Make[float64](len(order))
	begins := make([]bool, len(order)+1)
	for n := range e.Shape {
		if n != mode {
			e.GatherIndex(p, rows, n, order)
			for at := 1; at < len(rows); at++ {
				begins[at] = rows[at] != rows[at-1] || begins[at]
			}
		}
	}
	e.GatherIndex(p, rows, mode, order)
	layout.Gather(p, values, e.Values, order)
	floats.Scale(scale, values)

	y := &fibres{starts: []int{0}, diagonal: make([]float64, e.Shape[mode]), rows: rows[:0], values: values[:0]}
	begins[len(order)] = true
	var hi int
	for lo := 0; lo < len(order); lo = hi {
		hi = lo + 1 + slices.Index(begins[lo+1:], true)
		if hi == lo+1 {
			y.diagonal[rows[lo]] += values[lo] * values[lo]
			continue
		}
		y.rows = append(y.rows, rows[lo:hi]...)
		y.values = append(y.values, values[lo:hi]...)
		y.starts = append(y.starts, len(y.rows))
		y.pairs += float64(hi-lo) * float64(hi-lo) / 2
	}
	return y
}

// gram returns YYᵀ. Each thread takes its share of the rows.
func (y *fibres) gram(p *pool.Pool) linalg.Matrix {
	n, parts := len(y.diagonal), p.Threads()
	g := linalg.New(n, n)
	p.Run(parts, func(part int) {
		for c, hi := range y.starts[1:] {
			rows, values := y.rows[y.starts[c]:hi], y.values[y.starts[c]:hi]
			for a, i := range rows {
				if int(i)%parts != part {
					continue
				}
				sums, v := g.Row(int(i)), values[a]
				for b, j := range rows[:a+1] {
					sums[j] += v * values[b]
				}
			}
		}
	})
	for i, v := range y.diagonal {
		g.Row(i)[i] += v
	}
	linalg.Mirror(g)
	return g
}

// operator returns the product with YYᵀ, for up to k columns. It takes Y in
// blocks of columns, so that Yᵀq is never much larger than q.
func (y *fibres) operator(p *pool.Pool, k int) operator {
	var blocks []*layout.Sparse
	return func(dst, q linalg.Matrix) {
		if blocks == nil {
			blocks = y.blocks(p, k)
		}
		for i, v := range y.diagonal {
			floats.ScaleTo(dst.Row(i), v, q.Row(i))
		}
		for _, block := range blocks {
			w := linalg.Borrow[float64](block.Shape()[0], q.Cols)
			term := linalg.Borrow[float64](q.Rows, q.Cols)
			factors := []linalg.Matrix{*w, q}
			block.MTTKRP(*w, 0, factors)
			block.MTTKRP(*term, 1, factors)
			linalg.AddScaled(dst, 1, *term)
			linalg.Return(w)
			linalg.Return(term)
		}
	}
}

// blocks lays Yᵀ out, some rows at a time.
func (y *fibres) blocks(p *pool.Pool, k int) (blocks []*layout.Sparse) {
	n := len(y.diagonal)
	step := max(n, 1<<16)
	for first := 0; first+1 < len(y.starts); first += step {
		starts := y.starts[first:min(first+step+1, len(y.starts))]
		lo, hi := starts[0], starts[len(starts)-1]
		columns := make([]int32, hi-lo)
		for c, end := range starts[1:] {
			for at := starts[c]; at < end; at++ {
				columns[at-lo] = int32(c)
			}
		}
		e := layout.Entries{
			Shape:  []int{len(starts) - 1, n},
			Index:  [][]int32{columns, y.rows[lo:hi]},
			Values: y.values[lo:hi],
		}
		blocks = append(blocks, layout.NewSparse(p, e, 1, []int{0, 1}, k))
	}
	return blocks
}
