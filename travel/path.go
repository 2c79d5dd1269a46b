package travel

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// A Query asks how long a path will take.
type Query struct {
	// Path lists the links in order.
	Path []string
	// Driver is taken for an average one if the model does not know the name.
	Driver string
	// Depart is when the path is entered. If that is after the model's history,
	// only trips that had ended before it are used.
	Depart int64
}

// An Estimate is the sum of its pieces.
type Estimate struct {
	Seconds     float64 `json:"seconds"`
	Pieces      []Piece `json:"pieces"`
	KnownDriver bool    `json:"known_driver"`
}

// A Piece is a run of a path's links.
type Piece struct {
	Links   []string `json:"links"`
	Seconds float64  `json:"seconds"`
	// Observed says that other trips drove the whole piece. Otherwise it is one
	// link, whose time comes from the completed tensor.
	Observed bool `json:"observed"`
	// Trips counts those that were consulted, and Recent the recent among them.
	Trips  int `json:"trips"`
	Recent int `json:"recent"`
}

// Estimate returns the best concatenation of pieces for a path.
func (e *Estimator) Estimate(q Query) (Estimate, error) {
	if err := e.check(); err != nil {
		return Estimate{}, err
	}
	if len(q.Path) == 0 {
		return Estimate{}, errors.New("the path has no links")
	}
	links, unknown := make([]int32, len(q.Path)), []string(nil)
	for k, label := range q.Path {
		links[k] = int32(e.findLink(label))
		if links[k] == tensor.Unseen {
			unknown = append(unknown, label)
		}
	}
	if len(unknown) > 0 {
		return Estimate{}, fmt.Errorf("the path has %s that the model lacks: %s",
			spell.Count(len(unknown), "link"), table.List(unknown))
	}
	driver := int32(e.findDriver(q.Driver))
	estimate := Estimate{KnownDriver: driver != tensor.Unseen}
	for _, c := range e.concatenate(links, driver, q.Depart) {
		c.Links = slices.Clone(q.Path[c.from:c.to])
		estimate.Seconds += c.Seconds
		estimate.Pieces = append(estimate.Pieces, c.Piece)
	}
	return estimate, nil
}

// A candidate is a piece that covers some places of a path.
type candidate struct {
	Piece
	from, to int
	// cost is the expected squared error of the path up to its end.
	cost float64
}

// turnShare is the share of a link's time that depends on where the trip goes next.
// A cut loses that, which is why longer pieces are better, given trips enough.
const turnShare = 0.1

// concatenate returns the pieces of least expected squared error, by dynamic
// programming: best(j) is the least of best(i) + cost(i…j).
func (e *Estimator) concatenate(links []int32, driver int32, depart int64) []candidate {
	r := e.newRoute(links, driver, depart)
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
	links []int32
	// The completed tensor gives each link a time of entry, and its seconds in the
	// historical slot and in the recent one.
	enter          []int64
	usual, current []float64
}

func (e *Estimator) newRoute(links []int32, driver int32, depart int64) *route {
	r := &route{Estimator: e, moment: e.at(depart), links: links}
	d, elapsed := e.newDriverSlice(), 0.0
	d.setDriver(driver)
	for _, link := range links {
		enter := depart + int64(elapsed)
		usual := d.seconds(link, enter)
		current := usual * ratio(floats.Dot(d.slopes, r.shift))
		r.enter = append(r.enter, enter)
		r.usual = append(r.usual, usual)
		r.current = append(r.current, current)
		elapsed += current
	}
	return r
}
