package travel

import (
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/polyad-go/polyad/tensor"
)

// The kinds of day.
const (
	weekday = iota
	weekend
	dayKinds
)

func kindOfDay(when int64) int {
	if name := time.Unix(when, 0).UTC().Weekday(); name == time.Saturday || name == time.Sunday {
		return weekend
	}
	return weekday
}

// A dayEffect is how the kind of day changes the times in each of some groups of passes.
type dayEffect struct {
	group func(link int32, enter int64) int32
	// ratios multiply the completed tensor's times, by group and kind of day.
	ratios [][dayKinds]float32
}

// dayEffects holds those that the trips show. It is empty if weekends are like weekdays.
type dayEffects []dayEffect

func (effects dayEffects) ratio(link int32, enter int64) float64 {
	product := 1.0
	for _, effect := range effects {
		if group := effect.group(link, enter); group >= 0 {
			product *= float64(effect.ratios[group][kindOfDay(enter)])
		}
	}
	return product
}

// DayMatters reports whether the trips showed that weekends differ from weekdays, so
// that estimates do.
func (e *Estimator) DayMatters() bool { return e != nil && len(e.days) > 0 }

// findDayEffects looks for an effect on slots, then on links, and then on each link in each
// slot. It applies those that it finds to the passes' expected times.
func (e *Estimator) findDayEffects() (effects dayEffects) {
	var seen [dayKinds]bool
	for _, t := range e.trips {
		if t.fitted {
			seen[kindOfDay(t.Start())] = true
		}
	}
	if !seen[weekday] || !seen[weekend] {
		return nil
	}
	links, slots := e.Shape()[linkMode], e.slots
	groupings := []struct {
		size  int
		group func(link int32, enter int64) int32
	}{
		{slots, func(_ int32, enter int64) int32 { return int32(slotOf(enter, slots)) }},
		{links, func(link int32, _ int64) int32 { return link }},
		{links * slots, func(link int32, enter int64) int32 { return link*int32(slots) + int32(slotOf(enter, slots)) }},
	}
	keys := make([]int32, len(e.passes))
	for _, g := range groupings {
		if g.size > len(e.passes) { // most groups would have too few passes to show anything
			continue
		}
		for k, p := range e.passes {
			keys[k] = tensor.Unseen
			if e.trips[p.trip].fitted {
				keys[k] = g.group(p.link, p.enter)
			}
		}
		ratios := dayRatios(e.dailyMeans(groupBy(g.size, keys), g.size))
		if ratios == nil {
			continue
		}
		found := dayEffects{{g.group, ratios}}
		for k, p := range e.passes {
			e.passes[k].expected *= float32(found.ratio(p.link, p.enter))
		}
		effects = append(effects, found...)
	}
	return effects
}

// daySums sums, by kind of day, the mean deviation that a group had on each day. A day's
// passes share its weather and its jams, so days are the evidence, not passes.
type daySums struct {
	byKind [dayKinds]weighted
	days   int
}

func (e *Estimator) dailyMeans(passes groups, size int) []daySums {
	sums := make([]daySums, size)
	for group := range sums {
		var today weighted
		members := passes.members(group)
		for k, place := range members {
			p := e.passes[place]
			today.add(1, deviation(float64(p.seconds), float64(p.expected)))
			if k+1 == len(members) || midnight(e.passes[members[k+1]].enter) != midnight(p.enter) {
				sums[group].byKind[kindOfDay(p.enter)].add(today.weight/(today.weight+passesAlike), today.meanOr(0))
				sums[group].days++
				today = weighted{}
			}
		}
	}
	return sums
}

// contrast returns the weekend's mean less the weekdays', and the weight of that
// difference, which is 0 unless the group has both.
func (s daySums) contrast() (difference, weight float64) {
	a, b := s.byKind[weekday], s.byKind[weekend]
	if a.weight == 0 || b.weight == 0 {
		return 0, 0
	}
	return b.meanOr(0) - a.meanOr(0), a.weight * b.weight / (a.weight + b.weight)
}

// dayRatios returns nil unless an analysis of variance finds that the kinds of day differ
// by more than days of one kind do. Otherwise it shrinks each group's means by the share
// of its contrast that is noise.
func dayRatios(sums []daySums) [][dayKinds]float32 {
	// Groups share jams, which the test takes no account of, so it is a strict one.
	const significance, leastF = 1e-3, 2
	var between, within, contrasts, freedom, weights float64
	for _, s := range sums {
		difference, weight := s.contrast()
		if weight == 0 {
			continue
		}
		between += weight * square(difference)
		weights += weight
		contrasts++
		for _, w := range s.byKind {
			within += w.squares - square(w.sum)/w.weight
		}
		freedom += float64(s.days - dayKinds)
	}
	if freedom == 0 {
		return nil
	}
	noise := max(within/freedom, leastNoise)
	f := between / contrasts / noise
	if f < leastF || (distuv.F{D1: contrasts, D2: freedom}).Survival(f) > significance {
		return nil
	}
	signal := (between - contrasts*noise) / weights
	ratios := make([][dayKinds]float32, len(sums))
	for group, s := range sums {
		_, weight := s.contrast()
		for kind, w := range s.byKind {
			ratios[group][kind] = float32(ratio(w.meanOr(0) * weight * signal / (weight*signal + noise)))
		}
	}
	return ratios
}
