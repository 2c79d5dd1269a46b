package driver

import "math"

// A Precision says how a method may take its passes over the data.
type Precision int

// The precisions.
const (
	// Double is float64 throughout.
	Double Precision = iota
	// Mixed is float32 for as long as steps gain far more than its rounding, and then float64.
	Mixed
	// Single is float32 throughout.
	Single
)

// A difference must be clearOfNoise times the noise of float32 to be believed.
const clearOfNoise = 2

// A Schedule follows one start's objective, and says in which precision to take the next step.
type Schedule struct {
	precision  Precision
	tol        float64
	last, best float64
	// idle counts the steps since the best.
	idle int
}

// NewSchedule returns the schedule of a start that has made no step, under the driver's Tol.
func NewSchedule(p Precision, tol float64) Schedule {
	return Schedule{precision: p, tol: tol, last: math.Inf(1), best: math.Inf(1)}
}

// Single reports whether the next step's passes are in float32.
func (s *Schedule) Single() bool { return s.precision != Double }

// Refine ends the float32 passes of a [Mixed] schedule.
func (s *Schedule) Refine() {
	if s.precision == Mixed {
		s.precision = Double
	}
}

// Note takes the report on a step, in which float32 passes would leave that much noise.
// It returns the report with the schedule's verdict.
func (s *Schedule) Note(r Report, noise float64) Report {
	// Rounding may be worse than was thought, and then shows as steps that lead nowhere.
	const mostIdle = 3
	if s.precision == Double {
		return r
	}
	// Any step that the driver takes for a stall is the last in float32, so that a run
	// converges only on a gain from one float64 step to the next.
	gain := min(math.Abs(s.last-r.Objective), math.Abs(s.best-r.Objective), r.Objective)
	small := !(gain > max(clearOfNoise*noise, s.tol*r.Objective))
	s.last = r.Objective
	s.idle++
	if r.Objective < s.best {
		s.best, s.idle = r.Objective, 0
	}
	switch {
	case s.precision == Mixed && (small || s.idle >= mostIdle):
		s.Refine()
	case s.idle >= fruitless:
		r.Verdict = Settled
	}
	return r
}

// AtWorst returns the report with its rounding error added, if that is of float32.
func (r Report) AtWorst() Report {
	if r.Single {
		r.Objective += clearOfNoise * r.Noise
		r.Error = math.Sqrt(r.Error*r.Error + clearOfNoise*r.Noise)
	}
	return r
}
