package report

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

// A grid gives the place and value of each of its nodes.
type grid struct {
	rows, cols int
	node       func(i, j int) (vg.Point, float64)
}

// An edge leads from a node inside a region to its neighbour outside.
type edge struct{ in, out [2]int }

// at is node, with NaN beyond the border.
func (g grid) at(n [2]int) (vg.Point, float64) {
	if n[0] < 0 || n[0] >= g.rows || n[1] < 0 || n[1] >= g.cols {
		return vg.Point{}, math.NaN()
	}
	return g.node(n[0], n[1])
}

// above returns the outline of the region where values exceed a level, by
// marching squares. Holes wind the other way, so it can be filled.
func (g grid) above(level float64) (path vg.Path) {
	starts, next := g.boundary(level)
	for _, e := range starts {
		var loop []vg.Point
		for to, ok := next[e]; ok; to, ok = next[e] {
			loop = append(loop, g.crossing(e, level))
			delete(next, e)
			e = to
		}
		loop = slices.Compact(loop)
		if len(loop) > 2 {
			path = append(path, polygon(loop...)...)
		}
	}
	return path
}

// boundary links, within each square, the edge at which a walk round it leaves
// the region to the edge at which it had come in.
func (g grid) boundary(level float64) (starts []edge, next map[edge]edge) {
	next = map[edge]edge{}
	for i := -1; i < g.rows; i++ {
		for j := -1; j < g.cols; j++ {
			corners := [4][2]int{{i, j}, {i, j + 1}, {i + 1, j + 1}, {i + 1, j}}
			var inside [4]bool
			for k, corner := range corners {
				_, v := g.at(corner)
				inside[k] = numbers.Finite(v) && v > level
			}
			for k := range 4 {
				if !inside[k] || inside[(k+1)%4] {
					continue
				}
				back := k + 4
				for inside[(back-1)%4] {
					back--
				}
				leave := edge{corners[k], corners[(k+1)%4]}
				starts = append(starts, leave)
				next[leave] = edge{corners[back%4], corners[(back-1)%4]}
			}
		}
	}
	return starts, next
}

func (g grid) crossing(e edge, level float64) vg.Point {
	p, inside := g.at(e.in)
	q, outside := g.at(e.out)
	if !numbers.Finite(outside) {
		return p
	}
	return p.Add(q.Sub(p).Scale(vg.Length(span{inside, outside}.share(level))))
}
