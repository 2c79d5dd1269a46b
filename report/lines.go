package report

import (
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

// Lines is a panel of series over a common x axis.
type Lines struct {
	Title  string
	X, Y   Axis
	Series []Series
	Marks  []Mark
}

// A Series is a list of values. NaN leaves a gap.
type Series struct {
	// Name, if there is one, goes in the legend.
	Name string
	// X is 1, 2, 3, … if it is nil.
	X, Y []float64
	// Low and High, if given, bound the spread: a band round a line, or
	// whiskers on points and columns.
	Low, High []float64
	Style     Style
	Color     Color
}

// A Style is a way to draw a series.
type Style int

// The styles. The columns of several series stand side by side, and suit values
// of x that are 1 apart.
const (
	Line Style = iota
	Points
	LineAndPoints
	Columns
)

const (
	lineWidth = 1
	dotRadius = 1.7
)

func (s Series) x(i int) float64 {
	if s.X == nil {
		return float64(i + 1)
	}
	return s.X[i]
}

func (l Lines) check() error {
	for k, s := range l.Series {
		for _, other := range [][]float64{s.X, s.Low, s.High} {
			if other != nil && len(other) != len(s.Y) || (s.Low == nil) != (s.High == nil) {
				return fmt.Errorf("the X, Y, Low and High of series %d differ in length", k+1)
			}
		}
	}
	return nil
}

func (l Lines) height(width vg.Length) vg.Length {
	if slices.ContainsFunc(l.Series, func(s Series) bool { return s.Name != "" }) {
		return usualHeight(width) + 2*rowPitch
	}
	return usualHeight(width)
}

func (l Lines) rulers() (x, y *ruler) {
	x, y = newRuler(l.X, 0), newRuler(l.Y, 0.05)
	for _, s := range l.Series {
		y.hold(s.Y...)
		y.hold(s.Low...)
		y.hold(s.High...)
		for i := range s.Y {
			x.hold(s.x(i))
			if s.Style == Columns {
				x.span.hold(s.x(i)-0.6, s.x(i)+0.6)
				y.hold(0)
			}
		}
		x.continuous = x.continuous || s.Style == Line
		if s.Style == Points || s.Style == LineAndPoints {
			x.margin = 0.05
		}
	}
	holdMarks(l.Marks, x, y)
	return x, y
}

func (l Lines) draw(c draw.Canvas) {
	var keys []key
	var columns []int
	for k, s := range l.Series {
		keys = append(keys, key{s.Name, s.Color})
		if s.Style == Columns {
			columns = append(columns, k)
		}
	}
	x, y := l.rulers()
	f := newFrame(withLegend(titled(c, l.Title), keys), x, y)
	if y.lo < 0 && y.hi > 0 {
		stroke(c, faint, hairline, polyline(f.at(x.lo, 0), f.at(x.hi, 0)))
	}
	f.drawMarks(l.Marks)
	for k, s := range l.Series {
		shade := s.Color.or(k)
		switch s.Style {
		case Columns:
			width := 0.8 / float64(len(columns))
			f.drawColumns(s, shade, width*float64(slices.Index(columns, k))-0.4, width)
		case Line:
			f.drawBand(s, shade)
			f.drawLine(s, shade)
		case LineAndPoints:
			f.drawLine(s, shade)
			fallthrough
		default:
			f.drawWhiskers(s, shade, 0)
			f.drawDots(shade, len(s.Y), func(i int) (float64, float64) { return s.x(i), s.Y[i] })
		}
	}
	f.drawAxes()
}

// A stretch is a run of consecutive points that fall in one sliver of a panel.
type stretch struct {
	low, high vg.Point
	rising    bool // whether the low point comes first
	gap       bool // whether a missing value comes before it
}

// sliver is the width, in points, within which only the extremes can be seen.
const sliver = 0.5

// stretches thins a series to what can be seen, without losing a spike.
func (f frame) stretches(s Series, values []float64) (all []stretch) {
	column, gap := -1, true
	for i, v := range values {
		if !f.shows(s.x(i), v) {
			gap = true
			continue
		}
		p := f.at(s.x(i), v)
		last := len(all) - 1
		switch {
		case int(p.X/sliver) != column:
			all = append(all, stretch{p, p, true, gap})
			column = int(p.X / sliver)
		case p.Y < all[last].low.Y:
			all[last].low, all[last].rising = p, false
		case p.Y > all[last].high.Y:
			all[last].high, all[last].rising = p, true
		}
		gap = false
	}
	return all
}

func (f frame) drawLine(s Series, shade color.NRGBA) {
	var path, lone vg.Path
	var climb vg.Length
	all := f.stretches(s, s.Y)
	for k, st := range all {
		climb += max(st.high.Y-all[max(k-1, 0)].low.Y, all[max(k-1, 0)].high.Y-st.low.Y)
		from, to := st.high, st.low
		if st.rising {
			from, to = to, from
		}
		if st.gap {
			path.Move(from)
		} else {
			path.Line(from)
		}
		if to != from {
			path.Line(to)
		} else if st.gap && (k == len(all)-1 || all[k+1].gap) {
			lone = append(lone, circle(from, lineWidth)...)
		}
	}
	width := vg.Length(lineWidth)
	if climb > 25*f.Size().Y { // a jagged line would be a blot
		width = hairline
	}
	stroke(f.Canvas, shade, width, path)
	fill(f.Canvas, shade, lone)
}

func (f frame) drawBand(s Series, shade color.NRGBA) {
	var outline []vg.Point
	for _, st := range f.stretches(s, s.High) {
		outline = append(outline, st.high)
	}
	for _, st := range slices.Backward(f.stretches(s, s.Low)) {
		outline = append(outline, st.low)
	}
	shade.A = 56
	if len(outline) > 0 {
		fill(f.Canvas, shade, polygon(outline...))
	}
}

// every returns the stride that leaves at most two of n marks to a point of width.
func (f frame) every(n int) int { return 1 + n/int(2*f.Size().X+1) }

// whiskerCap is how far the cap of a whisker reaches to each side, if there is room.
const whiskerCap = 1.5

// whisker returns a line with a cap at each end, which reaches as far as end to each side.
func whisker(low, high, end vg.Point) vg.Path {
	return slices.Concat(
		polyline(low, high),
		polyline(low.Sub(end), low.Add(end)),
		polyline(high.Sub(end), high.Add(end)),
	)
}

func (f frame) drawWhiskers(s Series, shade color.Color, shift float64) {
	var path vg.Path
	end := vg.Point{X: min(whiskerCap, 0.25*f.Size().X/vg.Length(len(s.Low)+1))}
	for i := 0; i < len(s.Low); i += f.every(len(s.Low)) {
		if x := s.x(i) + shift; f.shows(x, s.High[i]) && numbers.Finite(s.Low[i]) {
			path = append(path, whisker(f.at(x, s.Low[i]), f.at(x, s.High[i]), end)...)
		}
	}
	stroke(f.Canvas, shade, hairline, path)
}

func (f frame) drawColumns(s Series, shade color.NRGBA, shift, width float64) {
	var path vg.Path
	for _, st := range f.stretches(s, s.Y) {
		unit := f.Size().X / vg.Length(f.x.hi-f.x.lo)
		base := f.at(f.x.lo, 0).Y
		left := st.low.X + unit*vg.Length(shift)
		right := left + max(sliver, unit*vg.Length(width))
		path = append(path, box(left, min(base, st.low.Y), right, max(base, st.high.Y)).Path()...)
	}
	if len(s.Y) > shortList { // on top, so many whiskers would hide the columns
		f.drawWhiskers(s, faint, shift+width/2)
		fill(f.Canvas, shade, path)
		return
	}
	fill(f.Canvas, shade, path)
	f.drawWhiskers(s, ink, shift+width/2)
}
