package layout

import (
	"slices"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// WholeShape returns the shape of a tensor, given that of this process's slices.
func WholeShape(split *group.Split, own []int) []int {
	if split == nil {
		return own
	}
	whole := slices.Clone(own)
	whole[split.Mode] = split.Shape[split.Mode]
	return whole
}

// InCommonOrder returns a projector of this process's slices whose columns run in the same
// order in all processes, so that their projections can be added or stacked.
func InCommonOrder(own Projector, split *group.Split) Projector {
	if split == nil || own == nil {
		return own
	}
	return commonOrder{own, split}
}

type commonOrder struct {
	Projector
	split *group.Split
}

func (x commonOrder) Others(mode int) []int { return othersBySize(x.split.Shape, mode) }

func (x commonOrder) Project(mode int, factors []linalg.Matrix, visit func(part, first int, y linalg.Matrix)) {
	own, common := x.Projector.Others(mode), x.Others(mode)
	if slices.Equal(own, common) {
		x.Projector.Project(mode, factors, visit)
		return
	}
	x.Projector.Project(mode, factors, func(part, first int, y linalg.Matrix) {
		if y.Stride != y.Cols {
			y = y.Clone()
		}
		visit(part, first, Fold(y, mode, own, factors).Unfolding(mode, common))
	})
}
