package normal

import (
	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Sum takes the problems that each process has built from its own cells, for the rows that
// those touch. It replaces them by their sums, for the rows that the process holds.
func (e *Equations) Sum(p *pool.Pool, rows *group.Rows) {
	if rows == nil {
		return
	}
	rows.Group.Sum(e.G.Data)
	held := rows.Held(e.b.Rows)
	if e.Implicit {
		e.unsummed = rows
	} else if !e.Shared() {
		e.packOwn(p)
		rows.Sum(e.summed.Data, e.summed.Cols)
		e.own = append(e.own[:0], triangles{e.summed.RowRange(0, held)})
	}
	if !e.empty {
		rows.Sum(e.b.Data, e.b.Cols)
	}
	e.b.Reshape(held, e.b.Cols)
}

// packOwn sets each row of summed to the lower triangle of that row's own G, and completes b.
func (e *Equations) packOwn(p *pool.Pool) {
	b, rank := e.B(), e.b.Cols
	e.summed.Reshape(b.Rows, linalg.TriangleSize(rank))
	e.overBlocks(p, func(lo, hi int, g linalg.Matrix) float64 {
		g.Zero()
		for _, part := range e.own {
			part.Add(lo, g, b.RowRange(lo, hi))
		}
		for i := range hi - lo {
			for r := range rank {
				copy(e.summed.Row(lo + i)[linalg.TriangleSize(r):], g.Row(i*rank + r)[:r+1])
			}
		}
		return 0
	})
}
