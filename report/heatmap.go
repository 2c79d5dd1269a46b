package report

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/polyad-go/polyad/cluster"
)

// A HeatMap is a panel that shows a matrix as coloured cells, first row at the
// top. NaN is grey. Values of both signs get a scale centred on zero. Where
// there are more cells than can be seen, neighbours are averaged.
type HeatMap struct {
	Title string
	// X names the columns and Y the rows.
	X, Y   Axis
	Values mat.Matrix
	// Z gives the colour bar its title and, if wanted, its range.
	Z Axis
	// RowTree and ColumnTree, if given, reorder the cells and are drawn beside
	// them, with the branches of a cut into Groups coloured.
	RowTree, ColumnTree *cluster.Tree
	Groups              int
}

const (
	shades      = 128
	vectorCells = 1200 // the most that are drawn as shapes instead of as an image
	imageSide   = 600  // cells
	treeDepth   = 42   // points
)

func checkMatrix(values mat.Matrix) (rows, cols int, err error) {
	if dense, ok := values.(*mat.Dense); values != nil && (!ok || dense != nil) {
		rows, cols = values.Dims()
	}
	if rows == 0 || cols == 0 {
		return 0, 0, errors.New("it has no values")
	}
	return rows, cols, nil
}

func (h HeatMap) check() error {
	rows, cols, err := checkMatrix(h.Values)
	switch {
	case err != nil:
		return err
	case h.Y.Labels != nil && len(h.Y.Labels) != rows || h.X.Labels != nil && len(h.X.Labels) != cols:
		return fmt.Errorf("the labels do not suit %d rows and %d columns", rows, cols)
	case h.RowTree != nil && h.RowTree.Len() != rows || h.ColumnTree != nil && h.ColumnTree.Len() != cols:
		return fmt.Errorf("the trees do not suit %d rows and %d columns", rows, cols)
	}
	return nil
}

func (h HeatMap) height(width vg.Length) vg.Length {
	rows, _ := h.Values.Dims()
	cells := max(usualHeight(width)-titleHeight-axisHeight, (rowPitch-1)*vg.Length(rows))
	if rows > 40 {
		cells = min(cells, 0.62*width)
	}
	if h.ColumnTree != nil {
		cells += treeDepth + uprightRoom
	}
	return titleHeight + axisHeight + cells
}

// scaleOf returns the colours for a matrix, over the range of z if it has one.
func scaleOf(values mat.Matrix, z Axis, bands int) colorScale {
	all := emptySpan()
	rows, cols := values.Dims()
	for i := range rows {
		for j := range cols {
			all.hold(values.At(i, j))
		}
	}
	if z.Min < z.Max {
		all = span{z.Min, z.Max}
	}
	return newColorScale(all, bands)
}

// arranged returns an axis of n cells in a tree's order, and that order.
func arranged(a Axis, n int, tree *cluster.Tree) (Axis, func(int) int) {
	if tree == nil {
		return a, func(i int) int { return i }
	}
	order, labels := tree.Order(), a.Labels
	a.Labels = []string{} // a sample of the labels would mislead
	for _, i := range order[:n*min(1, maxBars/n)] {
		if labels == nil {
			a.Labels = append(a.Labels, strconv.Itoa(i+1))
		} else {
			a.Labels = append(a.Labels, labels[i])
		}
	}
	return a, func(i int) int { return order[i] }
}

func (h HeatMap) draw(c draw.Canvas) {
	rows, cols := h.Values.Dims()
	y, row := arranged(h.Y, rows, h.RowTree)
	x, column := arranged(h.X, cols, h.ColumnTree)
	scale := scaleOf(h.Values, h.Z, shades)
	var right, top vg.Length
	if h.RowTree != nil {
		right = treeDepth
	}
	if h.ColumnTree != nil {
		top = treeDepth
	}
	room := draw.Crop(titled(c, h.Title), 0, -right-scale.keyWidth(h.Z.Title), 0, -top)
	f := newFrame(room, cellRuler(x, cols, false), cellRuler(y, rows, true))
	value := func(i, j int) float64 { return h.Values.At(row(i), column(j)) }
	scale.paintCells(f.Canvas, rows, cols, value)
	scale.writeCells(f, rows, cols, value)
	f.drawAxes()
	drawTree(c, h.RowTree, h.Groups, func(place, height float64) vg.Point {
		return f.at(f.x.hi, place).Add(vg.Point{X: 1 + vg.Length(height)*(treeDepth-2)})
	})
	drawTree(c, h.ColumnTree, h.Groups, func(place, height float64) vg.Point {
		return f.at(place, f.y.lo).Add(vg.Point{Y: 1 + vg.Length(height)*(treeDepth-2)})
	})
	scale.drawKey(draw.Crop(f.Canvas, 0, right, 0, 0), h.Z.Title)
}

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
		c.DrawImage(c.Rectangle, cellImage(c.Size(), rows, cols, colors, func(i0, i1, j0, j1 int) uint8 { return shade(meanOf(value, i0, i1, j0, j1)) }))
		return
	}
	// A cell reaches under the next ones, so that no seam shows between them.
	edge := func(k, n int) float64 { return min(1, (float64(k)+1.5)/float64(n)) }
	for i := range rows {
		for j := range cols {
			cell := box(c.X(float64(j)/float64(cols)), c.Y(1-edge(i, rows)), c.X(edge(j, cols)), c.Y(1-float64(i)/float64(rows)))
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
				sum, count = sum+v, count+1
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
		return tickLabel(math.Round(v/step)*step, step, reach >= 1e6 || reach < 1e-3)
	}
	if rows*cols > 150 || f.Size().Y < (rowPitch+1)*vg.Length(rows) || f.Size().X < (textWidth(spell(-reach))+2)*vg.Length(cols) {
		return
	}
	for k := range rows * cols {
		if i, j := k/cols, k%cols; finite(value(i, j)) {
			style := small(text.XCenter)
			if color.GrayModel.Convert(s.color(s.band(value(i, j)))).(color.Gray).Y < 128 {
				style.Color = color.White
			}
			f.FillText(style, f.at(float64(j+1), float64(i+1)), spell(value(i, j)))
		}
	}
}
