package complete

import (
	"cmp"
	"math"
	"slices"

	"github.com/polyad-go/polyad/cp"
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
	models, err := additiveModels(t.x, t.Fit.Weights)
	if err != nil {
		return nil, err
	}
	for k, m := range models {
		m.Bounds = t.bounds
		all = append(all, Baseline{baselineNames[k], m, math.NaN()})
	}
	if t.train == nil {
		return all, nil
	}
	models, err = additiveModels(t.train, t.Fit.Weights)
	for k := 0; err == nil && k < len(models); k++ {
		all[k].RMSE, err = t.rmse(models[k])
	}
	return all, err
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
