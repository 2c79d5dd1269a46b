package complete

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A Baseline is a simple way to predict, which a model should beat.
type Baseline struct {
	// Name is "mean" or "offsets".
	Name string
	// Model is that of all the data.
	Model *model.Model
	// RMSE is the error at the hidden cells of that of the rest, or NaN.
	RMSE float64
}

func (t *tuner) baselines() (all []Baseline, err error) {
	if t.lists != nil {
		return nil, nil
	}
	for k, name := range []string{"mean", "offsets"} {
		rounds := k * offsetRounds
		b := Baseline{name, additive(t.x, t.Fit.Weights, rounds), math.NaN()}
		if t.train != nil {
			b.RMSE, err = t.rmse(additive(t.train, t.Fit.Weights, rounds))
			if err != nil {
				return nil, err
			}
		}
		all = append(all, b)
	}
	return all, nil
}

// Offsets are fitted in that many rounds, as if each index had that many more
// cells with none.
const offsetRounds, offsetCells = 8, 4

// additive returns the model of the mean, and of offsets after some rounds of
// fitting each mode's to what the rest leave.
func additive(x, weights tensor.Tensor, rounds int) *model.Model {
	m := &model.Model{Kind: model.CP, Weights: []float64{0}, Axes: x.Axes()}
	for _, size := range x.Shape() {
		m.Factors, m.Offsets = append(m.Factors, mat.NewDense(size, 1, nil)), append(m.Offsets, make([]float64, size))
	}
	left, w := tensor.Cells{Index: make([][]int32, len(m.Factors))}, []float64(nil)
	for index, v := range x.All() {
		if weight := weightAt(weights, index); weight > 0 && !math.IsNaN(v) {
			left.Append(index, v)
			w = append(w, weight)
		}
	}
	floats.Scale(1/stat.Mean(w, nil), w)
	m.Mean = stat.Mean(left.Values, w)
	floats.AddConst(-m.Mean, left.Values)
	for step := range rounds * len(m.Factors) {
		offsets, index := m.Offsets[step%len(m.Factors)], left.Index[step%len(m.Factors)]
		sums, counts := make([]float64, len(offsets)), make([]float64, len(offsets))
		for e, i := range index {
			left.Values[e] += offsets[i]
			sums[i], counts[i] = sums[i]+w[e]*left.Values[e], counts[i]+w[e]
		}
		floats.AddConst(offsetCells, counts)
		floats.DivTo(offsets, sums, counts)
		for e, i := range index {
			left.Values[e] -= offsets[i]
		}
	}
	return m
}
