package cp

import (
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
)

// A Result is a model with an account of its fit.
type Result struct {
	Model *model.Model
	// Run is Model.Run: Error, Objective, Sweeps, Stop, History and so on.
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

	starts *starter
	start  int
}

// Start returns the model from which the run began.
func (r *Result) Start() *model.Model { return r.starts.model(r.start, r.Model.Rank(), r.Model.Axes) }

func (j *job) result(run *driver.Run) (*Result, error) {
	m, err := j.model(run, run.Model())
	if err != nil {
		return nil, err
	}
	return &Result{
		Model: m, Run: m.Run, Fit: 1 - m.Run.Error, Missing: j.data.Missing(), Options: j.Options,
		Warnings: j.warnings(run, m), starts: j.starts, start: run.Start % j.Starts,
	}, nil
}

// model returns a run's model in standard form. It takes over the factors.
func (j *job) model(run *driver.Run, factors []linalg.Matrix) (*model.Model, error) {
	record, err := fitting.Record(run, recorded{j.Options, j.Weights != nil})
	if err != nil {
		return nil, err
	}
	report, factors := j.engine.final(run), j.untie(factors)
	record.Loss, record.Method = j.engine.describe()
	record.Error, record.Objective = report.Error, j.engine.objective(report)
	record.DataNorm, record.Start = j.data.Norm, j.Start
	m := &model.Model{
		Kind: model.CP, Weights: slices.Repeat([]float64{1 / j.engine.scale()}, factors[0].Cols-j.width(0)),
		Axes: slices.Clone(j.coupling.Tensor.Axes()), Preprocessing: j.data.Preprocessing, Run: record,
	}
	factors = j.engine.annotate(m, run, factors)
	if err := j.inferFromSides(factors); err != nil {
		return nil, err
	}
	if j.Offsets {
		j.takeOffsets(m, factors[:len(m.Axes)])
	}
	for mode := range m.Axes {
		m.Factors = append(m.Factors, linalg.Gonum(j.compaction.Expand(mode, factors[mode])))
		if empty := j.coverage.Unobserved(mode, j.Fix); len(empty) > 0 && !j.estimates(mode) {
			fitting.FillRows(m.Factors[mode], empty)
		}
	}
	sides := j.keepSides(factors)
	m.Sides = sides.arranged(m, j.arrange(m))
	return m, m.Validate()
}

// arrange puts a model in standard form, and returns where each component was.
func (j *job) arrange(m *model.Model) (order []int) {
	keepSize, keepSign := slices.Clone(j.Fix), slices.Clone(j.Fix)
	for _, mode := range j.Fix {
		given := j.given().Factors[mode]
		floats.Mul(m.Weights, columnRatios(m.Factors[mode], given, nil))
		m.Factors[mode] = mat.DenseCopyOf(given)
	}
	for mode, c := range j.constraints {
		if c.has(Simplex) {
			keepSize = append(keepSize, mode)
		}
		if c.has(signed) {
			keepSign = append(keepSign, mode)
		}
	}
	m.Normalize(keepSize)
	j.settleSharedSigns(m)
	m.FixSigns(append(keepSign, j.Symmetric...))
	if len(j.Fix) == 0 {
		return m.Sort()
	}
	return nil
}

// columnRatios returns, for each column r of to, the c for which column order[r]
// of from is c times it, or 0 if it is zero. A nil order keeps the columns' own.
func columnRatios(from, to *mat.Dense, order []int) []float64 {
	size, rank := to.Dims()
	ratios, peaks := make([]float64, rank), make([]float64, rank)
	for i := range size {
		for r, v := range to.RawRowView(i) {
			was := r
			if max(v, -v) > peaks[r] {
				if order != nil {
					was = order[r]
				}
				peaks[r], ratios[r] = max(v, -v), from.At(i, was)/v
			}
		}
	}
	return ratios
}

// estimates reports whether the fit itself gives values to a mode's unobserved slices.
func (j *job) estimates(mode int) bool {
	return j.coupling.Covers(mode) || j.constraints[mode].has(Smooth|Unimodal|Orthogonal)
}

func (j *job) warnings(run *driver.Run, m *model.Model) []string {
	warnings := slices.Concat(j.coupling.Warnings, j.notes, j.control().CapWarning(m.Run), j.engine.warnings())
	warnings = append(warnings, j.coverage.Warnings(m.Axes, j.Fix, j.estimates, "side matrices or constraints")...)
	if m.Draws != nil { // its components are only a summary
		return warnings
	}
	dead := floats.Count(func(w float64) bool { return w == 0 }, m.Weights)
	singular, ok := run.Method.(interface{ Singular() bool })
	switch congruence, pair := m.Degeneracy(); {
	case dead == m.Rank():
		return append(warnings, "the model is zero: no component fits the data under these constraints and penalties")
	case congruence < model.Degenerate:
		return append(
			warnings,
			fmt.Sprintf(
				"components %d and %d are degenerate: they mostly cancel (congruence %.3f) and mean nothing on their own; "+
					"try a lower rank, `nonneg`, `l2` or an orthogonal mode",
				pair[0]+1,
				pair[1]+1,
				congruence,
			),
		)
	case dead > 0:
		return append(
			warnings,
			fmt.Sprintf("%d of the %d components are zero; try a lower rank or a weaker penalty", dead, m.Rank()),
		)
	case ok && singular.Singular():
		return append(
			warnings,
			"some components could not be told apart, so the solution of least norm was taken; try a lower rank",
		)
	}
	return warnings
}
