package tucker

import (
	"context"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/fitting"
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

// objective returns a report's objective in the data's units.
func (j *job) objective(r driver.Report) float64 {
	return min(r.Objective*j.data.Norm*j.data.Norm*j.data.WeightUnit/2, math.MaxFloat64)
}

// roughBelow is the error below which ‖X‖² − 2⟨X,M⟩ + ‖M‖² has lost too many digits.
const roughBelow = 5e-3

// model returns a run's model with its record.
func (j *job) model(ctx context.Context, e engine, run *driver.Run) (*model.Model, error) {
	m, err := e.model(run.Model())
	if err != nil {
		return nil, err
	}
	report := run.Best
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
	m.Run, err = fitting.Record(run, recorded{j.Options, j.Weights != nil})
	if err != nil {
		return nil, err
	}
	m.Run.Loss, m.Run.Method, m.Run.Error, m.Run.Objective = "gaussian", string(
		j.method,
	), report.Error, j.objective(
		report,
	)
	m.Run.DataNorm, m.Run.Start, m.Preprocessing = j.data.Norm, j.Start, j.data.Preprocessing
	return m, nil
}

// exactError sums the residuals of a model of the preprocessed data.
func (j *job) exactError(ctx context.Context, m *model.Model) (float64, error) {
	if j.data.Weights == nil {
		fits, err := m.SliceFits(ctx, j.data.Tensor)
		if err != nil {
			return 0, err
		}
		return j.weightedError(fits[0].Residual, fits[0].Count), nil
	}
	known, weights, err := j.data.Known()
	if err != nil {
		return 0, err
	}
	residuals, err := m.Predict(tensor.Cells{Index: known.Index})
	if err != nil {
		return 0, err
	}
	floats.Sub(residuals, known.Values)
	return j.weightedError(residuals, weights), nil
}

func (j *job) weightedError(residuals, weights []float64) float64 {
	sum := 0.0
	for k, r := range residuals {
		r /= j.data.Norm
		sum += weights[k] * r * r
	}
	return math.Sqrt(sum)
}

func (j *job) allWarnings(m *model.Model) []string {
	warnings := slices.Concat(j.warnings, j.coupling.Warnings, j.control().CapWarning(m.Run))
	warnings = append(warnings, j.coverage.Warnings(m.Axes, j.Fix, j.coupling.Covers, "side matrices")...)
	if m.Core.Norm() < 1e-6*j.data.Norm && m.Run.Error > 0.999 {
		warnings = append(warnings, "the model is zero: nothing fits the data under these constraints and penalties")
	}
	return warnings
}
