package report

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/codec/canvas"
)

// A frame is the area inside a pair of axes.
type frame struct {
	draw.Canvas
	x, y *ruler
	plot *plot.Plot
	room draw.Canvas
}

// newFrame lays axes out in a canvas. Draw them last, with drawAxes.
func newFrame(c draw.Canvas, x, y *ruler) frame {
	x.settle()
	y.settle()
	p := plot.New()
	p.BackgroundColor = nil
	x.configure(&p.X, nil, c.Size().X/4) // a long title must not narrow the frame
	y.configure(&p.Y, y.down(c.Size()), 0.85*c.Size().Y)
	if y.Labels == nil { // so that the axes in a column of panels line up
		c.Min.X += max(0, textWidth("0.00")-widest(y.down(c.Size())))
	}
	length := p.DataCanvas(c).Size().X
	ticks, upright := x.across(vg.Point{X: length, Y: c.Size().Y})
	for k := 0; upright && k < len(ticks); k++ {
		ticks[k].Label += "\u00a0\u00a0" // gonum/plot would set them against the ticks
	}
	x.configure(&p.X, ticks, length)
	p.X.Tick.Label.YAlign = -1.12
	if upright {
		p.X.Tick.Label.Rotation = math.Pi / 2
		p.X.Tick.Label.XAlign, p.X.Tick.Label.YAlign = text.XRight, -0.36
	}
	size := vg.Point{X: c.Size().X, Y: p.DataCanvas(c).Size().Y}
	y.configure(&p.Y, y.down(size), size.Y+labelSize)
	return frame{p.DataCanvas(c), x, y, p, c}
}

func (f frame) drawAxes() { f.plot.Draw(f.room) }

func (f frame) at(x, y float64) vg.Point { return vg.Point{X: f.X(f.x.place(x)), Y: f.Y(f.y.place(y))} }

func (f frame) shows(x, y float64) bool { return f.x.shows(x) && f.y.shows(y) }

// A Mark is a dashed line across a panel, such as a threshold or a chosen rank.
type Mark struct {
	At float64
	// Vertical puts the line at a value of x, instead of y.
	Vertical bool
	Label    string
}

func holdMarks(marks []Mark, x, y *ruler) {
	for _, mark := range marks {
		if mark.Vertical {
			x.hold(mark.At)
		} else {
			y.hold(mark.At)
		}
	}
}

func (f frame) drawMarks(marks []Mark) {
	for _, mark := range marks {
		if !numbers.Finite(mark.At) {
			continue
		}
		from, to := f.at(f.x.lo, mark.At), f.at(f.x.hi, mark.At)
		if mark.Vertical {
			from, to = f.at(mark.At, f.y.lo), f.at(mark.At, f.y.hi)
		}
		stroke(f.Canvas, Grey.or(0), hairline, polyline(from, to), 2, 2)
		if label, places := f.placesBeside(to.Add(vg.Point{Y: -4}), mark.Label); len(places) > 0 {
			f.note(places[0], label)
		}
	}
}

// placesBeside returns a label cut to fit, and its places to the right of a
// point, to the left, below and above, as far as they lie within the frame.
func (f frame) placesBeside(at vg.Point, label string) (fitted string, places []vg.Rectangle) {
	const gap, half = 3.5, tickSize / 2
	fitted = canvas.Fit(label, tickSize, f.Size().X/2-gap)
	width := textWidth(fitted)
	right, left := vg.Point{X: gap}, vg.Point{X: -gap - width}
	below := vg.Point{X: -width / 2, Y: -gap - half}
	above := vg.Point{X: -width / 2, Y: gap + half}
	for _, shift := range []vg.Point{right, left, below, above} {
		if p := at.Add(shift); f.Contains(p) && f.ContainsX(p.X+width) {
			places = append(places, box(p.X, p.Y-half, p.X+width, p.Y+half))
		}
	}
	return fitted, places
}

func (f frame) note(place vg.Rectangle, label string) {
	f.FillText(small(text.XLeft), vg.Point{X: place.Min.X, Y: place.Min.Y + tickSize/2}, label)
}

// A key is one entry of a legend.
type key struct {
	name  string
	color Color
}

// withLegend draws up to three lines of named keys, and returns the room below.
func withLegend(c draw.Canvas, keys []key) draw.Canvas {
	const swatch, gap, lines = 8, 7, 3
	pen := vg.Point{X: c.Max.X, Y: c.Max.Y + rowPitch/2}
	top := c.Max.Y
	for k, entry := range keys {
		if entry.name == "" {
			continue
		}
		name := canvas.Fit(entry.name, tickSize, c.Size().X-swatch)
		if pen.X+swatch+textWidth(name) > c.Max.X {
			pen = vg.Point{X: c.Min.X, Y: pen.Y - rowPitch}
		}
		if pen.Y < c.Max.Y-lines*rowPitch {
			break
		}
		fill(c, entry.color.or(k), box(pen.X, pen.Y-1.5, pen.X+swatch-2, pen.Y+1.5).Path())
		c.FillText(small(text.XLeft), pen.Add(vg.Point{X: swatch}), name)
		pen.X, top = pen.X+swatch+textWidth(name)+gap, pen.Y-rowPitch
	}
	c.Max.Y = top
	return c
}
