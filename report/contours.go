package report

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Contours is a panel of filled contours, such as a fluorescence landscape.
// Cells that are NaN stay grey.
type Contours struct {
	Title string
	X, Y  Axis
	// Values.At(i, j) is the height at x = Columns[j], y = Rows[i]. Coordinates
	// may come in any order, and are 1, 2, 3, … if nil.
	Values        mat.Matrix
	Rows, Columns []float64
	// Z gives the colour bar its title and, if wanted, its range.
	Z Axis
}

const (
	contourBands = 14
	gridSide     = 160    // the most nodes along a side
	contourSteps = 12_000 // the most corners, beyond which the grid is coarsened
)

func (p Contours) check() error {
	rows, cols, err := checkMatrix(p.Values)
	if err != nil {
		return err
	}
	if p.Rows != nil && len(p.Rows) != rows || p.Columns != nil && len(p.Columns) != cols || !allFinite(p.Rows, p.Columns) {
		return fmt.Errorf("it needs finite coordinates for %d rows and %d columns", rows, cols)
	}
	return nil
}

func allFinite(lists ...[]float64) bool {
	return !slices.ContainsFunc(slices.Concat(lists...), func(v float64) bool { return !finite(v) })
}

func (Contours) height(width vg.Length) vg.Length { return min(0.82*width, 260) }

func (p Contours) draw(c draw.Canvas) {
	rows, cols := p.Values.Dims()
	xs, ys := Series{X: p.Columns}.x, Series{X: p.Rows}.x
	x, y := newRuler(p.X, 0), newRuler(p.Y, 0)
	across, down := rising(cols, xs), rising(rows, ys)
	x.hold(xs(across[0]), xs(across[cols-1]))
	y.hold(ys(down[0]), ys(down[rows-1]))
	scale := scaleOf(p.Values, p.Z, contourBands)
	f := newFrame(draw.Crop(titled(c, p.Title), 0, -scale.keyWidth(p.Z.Title), 0, 0), x, y)
	fill(c, noValues, f.Path())
	var levels []vg.Path
	for side := gridSide; levels == nil || len(slices.Concat(levels...)) > contourSteps; side = side * 3 / 4 {
		is, js := spread(down, side), spread(across, side)
		levels = scale.levels(grid{len(is), len(js), func(i, j int) (vg.Point, float64) {
			return f.at(xs(js[j]), ys(is[i])), p.Values.At(is[i], js[j])
		}})
	}
	scale.paintLevels(c, levels)
	f.drawAxes()
	scale.drawKey(f.Canvas, p.Z.Title)
}

// rising returns the indices below n in order of a key.
func rising(n int, key func(i int) float64) []int {
	order := indices(n)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(key(a), key(b)) })
	return order
}

func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// spread returns at most n evenly spaced items, the first and last among them.
func spread(items []int, n int) []int {
	if len(items) <= n {
		return items
	}
	kept := make([]int, n)
	for k := range kept {
		kept[k] = items[k*(len(items)-1)/(n-1)]
	}
	return kept
}

// levels returns, for each band, the outline of where the grid reaches it.
func (s colorScale) levels(g grid) []vg.Path {
	paths := []vg.Path{g.above(math.Inf(-1))}
	for band := 1; band < s.bands; band++ {
		paths = append(paths, g.above(s.lo+(s.hi-s.lo)*float64(band)/float64(s.bands)))
	}
	return paths
}

// paintLevels paints each band over those below it.
func (s colorScale) paintLevels(c draw.Canvas, levels []vg.Path) {
	for band, path := range levels {
		fill(c, s.color(band), path)
		if band > 0 {
			stroke(c, color.NRGBA{A: 50}, hairline/2, path)
		}
	}
}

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
		if loop = slices.Compact(loop); len(loop) > 2 {
			path = append(path, polygon(loop...)...)
		}
	}
	return path
}

// boundary links, within each square, the edge at which a walk round it leaves
// the region to the edge at which it comes back.
func (g grid) boundary(level float64) (starts []edge, next map[edge]edge) {
	next = map[edge]edge{}
	for i := -1; i < g.rows; i++ {
		for j := -1; j < g.cols; j++ {
			corners := [4][2]int{{i, j}, {i, j + 1}, {i + 1, j + 1}, {i + 1, j}}
			var inside [4]bool
			for k, corner := range corners {
				_, v := g.at(corner)
				inside[k] = finite(v) && v > level
			}
			for k := range 4 {
				if !inside[k] || inside[(k+1)%4] {
					continue
				}
				back := k + 2
				for !inside[back%4] {
					back++
				}
				leave := edge{corners[k], corners[(k+1)%4]}
				starts, next[leave] = append(starts, leave), edge{corners[back%4], corners[(back-1)%4]}
			}
		}
	}
	return starts, next
}

func (g grid) crossing(e edge, level float64) vg.Point {
	p, inside := g.at(e.in)
	q, outside := g.at(e.out)
	if !finite(outside) {
		return p
	}
	return p.Add(q.Sub(p).Scale(vg.Length(span{inside, outside}.share(level))))
}
