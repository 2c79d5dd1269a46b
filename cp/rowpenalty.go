package cp

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/method/cpsolve"
	"github.com/polyad-go/polyad/model"
)

// Penalties are relative to the data's norm, and one on any mode bears on all of them.
// So a model records what they came to for a row of each mode, in the data's units. A
// projection under that gives a sample the same scores whatever others come with it.

// rescaled returns a penalty on y·scale, in a unit of the objective, as one on y.
func rescaled(penalty cpsolve.RowPenalty, unit, scale float64) cpsolve.RowPenalty {
	penalty = cpsolve.RowPenalty{Squares: slices.Clone(penalty.Squares), Magnitudes: slices.Clone(penalty.Magnitudes)}
	floats.Scale(unit*scale*scale, penalty.Squares)
	floats.Scale(unit*scale, penalty.Magnitudes)
	return penalty
}

// objectiveUnit returns what an objective of 1 in an engine is in the data's units.
func objectiveUnit(e engine) float64 {
	return e.objective(driver.Report{Objective: 1}) - e.objective(driver.Report{})
}

// rowPenalties returns the record of an engine's penalties at its factors. It is nil if
// there are none, or the data's unit is too extreme to hold them.
func (j *job) rowPenalties(e engine, factors []linalg.Matrix) (penalties []model.RowPenalty) {
	for mode := range j.constraints {
		penalty := rescaled(e.rowPenalty(factors, mode), objectiveUnit(e), e.scale())
		if penalty.Squares == nil || !numbers.AllFinite(slices.Concat(penalty.Squares, penalty.Magnitudes)) {
			return nil
		}
		penalties = append(penalties, model.RowPenalty(penalty))
	}
	return penalties
}

// reorder puts the components of some penalties in a new order, unless that is nil.
func reorder(penalties []model.RowPenalty, order []int) {
	for mode, penalty := range penalties {
		if order != nil {
			penalties[mode].Squares = numbers.Pick(penalty.Squares, order)
			penalties[mode].Magnitudes = numbers.Pick(penalty.Magnitudes, order)
		}
	}
}

// recordedPenalty returns a model's penalty on a row of a mode, or nil if it records
// none that is sound.
func recordedPenalty(m *model.Model, mode int) *model.RowPenalty {
	if m.Run == nil || len(m.Run.RowPenalties) != len(m.Factors) {
		return nil
	}
	penalty := &m.Run.RowPenalties[mode]
	whole := len(penalty.Squares) == m.Rank() && (penalty.Magnitudes == nil || len(penalty.Magnitudes) == m.Rank())
	if !whole || slices.Min(slices.Concat(penalty.Squares, penalty.Magnitudes)) < 0 {
		return nil
	}
	return penalty
}

// imposePenalty gives the one free mode of a projection the penalty that the model records.
func (j *job) imposePenalty() {
	if j.projected == nil {
		return
	}
	mode := j.FreeModes[0]
	if penalty := recordedPenalty(j.projected, mode); penalty != nil {
		given := rescaled(cpsolve.RowPenalty(*penalty), 1/objectiveUnit(j.engine), 1/j.engine.scale())
		j.engine.setRowPenalty(mode, given)
	}
}

func (e *leastSquares) rowPenalty(factors []linalg.Matrix, mode int) cpsolve.RowPenalty {
	return e.RowPenalty(factors, mode)
}

func (e *leastSquares) setRowPenalty(mode int, penalty cpsolve.RowPenalty) {
	e.L2 = 0
	e.Modes[mode].L1 = 0
	e.Modes[mode].Given = penalty
}

func (e *generalised) rowPenalty(factors []linalg.Matrix, _ int) cpsolve.RowPenalty {
	if e.L2 == 0 {
		return cpsolve.RowPenalty{}
	}
	return cpsolve.RowPenalty{Squares: slices.Repeat([]float64{e.L2}, factors[0].Cols-len(e.Offsets))}
}

// setRowPenalty takes the one weight that this engine puts on all components.
func (e *generalised) setRowPenalty(_ int, penalty cpsolve.RowPenalty) { e.L2 = penalty.Squares[0] }
