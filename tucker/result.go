package tucker

import (
	"context"
	"math"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/method/hooi"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A Result is a model with an account of its fit.
type Result struct {
	Model *model.Model
	// Run is Model.Run: Error, Objective, Sweeps, Stop, History and so on. Under a
	// learnt penalty the objective is half the expected squared error, which counts
	// the model's uncertainty too and may rise as well as fall, in a geometric mean
	// with that of any side matrices.
	*model.Run
	// Fit is 1 − Error.
	Fit float64
	// Missing counts the missing cells.
	Missing float64
	// Options are the ones given, with the defaults filled in.
	Options  Options
	Warnings []string
	// Solve is the time that the sweeps took, and Setup the rest.
	Setup, Solve time.Duration
}

func newResult(outcome *fitting.Outcome) *Result {
	j, m := outcome.Engine.(*job), outcome.Model
	r := &Result{
		Model:    m,
		Run:      m.Run,
		Fit:      1 - m.Run.Error,
		Missing:  j.Data.Missing(),
		Options:  j.Options,
		Warnings: outcome.Warnings,
		Setup:    outcome.Setup,
		Solve:    outcome.Solve,
	}
	r.Options.Starts = j.starts()
	return r
}

// Compression returns how many times more cells a tensor has than its Tucker
// model has numbers.
func Compression(m *model.Model) float64 {
	ranks := m.Ranks()
	numbers := tensor.Size(ranks)
	for mode, size := range m.Shape() {
		numbers += float64(size) * float64(ranks[mode])
	}
	return tensor.Size(m.Shape()) / numbers
}

// Objective returns a report's objective in the data's units.
func (j *job) Objective(r driver.Report) float64 {
	return min(r.Objective*j.Data.Norm*j.Data.Norm*j.Data.WeightUnit/2, math.MaxFloat64)
}

// roughBelow is the error below which ‖X‖² − 2⟨X,M⟩ + ‖M‖² has lost too many digits.
const roughBelow = 5e-3

// Model returns a run's model in standard form, with its measures.
func (j *job) Model(ctx context.Context, run *driver.Run, matrices []linalg.Matrix) (*model.Model, error) {
	report := run.Best
	if report.Single {
		final := run.Method.(*hooi.Iteration).InDouble()
		report, matrices = final.Step(), final.Model()
	}
	m, err := j.engine.model(matrices)
	if err != nil {
		return nil, err
	}
	if j.learns() || report.Error < roughBelow {
		rough := report.Error
		report.Error, err = j.exactError(ctx, m)
		if err != nil {
			return nil, err
		}
		if !j.learns() {
			report.Objective = max(report.Objective-rough*rough, 0) + report.Error*report.Error
		}
	}
	m.Run.Error = report.Error
	m.Run.Objective = j.Objective(report)
	return m, nil
}

// exactError sums the residuals of a model of the preprocessed data.
func (j *job) exactError(ctx context.Context, m *model.Model) (float64, error) {
	if j.Weights == nil {
		fits, err := m.SliceFits(ctx, distributed.With(j.Coupling.Tensor, j.Data.Tensor))
		if err != nil {
			return 0, err
		}
		return j.weightedError(fits[0].Residual, fits[0].Count), nil
	}
	known, weights, err := j.Data.Known()
	if err != nil {
		return 0, err
	}
	own := &model.Model{Kind: model.Tucker, Core: m.Core}
	for mode, rows := range known.Shape {
		part := linalg.Part(j.Data.Split, mode, linalg.View(m.Factors[mode]), rows)
		own.Factors = append(own.Factors, linalg.Gonum(part))
	}
	residuals, err := own.Predict(tensor.Cells{Index: known.Index})
	if err != nil {
		return 0, err
	}
	floats.Sub(residuals, known.Values)
	return j.Data.Split.All().Norm(j.weightedError(residuals, weights)), nil
}

func (j *job) weightedError(residuals, weights []float64) float64 {
	sum := 0.0
	for k, r := range residuals {
		r /= j.Data.Norm
		sum += weights[k] * r * r
	}
	return math.Sqrt(sum)
}

// Judge returns the warnings about a finished model.
func (j *job) Judge(_ *driver.Run, m *model.Model) []string {
	warnings := j.Coverage.Warnings(m.Axes, j.Fix, j.Coupling.Covers, "side matrices")
	if m.Core.Norm() < 1e-6*j.Data.Norm && m.Run.Error > 0.999 {
		warnings = append(warnings, "the model is zero: nothing fits the data under these constraints and penalties")
	}
	return warnings
}
