package complete

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Offsets are fitted in that many rounds, as if each index had that many more
// cells with none.
const offsetRounds, offsetCells = 8, 4

// additiveModels returns the model of the mean, and that of the mean and offsets.
func additiveModels(x, weights tensor.Tensor) ([]*model.Model, error) {
	residuals, err := tensor.NewCells(len(x.Shape()), float64(len(x.Values())))
	if err != nil {
		return nil, err
	}
	w := make([]float64, 0, len(x.Values()))
	for index, v := range x.All() {
		if weight := weightAt(weights, index); weight > 0 && !math.IsNaN(v) {
			residuals.Append(index, v)
			w = append(w, weight)
		}
	}
	processes := distributed.Group(x)
	cells := processes.Total(float64(len(w)))
	floats.Scale(cells/processes.Total(floats.Sum(w)), w)

	mean := &model.Model{Kind: model.CP, Weights: []float64{0}, Axes: x.Axes()}
	mean.Mean = processes.Total(floats.Dot(residuals.Values, w)) / cells
	for _, size := range x.Shape() {
		mean.Factors = append(mean.Factors, mat.NewDense(size, 1, nil))
		mean.Offsets = append(mean.Offsets, make([]float64, size))
	}
	floats.AddConst(-mean.Mean, residuals.Values)
	withOffsets := mean.Clone()
	fitOffsets(processes, withOffsets.Offsets, residuals, w)
	return []*model.Model{mean, withOffsets}, nil
}

// fitOffsets fits each mode's offsets in turn to what the rest leave. It overwrites
// the residuals, which are those of no offsets and have the weights w.
func fitOffsets(processes *group.Group, offsets [][]float64, residuals tensor.Cells, w []float64) {
	counts := make([][]float64, len(offsets))
	for mode, index := range residuals.Index {
		counts[mode] = make([]float64, len(offsets[mode]))
		for e, i := range index {
			counts[mode][i] += w[e]
		}
		floats.AddConst(offsetCells, processes.Sum(counts[mode]))
	}
	for range offsetRounds {
		for mode, index := range residuals.Index {
			// The step minimises Σ w·(residual − step)² + offsetCells·(offset + step)².
			steps := make([]float64, len(offsets[mode]))
			for e, i := range index {
				steps[i] += w[e] * residuals.Values[e]
			}
			floats.AddScaled(processes.Sum(steps), -offsetCells, offsets[mode])
			floats.Div(steps, counts[mode])
			floats.Add(offsets[mode], steps)
			for e, i := range index {
				residuals.Values[e] -= steps[i]
			}
		}
	}
}
