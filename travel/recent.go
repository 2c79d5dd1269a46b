package travel

import (
	"math"

	"github.com/polyad-go/polyad/internal/engine/normal"
)

// recentRows gives the tensor's recent slot at any moment. With the core and the
// other factors held, the slot's offset and row are a ridge regression, toward
// history's, on the passes of the trips that have ended.
type recentRows struct {
	// The trips from first can be recent. sums holds the equations as they stood
	// at the end of each.
	first int
	sums  []normal.Row
	ridge []float64
}

// halvings is after how many half-lives a trip is no longer recent.
const halvings = 8

// passesAlike is how many passes are worth one independent pass, since those of a
// trip or a queue go alike.
const passesAlike = 8

func (e *Estimator) recentSpan() int64 { return int64(halvings * e.halfLife) }

// fading returns the say that is left to what happened so many seconds ago.
func (e *Estimator) fading(age int64) float64 { return math.Exp2(-float64(max(age, 0)) / e.halfLife) }

func (e *Estimator) newRecentRows() recentRows {
	r := recentRows{first: len(endedBefore(e.trips, e.historyEnd-e.recentSpan())), ridge: e.recentRidge()}
	d := e.newDriverSlice()
	sum := normal.NewRow(len(d.slopes))
	now := e.trips[r.first].End()
	for _, t := range e.trips[r.first:] {
		sum = sum.Scaled(e.fading(t.End() - now))
		now = t.End()
		d.setDriver(t.Driver)
		for _, p := range t.Passes {
			expected := d.seconds(p.Link, p.Enter)
			if p.Link >= 0 {
				sum.Add(d.slopes, deviation(p.Seconds, expected), 1)
			}
		}
		r.sums = append(r.sums, sum)
	}
	return r
}

// recentRidge returns the noise over the variance of each unknown, which is how far
// the fit found the tensor's recent half to lie from its historical one.
func (e *Estimator) recentRidge() []float64 {
	const leastOffset, leastShare = 0.05, 0.1 // of a log time, and of an orthonormal row
	variances := make([]float64, 1+e.Ranks()[slotMode])
	for slot := range int32(e.slots) {
		usual, usualOffset := e.row(slotMode, slot)
		recent, recentOffset := e.row(slotMode, slot+int32(e.slots))
		variances[0] += square(recentOffset-usualOffset) + leastOffset*leastOffset
		for r := range usual {
			variances[1+r] += square(recent[r]-usual[r]) + leastShare*leastShare/float64(2*e.slots)
		}
	}
	for k, sum := range variances {
		variances[k] = passesAlike * e.noise * float64(e.slots) / sum
	}
	return variances
}

// A moment is what was known when a trip began.
type moment struct {
	now int64
	// The trips before known may be used, and those from recent to ended are recent.
	known, recent, ended int32
	// shift is how the recent slot's offset and row differ from history's.
	shift []float64
}

// at returns a moment. One within the history has all of the history, and no
// recent trips.
func (e *Estimator) at(now int64) moment {
	if now <= e.historyEnd {
		return moment{now: now, known: int32(len(e.trips)), shift: make([]float64, len(e.recent.ridge))}
	}
	last := len(endedBefore(e.trips, now)) - 1
	faded := e.recent.sums[last-e.recent.first].Scaled(e.fading(now - e.trips[last].End()))
	return moment{
		now:    now,
		known:  int32(last + 1),
		ended:  int32(last + 1),
		recent: int32(len(endedBefore(e.trips, now-e.recentSpan()))),
		shift:  faded.SolveRidge(e.recent.ridge),
	}
}

// withoutRecent returns the same moment as if no trip were recent.
func (m moment) withoutRecent() moment {
	return moment{now: m.now, known: m.known, shift: make([]float64, len(m.shift))}
}

// informed reports whether a trip ended within a half-life before the route began.
func (r *route) informed() bool {
	return r.ended > 0 && float64(r.now-r.trips[r.ended-1].End()) <= r.halfLife
}
