package travel

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/tensor"
)

// The limits on a piece. They bound a query's work, however long the history.
const (
	longestPiece = 32   // links
	leastTrips   = 2    // since one has no variance
	mostTrips    = 4096 // the latest over its first link
)

// How evidence is weighed.
const (
	// Trips this far from the time of day, in seconds, count half.
	nearby = hour
	// The completed tensor counts for so many trips beside those of any day, and
	// what those give for so many beside the recent ones.
	tensorTrips = 4
	usualTrips  = 2
)

// evidence sums the deviations of the trips that drove a piece from what the
// completed tensor expected of them, so that other drivers and hours can be used.
type evidence struct {
	trips, recent int
	// usual weighs trips by their time of day, and lately by their age.
	usual, lately weighted
}

// gather returns the evidence on the pieces that begin at a place of the route,
// from the shortest.
func (r *route) gather(from int) []evidence {
	ahead := r.links[from:min(from+longestPiece, len(r.links))]
	if end := slices.Index(ahead, tensor.Unseen); end == 0 {
		return []evidence{{}}
	} else if end > 0 {
		ahead = ahead[:end]
	}
	found := make([]evidence, len(ahead))
	for _, place := range r.knownPasses(ahead[0]) {
		first := r.passes[place]
		apart := float64(timeOfDay(first.enter-r.enter[from]+day/2)-day/2) / nearby
		closeness, freshness := 1/(1+apart*apart), 0.0
		if first.trip >= r.moment.recent && first.trip < r.ended {
			freshness = r.fading(r.now - first.enter)
		}
		var seconds, expected float64
		for k, p := range r.passes[place:min(int(place)+len(ahead), len(r.passes))] {
			if p.link != ahead[k] || p.trip != first.trip {
				break
			}
			seconds += float64(p.seconds)
			expected += float64(p.expected)
			found[k].add(deviation(seconds, expected), closeness, freshness)
		}
	}
	return found
}

func (ev *evidence) add(deviation, closeness, freshness float64) {
	ev.trips++
	ev.usual.add(closeness, deviation)
	if freshness > 0 {
		ev.recent++
		ev.lately.add(freshness, deviation)
	}
}

// knownPasses returns the places of the latest passes of a link that may be used.
func (r *route) knownPasses(link int32) []int32 {
	places := r.byLink.members(int(link))
	byTrip := func(place, trip int32) int { return cmp.Compare(r.passes[place].trip, trip) }
	n, _ := slices.BinarySearchFunc(places, r.known, byTrip)
	return places[max(n-mostTrips, 0):n]
}

// candidate returns a piece's time, and as its cost the variance of its trips over
// their number. Both are drawn toward the completed tensor's.
func (r *route) candidate(from, to int, ev evidence) candidate {
	usual, current := floats.Sum(r.usual[from:to]), floats.Sum(r.current[from:to])
	skew := r.skew * skewShare(to-from)
	typical := ev.usual.mean(skew, tensorTrips)
	now := ev.lately.mean(typical+deviation(current, usual), usualTrips)
	// In a longer path, the piece takes its share of that path's skew.
	seconds := usual * ratio(now-skew+r.skew*skewShare(len(r.links)))

	scatter := ev.usual.squares - 2*typical*ev.usual.sum + typical*typical*ev.usual.weight
	count := ev.usual.weight + tensorTrips
	variance := (scatter + tensorTrips*r.noise) / count
	return candidate{
		Piece: Piece{Seconds: seconds, Observed: ev.trips >= leastTrips, Trips: ev.trips, Recent: ev.recent},
		from:  from,
		to:    to,
		cost:  current * current * variance / count,
	}
}
