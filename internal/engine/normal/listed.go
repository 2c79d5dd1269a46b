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
	// Where each z is a row of one matrix, as in a tensor of two modes, Other may hold
	// that matrix and Index the entries' rows, from OtherIndex. They spare the gathering.
	Other linalg.Matrix
	Index []int32
}

// EntryCost is about how many nanoseconds an entry adds to building a row's G.
func EntryCost(rank int) float64 { return 4 + float64(rank)*linalg.ElementCost(rank) }

// passCost is about how many nanoseconds an entry adds to a product with a row's G.
func passCost(rank int) float64 { return 3 * kernel.Active.RecordCost.At(rank) }

// Work implements Own.
func (l Listed) Work(row, rank int) float64 { return float64(l.Rows.Before(row)) * EntryCost(rank) }

// Add implements Own: G += Σ w·zᵀz and b += Σ w·x·z.
func (l Listed) Add(first int, g, b linalg.Matrix) {
	rank := b.Cols
	l.Index = nil // products of matrices need the z side by side
	w := l.newWalk(kernel.Active.Padded(rank), 0)
	w.rank = rank // so that no vector of z straddles two cache lines
	defer w.close()
	weighted := linalg.Borrow[float64](chunkRows(rank), rank)
	defer linalg.Return(weighted)
	sums := linalg.Borrow[float64](b.Rows, w.z.Cols)
	defer linalg.Return(sums)
	sums.Zero()
	w.each(first, first+b.Rows, func(c *chunk) {
		wz := c.z
		if c.weights != nil {
			wz = weighted.RowRange(0, c.z.Rows)
			for k, weight := range c.weights {
				floats.ScaleTo(wz.Row(k), weight, c.z.Row(k))
			}
		}
		lo := 0
		for _, run := range c.runs {
			row, hi := int(run.Row), lo+int(run.Count)
			own := g.RowRange(row*rank, (row+1)*rank)
			whole := linalg.AddLower(own, l.Weight, c.z.RowRange(lo, hi), wz.RowRange(lo, hi))
			if !whole && c.at+hi == l.Rows.Before(first+row+1) {
				linalg.Mirror(own)
			}
			lo = hi
		}
		if l.Scale != 0 {
			l.Rows.Values(c.x, c.at)
			c.addTo(*sums, c.weigh(c.x))
		}
	})
	linalg.AddScaled(b, l.Weight*l.Scale, sums.ColRange(0, rank))
}

// SquaredError returns the sum at the factor a.
func (l Listed) SquaredError(p *pool.Pool, a linalg.Matrix) float64 {
	return l.overRows(p, a.Cols, func(w *walk, lo, hi int) (sum float64) {
		w.each(lo, hi, func(c *chunk) {
			residuals := w.values(c, l.Scale)
			floats.Sub(residuals, c.predict(a.RowRange(lo, hi)))
			sum += l.Weight * c.weightedDot(residuals, residuals)
		})
		return sum
	})
}

// Value returns Σ aGaᵀ − 2a·b over the rows of the factor a, as rowsolve.Block.Value does.
func (l Listed) Value(p *pool.Pool, a linalg.Matrix) float64 {
	return l.overRows(p, a.Cols, func(w *walk, lo, hi int) (sum float64) {
		w.each(lo, hi, func(c *chunk) {
			_, value := w.residuals(c, a.RowRange(lo, hi))
			sum += value
		})
		return sum
	})
}

// AddResiduals adds Σ w·(x − a·z)·z to each row of b.
func (l Listed) AddResiduals(p *pool.Pool, b, a linalg.Matrix) {
	l.overRows(p, a.Cols, func(w *walk, lo, hi int) float64 {
		return w.addResiduals(lo, b.RowRange(lo, hi), a.RowRange(lo, hi))
	})
}

// overRows returns the sum of a pass over ranges of the rows.
func (l Listed) overRows(p *pool.Pool, rank int, pass func(w *walk, lo, hi int) float64) float64 {
	return l.Rows.Sum(p, 2+passCost(rank), 2, func(lo, hi int) float64 {
		w := l.newWalk(rank, 0)
		defer w.close()
		return pass(w, lo, hi)
	})
}

// totalWeight returns Σ Weight·w over a row's entries.
func (l Listed) totalWeight(row int) float64 {
	lo, hi := l.Rows.Span(row)
	if l.Rows.Weights == nil {
		return l.Weight * float64(hi-lo)
	}
	return l.Weight * floats.Sum(l.Rows.Weights[lo:hi])
}
