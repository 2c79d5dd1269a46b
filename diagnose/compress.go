package diagnose

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/method/hooi"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A compression is data in the bases of its modes' leading singular vectors. A
// CP model of the core, expanded, is nearly one of the data (Bro and Andersson 1998).
type compression struct {
	core *tensor.Dense
	// bases has no columns for a mode that is left as it is.
	bases []linalg.Matrix
	// unseen is the squared norm that was left out, beside the core's.
	unseen float64
	// norm is that of the data, which the core is divided by.
	norm float64
}

// compress shrinks each mode to at most that size. Missing cells, which are a few at
// random, count as zero.
func (s surveyor) compress(ctx context.Context, x tensor.Tensor, size int) (*compression, error) {
	p := pool.New(s.Threads)
	defer p.Close()
	data, err := fitting.Prepare(p, x, nil, s.Preprocess)
	if err != nil {
		return nil, err
	}
	shape := x.Shape()
	truncation := hooi.Truncation{
		Ranks:      slices.Repeat([]int{size}, len(shape)),
		Order:      slices.DeleteFunc(layout.ShortestFirst(shape), func(mode int) bool { return shape[mode] <= size }),
		Sequential: true,
		Rough:      true,
	}
	c := &compression{bases: make([]linalg.Matrix, len(shape)), norm: data.Norm}
	core, err := truncation.Dense(ctx, p, data.Array(), 1/data.Norm, c.bases)
	if err != nil {
		return nil, err
	}
	if len(truncation.Order) == 0 {
		c.norm = 1 // the core is the data itself
	}
	core = core.RowMajor()
	c.core, err = tensor.NewDense(core.Sizes, core.Values)
	if err != nil {
		return nil, err
	}
	c.unseen = max(0, math.Pow(data.Norm/c.norm/c.core.Norm(), 2)-1)
	return c, nil
}

// expand turns a model of the core into one of the data, with its error there.
func (c *compression) expand(m *model.Model, axes []tensor.Axis) {
	for mode, basis := range c.bases {
		if basis.Cols > 0 {
			m.Factors[mode] = linalg.Gonum(linalg.NewProduct(linalg.Form{}, basis, linalg.View(m.Factors[mode])))
		}
	}
	floats.Scale(c.norm, m.Weights)
	m.Axes = slices.Clone(axes)
	m.Run.Error = math.Sqrt((m.Run.Error*m.Run.Error + c.unseen) / (1 + c.unseen))
}
