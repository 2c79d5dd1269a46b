package parafac2

import (
	"context"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	solve "github.com/polyad-go/polyad/internal/method/parafac2solve"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A Result is a model with an account of its fit.
type Result struct {
	Model *model.Model
	// Run is Model.Run: Error, Objective, Sweeps, Stop, History and so on. Its sweeps
	// are those over the data itself, which follow the starts.
	*model.Run
	// Fit is 1 − Error.
	Fit float64
	// LeastError is about the Error of a model of this rank with no constraint, and with profiles
	// that are not tied between the samples.
	LeastError float64
	// Lengths holds the number of points of the varying mode at which each sample has data.
	Lengths []int
	// Missing counts the missing cells at those points.
	Missing  float64
	Starts   Starts
	Warnings []string
	// Solve is the time that the sweeps took, and Setup the rest, with the starts.
	Setup, Solve time.Duration
}

func (j *job) result(outcome *fitting.Outcome) *Result {
	m := outcome.Model
	r := &Result{
		Model:      m,
		Run:        m.Run,
		Fit:        1 - m.Run.Error,
		LeastError: min(m.Run.Error, math.Sqrt(j.floor.Squares)),
		Missing:    j.Data.Missing(),
		Starts:     j.starts,
		Warnings:   outcome.Warnings,
		Setup:      outcome.Setup,
		Solve:      outcome.Solve,
	}
	shape := m.Shape()
	for _, rows := range j.rows {
		r.Lengths = append(r.Lengths, len(rows))
		r.Missing -= float64(shape[model.VaryingMode]-len(rows)) * float64(shape[model.ChannelMode])
	}
	return r
}

// Model implements fitting.Engine.
func (j *job) Model(_ context.Context, run *driver.Run, matrices []linalg.Matrix) (*model.Model, error) {
	j.orient(matrices)
	samples, length := len(j.rows), j.Data.Shape()[model.VaryingMode]
	profiles, err := tensor.NewDense([]int{samples, length, j.rank}, nil)
	if err != nil {
		return nil, err
	}
	stacked := linalg.Wrap(samples*length, j.rank, profiles.Values())
	amounts := mat.NewDense(samples, j.rank, nil)
	for i, rows := range j.rows {
		sizes, own := j.data.Split(i, matrices)
		amounts.SetRow(i, sizes)
		for k, row := range rows {
			copy(stacked.Row(i*length+row), own.Row(k))
		}
	}
	loadings := linalg.Gonum(matrices[solve.Loadings])
	if empty := j.Coverage.Unobserved(model.ChannelMode, j.Fix); len(empty) > 0 {
		fitting.FillRows(loadings, empty)
	}
	m, err := model.NewPARAFAC2(slices.Repeat([]float64{j.Data.Norm}, j.rank), amounts, profiles, loadings)
	if err != nil {
		return nil, err
	}
	copy(m.Axes, j.Data.Axes())
	m.Normalize(nil)
	if len(j.Fix) == 0 {
		m.Sort()
	}
	m.Run = &model.Run{Loss: "gaussian", Method: "lbfgs", Error: run.Best.Error, Objective: j.Objective(run.Best)}
	if j.isFlexible() {
		m.Run.Method = flexibleMethod
	}
	return m, nil
}

// orient settles the signs that the fit leaves to chance. Amounts are mostly positive, and so is
// whichever of a component's profiles and loadings is more nearly of one sign.
func (j *job) orient(matrices []linalg.Matrix) {
	if !j.constraints.NonNegativeAmounts {
		orientAmounts(matrices[solve.Amounts], j.projected == nil)
	}
	if j.Fixes(model.ChannelMode) || j.constraints.NonNegativeLoadings || j.nonNegative(model.VaryingMode) {
		return
	}
	leans := solve.Lean(matrices[solve.Loadings])
	floats.Add(leans, solve.Lean(matrices[solve.Profiles]))
	solve.Orient(matrices, leans)
}

// orientAmounts negates samples, and components too if it may, until each leans to the positive.
// Their profiles take up the signs, and keep one cross product.
func orientAmounts(amounts linalg.Matrix, components bool) {
	bySample := linalg.New(amounts.Cols, amounts.Rows)
	for changed := true; changed; { // each change raises Σ a·|a|
		changed = components && negateNegativeColumns(amounts)
		bySample.TransposeFrom(amounts)
		changed = negateNegativeColumns(bySample) || changed
		amounts.TransposeFrom(bySample)
	}
}

// negateNegativeColumns reports whether any column leant to the negative.
func negateNegativeColumns(a linalg.Matrix) bool {
	const level = 1e-9 // a lean that may be rounding
	signs := solve.Lean(a)
	for r, lean := range signs {
		signs[r] = math.Copysign(1, lean+level)
	}
	linalg.ScaleColumns(nil, a, a, signs)
	return slices.Contains(signs, -1)
}
