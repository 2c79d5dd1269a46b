package report

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Bars is a panel of horizontal bars, one to a label, from the top down.
type Bars struct {
	Title  string
	X      Axis
	Labels []string
	Values []float64
	// Low and High, if given, are the ends of a whisker on each bar.
	Low, High []float64
	Color     Color
}

// maxBars is the most that leave room for their labels on a printed page.
const maxBars = 70

func (b Bars) check() error {
	if len(b.Labels) != len(b.Values) || len(b.Values) > maxBars {
		return fmt.Errorf("there are %d labels for %d bars, and the limit is %d", len(b.Labels), len(b.Values), maxBars)
	}
	if len(b.Low) != len(b.High) || len(b.Low) > 0 && len(b.Low) != len(b.Values) {
		return errors.New("the Values, Low and High of the bars differ in length")
	}
	return nil
}

// axisHeight is the room that a horizontal axis with a title takes.
const axisHeight = 22

func (b Bars) height(vg.Length) vg.Length {
	return titleHeight + axisHeight + (rowPitch-1)*vg.Length(max(len(b.Values), 3))
}

// cellRuler returns the ruler of n cells, centred on 1, 2, 3, ….
func cellRuler(a Axis, n int, reversed bool) *ruler {
	a = Axis{Title: a.Title, Labels: a.Labels}
	return &ruler{Axis: a, span: span{0.5, float64(max(n, 1)) + 0.5}, reversed: reversed}
}

func (b Bars) draw(c draw.Canvas) {
	b.X.Zero = true
	x := newRuler(b.X, 0)
	x.hold(slices.Concat(b.Values, b.Low, b.High)...)
	f := newFrame(titled(c, b.Title), x, cellRuler(Axis{Labels: append([]string{}, b.Labels...)}, len(b.Values), true))
	var path vg.Path
	for i, v := range b.Values {
		row := float64(i + 1)
		if x.shows(v) {
			path = append(path, vg.Rectangle{Min: f.at(min(v, 0), row+0.36), Max: f.at(max(v, 0), row-0.36)}.Path()...)
		}
	}
	fill(c, b.Color.or(0), path)
	var whiskers vg.Path
	for i, low := range b.Low {
		row := float64(i + 1)
		if x.shows(low) && x.shows(b.High[i]) {
			whiskers = append(whiskers, whisker(f.at(low, row), f.at(b.High[i], row), vg.Point{Y: whiskerCap})...)
		}
	}
	stroke(c, ink, hairline, whiskers)
	if x.lo < 0 {
		stroke(c, ink, hairline, polyline(f.at(0, f.y.lo), f.at(0, f.y.hi)))
	}
	f.drawAxes()
}
