package normal

import (
	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// Listed is the Own of Σ Weight·w·(Scale·x − a·z)² over listed entries, where w
// is an entry's own weight, if it has one, and Gather gives its z. Weights may
// be negative, to take cells out of a shared G. A Scale of 0 skips the values.
type Listed struct {
	Rows          *layout.Rows
	Gather        layout.Gatherer
	Weight, Scale float64
}

// chunkSize is how many elements of z are gathered at a time: they stay in the
// first-level cache.
const chunkSize = 3072

func chunkRows(rank int) int { return max(48, chunkSize/rank) }

// EntryCost is about how many nanoseconds an entry adds to building a row's G.
func EntryCost(rank int) float64 { return 4 + float64(rank)*linalg.ElementCost(rank) }

// Work implements Own.
func (l Listed) Work(row, rank int) float64 { return float64(l.Rows.Before(row)) * EntryCost(rank) }

// Add implements Own: G += Σ w·zᵀz and b += Σ w·x·z.
func (l Listed) Add(first int, g, b linalg.Matrix) {
	rank := b.Cols
	weighted := linalg.Borrow[float64](chunkRows(rank), rank)
	defer linalg.Return(weighted)
	l.eachChunk(first, first+b.Rows, rank, func(c chunk) {
		wz := c.z
		if c.weights != nil {
			wz = weighted.RowRange(0, c.z.Rows)
			for k, w := range c.weights {
				to := wz.Row(k)
				for r, v := range c.z.Row(k) {
					to[r] = w * v
				}
			}
		}
		lo := 0
		for _, run := range c.runs {
			row, hi := int(run.Row), lo+int(run.Count)
			own := g.RowRange(row*rank, (row+1)*rank)
			if !linalg.AddLower(own, l.Weight, c.z.RowRange(lo, hi), wz.RowRange(lo, hi)) &&
				c.at+hi == l.Rows.Before(first+row+1) {
				linalg.Mirror(own)
			}
			lo = hi
		}
		if l.Scale != 0 {
			floats.Scale(l.Weight, c.x)
			kernel.Active.Combine(b.Data, wz.Data, c.x, c.runs, rank)
		}
	})
}

// SquaredError returns the sum at the factor a.
func (l Listed) SquaredError(p *pool.Pool, a linalg.Matrix) float64 {
	return l.Rows.Sum(p, 3+0.5*float64(a.Cols), 2, func(lo, hi int) (sum float64) {
		l.eachChunk(lo, hi, a.Cols, func(c chunk) { sum += floats.Dot(l.residuals(c, a.RowRange(lo, hi)), c.x) })
		return sum
	})
}

// AddResiduals adds Σ w·(x − a·z)·z to each row of b.
func (l Listed) AddResiduals(p *pool.Pool, b, a linalg.Matrix) {
	l.Rows.Sum(p, 3+float64(a.Cols), 2, func(lo, hi int) float64 {
		l.eachChunk(lo, hi, a.Cols, func(c chunk) {
			kernel.Active.Combine(b.RowRange(lo, hi).Data, c.z.Data, l.residuals(c, a.RowRange(lo, hi)), c.runs, a.Cols)
		})
		return 0
	})
}

// residuals replaces a chunk's x by x − a·z, and returns that times the weights.
func (l Listed) residuals(c chunk, a linalg.Matrix) []float64 {
	kernel.Active.Dots(c.spare, c.z.Data, a.Data, c.runs, a.Cols)
	floats.Sub(c.x, c.spare)
	floats.ScaleTo(c.spare, l.Weight, c.x)
	if c.weights != nil {
		floats.Mul(c.spare, c.weights)
	}
	return c.spare
}

// A chunk is some consecutive entries, from at on.
type chunk struct {
	at                int
	z                 linalg.Matrix
	x, weights, spare []float64
	// runs counts its rows from the first that eachChunk was given.
	runs []kernel.Run
}

// eachChunk calls use on the entries of the rows first to end−1, with x scaled.
func (l Listed) eachChunk(first, end, rank int, use func(chunk)) {
	step := chunkRows(rank)
	z, vectors := linalg.Borrow[float64](step, rank), linalg.Borrow[float64](2, step)
	defer linalg.Return(z)
	defer linalg.Return(vectors)
	c, row := chunk{runs: make([]kernel.Run, 0, min(step, end-first))}, first
	for c.at = l.Rows.Before(first); c.at < l.Rows.Before(end); c.at += step {
		n := min(step, l.Rows.Before(end)-c.at)
		c.z = z.RowRange(0, n)
		c.x = vectors.Row(0)[:n]
		c.spare = vectors.Row(1)[:n]
		l.Gather(c.z, c.at)
		if l.Scale == 0 {
			clear(c.x)
		} else {
			l.Rows.Values(c.x, c.at)
			floats.Scale(l.Scale, c.x)
		}
		if l.Rows.Weights != nil {
			c.weights = l.Rows.Weights[c.at:][:n]
		}
		c.runs, row = l.Rows.Runs(c.runs[:0], row, c.at, c.at+n)
		for k := range c.runs {
			c.runs[k].Row -= uint32(first)
		}
		use(c)
	}
}
