package driver

import (
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

const (
	// stallsToConverge is how many stalled steps in a row mean convergence.
	stallsToConverge = 3
	// exact is the objective of an error of 1e-14: rounding level.
	exact = 1e-28
	// Nearly singular solves round more coarsely. So a run below an error of 1e-8 is
	// at rounding level too, once it has not improved for that many steps.
	nearlyExact, fruitless = 1e-16, 10
)

// A Run is the course of one start.
type Run struct {
	Start  int
	Method Method
	// Best is the report on the best model so far.
	Best Report
	// History holds the best objective after each step.
	History []float64
	// A run that is done and neither converged nor interrupted hit MaxIter or
	// diverged.
	Converged, Interrupted bool
	// Pending lists, in the best run of a fit that is interrupted or being saved,
	// the starts that have not ended.
	Pending []int

	kept   []linalg.Matrix // the best model, unless the method's own is
	stalls int
	done   bool
}

func newRun(start int, method Method, past []float64) *Run {
	return &Run{Start: start, Method: method, Best: Report{Objective: math.Inf(1)}, History: slices.Clone(past)}
}

// Ended returns a run for [Settings.Earlier]. It has no method, and so no model.
func Ended(start int, best Report, history []float64, converged bool) *Run {
	return &Run{Start: start, Best: best, History: history, Converged: converged, done: true}
}

// Model returns the best model so far, which the next step may overwrite.
func (r *Run) Model() []linalg.Matrix {
	if r.Best.Monotone {
		return r.Method.Model()
	}
	return r.kept
}

// Found reports whether the run has a model, which it has unless it diverged.
func (r *Run) Found() bool { return !math.IsInf(r.Best.Objective, 1) }

func (r *Run) step(s *Settings) {
	report, before := r.Method.Step(), r.Best.Objective
	if !numbers.Finite(report.Objective) {
		if r.Best.Monotone {
			r.Best = Report{Objective: math.Inf(1)} // that model is overwritten
		}
		r.done = true
		return
	}
	refined := r.Best.Single && !report.Single && (report.Monotone || report.Verdict != Unsettled)
	judged := report
	if refined { // a rounded objective may have been too low
		for k, objective := range r.History {
			r.History[k] = max(objective, report.Objective)
		}
		judged.Noise = max(report.Noise, r.Best.Noise)
	}
	if refined || report.Monotone || report.Objective <= before {
		r.Best = report
		r.keep()
	}
	r.History = append(r.History, r.Best.Objective)
	r.Converged = s.Reached != nil && s.Reached(r.Best) || s.Enough != nil && s.Enough(r.History) ||
		s.Tol >= 0 && r.converged(judged, before, s.Tol)
	r.done = r.Converged || len(r.History) >= s.MaxIter
}

func (r *Run) keep() {
	if r.Best.Monotone {
		return
	}
	model := r.Method.Model()
	if r.kept == nil {
		r.kept = make([]linalg.Matrix, len(model))
	}
	for i, m := range model {
		r.kept[i].Reshape(m.Rows, m.Cols)
		r.kept[i].CopyFrom(m)
	}
}

func (r *Run) jitters() bool {
	h, recent := r.History, len(r.History)-fruitless
	return recent > 0 && h[len(h)-1] < nearlyExact && slices.Min(h[recent:]) >= slices.Min(h[:recent])
}

func (r *Run) converged(report Report, before, tol float64) bool {
	if report.Verdict == Settled || !report.Single && (report.Objective <= exact || r.jitters()) {
		return true
	}
	// A start that crawls off a saddle has gained little so far, and so does not
	// pass for one that has arrived.
	least := tol * min(report.Objective, max(r.History[0], 1)-report.Objective)
	switch gain := before - report.Objective; {
	case report.Verdict == Unsettled:
		return false
	case math.Abs(gain) > max(least, report.Noise, 4e-16*report.Objective):
		r.stalls = 0
		return false
	}
	r.stalls++
	if r.stalls < stallsToConverge {
		return false
	}
	r.stalls = 0
	escaper, ok := r.Method.(Escaper)
	return !ok || !escaper.Escape()
}
