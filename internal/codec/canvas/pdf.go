package canvas

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"strconv"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// pdf is a vg.Canvas whose text is Unicode, in an embedded subset of our font.
// The y axis of fpdf points down, so every y is taken from the height.
type pdf struct {
	doc    *fpdf.Fpdf
	height float64
	images int
}

func newPDF(width, height vg.Length) *pdf {
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: width.Points(), Ht: height.Points()}})
	doc.SetCatalogSort(true) // with fixed dates, the same figure gives the same bytes
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.AddUTF8FontFromBytes("LiberationSans", "", bytes.Clone(liberationsansregular.TTF)) // fpdf writes to them
	doc.AddPage()
	doc.SetFont("LiberationSans", "", 0)
	doc.SetLineJoinStyle("round")
	return &pdf{doc: doc, height: height.Points()}
}

func (c *pdf) xy(p vg.Point) (x, y float64) { return p.X.Points(), c.height - p.Y.Points() }

func (c *pdf) SetLineWidth(w vg.Length) { c.doc.SetLineWidth(w.Points()) }
func (c *pdf) Rotate(angle float64)     { c.doc.TransformRotate(angle*180/math.Pi, 0, c.height) }
func (c *pdf) Translate(by vg.Point)    { c.doc.TransformTranslate(by.X.Points(), -by.Y.Points()) }
func (c *pdf) Scale(x, y float64)       { c.doc.TransformScale(100*x, 100*y, 0, c.height) }
func (c *pdf) Push()                    { c.doc.TransformBegin() }
func (c *pdf) Pop()                     { c.doc.TransformEnd() }
func (c *pdf) Stroke(path vg.Path)      { c.trace(path, "D") }
func (c *pdf) Fill(path vg.Path)        { c.trace(path, "F") }

func (c *pdf) SetLineDash(pattern []vg.Length, offset vg.Length) {
	var dashes []float64
	for _, dash := range pattern {
		dashes = append(dashes, dash.Points())
	}
	c.doc.SetDashPattern(dashes, offset.Points())
}

func (c *pdf) SetColor(to color.Color) {
	rgba := color.NRGBAModel.Convert(to).(color.NRGBA)
	r, g, b := int(rgba.R), int(rgba.G), int(rgba.B)
	c.doc.SetFillColor(r, g, b)
	c.doc.SetDrawColor(r, g, b)
	c.doc.SetTextColor(r, g, b)
	c.doc.SetAlpha(float64(rgba.A)/255, "Normal")
}

// trace draws lines and Bézier curves; our figures have no arcs.
func (c *pdf) trace(path vg.Path, style string) {
	if len(path) == 0 {
		return
	}
	var pen vg.Point
	for _, part := range path {
		switch part.Type {
		case vg.MoveComp:
			c.doc.MoveTo(c.xy(part.Pos))
		case vg.LineComp:
			c.doc.LineTo(c.xy(part.Pos))
		case vg.CloseComp:
			c.doc.ClosePath()
		case vg.CurveComp:
			control := part.Control
			if len(control) == 1 { // PDF has only cubics
				pull := control[0].Scale(2)
				control = []vg.Point{pen.Add(pull).Scale(1.0 / 3), part.Pos.Add(pull).Scale(1.0 / 3)}
			}
			x0, y0 := c.xy(control[0])
			x1, y1 := c.xy(control[1])
			x, y := c.xy(part.Pos)
			c.doc.CurveBezierCubicTo(x0, y0, x1, y1, x, y)
		default:
			c.doc.SetErrorf("a PDF figure cannot hold an arc")
		}
		pen = part.Pos
	}
	c.doc.DrawPath(style)
}

func (c *pdf) FillString(face font.Face, at vg.Point, line string) {
	c.doc.SetFontSize(face.Font.Size.Points())
	x, y := c.xy(at)
	c.doc.Text(x, y, line)
}

func (c *pdf) DrawImage(rect vg.Rectangle, img image.Image) {
	var encoded bytes.Buffer
	c.doc.SetError(png.Encode(&encoded, img))
	c.images++
	name, options := strconv.Itoa(c.images), fpdf.ImageOptions{ImageType: "png"}
	c.doc.RegisterImageOptionsReader(name, options, &encoded)
	x, y := c.xy(vg.Point{X: rect.Min.X, Y: rect.Max.Y})
	c.doc.ImageOptions(name, x, y, rect.Size().X.Points(), rect.Size().Y.Points(), false, options, 0, "")
}
