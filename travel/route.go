package travel

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A candidate is a piece that covers some places of a path.
type candidate struct {
	Piece
	from, to int
	// cost is the expected squared error of the path up to its end.
	cost float64
}

func total(pieces []candidate) (seconds float64) {
	for _, piece := range pieces {
		seconds += piece.Seconds
	}
	return seconds
}

// turnShare is the share of a link's time that depends on where the trip goes next.
// A cut loses that, which is why longer pieces are better, given trips enough.
const turnShare = 0.1

// concatenate returns the pieces of least expected squared error, by dynamic
// programming: best(j) is the least of best(i) + cost(i…j).
func (r *route) concatenate() []candidate {
	links := r.links
	best := make([]candidate, len(links)+1)
	for from := range links {
		for k, ev := range r.gather(from) {
			to := from + k + 1
			if k > 0 && ev.trips < leastTrips {
				break
			}
			c := r.candidate(from, to, ev)
			c.cost += best[from].cost
			if to < len(links) {
				c.cost += square(turnShare * r.current[to-1])
			}
			if best[to].to == 0 || c.cost < best[to].cost {
				best[to] = c
			}
		}
	}
	var pieces []candidate
	for to := len(links); to > 0; to = best[to].from {
		pieces = append(pieces, best[to])
	}
	slices.Reverse(pieces)
	return pieces
}

// A route is a path as one driver sets out on it.
type route struct {
	*Estimator
	moment
	links  []int32
	driver int32
	// The completed tensor gives each link a time of entry, and its seconds in the
	// historical slot and in the recent one.
	enter          []int64
	usual, current []float64
}

func (e *Estimator) newRoute(links []int32, driver int32, m moment) *route {
	r := &route{Estimator: e, moment: m, links: links, driver: driver}
	d, elapsed := e.newDriverSlice(), 0.0
	d.setDriver(driver)
	for _, link := range links {
		enter := m.now + int64(elapsed)
		usual := d.seconds(link, enter)
		current := usual * ratio(floats.Dot(d.slopes, r.shift))
		r.enter = append(r.enter, enter)
		r.usual = append(r.usual, usual)
		r.current = append(r.current, current)
		elapsed += current
	}
	return r
}
