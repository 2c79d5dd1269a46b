package report

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Scatter is a panel of points, some of them named.
type Scatter struct {
	Title  string
	X, Y   Axis
	Points []Point
	Marks  []Mark
}

// A Point is one dot. Its label is left out if it would cover an earlier one.
type Point struct {
	X, Y  float64
	Label string
	Color Color
}

func (Scatter) check() error { return nil }

func (Scatter) height(width vg.Length) vg.Length { return 1.15 * usualHeight(width) }

func (s Scatter) draw(c draw.Canvas) {
	x, y := newRuler(s.X, 0.06), newRuler(s.Y, 0.06)
	var colors []Color
	byColor := map[Color][]int{}
	for i, p := range s.Points {
		x.hold(p.X)
		y.hold(p.Y)
		byColor[p.Color] = append(byColor[p.Color], i)
		if len(byColor[p.Color]) == 1 {
			colors = append(colors, p.Color)
		}
	}
	holdMarks(s.Marks, x, y)
	f := newFrame(titled(c, s.Title), x, y)
	f.drawMarks(s.Marks)
	slices.Sort(colors) // grey goes underneath
	for _, shade := range colors {
		members := byColor[shade]
		f.drawDots(
			shade.or(0),
			len(members),
			func(k int) (float64, float64) { return s.Points[members[k]].X, s.Points[members[k]].Y },
		)
	}
	f.drawLabels(s.Points)
	f.drawAxes()
}

// crowd is the number of dots above which they are drawn small and thinned.
const crowd = 400

// drawDots draws n points. In a crowd, it skips those that others would hide.
func (f frame) drawDots(shade color.Color, n int, point func(i int) (x, y float64)) {
	var path vg.Path
	taken := map[[2]int]bool{}
	for i := range n {
		x, y := point(i)
		if !f.shows(x, y) {
			continue
		}
		p := f.at(x, y)
		if n <= crowd {
			path = append(path, circle(p, dotRadius)...)
		} else if cell := [2]int{int(p.X / 2), int(p.Y / 2)}; !taken[cell] {
			taken[cell] = true
			path = append(path, box(p.X-0.8, p.Y-0.8, p.X+0.8, p.Y+0.8).Path()...)
		}
	}
	fill(f.Canvas, shade, path)
}

// maxLabels bounds the labels that a scatter plot tries to place.
const maxLabels = 200

// drawLabels puts each label where it covers no other and, if it can, no dot.
func (f frame) drawLabels(points []Point) {
	var labels, dots []vg.Rectangle
	var named []Point
	for _, p := range points {
		at := f.at(p.X, p.Y)
		if f.shows(p.X, p.Y) && len(points) <= crowd {
			dots = append(dots, box(at.X-dotRadius, at.Y-dotRadius, at.X+dotRadius, at.Y+dotRadius))
		}
		if p.Label != "" && f.shows(p.X, p.Y) && len(named) < maxLabels {
			named = append(named, p)
		}
	}
	for _, p := range named {
		label, places := f.placesBeside(f.at(p.X, p.Y), p.Label)
		places = slices.DeleteFunc(places, overlapsAny(labels))
		if len(places) > 0 {
			place := append(slices.DeleteFunc(slices.Clone(places), overlapsAny(dots)), places[0])[0]
			labels = append(labels, place)
			f.note(place, label)
		}
	}
}

func overlapsAny(boxes []vg.Rectangle) func(vg.Rectangle) bool {
	return func(a vg.Rectangle) bool {
		return slices.ContainsFunc(boxes, func(b vg.Rectangle) bool {
			return b.Min.X < a.Max.X && a.Min.X < b.Max.X && b.Min.Y < a.Max.Y && a.Min.Y < b.Max.Y
		})
	}
}
