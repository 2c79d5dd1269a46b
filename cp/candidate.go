package cp

import (
	"math"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/method/components"
)

const (
	// affordable is the share of the error that a sound model may cost.
	affordable = 0.005
	// It is not worth a refit to save less of the error than negligible.
	negligible = 0.001
	// Growth, or a cancellation, that outlasts a penalty of this cost belongs to the data itself.
	mostCostOfGrowth       = 0.01
	mostCostOfCancellation = 0.05
)

// A candidate is a refit under one weight of the penalty.
type candidate struct {
	l2     float64
	engine mendable
	run    *driver.Run
	set    *components.Set
	health
	// cost is the share by which the root of the misfit has risen.
	cost float64
}

// suffices reports whether there is no call for a stronger penalty.
func (c *candidate) suffices() bool {
	return c.within(sound) || c.within(tolerable) && c.cost >= affordable
}

// better reports whether a candidate is to be preferred to another, which may be nil.
func (c *candidate) better(other *candidate) bool {
	switch {
	case other == nil:
		return true
	case c.grade() != other.grade():
		return c.grade() > other.grade()
	case c.grade() == soundAndAffordable, c.grade() == tolerableButDear:
		return c.cost < other.cost
	}
	return c.l2 > other.l2
}

// The grades of a candidate, from the worst.
const (
	intolerable = iota
	tolerableButDear
	tolerableAndAffordable
	soundAndAffordable
)

func (c *candidate) grade() int {
	switch {
	case !c.within(tolerable):
		return intolerable
	case c.cost >= affordable:
		return tolerableButDear
	case !c.within(sound):
		return tolerableAndAffordable
	}
	return soundAndAffordable
}

// showsThatDataHolds reports whether a flaw has resisted a penalty that costs much.
func (c *candidate) showsThatDataHolds() bool {
	return c.congruence <= tolerable.congruence && c.cost > mostCostOfCancellation ||
		c.growth >= tolerable.growth && c.cost > mostCostOfGrowth
}

// promises reports whether a stronger penalty could make the model sound at a cost that can
// be afforded. Near a minimum, the model moves as the penalty and the cost as its square.
func (c *candidate) promises(plain *candidate) bool {
	reach := math.Sqrt(affordable / max(c.cost, 1e-12))
	foreseen := health{
		congruence: plain.congruence + reach*max(c.congruence-plain.congruence, 0),
		growth:     plain.growth + reach*min(c.growth-plain.growth, 0),
	}
	return foreseen.within(sound)
}
