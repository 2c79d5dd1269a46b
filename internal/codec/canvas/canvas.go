// Package canvas turns a gonum/plot drawing into SVG, PNG or PDF, with text in
// any script. On its own, gonum/plot draws only the glyphs of its fonts in PNG,
// and only Latin-1 in PDF.
package canvas

import (
	"fmt"
	"io"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Drawing is a picture of a fixed size.
type Drawing struct {
	Width, Height vg.Length
	Paint         func(draw.Canvas)
}

// dpi is the resolution that journals ask for.
const dpi = 300

// svgRepairs lets a viewer that lacks our font use one of the same widths, and
// has images, which are PNG, fill their place. Quotes in labels are escaped, so
// no label can match.
var svgRepairs = strings.NewReplacer(
	`style="font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`,
	`style="font-family:Arial,Liberation Sans,Helvetica,sans-serif;`,
	`xlink:href="data:image/jpg;`, `preserveAspectRatio="none" xlink:href="data:image/png;`)

// SVG writes an svg element, which serves as a file and inside a page. Each label
// states the width that the layout gave it, so it keeps its place in any font.
func (d Drawing) SVG(w io.Writer) error {
	c := vgsvg.New(d.Width, d.Height)
	labels := &labelMeasurer{Canvas: c}
	d.Paint(draw.NewCanvas(labels, d.Width, d.Height))
	var text strings.Builder
	if _, err := c.WriteTo(&text); err != nil {
		return err
	}
	_, element, _ := strings.Cut(text.String(), "<svg")
	parts := strings.SplitAfter(element, "<text ")
	for k, width := range labels.widths {
		parts[k] += fmt.Sprintf(`textLength="%.4g" lengthAdjust="spacingAndGlyphs" `, width.Points())
	}
	_, err := svgRepairs.WriteString(w, "<svg"+strings.Join(parts, ""))
	return err
}

// A labelMeasurer notes the width of each line of text that is drawn.
type labelMeasurer struct {
	vg.Canvas
	widths []vg.Length
}

func (m *labelMeasurer) FillString(face font.Face, at vg.Point, line string) {
	m.widths = append(m.widths, Text(face.Font.Size, 0, 0).Width(line))
	m.Canvas.FillString(face, at, line)
}

// PNG writes the drawing at 300 dots an inch.
func (d Drawing) PNG(w io.Writer) error {
	c := vgimg.NewWith(vgimg.UseWH(d.Width, d.Height), vgimg.UseDPI(dpi))
	if err := d.paintOutlined(c); err != nil {
		return err
	}
	_, err := vgimg.PngCanvas{Canvas: c}.WriteTo(w)
	return err
}

// PDF writes the drawing as one page.
func (d Drawing) PDF(w io.Writer) error {
	c := newPDF(d.Width, d.Height)
	if err := d.paintOutlined(c); err != nil {
		return err
	}
	return c.doc.Output(w)
}

func (d Drawing) paintOutlined(c vg.Canvas) error {
	outlined := &outliner{Canvas: c}
	d.Paint(draw.NewCanvas(outlined, d.Width, d.Height))
	return outlined.err
}
