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
	it := New(p, Data{data, split}, factors, numbers.Below(len(data.Shape())))
	it.effort = roughEffort
	for _, mode := range slices.Repeat(it.order, 2) {
		if split.All().Cancelled(ctx) != nil {
			return nil
		}
		it.update(mode)
	}
	it.findCore(len(factors) - 1)
	return it.core.RowMajor().Values
}
