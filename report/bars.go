package report

import (
	"fmt"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Bars is a panel of horizontal bars, one to a label, from the top down.
type Bars struct {
	Title  string
	X      Axis
	Labels []string
	Values []float64
	Color  Color
}

// maxBars is the most that leave room for their labels on a printed page.
const maxBars = 70

func (b Bars) check() error {
	if len(b.Labels) != len(b.Values) || len(b.Values) > maxBars {
		return fmt.Errorf("there are %d labels for %d bars, and the limit is %d", len(b.Labels), len(b.Values), maxBars)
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
	x.hold(b.Values...)
	f := newFrame(titled(c, b.Title), x, cellRuler(Axis{Labels: append([]string{}, b.Labels...)}, len(b.Values), true))
	var path vg.Path
	for i, v := range b.Values {
		row := float64(i + 1)
		if x.shows(v) {
			path = append(path, vg.Rectangle{Min: f.at(min(v, 0), row+0.36), Max: f.at(max(v, 0), row-0.36)}.Path()...)
		}
	}
	fill(c, b.Color.or(0), path)
	if x.lo < 0 {
		stroke(c, ink, hairline, polyline(f.at(0, f.y.lo), f.at(0, f.y.hi)))
	}
	f.drawAxes()
}
