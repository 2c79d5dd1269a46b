package rowsolve

import (
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// solveEach solves aG = b where each row has its own G, a batch of rows side by
// side. If noisy, it adds L⁻ᵀ times what A held.
func solveEach(p *pool.Pool, b Block, noisy bool) {
	const lanes = kernel.Batch
	rank := b.A.Cols
	cost := lanes * float64(rank*rank) * (0.3 + 0.015*float64(rank))
	p.Split((b.A.Rows+lanes-1)/lanes, cost, func(_, first, last int) {
		work := linalg.Borrow[float64](rank+2, rank*lanes)
		defer linalg.Return(work)
		x, noise, l := work.RowRange(0, 1), work.RowRange(1, 2), work.RowRange(2, rank+2)
		for lo := first * lanes; lo < min(last*lanes, b.A.Rows); lo += lanes {
			batch := b.rowRange(lo, min(lo+lanes, b.A.Rows))
			factorEach(l, batch.G)
			toLanes(x.Data, lanes, batch.B)
			kernel.Active.SolveLower(l.Data, x.Data, rank)
			if noisy {
				toLanes(noise.Data, lanes, batch.A)
				linalg.AddScaled(x, 1, noise)
			}
			kernel.Active.SolveUpper(l.Data, x.Data, rank)
			fromLanes(batch.A, x.Data, lanes)
		}
	})
}

// factorEach factors stacked matrices into the lanes of l. Rows with fewer
// observations than the rank are common, so a singular G gets a ridge just large
// enough to factor it: in the limit that gives the solution of least norm.
func factorEach(l, g linalg.Matrix) {
	rank := g.Cols
	var ridges [kernel.Batch]float64
	factor := func(ridged bool) {
		for r := range rank {
			// Row r of every matrix, as far as the diagonal and a whole vector.
			rows := linalg.Matrix{
				Rows:   g.Rows / rank,
				Cols:   min(r/4*4+4, rank),
				Stride: rank * g.Stride,
				Data:   g.Data[r*g.Stride:],
			}
			toLanes(l.Row(r), kernel.Batch, rows)
			for lane := 0; ridged && lane < rows.Rows; lane++ {
				l.Row(r)[r*kernel.Batch+lane] += ridges[lane]
			}
		}
		kernel.Active.Cholesky(l.Data, rank, linalg.PivotFloor)
	}
	factor(false)
	singular := false
	for r := range rank {
		for lane, pivot := range l.Row(r)[r*kernel.Batch:][:g.Rows/rank] {
			if pivot == 0 && ridges[lane] == 0 {
				ridges[lane] = 1e-11 * linalg.Trace(g.RowRange(lane*rank, (lane+1)*rank))
				singular = singular || ridges[lane] > 0
			}
		}
	}
	if singular {
		factor(true)
	}
}
