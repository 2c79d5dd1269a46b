// Package driver runs every iterative fit. It owns the starts, stopping, the
// best model, cancellation, checkpoints, progress and history. A [Method]
// supplies one step.
package driver

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A Method improves one model from one start.
type Method interface {
	// Step makes one sweep, step or epoch.
	Step() Report
	// Model returns the matrices of the model that Step last reported on.
	Model() []linalg.Matrix
}

// A Report describes a method's model after a step.
type Report struct {
	// Objective is what the method minimises. It is measured from the least
	// value that any model could have, and in a unit that does not depend on the
	// data's, such that 1 is a poor fit.
	Objective float64
	// Error is ‖X−M‖/‖X‖, or NaN from a method that has not worked it out.
	Error float64
	// Noise is the rounding error in Objective, if it is known.
	Noise float64
	// Single says that the figures come from float32 passes. They give way to any in
	// float64, and must be measured again before they are reported.
	Single bool
	// Monotone promises that later models of this method are no worse (or, for a
	// sampler, supersede this one), so that the driver need not copy it.
	Monotone bool
	Verdict  Verdict
}

// A Verdict is a method's own opinion on convergence.
type Verdict int

// The verdicts.
const (
	// ByGain leaves it to the driver, which looks at the objective's fall.
	ByGain Verdict = iota
	// Unsettled is for a step that says nothing of convergence: it was rejected,
	// or the method's own test is not met.
	Unsettled
	// Settled means that the method's own test is met.
	Settled
)

// An Escaper is a method with a stronger, dearer step in reserve.
type Escaper interface {
	// Escape is called when the method has stalled. It reports whether it has
	// something else to try.
	Escape() bool
}

// Settings say when to stop and whom to tell.
type Settings struct {
	// Tol is the gain, as a share of the smaller of the objective and its fall
	// so far, below which a step has stalled. If it is negative, only MaxIter or
	// a target ends a run.
	Tol     float64
	MaxIter int
	// Reached, if not nil, reports whether a model is good enough to end the fit.
	Reached func(Report) bool
	// Enough, if not nil, reports whether a run with that history has converged.
	Enough func(history []float64) bool

	// Together advances several starts by one step each, by calling step(i) for
	// each i in active. If it is nil, they take turns.
	Together func(active []int, step func(i int))
	// Width is how many starts are under way at once. Zero means all.
	Width int

	// Group is the processes that run the same starts, and must stop together.
	Group *group.Group

	// Past holds the history of an earlier run that the starts continue.
	Past []float64
	// Earlier, if not nil, is the best of the starts that ended in an earlier fit,
	// and competes with the rest.
	Earlier *Run
	// Skip lists the starts that are not to be run.
	Skip []int

	Progress        func(best *Run)
	Checkpoint      func(best *Run) error
	CheckpointEvery time.Duration
}

// Defaults of the public options.
const (
	DefaultTol             = 1e-6
	DefaultMaxIter         = 1000
	DefaultCheckpointEvery = time.Minute
)

// ErrDiverged is returned when no start gave a finite objective.
var ErrDiverged = errors.New("the fit diverged: its objective is not finite")

// Minimise runs the given number of starts, making each with begin when its
// turn comes, and returns the runs that it began, the best first. Every run has
// made a step. If ctx is cancelled, it returns them with the context's error.
func Minimise(ctx context.Context, starts int, begin func(start int) Method, s Settings) ([]*Run, error) {
	if s.Width == 0 {
		s.Width = starts
	}
	if s.Together == nil {
		s.Together = inTurn
	}
	q := newStartQueue(starts, &s)
	saved := time.Now()
	for {
		q.admit(begin, &s)
		if len(q.active) > 0 {
			s.Together(q.active, func(start int) { q.byStart[start].step(&s) })
		}
		q.active = slices.DeleteFunc(q.active, func(start int) bool { return q.byStart[start].done })
		best := slices.MinFunc(q.runs, compare)
		if s.Progress != nil && best.Found() {
			s.Progress(best)
		}
		reached := s.Reached != nil && best.Found() && s.Reached(best.Best)
		if reached || len(q.active)+len(q.waiting) == 0 {
			return ranked(q.runs)
		}
		if err := s.Group.Cancelled(ctx); err != nil {
			return q.interrupted(err)
		}
		if s.Checkpoint != nil && best.Found() && s.Group.Any(time.Since(saved) >= s.CheckpointEvery) {
			if err := s.Checkpoint(q.cutShort(best)); err != nil {
				return nil, err
			}
			saved = time.Now()
		}
	}
}

// A startQueue follows the starts of one fit.
type startQueue struct {
	// runs holds those that have begun, and byStart the same by their numbers.
	runs, byStart   []*Run
	active, waiting []int
}

func newStartQueue(starts int, s *Settings) *startQueue {
	q := &startQueue{byStart: make([]*Run, starts)}
	for start := range starts {
		if !slices.Contains(s.Skip, start) {
			q.waiting = append(q.waiting, start)
		}
	}
	if s.Earlier != nil {
		q.runs = append(q.runs, s.Earlier)
	}
	return q
}

// admit begins as many starts as there is room for.
func (q *startQueue) admit(begin func(start int) Method, s *Settings) {
	for len(q.waiting) > 0 && len(q.active) < s.Width {
		start := q.waiting[0]
		q.byStart[start] = newRun(start, begin(start), s.Past)
		q.runs = append(q.runs, q.byStart[start])
		q.active = append(q.active, start)
		q.waiting = q.waiting[1:]
	}
}

// cutShort returns a copy of the best run that says what is left of the fit.
func (q *startQueue) cutShort(best *Run) *Run {
	run := *best
	run.Interrupted = true
	run.Pending = slices.Concat(q.active, q.waiting)
	return &run
}

func (q *startQueue) interrupted(cause error) ([]*Run, error) {
	runs, err := ranked(q.runs)
	if err != nil {
		return nil, err
	}
	runs[0] = q.cutShort(runs[0])
	return runs, cause
}

func inTurn(active []int, step func(int)) {
	for _, i := range active {
		step(i)
	}
}

func compare(a, b *Run) int { return cmp.Compare(a.Best.Objective, b.Best.Objective) }

func ranked(runs []*Run) ([]*Run, error) {
	slices.SortStableFunc(runs, compare)
	if math.IsInf(runs[0].Best.Objective, 1) {
		return nil, ErrDiverged
	}
	// A start that was capped a hair below one that converged found the same model.
	same := func(r *Run) bool { return r.Converged && r.Best.Objective <= runs[0].Best.Objective*(1+1e-9) }
	if i := slices.IndexFunc(runs, same); i > 0 {
		runs[0], runs[i] = runs[i], runs[0]
	}
	return runs, nil
}
