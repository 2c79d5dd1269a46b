package cp

import (
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/method/components"
	"github.com/polyad-go/polyad/model"
)

// Some data has no best model of a rank: components grow without bound, and cancel each
// other or lie where cells are missing. The penalty L2 gives such a fit a minimum (Lim
// and Comon 2009), and the cure is a search for the least weight that does.

// cure mends a model whose components cancel or run away.
func (m *mending) cure() {
	if m.rotates() && m.healthOf(m.current).congruence <= sound.congruence {
		m.rotate()
	}
	plain := &candidate{set: m.current, health: m.healthOf(m.current)}
	// Growth that is tolerable is no flaw, since the data's largest cell may be missing.
	if plain.congruence > sound.congruence && plain.within(tolerable) || m.Run.Converged && m.exact() {
		return
	}
	best := m.findPenalty(plain, plain.set)
	if best == nil || plain.within(tolerable) && best.grade() != soundAndAffordable {
		return
	}
	// A cure that costs something may owe that to its start. Several starts mean that refits are cheap.
	if best.cost >= affordable || best.cost >= negligible && m.Starts > 1 {
		best = m.fromOtherMinimum(plain, best)
	}
	if m.Stopped() {
		return
	}
	repair := model.Repair{Flaw: model.Cancelling, L2: best.l2}
	if plain.congruence > tolerable.congruence && plain.growth >= tolerable.growth {
		repair.Flaw = model.Runaway
	}
	m.keep(best.engine, best.run, repair)
	if best.cost >= affordable {
		// A component that paid only by running away may now give way to a better one.
		m.engine, m.cured = best.engine, true
		m.findLost()
	}
}

// fromOtherMinimum returns a better candidate than c if there is one near another minimum, and
// otherwise c. The plain fit that wins by running away need not lead to the best bounded model.
func (m *mending) fromOtherMinimum(plain, c *candidate) *candidate {
	s := m.newSearch()
	toBeat := (1 - worthwhile) * c.run.Best.Objective
	hopeless := func(history []float64) bool { return s.hopeless(history, toBeat) }
	for range min(m.Starts, mostFailures) {
		restart := m.Refit(m.begin(c.engine, s.randomComponents(c.set.Rank)), hopeless)
		if restart == nil || restart.Best.Objective >= toBeat {
			continue
		}
		if other := m.findPenalty(plain, m.componentsOf(restart.Model())); other != nil && other.better(c) {
			return other
		}
	}
	return c
}

// rotates reports whether the model is a product of two free matrices, under least squares alone.
func (j *job) rotates() bool {
	plain := len(j.Coupling.Sides) == 0 && len(j.Similar) == 0 && !j.Offsets
	return slices.Equal(j.constraints, []Constraint{0, 0}) && byLeastSquares(&j.Options) && plain
}

// rotate cures a two-way model at no cost.
func (m *mending) rotate() {
	rotated := m.componentsOf(linalg.CloneAll(m.current.Factors))
	rotated.Orthogonalise()
	if refit := m.Refit(m.begin(m.engine, rotated), nil); refit != nil {
		m.keep(m.engine, refit, model.Repair{Flaw: model.Cancelling})
	}
}

// findPenalty brackets the least penalty that suffices, by steps of a constant factor, and
// narrows the bracket. It sets out from some components, and returns the best candidate
// that it has tried.
func (m *mending) findPenalty(plain *candidate, from *components.Set) (best *candidate) {
	const (
		step           = 4
		mostNarrowings = 4
		// A misfit below rounding error would give a penalty that does nothing.
		leastMisfit = 1e-14
		// The strongest penalty shrinks a lone component to a fifth, as 1/(1+l2) gives.
		strongest = 4
	)
	// With weights of about the data's norm, this penalty adds what can be afforded.
	l2 := 2 * affordable * max(m.engine.misfit(m.Run), leastMisfit)
	if plain.congruence > sound.congruence {
		l2 *= step // growth needs more, as a rule
	}
	// The bracket's ends are the strongest candidate that does not suffice, and the weakest that does.
	weak := plain
	var strong *candidate
	for narrowings := 0; l2 <= strongest && narrowings <= mostNarrowings; {
		c := m.tryPenalty(l2, from)
		if c == nil {
			break
		}
		if m.Run.Converged && plain.within(attainable) && c.showsThatDataHolds() {
			return m.withoutGrowth(plain, c)
		}
		if c.better(best) {
			best = c
		}
		if c.suffices() {
			strong = c
		} else {
			weak = c
		}
		switch {
		case strong == nil && plain.within(tolerable) && !c.promises(plain):
			return best
		case strong == nil:
			l2 = step * c.l2
			from = c.set
			continue
		case strong.cost-weak.cost < negligible:
			return best
		case weak == plain:
			l2 = strong.l2 / step
		default:
			l2 = math.Sqrt(weak.l2 * strong.l2)
		}
		from = strong.set
		narrowings++
	}
	return best
}

// withoutGrowth searches again if it is only the growth that the data holds, and takes
// that for sound.
func (m *mending) withoutGrowth(plain, resisted *candidate) *candidate {
	if plain.congruence > sound.congruence || resisted.congruence <= tolerable.congruence {
		return nil
	}
	m.growthIsHeld = true
	plain.growth = 0
	return m.findPenalty(plain, plain.set)
}

// tryPenalty refits some components under a penalty, which it rounds to the digits that a
// summary shows. It returns nil if that fails.
func (m *mending) tryPenalty(l2 float64, from *components.Set) *candidate {
	c := new(candidate)
	c.l2 = numbers.Rounded(l2, 2)
	c.engine = m.engine.withRidge(c.l2, m.offsetRidges(c.l2))
	c.run = m.Refit(m.begin(c.engine, from), nil)
	if c.run == nil {
		return nil
	}
	c.set = m.componentsOf(c.run.Model())
	c.health = m.healthOf(c.set)
	c.cost = math.Sqrt(c.engine.misfit(c.run)/m.engine.misfit(m.Run)) - 1
	return c
}
