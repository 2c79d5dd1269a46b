package cp

import (
	"math"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/tensor"
)

// A start may end with two components where one would do, or with one that fits noise,
// while the residual still holds a real one. So the model is given a few spare
// components, which a few sweeps fit to the residual, and then loses as many of those
// that it needs least. If a spare one has stayed, the fit goes on from there. Where that
// cannot help, the model is grown anew from its residuals.

const (
	// If a few components fit that share of the residual, the model has lost some, or its
	// rank is too low.
	evident = 0.5
	// Spare components that gain this share of the weakest one's cost are worth another draw.
	nearMiss = 0.25
	// mostFailures is how many attempts may fail in a row.
	mostFailures = 4
	// searchShare is the work that failed attempts of one kind may take, as a share of the starts'.
	searchShare = 0.12
)

// A search looks for a model's lost components.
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
	// costlyToProbe says that the start was rehearsed, which seldom loses a component, and that
	// even a few more sweeps over the data would take long beside it.
	costlyToProbe bool
	// regrown says that regrowing has had its turn, and swapDeferred that a swap waits for that.
	regrown, swapDeferred bool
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
	if m.rotates() && m.Coverage == nil && m.Weights == nil && m.ZeroWeight == 0 {
		return // the fit is a truncated SVD, whose minima are all global
	}
	s := m.newSearch()
	s.repeat(s.swap)
	s.regrown = true
	if s.repeat(s.regrow) || s.swapDeferred {
		s.repeat(s.swap)
	}
}

func (m *mending) newSearch() *search {
	const costlySweep = 1e5 // nanoseconds
	s := &search{mending: m, allowance: searchShare * float64(m.Starts*len(m.Run.History)), stride: 1}
	rehearsed := m.starts.first != nil
	s.costlyToProbe = rehearsed && s.allowance < mostProbe/2 && m.engine.sweepCost(m.current.Rank) > costlySweep
	if _, byGradient := m.engine.(*generalised); byGradient {
		s.stride = 4
	}
	return s
}

// allowsOneStart reports whether sweeps of that cost leave no time for a second start.
func allowsOneStart(sweepCost float64) bool { return fitting.DefaultStarts(sweepCost) == 1 }

// repeat makes attempts of one kind until they stop paying, and reports whether any did.
func (s *search) repeat(attempt func() attemptResult) (paid bool) {
	s.sweeps, s.wasted = 0, 0
	failures := 0
	for failures < mostFailures && s.sweeps < 2*float64(s.MaxIter) && !s.Stopped() && !s.exact() {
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

// swap tries spare components in the place of those that the model needs least.
func (s *search) swap() attemptResult {
	before, weakest := s.Run.Best.Objective, s.weakestCost()
	canPay := weakest < before // no component gains more than the whole residual
	switch {
	case s.spares() == 0:
		s.found = 1 // for all that is known
		return nothingLost
	case s.costlyToProbe && !canPay && !s.nearlyDependent():
		return nothingLost
	}
	probe := s.probeResidual(weakest)
	switch {
	case probe == nil:
		return failed
	case s.found > evident && !s.regrown && !s.costlyToProbe: // regrowing finds all of them at once
		s.swapDeferred = canPay
		return nothingLost
	case !canPay:
		return nothingLost
	}
	pruned, replaced := s.prune(probe.Model())
	switch {
	case replaced > 0:
		return s.refit(pruned, replaced)
	case before-probe.Best.Objective < nearMiss*weakest:
		return nothingLost
	}
	return failed
}

// probeResidual fits spare components beside the model's, for as long as their gain may
// decide on a swap or on regrowing, and notes what they have found.
func (s *search) probeResidual(weakest float64) *driver.Run {
	before := s.Run.Best.Objective
	aboveNoise := min(2*float64(s.spares())*s.noiseShare(), evident/2) * before
	goal := probeGoal{from: before, least: min(nearMiss*weakest, evident/2*before)}
	if !s.costlyToProbe && s.nearlyDependent() {
		goal.least = min(goal.least, aboveNoise)
	}
	if weakest >= before {
		goal.enough = evident * before
	}
	probe := s.probe(s.widened(s.current, s.spares(), before), goal)
	if probe != nil && before-probe.Best.Objective > aboveNoise {
		s.found = max(s.found, 1-probe.Best.Objective/before)
	}
	return probe
}

// noiseShare returns about the share of white noise that one component fits.
func (j *job) noiseShare() float64 {
	shape, roots := j.Data.WholeShape(), 0.0
	for _, size := range shape {
		roots += math.Sqrt(float64(size))
	}
	return roots * roots / (tensor.Size(shape) - j.Data.Missing())
}

// nearlyDependent reports whether others could make up for most of some component. Several
// can share one strong component, and fit weak ones by their small differences. Then
// none can be spared alone, though fewer would do.
func (m *mending) nearlyDependent() bool {
	const leastIndependence = 0.35
	return m.current.Geometry().Independence() < leastIndependence
}

// regrow builds the model anew, the strongest components first, if its components cancel,
// or are nearly dependent and leave more than noise, or leave a residual that a few more would fit.
func (s *search) regrow() attemptResult {
	doubtful := s.found > evident || s.found > 0 && s.nearlyDependent()
	switch {
	case s.costlyToProbe:
		doubtful = s.found > evident && s.nearlyDependent()
	case s.stride > 1 && allowsOneStart(s.engine.sweepCost(s.current.Rank)):
		// By gradients it takes as long as a start, so a hint is not enough.
		doubtful = s.found > evident
	}
	if !doubtful && s.current.Geometry().LeastCongruence() > tolerable.congruence {
		return nothingLost
	}
	grown := s.randomComponents(1)
	objective := 1.0
	for grown.Rank < s.current.Rank {
		probe := s.probe(grown, probeGoal{from: objective})
		if probe == nil {
			return failed
		}
		grown = s.componentsOf(probe.Model())
		objective = probe.Best.Objective
		grown = s.widened(grown, min(max(1, grown.Rank/4), s.current.Rank-grown.Rank), objective)
	}
	if result := s.refit(grown, grown.Rank); result != same {
		return result
	}
	return nothingLost
}
