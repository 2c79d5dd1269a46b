package report

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

const (
	shades      = 128
	vectorCells = 1200 // the most that are drawn as shapes instead of as an image
	imageSide   = 600  // cells
)

// paintCells fills an area with a grid of cells, first row at the top.
func (s colorScale) paintCells(c draw.Canvas, rows, cols int, value func(i, j int) float64) {
	colors := make(color.Palette, s.bands+1)
	for band := range s.bands {
		colors[band] = s.color(band)
	}
	colors[s.bands] = noValues
	shade := func(v float64) uint8 {
		if math.IsNaN(v) {
			return uint8(s.bands)
		}
		return uint8(s.band(v))
	}
	if rows*cols > vectorCells || cols == 1 && rows >= shades {
		c.DrawImage(
			c.Rectangle,
			cellImage(
				c.Size(),
				rows,
				cols,
				colors,
				func(i0, i1, j0, j1 int) uint8 { return shade(meanOf(value, i0, i1, j0, j1)) },
			),
		)
		return
	}
	// A cell reaches under the next ones, so that no seam shows between them.
	const overlap = 0.3
	x := func(j int) vg.Length { return c.X(float64(j) / float64(cols)) }
	y := func(i int) vg.Length { return c.Y(1 - float64(i)/float64(rows)) }
	for i := range rows {
		for j := range cols {
			cell := box(x(j), max(y(i+1)-overlap, c.Min.Y), min(x(j+1)+overlap, c.Max.X), y(i))
			fill(c, colors[shade(value(i, j))], cell.Path())
		}
	}
}

// cellImage returns cells as blocks of pixels, so large that a viewer's
// smoothing leaves their edges sharp. Shade colours a range of cells.
func cellImage(size vg.Point, rows, cols int, colors color.Palette, shade func(i0, i1, j0, j1 int) uint8) image.Image {
	const pixelsPerPoint = 3
	down, across := min(rows, imageSide), min(cols, imageSide)
	tall, wide := 1+int(pixelsPerPoint*size.Y)/down, 1+int(pixelsPerPoint*size.X)/across
	img := image.NewPaletted(image.Rect(0, 0, across*wide, down*tall), colors)
	for i := range down {
		for j := range across {
			index := shade(i*rows/down, (i+1)*rows/down, j*cols/across, (j+1)*cols/across)
			for k := range tall * wide {
				img.SetColorIndex(j*wide+k%wide, i*tall+k/wide, index)
			}
		}
	}
	return img
}

// meanOf returns the mean of the values in a block that are not NaN, or NaN.
func meanOf(value func(i, j int) float64, i0, i1, j0, j1 int) float64 {
	var sum, count float64
	for i := i0; i < i1; i++ {
		for j := j0; j < j1; j++ {
			if v := value(i, j); !math.IsNaN(v) {
				sum += v
				count++
			}
		}
	}
	return sum / count
}

// writeCells writes each value in its cell, if all of them have room.
func (s colorScale) writeCells(f frame, rows, cols int, value func(i, j int) float64) {
	reach := max(-s.lo, s.hi)
	spell := func(v float64) string {
		step := math.Pow10(int(math.Floor(math.Log10(1.01*reach) - 1.5)))
		if reach < 1e6 {
			step = min(step, 1)
		}
		return tickLabel(math.Round(v/step)*step, step, reach >= 1e6 || reach < 1e-3)
	}
	if rows*cols > 150 || f.Size().Y < (rowPitch+1)*vg.Length(rows) ||
		f.Size().X < (textWidth(spell(-reach))+2)*vg.Length(cols) {
		return
	}
	for k := range rows * cols {
		if i, j := k/cols, k%cols; numbers.Finite(value(i, j)) {
			style := small(text.XCenter)
			if color.GrayModel.Convert(s.color(s.band(value(i, j)))).(color.Gray).Y < 128 {
				style.Color = color.White
			}
			f.FillText(style, f.at(float64(j+1), float64(i+1)), spell(value(i, j)))
		}
	}
}
