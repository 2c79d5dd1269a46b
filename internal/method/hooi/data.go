package hooi

import (
	"slices"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Data is a tensor that is multiplied by whole factors.
type Data struct {
	// Own projects this process's slices, which are all unless there is a Split.
	Own   layout.Projector
	Split *group.Split
}

func (x Data) shape() []int { return layout.WholeShape(x.Split, x.Own.Shape()) }

func (x Data) projector() layout.Projector { return layout.InCommonOrder(x.Own, x.Split) }

// own returns the rows of some factors that this process's slices have.
func (x Data) own(factors []linalg.Matrix) []linalg.Matrix {
	own := slices.Clone(factors)
	for mode, rows := range x.Own.Shape() {
		own[mode] = linalg.Part(x.Split, mode, factors[mode], rows)
	}
	return own
}

// project sets y to the projection for a mode or, if that is cut, to this process's rows of it.
func (x Data) project(y *linalg.Matrix, mode int, factors []linalg.Matrix) {
	own, projector := x.own(factors), x.projector()
	y.Reshape(own[mode].Rows, layout.Width(own, projector.Others(mode)))
	projector.Project(mode, own, func(_, first int, block linalg.Matrix) {
		y.RowRange(first, first+block.Rows).CopyFrom(block)
	})
	x.Split.OverData(mode).Sum(y.Data[:y.Rows*y.Cols])
}

// fold returns the array whose unfolding m has the columns of a mode's projection.
func (x Data) fold(m linalg.Matrix, mode int, factors []linalg.Matrix) layout.Array {
	return layout.Fold(m, mode, x.projector().Others(mode), factors)
}

// Core returns the product with all transposed factors, by way of the projection for a mode.
func (x Data) Core(p *pool.Pool, mode int, factors []linalg.Matrix) layout.Array {
	core := layout.Contract(p, x.projector(), mode, x.own(factors))
	x.Split.All().Sum(core.Data)
	return x.fold(core, mode, factors)
}
