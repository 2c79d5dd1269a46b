package hooi

import (
	"context"
	"slices"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Sketch turns random factors into those of a rough model of a dense tensor, and
// returns its row-major core, or nil if ctx is cancelled. Its first sweep is a
// randomised HOSVD, and a second finds what the noise hid from that. If processes
// share the tensor, each gets the whole model.
func Sketch(
	ctx context.Context, p *pool.Pool, data *layout.DenseProjector, split *group.Split, factors []linalg.Matrix,
) []float64 {
	defer data.Release()
	it := New(p, data, factors, numbers.Below(len(data.Shape())))
	it.effort = roughEffort
	if split != nil {
		it.data = shared{data, split}
	}
	for _, mode := range slices.Repeat(it.order, 2) {
		if split.All().Any(ctx.Err() != nil) {
			return nil
		}
		it.update(mode)
	}
	it.findCore(len(factors) - 1)
	return it.core.RowMajor().Values
}

// shared projects a tensor of which each process holds some slices.
type shared struct {
	own   *layout.DenseProjector
	split *group.Split
}

func (x shared) Shape() []int { return x.split.Shape }

func (x shared) Others(mode int) []int {
	return slices.Delete(numbers.Below(len(x.Shape())), mode, mode+1)
}

func (x shared) Project(mode int, factors []linalg.Matrix, visit func(part, first int, y linalg.Matrix)) {
	own, cut := slices.Clone(factors), x.split.Mode
	own[cut] = own[cut].RowRange(x.split.First, x.split.First+x.own.Shape()[cut])
	y := x.own.Projection(mode, own).Unfolding(mode, x.Others(mode))
	x.split.OverData(mode).Sum(y.Data)
	visit(0, 0, linalg.Whole(x.split, mode, y, 1))
}
