package cp

import (
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/method/components"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A start may end with two components where one would do, or with one that fits noise,
// while the residual still holds a real one. So the model is given a few spare
// components, which a few sweeps fit to the residual, and then loses as many of those
// that it needs least. If a spare one has stayed, the fit goes on from there.

const (
	// worthwhile is the gain that makes another minimum better, as a share of the
	// smaller of the objective and its fall from 1.
	worthwhile = 1e-3
	// A probe makes from leastProbe to mostProbe sweeps.
	leastProbe, mostProbe = 3, 20
	// If a few components fit that much of the residual, the model has lost some, or its rank is too low.
	evident = 0.5
	// mostFailures is how many attempts may fail in a row.
	mostFailures = 4
	// searchShare is the work that failed attempts of one kind may take, as a share of the starts'.
	searchShare = 0.12
)

// A search is the hunt for a model's lost components.
type search struct {
	*mending
	// draws counts the random draws so far.
	draws int
	// sweeps counts those of all attempts, and wasted those since the last success.
	// A sweep counts by the rank of its model.
	sweeps, wasted float64
	// allowance is how many may be wasted.
	allowance float64
	// found is the largest share of the residual that a probe has fitted, or 0 if noise
	// would explain that.
	found float64
	// thrifty says that the start was rehearsed, which seldom loses a component, and that
	// even a few more sweeps over the data would take long beside it.
	thrifty bool
	// regrown says that regrowing has had its turn, and putOff that a swap waits for that.
	regrown, putOff bool
	// stride is how many of the method's steps gain about as much as a sweep of alternation.
	stride int
}

// An attemptResult says how an attempt ended.
type attemptResult int

const (
	improved attemptResult = iota
	// same is a failure that ended at the model's own minimum.
	same
	// failed leaves some doubt, and nothingLost none.
	failed
	nothingLost
)

// findLost replaces components for as long as that pays.
func (m *mending) findLost() {
	if m.hasOneMinimum() {
		return
	}
	const dearSweep = 1e5 // nanoseconds
	s := search{
		mending:   m,
		allowance: searchShare * float64(m.Starts*len(m.Run.History)),
		stride:    1,
	}
	s.thrifty = m.starts.first != nil && s.allowance < mostProbe/2 && m.engine.sweepCost(m.current.Rank) > dearSweep
	if _, byGradient := m.engine.(*generalised); byGradient {
		s.stride = 4
	}
	s.repeat(s.swap)
	s.regrown = true
	if s.repeat(s.regrow) || s.putOff {
		s.repeat(s.swap)
	}
}

// repeat makes attempts of one kind until they stop paying, and reports whether any did.
func (s *search) repeat(attempt func() attemptResult) (paid bool) {
	s.sweeps, s.wasted = 0, 0
	for failures := 0; failures < mostFailures && s.sweeps < 2*float64(s.MaxIter) && !s.Stopped() && !s.exact(); {
		switch attempt() {
		case improved:
			paid = true
			failures, s.wasted = 0, 0
			s.allowance = max(s.allowance, 2*mostProbe)
		case failed, same:
			failures++
			if s.wasted >= s.allowance && s.found <= evident {
				return paid
			}
		case nothingLost:
			return paid
		}
	}
	return paid
}

// exact reports whether the model's error is at rounding level.
func (m *mending) exact() bool {
	const coarsest = 1e-12 // components that cancel have more noise than that, but are no exact fit
	return m.Run.Best.Objective < max(min(100*m.Run.Best.Noise, coarsest), exactObjective)
}

// hasOneMinimum reports whether the fit is a truncated SVD, whose minima are all global.
func (m *mending) hasOneMinimum() bool {
	constrained := slices.ContainsFunc(m.constraints, func(c Constraint) bool { return c != 0 })
	return m.rotates() && !constrained && m.Coverage == nil && m.Weights == nil && m.ZeroWeight == 0
}

// spares returns how many components a probe adds.
func (m *mending) spares() int {
	const least, most = 2, 8
	rank := m.current.Rank
	spares := min(max(least, (rank+3)/4), most)
	for mode, size := range m.Data.WholeShape() {
		if m.constraints[mode].Has(Orthogonal) {
			spares = min(spares, size-rank)
		}
	}
	return spares
}

// swap tries spare components in the place of those that the model needs least.
func (s *search) swap() attemptResult {
	before, weakest := s.Run.Best.Objective, s.weakestCost()
	aboveNoise := min(2*float64(s.spares())*s.noiseShare(), evident/2) * before
	switch {
	case s.spares() == 0:
		s.found = 1 // for all that is known
		return nothingLost
	case s.thrifty && weakest > before && !s.entangled(): // no component can pay more than the whole residual
		return nothingLost
	}
	enough := min(weakest/4, evident/2*before)
	if !s.thrifty && s.entangled() {
		enough = min(enough, aboveNoise)
	}
	plenty := math.Inf(1)
	if weakest > before { // no swap can pay, so the probe only has to tell whether to regrow
		plenty = evident * before
	}
	probe := s.probe(s.widened(s.current, s.spares(), before), before, enough, plenty)
	if probe == nil {
		return failed
	}
	gain := before - probe.Best.Objective
	if gain > aboveNoise {
		s.found = max(s.found, gain/before)
	}
	if s.found > evident && !s.regrown && !s.thrifty { // regrowing finds all of them at once
		s.putOff = weakest < before
		return nothingLost
	}
	if weakest > before {
		return nothingLost
	}
	pruned, replaced := s.prune(probe.Model())
	switch {
	case replaced > 0:
		return s.refit(pruned, replaced)
	case gain < weakest/4:
		return nothingLost
	}
	return failed
}

// noiseShare returns about the share of white noise that one component fits.
func (j *job) noiseShare() float64 {
	shape, roots := j.Data.WholeShape(), 0.0
	for _, size := range shape {
		roots += math.Sqrt(float64(size))
	}
	return roots * roots / (tensor.Size(shape) - j.Data.Missing())
}

// entangled reports whether others could make up for most of some component. Several
// can share one strong component, and fit weak ones by their small differences. Then
// none can be spared alone, though fewer would do.
func (m *mending) entangled() bool {
	const leastIndependence = 0.35
	return m.current.Geometry().Independence() < leastIndependence
}

// regrow builds the model anew, the strongest components first, if its components cancel,
// or are entangled and leave more than noise, or leave a residual that a few more would fit.
func (s *search) regrow() attemptResult {
	doubtful := s.found > evident || s.found > 0 && s.entangled()
	if s.thrifty {
		doubtful = s.found > evident && s.entangled()
	}
	if !doubtful && s.current.Geometry().LeastCongruence() > tolerable.congruence {
		return nothingLost
	}
	random := s.randomStarter()
	grown, objective := s.componentsOf(s.tie(random.factors(s.Pool, s.draws-1, 1))), 1.0
	for grown.Rank < s.current.Rank {
		probe := s.probe(grown, objective, 0, math.Inf(1))
		if probe == nil {
			return failed
		}
		grown, objective = s.componentsOf(probe.Model()), probe.Best.Objective
		grown = s.widened(grown, min(max(1, grown.Rank/4), s.current.Rank-grown.Rank), objective)
	}
	if result := s.refit(grown, grown.Rank); result != same {
		return result
	}
	return nothingLost
}

// probe fits some components until their gain over an objective has settled, or is
// plenty, or grows too slowly ever to be enough.
func (s *search) probe(from *components.Set, before, enough, plenty float64) *driver.Run {
	const settled, sweepsAhead = 0.02, 10
	run := s.Probe(s.begin(s.engine, from), func(history []float64) bool {
		sweeps, last := len(history)/s.stride, len(history)-1
		now := history[last]
		if sweeps < leastProbe || before-now > plenty {
			return before-now > plenty
		}
		gain, pace := before-now, history[last-s.stride]-now
		return sweeps >= mostProbe || pace < settled*min(gain, now) || enough > 0 && gain+sweepsAhead*pace < enough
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

// randomStarter returns a starter for the search's next draw.
func (s *search) randomStarter() *starter {
	const stream = -6 // of the seed's
	s.draws++
	random := *s.starts
	random.given, random.first = nil, nil
	random.key = random.key.With(stream)
	return &random
}

// widened returns some components with further random ones, which are small beside the
// residual that leaves that objective.
func (s *search) widened(set *components.Set, count int, objective float64) *components.Set {
	const share = 0.1
	random := s.randomStarter()
	random.constant = nil
	random.positive = false // small columns of either sign do not overflow a link
	random.size *= share * math.Sqrt(min(objective, 1))
	spare := random.factors(s.Pool, s.draws-1, count)
	for mode, c := range s.constraints {
		if c.Has(Simplex) {
			linalg.Scale(spare[mode], share)
		}
	}
	wider := set.With(spare)
	s.makeFeasible(wider)
	return wider
}

// adjustable lists the modes in which components can make up for one that is removed.
func (m *mending) adjustable() []int {
	return slices.DeleteFunc(slices.Clone(m.FreeModes), func(mode int) bool {
		return m.constraints[mode].Has(Simplex)
	})
}

// weakestCost returns how much the objective would rise without the component that the
// model needs least.
func (m *mending) weakestCost() float64 {
	if m.current.Rank == 1 {
		return 1 - m.Run.Best.Objective
	}
	removal := m.current.Geometry().CheapestRemoval(m.adjustable(), m.engine.knownShares(m.current.Factors))
	return m.engine.removalCost(removal, m.Run.Best.Objective, func() []linalg.Matrix {
		rest := *m.current
		rest.Remove(removal)
		m.makeFeasible(&rest)
		return m.tie(rest.Factors)
	})
}

// prune takes a probe's factors back to the model's rank. It also returns how many of
// the spare components have stayed.
func (m *mending) prune(factors []linalg.Matrix) (pruned *components.Set, replaced int) {
	pruned = m.componentsOf(factors)
	rank, known := m.current.Rank, m.engine.knownShares(factors)
	origins := numbers.Below(pruned.Rank)
	for pruned.Rank > rank {
		removal := pruned.Geometry().CheapestRemoval(m.adjustable(), known)
		pruned.Remove(removal)
		origins = slices.Delete(origins, removal.Component, removal.Component+1)
		if known != nil {
			known = slices.Delete(known, removal.Component, removal.Component+1)
		}
	}
	m.makeFeasible(pruned)
	old, _ := slices.BinarySearch(origins, rank)
	return pruned, rank - old
}

// makeFeasible makes each row meet its constraints. The first sweep sees to those that
// tie rows together.
func (m *mending) makeFeasible(set *components.Set) {
	for mode, c := range m.constraints {
		rowwise := c & (NonNegative | Simplex)
		if c.Has(Unimodal) {
			rowwise = NonNegative
		}
		factor := set.Factors[mode]
		forSolver(rowwise).Project(factor.ColRange(0, set.Rank))
		if m.loss().Domain().NonNegative {
			m.blur(mode, factor)
		}
	}
}

// blur adds a little of each column's mean to it, since a loss of positive amounts is
// infinite where the model is wrongly zero.
func (m *mending) blur(mode int, factor linalg.Matrix) {
	const share = 1e-3
	processes := m.Data.Split.OverRows(mode)
	sums := processes.Sum(linalg.ColumnSums(m.Pool, factor))
	linalg.AddScaled(factor, share/processes.Total(float64(factor.Rows)), linalg.Repeated(sums, factor.Rows))
}
