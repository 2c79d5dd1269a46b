package report

import (
	"cmp"
	"image/color"
	"math"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/polyad-go/polyad/internal/codec/canvas"
)

// A Color is a place in the palette, from 1. Give a component its own number,
// and it has the same colour in every figure. Zero leaves the choice open.
type Color int

// Grey is for what is not the subject, such as raw data under a fit.
const Grey Color = -1

// Black is for what sums up coloured data, such as its mean.
const Black Color = -2

// palette begins with the colours of Okabe and Ito, which the colour-blind can
// tell apart, and goes on with Tol's.
var palette = []uint32{
	0x0072B2,
	0xD55E00,
	0x009E73,
	0xCC79A7,
	0xE69F00,
	0x56B4E9,
	0x332288,
	0x999933,
	0x882255,
	0x444444,
}

var (
	ink      = rgb(0x333333)
	faint    = rgb(0xBBBBBB)
	noValues = rgb(0xD0D0D0)
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// or returns the colour, which by default is that of a position from 0.
func (c Color) or(position int) color.NRGBA {
	if c == Black {
		return ink
	}
	if c < 0 {
		return rgb(0x8C8C8C)
	}
	return rgb(palette[(cmp.Or(int(c), position+1)-1)%len(palette)])
}

// The ramps are viridis, and ColorBrewer's red and blue.
var (
	sequential = []uint32{0x440154, 0x472D7B, 0x3B528B, 0x2C728E, 0x21918C, 0x28AE80, 0x5EC962, 0xADDC30, 0xFDE725}
	diverging  = []uint32{0x2166AC, 0x4393C3, 0x92C5DE, 0xD1E5F0, 0xF7F7F7, 0xFDDBC7, 0xF4A582, 0xD6604D, 0xB2182B}
)

// A colorScale maps values to colours.
type colorScale struct {
	span
	ramp []uint32
	// bands is the number of distinct colours.
	bands int
}

// minority is the share of the largest value below which negative values are
// taken for noise round zero, and do not call for a diverging scale.
const minority = 0.1

// newColorScale returns a scale that is symmetric about zero for signed values.
func newColorScale(values span, bands int) colorScale {
	values = values.proper()
	if values.lo < -minority*values.hi {
		reach := max(-values.lo, values.hi)
		return colorScale{span{-reach, reach}, diverging, bands}
	}
	return colorScale{values, sequential, bands}
}

func (s colorScale) band(v float64) int {
	return int(min(max(s.share(v), 0)*float64(s.bands), float64(s.bands-1)))
}

func (s colorScale) color(band int) color.NRGBA {
	whole, rest := math.Modf((float64(band) + 0.5) / float64(s.bands) * float64(len(s.ramp)-1))
	a, b := rgb(s.ramp[int(whole)]), rgb(s.ramp[int(whole)+1])
	mix := func(x, y uint8) uint8 { return uint8(math.Round(float64(x) + rest*(float64(y)-float64(x)))) }
	return color.NRGBA{R: mix(a.R, b.R), G: mix(a.G, b.G), B: mix(a.B, b.B), A: 255}
}

const (
	barGap    = 5
	barWidth  = 5
	barLength = 110
)

// keyWidth returns the room that the colour bar takes.
func (s colorScale) keyWidth(unit string) vg.Length {
	width := vg.Length(0)
	for _, tick := range linearTicks(s.span, 4, false) {
		width = max(width, textWidth(tick.Label))
	}
	if unit != "" {
		width += rowPitch + 1
	}
	return barGap + barWidth + 3 + width
}

// drawKey draws the colour bar to the right of an area.
func (s colorScale) drawKey(area draw.Canvas, unit string) {
	left := area.Max.X + barGap
	margin := max(2, (area.Size().Y-barLength)/2)
	bar := part(area, left, area.Min.Y+margin, left+barWidth, area.Max.Y-margin)
	middleOfBand := func(i, _ int) float64 { return s.hi - (float64(i)+0.5)/float64(s.bands)*(s.hi-s.lo) }
	s.paintCells(bar, s.bands, 1, middleOfBand)
	marks := bar.Path()
	for _, tick := range linearTicks(s.span, 4, false) {
		at := vg.Point{X: bar.Max.X, Y: bar.Y(s.share(tick.Value))}
		marks = append(marks, polyline(at, at.Add(vg.Point{X: 1.5}))...)
		bar.FillText(small(text.XLeft), at.Add(vg.Point{X: 3}), tick.Label)
	}
	stroke(bar, ink, hairline/2, marks)
	style := small(text.XCenter)
	style.Rotation = math.Pi / 2
	bar.FillText(
		style,
		vg.Point{X: area.Max.X + s.keyWidth(unit) - 3, Y: bar.Center().Y},
		canvas.Fit(unit, tickSize, area.Size().Y),
	)
}
