package normal

import (
	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/layout"
	"github.com/polyad-go/polyad/internal/linalg"
	"github.com/polyad-go/polyad/internal/pool"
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
	rank, row := b.Cols, 0
	weighted := linalg.Borrow[float64](chunkRows(rank), rank)
	defer linalg.Return(weighted)
	l.eachChunk(l.Rows.Before(first), l.Rows.Before(first+b.Rows), rank, func(at int, z linalg.Matrix, x []float64) {
		wz := z
		if l.Rows.Weights != nil {
			wz = weighted.RowRange(0, z.Rows)
			for k, w := range l.Rows.Weights[at:][:z.Rows] {
				to := wz.Row(k)
				for r, v := range z.Row(k) {
					to[r] = w * v
				}
			}
		}
		for lo := 0; lo < z.Rows; {
			for l.Rows.Before(first+row+1) <= at+lo {
				row++
			}
			hi := min(l.Rows.Before(first+row+1)-at, z.Rows)
			terms, own := wz.RowRange(lo, hi), g.RowRange(row*rank, (row+1)*rank)
			if !linalg.AddLower(own, l.Weight, z.RowRange(lo, hi), terms) && at+hi == l.Rows.Before(first+row+1) {
				linalg.Mirror(own)
			}
			if l.Scale != 0 {
				linalg.Product(nil, linalg.Form{Add: true}, b.RowRange(row, row+1), l.Weight, linalg.Wrap(1, hi-lo, x[lo:]), terms)
			}
			lo = hi
		}
	})
}

// SquaredError returns the sum at the factor a.
func (l Listed) SquaredError(p *pool.Pool, a linalg.Matrix) float64 {
	return l.Weight * l.Rows.Sum(p, 3+0.5*float64(a.Cols), 2, func(row, end int) float64 {
		sum := 0.0
		l.eachChunk(l.Rows.Before(row), l.Rows.Before(end), a.Cols, func(at int, z linalg.Matrix, x []float64) {
			chunk := 0.0
			for k, value := range x {
				for l.Rows.Before(row+1) <= at+k {
					row++
				}
				e, w := value-linalg.Dot(z.Row(k), a.Row(row)), 1.0
				if l.Rows.Weights != nil {
					w = l.Rows.Weights[at+k]
				}
				chunk += w * e * e
			}
			sum += chunk
		})
		return sum
	})
}

// AddResiduals adds Σ w·(x − a·z)·z to each row of b.
func (l Listed) AddResiduals(p *pool.Pool, b, a linalg.Matrix) {
	l.Rows.Sum(p, 3+float64(a.Cols), 2, func(row, end int) float64 {
		l.eachChunk(l.Rows.Before(row), l.Rows.Before(end), a.Cols, func(at int, z linalg.Matrix, x []float64) {
			for k, value := range x {
				for l.Rows.Before(row+1) <= at+k {
					row++
				}
				e := l.Weight * (value - linalg.Dot(z.Row(k), a.Row(row)))
				if l.Rows.Weights != nil {
					e *= l.Rows.Weights[at+k]
				}
				floats.AddScaled(b.Row(row), e, z.Row(k))
			}
		})
		return 0
	})
}

// eachChunk calls use with the z and the scaled values of the entries lo to hi−1.
func (l Listed) eachChunk(lo, hi, rank int, use func(at int, z linalg.Matrix, x []float64)) {
	step := chunkRows(rank)
	z, x := linalg.Borrow[float64](step, rank), linalg.Borrow[float64](1, step)
	defer linalg.Return(z)
	defer linalg.Return(x)
	x.Zero()
	for ; lo < hi; lo += step {
		n := min(step, hi-lo)
		l.Gather(z.RowRange(0, n), lo)
		if l.Scale != 0 {
			l.Rows.Values(x.Data[:n], lo)
			floats.Scale(l.Scale, x.Data[:n])
		}
		use(lo, z.RowRange(0, n), x.Data[:n])
	}
}
