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

	"github.com/polyad-go/polyad/internal/base/numbers"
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
	contourBands = 15     // odd, so that zero lies within a band
	gridSide     = 160    // the most nodes along a side
	contourSteps = 12_000 // the most corners, beyond which the grid is coarsened
)

func (p Contours) check() error {
	rows, cols, err := checkMatrix(p.Values)
	if err != nil {
		return err
	}
	if p.Rows != nil && len(p.Rows) != rows || p.Columns != nil && len(p.Columns) != cols ||
		!numbers.AllFinite(p.Rows, p.Columns) {
		return fmt.Errorf("it needs finite coordinates for %d rows and %d columns", rows, cols)
	}
	return nil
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
	order := numbers.Below(n)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(key(a), key(b)) })
	return order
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

// paintLevels paints each band over those below it, and outlines all but noise.
func (s colorScale) paintLevels(c draw.Canvas, levels []vg.Path) {
	smooth := len(slices.Concat(levels...)) < contourSteps/2
	for band, path := range levels {
		fill(c, s.color(band), path)
		if band > 0 && smooth {
			stroke(c, color.NRGBA{A: 50}, hairline/2, path)
		}
	}
}
