package tuckersolve

import (
	"slices"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Extrapolated is ALS for a model that is nonnegative throughout. Its factors cannot be
// turned to be orthogonal, so plain sweeps crawl. Each sweep therefore sets out from
// x + β(x − x_old), with a β that grows until the objective rises (Ang and Gillis, Neural
// Computation 31(2), 2019).
type Extrapolated struct {
	*ALS
	step float64 // β
	// old holds each factor, and then the core, after the sweep before the last. It is nil
	// after a rise.
	old       [][]float64
	objective float64
}

// NewExtrapolated returns the fit from a start.
func NewExtrapolated(p *Problem, start Start) *Extrapolated {
	return &Extrapolated{ALS: NewALS(p, start), step: 0.5}
}

// Step implements driver.Method.
func (e *Extrapolated) Step() driver.Report {
	const approach, retreat, most = 0.85, 1.2, 0.995
	moved := e.old != nil
	if e.sweeps > 0 {
		e.extrapolate()
	}
	report := e.ALS.Step()
	report.Monotone = e.Learn
	switch {
	case !moved:
	case report.Objective > e.objective+report.Noise:
		e.step = max(1-(1-e.step)*retreat*retreat, 0.1)
		e.old = nil
		if !e.Learn { // a learnt penalty's objective may rise for good
			report.Verdict = driver.Unsettled
		}
	default:
		e.step = min(1-(1-e.step)*approach, most)
	}
	e.objective = report.Objective
	return report
}

// extrapolate moves the nonnegative factors and the core on, and notes where they were.
func (e *Extrapolated) extrapolate() {
	if e.old == nil {
		for _, f := range e.factors {
			e.old = append(e.old, slices.Clone(f.rows.Data))
		}
		e.old = append(e.old, slices.Clone(e.terms[0].core.Values))
		return
	}
	for k, f := range e.factors {
		if f.NonNegative {
			f.moveRows(func() { e.advance(f.rows.Data, e.old[k]) })
		}
	}
	e.advance(e.terms[0].core.Values, e.old[len(e.factors)])
}

func (e *Extrapolated) advance(values, old []float64) {
	for k, v := range values {
		values[k] = max(v+e.step*(v-old[k]), 0)
		old[k] = v
	}
}

// moveRows calls a function that changes the rows, and keeps their covariances.
func (f *factor) moveRows(move func()) {
	if f.moments.Rows == 0 {
		linalg.AddScaled(f.gram, -1, f.gramOfMeans())
		move()
		linalg.AddScaled(f.gram, 1, f.gramOfMeans())
		return
	}
	f.addOuters(-1, 0, f.rows.Rows)
	move()
	f.addOuters(1, 0, f.rows.Rows)
	f.sumMoments()
}
