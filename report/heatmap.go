package report

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/polyad-go/polyad/cluster"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/tensor"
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
	// them. RowColors and ColumnColors, if given, colour their leaves.
	RowTree, ColumnTree     *cluster.Tree
	RowColors, ColumnColors []Color
}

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
	case h.RowColors != nil && len(h.RowColors) != rows || h.ColumnColors != nil && len(h.ColumnColors) != cols:
		return fmt.Errorf("the colours do not suit %d rows and %d columns", rows, cols)
	}
	return nil
}

func (h HeatMap) height(width vg.Length) vg.Length {
	rows, _ := h.Values.Dims()
	cells := (rowPitch - 1) * vg.Length(rows)
	if rows > 40 || h.Y.Labels == nil {
		cells = min(cells, 0.62*width)
	}
	cells = max(cells, usualHeight(width)-titleHeight-axisHeight)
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
	if z.Zero {
		all.hold(0)
	}
	if z.Min < z.Max {
		all = span{z.Min, z.Max}
	}
	return newColorScale(all, bands)
}

// arranged returns an axis of n cells in a tree's order, and that order.
func arranged(a Axis, n int, tree *cluster.Tree) (Axis, []int) {
	order := numbers.Below(n)
	names := tensor.Axis{Labels: a.Labels}
	if tree != nil {
		order, a.Labels = tree.Order(), []string{} // a sample of many labels would mislead
	}
	if n <= fewLabels || tree != nil && n <= maxBars {
		a.Labels = make([]string, n)
		for k, i := range order {
			a.Labels[k] = names.Label(i)
		}
	}
	return a, order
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
	value := func(i, j int) float64 { return h.Values.At(row[i], column[j]) }
	scale.paintCells(f.Canvas, rows, cols, value)
	scale.writeCells(f, rows, cols, value)
	f.drawAxes()
	drawTree(c, h.RowTree, h.RowColors, func(place float64, height vg.Length) vg.Point {
		return f.at(f.x.hi, place).Add(vg.Point{X: height})
	})
	drawTree(c, h.ColumnTree, h.ColumnColors, func(place float64, height vg.Length) vg.Point {
		return f.at(place, f.y.lo).Add(vg.Point{Y: height})
	})
	scale.drawKey(draw.Crop(f.Canvas, 0, right, 0, 0), h.Z.Title)
}
