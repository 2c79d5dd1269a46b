package diagnose

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/spectral"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A compression is data in the bases of its modes' leading singular vectors. A
// CP model of the core, expanded, is nearly one of the data (Bro and Andersson 1998).
type compression struct {
	core  *tensor.Dense
	bases []*mat.Dense
	// unseen is the squared norm that was left out, beside the core's.
	unseen float64
}

// compress shrinks each mode to at most that size, the shortest first. Missing
// cells, which are a few at random, count as zero.
func (s surveyor) compress(x tensor.Tensor, size int) (*compression, error) {
	p := pool.New(s.Threads)
	defer p.Close()
	data, err := fitting.Prepare(p, x, nil, s.Preprocess)
	if err != nil {
		return nil, err
	}
	shape := x.Shape()
	c := &compression{bases: make([]*mat.Dense, len(shape))}
	c.core, err = tensor.NewDense(shape, data.Filled())
	if err != nil {
		return nil, err
	}
	modes := numbers.Below(len(shape))
	slices.SortStableFunc(modes, func(a, b int) int { return shape[a] - shape[b] })
	for _, mode := range modes {
		if shape[mode] <= size {
			continue
		}
		vectors, _ := spectral.Unfold(p, layout.NewArray(c.core.Shape(), c.core.Values()), 1/data.Norm, mode).
			Leading(size, spectral.Effort{Products: 4})
		c.bases[mode] = linalg.Gonum(vectors)
		c.core, err = tensor.TimesMatrix(c.core, mode, c.bases[mode].T())
		if err != nil {
			return nil, err
		}
	}
	c.unseen = max(0, math.Pow(data.Norm/c.core.Norm(), 2)-1)
	return c, nil
}

func (c *compression) expand(m *model.Model, axes []tensor.Axis) {
	for mode, basis := range c.bases {
		if basis != nil {
			m.Factors[mode] = linalg.Gonum(
				linalg.NewProduct(linalg.Form{}, linalg.View(basis), linalg.View(m.Factors[mode])),
			)
		}
	}
	m.Axes = slices.Clone(axes)
}
