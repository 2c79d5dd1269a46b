package complete

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/internal/fitting"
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

var baselineNames = []string{"mean", "offsets"}

func (t *tuner) baselines() (all []Baseline, err error) {
	if t.clicks {
		return nil, nil
	}
	for k, name := range baselineNames {
		rounds := k * offsetRounds
		b := Baseline{name, additive(t.x, t.Fit.Weights, rounds), math.NaN()}
		b.Model.Bounds = t.bounds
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

// betterBaseline returns the best baseline if it beats the best trial, and the options
// leave the kind of model open.
func (t *tuner) betterBaseline(baselines []Baseline) *Baseline {
	if t.train == nil || t.clicks {
		return nil
	}
	best := slices.MinFunc(baselines, func(a, b Baseline) int { return cmp.Compare(a.RMSE, b.RMSE) })
	if !t.beats(Trial{RMSE: best.RMSE}, t.best, 0) {
		return nil
	}
	if t.Rank == 0 && t.Fit.Method == cp.Auto && t.Fit.Draws == 0 && t.Fit.Loss == nil && t.Keep&Offsets == 0 &&
		t.free(L2) && t.free(Smooth) {
		return &best
	}
	t.warnf("with the choices given, the model predicts the hidden cells worse than only the %s: "+
		"RMSE %.4g against %.4g", best.Name, t.best.RMSE, best.RMSE)
	return nil
}

// baselineResult returns a baseline as the result of a fit.
func (t *tuner) baselineResult(b Baseline) (*cp.Result, error) {
	known, err := tensor.ToObserved(t.x)
	if err != nil {
		return nil, err
	}
	score, err := b.Model.Score(known.Cells())
	if err != nil {
		return nil, err
	}
	m := b.Model.Clone()
	residual := score.RMSE * math.Sqrt(t.cells)
	m.Run = &model.Run{
		Loss:      fitting.LossName(cp.Gaussian),
		Method:    b.Name,
		Error:     residual / t.x.Norm(),
		Objective: residual * residual,
		Sweeps:    slices.Index(baselineNames, b.Name) * offsetRounds,
		Stop:      model.Converged,
		DataNorm:  t.x.Norm(),
	}
	return &cp.Result{Model: m, Run: m.Run, Fit: 1 - m.Run.Error, Missing: t.x.Missing(), Options: t.Fit}, nil
}

// isBaseline reports whether a model was saved for want of a better, and so has no choices to keep.
func isBaseline(m *model.Model) bool {
	return m.Run != nil && slices.Contains(baselineNames, m.Run.Method)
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
	processes := distributed.Group(x)
	cells := processes.Total(float64(len(w)))
	floats.Scale(cells/processes.Total(floats.Sum(w)), w)
	m.Mean = processes.Total(floats.Dot(left.Values, w)) / cells
	floats.AddConst(-m.Mean, left.Values)
	for step := range rounds * len(m.Factors) {
		offsets, index := m.Offsets[step%len(m.Factors)], left.Index[step%len(m.Factors)]
		sums, counts := make([]float64, len(offsets)), make([]float64, len(offsets))
		for e, i := range index {
			left.Values[e] += offsets[i]
			sums[i], counts[i] = sums[i]+w[e]*left.Values[e], counts[i]+w[e]
		}
		floats.AddConst(offsetCells, processes.Sum(counts))
		floats.DivTo(offsets, processes.Sum(sums), counts)
		for e, i := range index {
			left.Values[e] -= offsets[i]
		}
	}
	return m
}
