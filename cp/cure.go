package cp

import (
	"math"
	"slices"
	"strconv"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/method/components"
	"github.com/polyad-go/polyad/model"
)

// Some data has no best model of a rank: components grow without bound, and cancel each
// other or lie where cells are missing. The penalty L2 gives such a fit a minimum (Lim
// and Comon 2009), and the cure is a search for the least weight that does.

const (
	// affordable is the share of the error that a sound model may cost.
	affordable = 0.005
	// It is not worth a refit to save less of the error than negligible.
	negligible = 0.001
	// The data itself holds growth that outlasts a cost of dear, and a cancellation that
	// outlasts one of ruinous.
	dear, ruinous = 0.01, 0.05
)

// A dose is a refit under one weight of the penalty.
type dose struct {
	l2     float64
	engine mendable
	run    *driver.Run
	set    *components.Set
	health
	// cost is the share by which the root of the misfit has risen.
	cost float64
}

// suffices reports whether there is no call for a stronger penalty.
func (d *dose) suffices() bool {
	return d.within(sound) || d.within(tolerable) && d.cost >= affordable
}

// better reports whether a dose is to be preferred to another, which may be nil.
func (d *dose) better(other *dose) bool {
	switch {
	case other == nil:
		return true
	case d.grade() != other.grade():
		return d.grade() > other.grade()
	case d.grade() == soundAndAffordable, d.grade() == tolerableButDear:
		return d.cost < other.cost
	}
	return d.l2 > other.l2
}

// The grades of a dose, from the worst.
const (
	intolerable = iota
	tolerableButDear
	tolerableAndAffordable
	soundAndAffordable
)

func (d *dose) grade() int {
	switch {
	case !d.within(tolerable):
		return intolerable
	case d.cost >= affordable:
		return tolerableButDear
	case !d.within(sound):
		return tolerableAndAffordable
	}
	return soundAndAffordable
}

// cure mends a model whose components cancel or run away.
func (m *mending) cure() {
	if m.rotates() && m.healthOf(m.current).congruence <= sound.congruence {
		m.rotate()
	}
	plain := &dose{set: m.current, health: m.healthOf(m.current)}
	// Growth that is tolerable is no flaw, since the data's largest cell may be missing.
	if plain.congruence > sound.congruence && plain.within(tolerable) || m.Run.Converged && m.exact() {
		return
	}
	best := m.findDose(plain, plain.set)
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

// fromOtherMinimum returns a better dose than d if there is one near another minimum, and
// otherwise d. The plain fit that wins by running away need not lead to the best bounded model.
func (m *mending) fromOtherMinimum(plain, d *dose) *dose {
	s := m.newSearch()
	toBeat := (1 - worthwhile) * d.run.Best.Objective
	hopeless := func(history []float64) bool { return s.hopeless(history, toBeat) }
	for range min(m.Starts, mostFailures) {
		restart := m.Refit(m.begin(d.engine, s.randomComponents(d.set.Rank)), hopeless)
		if restart == nil || restart.Best.Objective >= toBeat {
			continue
		}
		if other := m.findDose(plain, m.componentsOf(restart.Model())); other != nil && other.better(d) {
			return other
		}
	}
	return d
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

// findDose brackets the least penalty that suffices, by steps of a constant factor, and
// narrows the bracket. It sets out from some components, and returns the best dose that it has tried.
func (m *mending) findDose(plain *dose, from *components.Set) (best *dose) {
	const step, mostNarrowings = 4, 4
	const weakest, strongest = 1e-14, 4
	// With weights of about the data's norm, this penalty adds what can be afforded.
	l2 := 2 * affordable * max(m.engine.misfit(m.Run), weakest)
	if plain.congruence > sound.congruence {
		l2 *= step // growth needs more, as a rule
	}
	weak := plain
	var strong *dose
	for narrowings := 0; l2 <= strongest && narrowings <= mostNarrowings; {
		d := m.tryDose(l2, from)
		if d == nil {
			break
		}
		if m.Run.Converged && plain.within(attainable) && d.showsThatDataHolds() {
			return m.withoutGrowth(plain, d)
		}
		if d.better(best) {
			best = d
		}
		if d.suffices() {
			strong = d
		} else {
			weak = d
		}
		switch {
		case strong == nil && plain.within(tolerable) && !d.promises(plain):
			return best
		case strong == nil:
			l2, from = step*d.l2, d.set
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

// showsThatDataHolds reports whether a flaw has resisted a dose that costs much.
func (d *dose) showsThatDataHolds() bool {
	return d.congruence <= tolerable.congruence && d.cost > ruinous || d.growth >= tolerable.growth && d.cost > dear
}

// withoutGrowth searches again if it is only the growth that the data holds, and takes
// that for sound.
func (m *mending) withoutGrowth(plain, resisted *dose) *dose {
	if plain.congruence > sound.congruence || resisted.congruence <= tolerable.congruence {
		return nil
	}
	m.growthIsHeld = true
	plain.growth = 0
	return m.findDose(plain, plain.set)
}

// promises reports whether a stronger dose could make the model sound at a cost that can
// be afforded. Near a minimum, the model moves as the penalty and the cost as its square.
func (d *dose) promises(plain *dose) bool {
	reach := math.Sqrt(affordable / max(d.cost, 1e-12))
	foreseen := health{
		congruence: plain.congruence + reach*max(d.congruence-plain.congruence, 0),
		growth:     plain.growth + reach*min(d.growth-plain.growth, 0),
	}
	return foreseen.within(sound)
}

// tryDose refits some components under a penalty, which it rounds to the digits that a
// summary shows. It returns nil if that fails.
func (m *mending) tryDose(l2 float64, from *components.Set) *dose {
	d := new(dose)
	d.l2, _ = strconv.ParseFloat(strconv.FormatFloat(l2, 'e', 1, 64), 64) // it is a finite number
	d.engine = m.engine.withRidge(d.l2, m.offsetRidges(d.l2))
	d.run = m.Refit(m.begin(d.engine, from), nil)
	if d.run == nil {
		return nil
	}
	d.set = m.componentsOf(d.run.Model())
	d.health = m.healthOf(d.set)
	d.cost = math.Sqrt(d.engine.misfit(d.run)/m.engine.misfit(m.Run)) - 1
	return d
}
