package travel

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/naming"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/tensor"
)

// Trips are journeys over a road network.
type Trips struct {
	// Links and Drivers hold the distinct labels that passes and trips point into.
	Links, Drivers []string
	List           []Trip
	// Zone is the time zone in which numeric times were read, if one was named.
	Zone string
}

// A Trip is one vehicle's passes, in the order driven.
type Trip struct {
	// ID serves only in messages, and need not be distinct.
	ID     string
	Driver int32
	Passes []Pass
	// fitted says that a model's tensor holds the trip.
	fitted bool
}

// A Pass is the crossing of one link.
type Pass struct {
	Link    int32
	Enter   int64
	Seconds float64
}

const (
	hour = 3600
	day  = 24 * hour
	// longestPass, in seconds, keeps the arithmetic of times in range.
	longestPass = 366 * day
)

// Start returns when the trip began.
func (t Trip) Start() int64 { return t.Passes[0].Enter }

// End returns the second in which the trip ended.
func (t Trip) End() int64 {
	end := t.Start()
	for _, p := range t.Passes {
		end = max(end, p.Enter+int64(p.Seconds))
	}
	return end
}

// Seconds sums the times of the trip's passes.
func (t Trip) Seconds() (sum float64) {
	for _, p := range t.Passes {
		sum += p.Seconds
	}
	return sum
}

// Start returns when the first trip began.
func (t *Trips) Start() int64 {
	start := int64(math.MaxInt64)
	for _, trip := range t.List {
		start = min(start, trip.Start())
	}
	return start
}

// Split returns the trips that began before a time, and the rest.
func (t *Trips) Split(when int64) (before, after *Trips) {
	part := func(early bool) *Trips {
		p := *t
		p.List = slices.DeleteFunc(slices.Clone(t.List), func(trip Trip) bool { return trip.Start() < when != early })
		return &p
	}
	return part(true), part(false)
}

// String describes the trips in one line.
func (t *Trips) String() string {
	return fmt.Sprintf("%s by %s, with %d passes of %s, from %s to %s",
		spell.Count(len(t.List), "trip"), spell.Count(len(t.Drivers), "driver"), countPasses(t.List),
		spell.Count(len(t.Links), "link"), FormatTime(t.Start()), FormatTime(lastEnd(t.List)))
}

func countPasses(trips []Trip) (n int) {
	for _, t := range trips {
		n += len(t.Passes)
	}
	return n
}

func lastEnd(trips []Trip) int64 {
	end := int64(math.MinInt64)
	for _, t := range trips {
		end = max(end, t.End())
	}
	return end
}

func (t *Trips) check() error {
	if t == nil || len(t.List) == 0 {
		return errors.New("there are no trips")
	}
	for _, trip := range t.List {
		if err := trip.check(0, len(t.Links), len(t.Drivers)); err != nil {
			return fmt.Errorf("trip %.40q %w", trip.ID, err)
		}
	}
	return nil
}

// check allows links and drivers from the index least.
func (t Trip) check(least int32, links, drivers int) error {
	if len(t.Passes) == 0 || t.Driver < least || int(t.Driver) >= drivers {
		return errors.New("has no passes, or a driver that is out of range")
	}
	for k, p := range t.Passes {
		switch {
		case p.Link < least || int(p.Link) >= links:
			return errors.New("has a link that is out of range")
		case !(p.Seconds >= 0 && p.Seconds <= longestPass):
			return fmt.Errorf("takes %v seconds over the link that it enters at %s", p.Seconds, FormatTime(p.Enter))
		case k > 0 && p.Enter < t.Passes[k-1].Enter:
			return fmt.Errorf("goes back in time at %s", FormatTime(p.Enter))
		case k > 0 && p == t.Passes[k-1]:
			return fmt.Errorf("lists its pass at %s twice", FormatTime(p.Enter))
		}
	}
	return nil
}

// renumbered returns the trips with the indices that two lookups give to their
// labels, and the links that are [tensor.Unseen].
func (t *Trips) renumbered(link, driver func(string) int) (trips []Trip, unknown []string) {
	links := make([]int32, len(t.Links))
	for l, label := range t.Links {
		links[l] = int32(link(label))
		if links[l] == tensor.Unseen {
			unknown = append(unknown, label)
		}
	}
	trips = slices.Clone(t.List)
	for k := range trips {
		trip := &trips[k]
		trip.Driver = int32(driver(t.Drivers[trip.Driver]))
		trip.Passes = slices.Clone(trip.Passes)
		for i, p := range trip.Passes {
			trip.Passes[i].Link = links[p.Link]
		}
	}
	return trips, unknown
}

// byEnd sorts trips by their ends, and drops all but the first of any copies. The
// order depends only on what the trips hold.
func byEnd(trips []Trip) []Trip {
	type ended struct {
		end int64
		Trip
	}
	list := make([]ended, len(trips))
	for k, t := range trips {
		list[k] = ended{t.End(), t}
	}
	compare := func(a, b ended) int {
		if a.end != b.end || a.Driver != b.Driver {
			return cmp.Or(cmp.Compare(a.end, b.end), cmp.Compare(a.Driver, b.Driver))
		}
		return slices.CompareFunc(a.Passes, b.Passes, func(p, q Pass) int {
			return cmp.Or(cmp.Compare(p.Enter, q.Enter), cmp.Compare(p.Seconds, q.Seconds), cmp.Compare(p.Link, q.Link))
		})
	}
	slices.SortStableFunc(list, compare)
	list = slices.CompactFunc(list, func(a, b ended) bool { return compare(a, b) == 0 })
	for k, e := range list {
		trips[k] = e.Trip
	}
	return trips[:len(list)]
}

// endedBefore returns those of some trips, in the order of byEnd, that had ended
// before a time.
func endedBefore(trips []Trip, when int64) []Trip {
	n, _ := slices.BinarySearchFunc(trips, when, func(t Trip, when int64) int { return cmp.Compare(t.End(), when) })
	return trips[:n]
}

func fittedOf(trips []Trip) []Trip {
	return slices.DeleteFunc(slices.Clone(trips), func(t Trip) bool { return !t.fitted })
}

// lookalikes warns of ids that may have been meant as one, given those of all links.
func (t *Trips) lookalikes(links []string) (warnings []string) {
	trips := make([]string, len(t.List))
	for k, trip := range t.List {
		trips[k] = trip.ID
	}
	kinds := []string{"link", "driver", "trip"}
	for k, ids := range [][]string{links, t.Drivers, trips} {
		if warning := naming.Lookalikes(ids); warning != "" {
			warnings = append(warnings, kinds[k]+": "+warning)
		}
	}
	return warnings
}
