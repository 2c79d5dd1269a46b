package cp

import (
	"context"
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

// Start returns the model from which the run began, or nil if the model needed none.
func (r *Result) Start() *model.Model {
	if r.starts == nil {
		return nil
	}
	return r.starts.model(r.start, r.Model.Rank(), r.Model.Axes)
}

func newResult(outcome *fitting.Outcome) *Result {
	j, m := outcome.Engine.(*job), outcome.Model
	return &Result{
		Model:    m,
		Run:      m.Run,
		Fit:      1 - m.Run.Error,
		Missing:  j.Data.Missing(),
		Options:  j.Options,
		Warnings: outcome.Warnings,
		Setup:    outcome.Setup,
		Solve:    outcome.Solve,
		starts:   j.starts,
		start:    outcome.Start,
	}
}

// Model returns a run's model in standard form. It takes over the factors.
func (j *job) Model(_ context.Context, run *driver.Run, factors []linalg.Matrix) (*model.Model, error) {
	made := j.unwrap(run)
	report := made.engine.final(run)
	factors = j.untie(factors)
	m := &model.Model{
		Kind:    model.CP,
		Weights: slices.Repeat([]float64{1 / j.engine.scale()}, factors[0].Cols-j.width(0)),
		Axes:    slices.Clone(j.Coupling.Tensor.Axes()),
		Run:     &model.Run{Error: report.Error, Objective: j.engine.objective(report), Repairs: made.repairs},
	}
	m.Run.Loss, m.Run.Method = j.engine.describe()
	m.Run.RowPenalties = j.rowPenalties(made.engine, factors)
	factors = made.engine.annotate(m, run, factors)
	if err := j.inferFromSides(factors); err != nil {
		return nil, err
	}
	if j.Offsets {
		j.takeOffsets(m, factors[:len(m.Axes)])
	}
	for mode := range m.Axes {
		m.Factors = append(m.Factors, linalg.Gonum(j.Compaction.Expand(mode, factors[mode])))
		if empty := j.Coverage.Unobserved(mode, j.Fix); len(empty) > 0 && !j.estimates(mode) {
			fitting.FillRows(m.Factors[mode], empty)
		}
	}
	sides := j.keepSides(factors)
	order := j.arrange(m)
	m.Sides = sides.arranged(m, order)
	reorder(m.Run.RowPenalties, order)
	reorderSlopes(m.Run.ProfileSlopes, order)
	return m, nil
}

// arrange puts a model in standard form, and returns where each component was.
func (j *job) arrange(m *model.Model) (order []int) {
	keepSize, keepSign := slices.Clone(j.Fix), slices.Clone(j.Fix)
	for _, mode := range j.Fix {
		given := j.Given().Factors[mode]
		floats.Mul(m.Weights, columnRatios(m.Factors[mode], given, nil))
		m.Factors[mode] = mat.DenseCopyOf(given)
	}
	for mode, c := range j.constraints {
		if c.Has(Simplex) {
			keepSize = append(keepSize, mode)
		}
		if c.Has(signed) {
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
				peaks[r] = max(v, -v)
				ratios[r] = from.At(i, was) / v
			}
		}
	}
	return ratios
}

// estimates reports whether the fit itself gives values to a mode's unobserved slices.
func (j *job) estimates(mode int) bool {
	return j.Coupling.Covers(mode) || j.constraints[mode].Has(Smooth|Unimodal|Orthogonal)
}
