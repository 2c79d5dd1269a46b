package normal

import (
	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// chunkSize is how many elements of z are taken at a time: they stay in the
// first-level cache.
const chunkSize = 3072

func chunkRows(rank int) int { return max(48, chunkSize/rank) }

// inOrder is the index of rows that were gathered side by side.
var inOrder = func() (index [chunkSize]int32) {
	for e := range index {
		index[e] = int32(e)
	}
	return index
}()

// fetchAhead is how many entries early a row is fetched from a matrix that is not in cache.
const fetchAhead = 8

// OtherIndex returns the entries' indices in another mode, for Listed.Index.
func OtherIndex(p *pool.Pool, rows *layout.Rows, mode int) []int32 {
	index := memory.Make[int32](rows.Len() + fetchAhead)
	p.Split(rows.Len(), 2, func(_, lo, hi int) {
		for e := lo; e < hi; e++ {
			index[e] = int32(rows.Index(e, mode))
		}
	})
	return index
}

// A walk is one thread's workspace for passes over the entries of some rows.
type walk struct {
	Listed
	// step is the length of a chunk, and rank how many of z's columns are gathered.
	step, rank int
	z, vectors *linalg.Matrix
	// last is the range of entries in the pass before. They are in cache, and in z if it has room.
	last  [2]int
	chunk chunk
}

// A chunk is some consecutive entries, from at on.
type chunk struct {
	at int
	// runs counts its rows from the first of the pass.
	runs []kernel.Run
	// z is set if it was gathered. Either way lookup names its rows.
	z       linalg.Matrix
	lookup  [1]kernel.Lookup
	ahead   int
	weights []float64
	// x, m and spare have room for a number for each entry.
	x, m, spare []float64
}

// newWalk returns a walk that can keep that many entries' z from pass to pass.
func (l Listed) newWalk(rank, kept int) *walk {
	w := &walk{Listed: l, step: chunkRows(rank), rank: rank}
	if l.Index != nil {
		w.step = max(16, chunkSize*2/3/rank) // scattered rows fill a cache less evenly
		kept = 0
	}
	w.z = linalg.Borrow[float64](max(w.step, kept), rank)
	w.vectors = linalg.Borrow[float64](3, w.step)
	return w
}

func (w *walk) close() {
	linalg.Return(w.z)
	linalg.Return(w.vectors)
}

// each calls use on the entries of the rows first to end−1.
func (w *walk) each(first, end int, use func(*chunk)) {
	lo, hi := w.Rows.Before(first), w.Rows.Before(end)
	again := w.last == [2]int{lo, hi}
	w.last = [2]int{lo, hi}
	c, row := &w.chunk, first
	c.ahead = 0
	if cached := again && 8*(hi-lo)*w.z.Cols <= kernel.Active.Cache; w.Index != nil && !cached {
		c.ahead = fetchAhead
	}
	for c.at = lo; c.at < hi; c.at += w.step {
		n := min(w.step, hi-c.at)
		switch {
		case w.Index != nil:
			c.lookup[0] = kernel.Lookup{Rows: &w.Other.Data[0], Index: &w.Index[c.at]}
		case hi-lo <= w.z.Rows:
			w.gather(c.at-lo, n, again)
		default:
			w.gather(0, n, false)
		}
		c.x = w.vectors.Row(0)[:n]
		c.m = w.vectors.Row(1)[:n]
		c.spare = w.vectors.Row(2)[:n]
		if w.Rows.Weights != nil {
			c.weights = w.Rows.Weights[c.at:][:n]
		}
		c.runs, row = w.Rows.Runs(c.runs[:0], row, c.at, c.at+n)
		for k := range c.runs {
			c.runs[k].Row -= uint32(first)
		}
		use(c)
	}
}

// gather gives the chunk n rows of z from place on, and fills them unless they are kept.
func (w *walk) gather(place, n int, kept bool) {
	c := &w.chunk
	c.z = w.z.RowRange(place, place+n).ColRange(0, w.rank)
	c.lookup[0] = kernel.Lookup{Rows: &c.z.Data[0], Index: &inOrder[0]}
	if !kept {
		w.Gather(c.z, c.at)
	}
}

// values returns a chunk's x, times scale.
func (w *walk) values(c *chunk, scale float64) []float64 {
	if scale == 0 {
		clear(c.x)
		return c.x
	}
	w.Rows.Values(c.x, c.at)
	floats.Scale(scale, c.x)
	return c.x
}

// residuals returns a chunk's Weight·w·(x − m), where m = a·z, and Σ Weight·w·m·(m − 2x).
func (w *walk) residuals(c *chunk, a linalg.Matrix) (weighted []float64, value float64) {
	x := c.weigh(w.values(c, w.Weight*w.Scale))
	m := c.predict(a)
	value = -floats.Dot(x, m)
	floats.AddScaled(x, -w.Weight, c.weighCopy(m))
	return x, value - floats.Dot(x, m)
}

// addResiduals adds b − aG to out, for the rows from first on, and returns Σ aGaᵀ − 2a·b.
func (w *walk) addResiduals(first int, out, a linalg.Matrix) (sum float64) {
	w.each(first, first+a.Rows, func(c *chunk) {
		residuals, value := w.residuals(c, a)
		c.addTo(out, residuals)
		sum += value
	})
	return sum
}

// addProducts adds pG, without Weight, to out, for the rows from first on.
func (w *walk) addProducts(first int, out, p linalg.Matrix) {
	w.each(first, first+p.Rows, func(c *chunk) { c.addTo(out, c.weigh(c.predict(p))) })
}

// addCurvatures adds each row's pGpᵀ, without Weight, to out, for the rows from first on.
func (w *walk) addCurvatures(first int, out []float64, p linalg.Matrix) {
	w.each(first, first+p.Rows, func(c *chunk) {
		m := c.predict(p)
		weighted := c.weighCopy(m)
		for _, run := range c.runs {
			out[run.Row] += floats.Dot(m[:run.Count], weighted[:run.Count])
			m, weighted = m[run.Count:], weighted[run.Count:]
		}
	})
}

// predict returns each entry's a·z.
func (c *chunk) predict(a linalg.Matrix) []float64 {
	kernel.Active.DotRuns(c.m, a.Data, c.runs, c.lookup[:], 0, a.Cols, c.ahead)
	return c.m
}

// addTo adds y·z, for each entry, to its row of out.
func (c *chunk) addTo(out linalg.Matrix, y []float64) {
	kernel.Active.SumRuns(out.Data, y, c.runs, c.lookup[0], 0, out.Cols)
}

// weigh multiplies y by the entries' own weights, and returns it.
func (c *chunk) weigh(y []float64) []float64 {
	if c.weights != nil {
		floats.Mul(y, c.weights)
	}
	return y
}

// weighCopy is weigh, but leaves y as it is.
func (c *chunk) weighCopy(y []float64) []float64 {
	if c.weights == nil {
		return y
	}
	return floats.MulTo(c.spare, y, c.weights)
}

func (c *chunk) weightedDot(x, y []float64) float64 { return floats.Dot(x, c.weighCopy(y)) }
