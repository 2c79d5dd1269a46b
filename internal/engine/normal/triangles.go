package normal

import (
	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// AddTriangles adds a G for each row, and returns the matrix into which the
// caller must write them: a row for each, holding its lower triangle by rows.
func (e *Equations) AddTriangles() linalg.Matrix {
	rank := e.b.Cols
	for len(e.packed) <= len(e.own) {
		e.packed = append(e.packed, linalg.Matrix{})
	}
	packed := &e.packed[len(e.own)]
	packed.Reshape(e.b.Rows, rank*(rank+1)/2)
	e.AddOwn(triangles{*packed})
	return *packed
}

// Sum replaces the problems by their sum over a group, whose processes have each
// built those of their own cells.
func (e *Equations) Sum(p *pool.Pool, g *group.Group) {
	if g == nil {
		return
	}
	rank := e.b.Cols
	if e.Shared() || e.Implicit {
		g.Sum(e.G.Data)
		e.unsummed = g
	} else {
		e.stacked.Reshape(e.b.Rows*rank, rank)
		e.buildAll(p, e.stacked)
		e.G.Zero()
		e.own = e.own[:0]
		packed := e.AddTriangles()
		for i := range packed.Rows {
			for r := range rank {
				copy(packed.Row(i)[r*(r+1)/2:], e.stacked.Row(i*rank + r)[:r+1])
			}
		}
		g.Sum(packed.Data)
	}
	g.Sum(e.B().Data)
}

type triangles struct{ packed linalg.Matrix }

func (t triangles) Work(row, rank int) float64 { return float64(row * rank * rank / 2) }

func (t triangles) Add(first int, g, b linalg.Matrix) {
	rank := b.Cols
	for k := range b.Rows {
		from, to := t.packed.Row(first+k), g.Data[k*rank*rank:][:rank*rank]
		for r := range rank {
			for s, v := range from[:r] {
				to[r*rank+s] += v
				to[s*rank+r] += v
			}
			to[r*rank+r] += from[r]
			from = from[r+1:]
		}
	}
}
