package report

import (
	"image/color"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/polyad-go/polyad/internal/codec/canvas"
)

// Sizes in points. Journals ask for text of 6 to 9.
const (
	titleSize = 8.5
	labelSize = 7.5
	tickSize  = 6.5
	rowPitch  = 8.5 // between lines of tick labels
	hairline  = 0.5
)

func part(c draw.Canvas, left, bottom, right, top vg.Length) draw.Canvas {
	c.Rectangle = box(left, bottom, right, top)
	return c
}

func box(left, bottom, right, top vg.Length) vg.Rectangle {
	return vg.Rectangle{Min: vg.Point{X: left, Y: bottom}, Max: vg.Point{X: right, Y: top}}
}

func polyline(points ...vg.Point) (path vg.Path) {
	for k, p := range points {
		if k == 0 {
			path.Move(p)
		} else {
			path.Line(p)
		}
	}
	return path
}

func polygon(points ...vg.Point) vg.Path {
	path := polyline(points...)
	path.Close()
	return path
}

// circle returns four Bézier curves, anticlockwise, that every format can draw.
func circle(centre vg.Point, radius vg.Length) (path vg.Path) {
	const handle = 0.5523 // 4(√2−1)/3
	from := vg.Point{X: radius}
	path.Move(centre.Add(from))
	for range 4 {
		to := vg.Point{X: -from.Y, Y: from.X}
		path.CubeTo(centre.Add(from).Add(to.Scale(handle)), centre.Add(to).Add(from.Scale(handle)), centre.Add(to))
		from = to
	}
	path.Close()
	return path
}

func fill(c draw.Canvas, with color.Color, path vg.Path) {
	if len(path) > 0 {
		c.SetColor(with)
		c.Fill(path)
	}
}

func stroke(c draw.Canvas, with color.Color, width vg.Length, path vg.Path, dashes ...vg.Length) {
	if len(path) > 0 {
		c.SetLineStyle(draw.LineStyle{Color: with, Width: width, Dashes: dashes})
		c.Stroke(path)
	}
}

// small is the style of tick labels and notes, centred on their line.
func small(x text.XAlignment) text.Style { return canvas.Text(tickSize, x, -0.36) }

func textWidth(label string) vg.Length { return small(text.XLeft).Width(label) }

// titleHeight is the room that a panel's title takes.
const titleHeight = 13

// titled draws a title and returns the room below it.
func titled(c draw.Canvas, title string) draw.Canvas {
	if title == "" {
		return c
	}
	c.FillText(
		canvas.Text(titleSize, text.XLeft, text.YTop),
		vg.Point{X: c.Min.X, Y: c.Max.Y + 1},
		canvas.Fit(title, titleSize, c.Size().X),
	)
	return draw.Crop(c, 0, 0, 0, -titleHeight)
}
