package cp

import (
	"math"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/method/components"
	"github.com/polyad-go/polyad/model"
)

const (
	// worthwhile is the gain that makes another minimum better, as a share of the
	// smaller of the objective and its fall from 1.
	worthwhile = 1e-3
	// A probe makes from leastProbe to mostProbe sweeps.
	leastProbe, mostProbe = 3, 20
)

// A probeGoal says how far below the objective from a probe is to go.
type probeGoal struct {
	from float64
	// A gain below least is of no interest, and one above enough tells all. Zero is no limit.
	least, enough float64
}

// probe fits some components until their gain has settled, or is enough, or grows too
// slowly ever to be of interest.
func (s *search) probe(from *components.Set, goal probeGoal) *driver.Run {
	const settled, sweepsAhead = 0.02, 10
	run := s.Probe(s.begin(s.engine, from), func(history []float64) bool {
		sweeps, last := len(history)/s.stride, len(history)-1
		gain := goal.from - history[last]
		switch {
		case sweeps >= mostProbe, goal.enough > 0 && gain > goal.enough:
			return true
		case sweeps < leastProbe:
			return false
		}
		pace := history[last-s.stride] - history[last]
		return pace < settled*min(gain, history[last]) || goal.least > 0 && gain+sweepsAhead*pace < goal.least
	})
	if run != nil {
		s.count(run)
	}
	return run
}

// refit goes on from some components, and keeps the result if it is better.
func (s *search) refit(from *components.Set, replaced int) attemptResult {
	before := s.Run.Best.Objective
	margin := worthwhile*min(before, math.Abs(1-before)) + s.Run.Best.Noise
	toBeat := before - margin
	refit := s.Refit(s.begin(s.engine, from), func(history []float64) bool { return s.hopeless(history, toBeat) })
	if refit == nil {
		return failed
	}
	s.count(refit)
	switch after := refit.Best.Objective; {
	case math.Abs(after-before) <= margin:
		return same
	case after > before, s.cured && !s.healthOf(s.componentsOf(refit.Model())).within(tolerable):
		return failed
	}
	s.keep(s.engine, refit, model.Repair{Flaw: model.LostComponent, Replaced: replaced})
	s.found = 0 // that is yet to be seen of the new residual
	return improved
}

func (s *search) count(run *driver.Run) {
	sweeps := float64(len(run.History)*run.Model()[0].Cols) / float64(s.current.Factors[0].Cols)
	s.sweeps += sweeps
	s.wasted += sweeps
}

// hopeless reports whether a refit's pace would not take it below an objective.
func (s *search) hopeless(history []float64, toBeat float64) bool {
	const sweepsInWindow, windowsAhead = 4, 4
	window, last := sweepsInWindow*s.stride, len(history)-1
	return last >= window && windowsAhead*(history[last-window]-history[last]) < history[last]-toBeat
}
