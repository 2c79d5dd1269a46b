package diagnose

import (
	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/spectral"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/tensor"
)

// singularValues returns up to k for each mode of the preprocessed data, as
// shares of its norm.
func singularValues(x tensor.Tensor, o cp.Options, k int) ([][]float64, error) {
	p := pool.New(o.Threads)
	defer p.Close()
	data, err := fitting.Prepare(p, x, nil, o.Preprocess)
	if err != nil {
		return nil, err
	}
	effort := spectral.Effort{Tolerance: 1e-3, Products: 12} // enough to draw them
	singular, values := make([][]float64, len(x.Shape())), data.Filled()
	for mode, size := range x.Shape() {
		if listed, ok := data.Tensor.(fitting.Listed); ok {
			entries := fitting.Entries(listed)
			entries.Values = floats.ScaleTo(make([]float64, len(values)), 1/data.Norm, values)
			_, singular[mode] = spectral.SparseLeading(p, entries, mode, min(k, size), effort)
		} else {
			unfolding := spectral.Unfold(p, layout.NewArray(x.Shape(), values), 1/data.Norm, mode)
			_, singular[mode] = unfolding.Leading(min(k, size), effort)
		}
	}
	return singular, nil
}
