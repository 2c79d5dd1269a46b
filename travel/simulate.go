package travel

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/polyad-go/polyad/internal/base/memory"
)

// A City is a square grid of two-way roads, of which every third is an avenue.
// Drivers differ in pace, and in how they take avenues and rush hours. Left turns
// cost time, and each region has jams that come and go. Nobody drives to the last
// junction.
type City struct {
	// Side is the number of junctions along an edge. They are named j1, j2, … row by
	// row, and the link from j1 to j2 is j1-j2.
	Side int
	// Drivers make so many Trips in all, over so many Days from 3 March 2025.
	Drivers, Trips, Days int
	Seed                 uint64
}

// ExampleCity simulates a small city, the same every time: six days of history,
// and then one more day.
func ExampleCity() (history, nextDay *Trips, links *Links) {
	const days = 7
	all, links, _ := City{Side: 7, Drivers: 60, Trips: 5000, Days: days, Seed: 1}.Simulate() // the sizes are valid
	history, nextDay = all.Split(firstDay + (days-1)*day)
	return history, nextDay, links
}

var firstDay = time.Date(2025, time.March, 3, 0, 0, 0, 0, time.UTC).Unix()

const (
	regionSide = 4  // junctions
	tripReach  = 20 // how many junctions a trip may go along each axis
)

// headings are east, south, west and north.
var headings = [4][2]int{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}

type simulation struct {
	City
	rng *rand.Rand
	// leaving holds the link from each junction on each heading.
	leaving [][len(headings)]int32
	roads   []road
	drivers []habits
}

type road struct {
	// seconds is its time when it is clear, and rush what a rush hour adds to the log.
	seconds, rush float64
	avenue        bool
	region        int
}

// habits are what a driver adds to a log time: always, on avenues and in a rush hour.
type habits struct{ pace, avenue, rush float64 }

// Simulate returns the city's trips, in the order in which they began, and its links.
func (c City) Simulate() (*Trips, *Links, error) {
	if c.Side < 3 || min(c.Drivers, c.Trips, c.Days) < 1 {
		return nil, nil, errors.New("a city needs a side of at least 3, and a driver, a trip and a day")
	}
	if err := memory.Check("the city", 500*(square(float64(c.Side))+float64(c.Drivers)+float64(c.Trips))); err != nil {
		return nil, nil, err
	}
	s := &simulation{City: c, rng: rand.New(rand.NewPCG(c.Seed, 0))}
	links := s.buildRoads()
	trips := &Trips{Links: links.IDs}
	for d := range c.Drivers {
		trips.Drivers = append(trips.Drivers, fmt.Sprintf("driver%d", d+1))
		s.drivers = append(s.drivers,
			habits{0.15 * s.rng.NormFloat64(), 0.12 * s.rng.NormFloat64(), 0.3 * s.rng.NormFloat64()})
	}
	starts := make([]int64, c.Trips)
	for k := range starts {
		starts[k] = firstDay + int64(s.rng.IntN(c.Days))*day + 6*hour + s.rng.Int64N(15*hour)
	}
	slices.Sort(starts)
	for k, start := range starts {
		trips.List = append(trips.List, s.drive(fmt.Sprint(k+1), start))
	}
	return trips, links, nil
}

func (s *simulation) buildRoads() *Links {
	links := &Links{Features: []Feature{{Name: "length"}, {Name: "lanes"}}}
	s.leaving = make([][len(headings)]int32, s.Side*s.Side)
	for junction := range s.leaving {
		for h, step := range headings {
			x, y := junction%s.Side+step[0], junction/s.Side+step[1]
			if min(x, y) < 0 || max(x, y) >= s.Side {
				continue
			}
			r := road{
				avenue: []int{y, x}[h%2]%3 == 0,
				region: x/regionSide + y/regionSide*s.Side,
				rush:   0.1 + 0.2*s.rng.Float64(),
			}
			length := math.Round(250 * math.Exp(0.4*s.rng.NormFloat64()))
			lanes := 1.0
			speed := 9.0
			if r.avenue {
				lanes = 3
				speed = 15
				r.rush += 0.4
			}
			r.seconds = length / speed * math.Exp(0.1*s.rng.NormFloat64())
			s.leaving[junction][h] = int32(len(s.roads))
			s.roads = append(s.roads, r)
			links.IDs = append(links.IDs, fmt.Sprintf("j%d-j%d", junction+1, y*s.Side+x+1))
			links.Regions = append(links.Regions, fmt.Sprint("r", r.region+1))
			for k, v := range []float64{length, lanes} {
				links.Features[k].Values = append(links.Features[k].Values, v)
			}
		}
	}
	return links
}

func (s *simulation) drive(id string, start int64) Trip {
	const leftTurn = 8 // seconds
	t := Trip{ID: id, Driver: int32(s.rng.IntN(s.Drivers))}
	junction, directions := s.plan()
	tripEffect := 0.05 * s.rng.NormFloat64()
	elapsed := 0.0
	for k, h := range directions {
		p := Pass{Link: s.leaving[junction][h], Enter: start + int64(elapsed)}
		expected := s.expected(s.roads[p.Link], s.drivers[t.Driver], p.Enter)
		p.Seconds = expected * math.Exp(tripEffect+0.15*s.rng.NormFloat64())
		if k+1 < len(directions) && (directions[k+1]+1)%len(headings) == h {
			p.Seconds += leftTurn * s.rng.ExpFloat64()
		}
		p.Seconds = math.Round(100*p.Seconds) / 100
		t.Passes = append(t.Passes, p)
		elapsed += p.Seconds
		junction += headings[h][0] + headings[h][1]*s.Side
	}
	return t
}

// plan returns a first junction and headings: along one axis, and then the other.
func (s *simulation) plan() (junction int, directions []int) {
	last := [2]int{s.Side - 1, s.Side - 1}
	for {
		var from, to [2]int
		for axis := range from {
			from[axis] = s.rng.IntN(s.Side)
			lo := max(from[axis]-tripReach, 0)
			hi := min(from[axis]+tripReach, s.Side-1)
			to[axis] = lo + s.rng.IntN(hi-lo+1)
		}
		first := s.rng.IntN(2)
		corner := from
		corner[first] = to[first]
		if from == to || from == last || corner == last || to == last {
			continue
		}
		for _, axis := range []int{first, 1 - first} {
			steps := to[axis] - from[axis]
			directions = slices.Concat(
				directions,
				slices.Repeat([]int{axis}, max(steps, 0)),
				slices.Repeat([]int{axis + 2}, max(-steps, 0)),
			)
		}
		return from[0] + from[1]*s.Side, directions
	}
}

func (s *simulation) expected(r road, h habits, when int64) float64 {
	hours := float64(timeOfDay(when)) / hour
	rush := math.Exp(-square(hours-8.5)/2) + math.Exp(-square(hours-17.5)/2)
	extra := h.pace + rush*r.rush*(1+h.rush) + s.jam(r.region, when)
	if r.avenue {
		extra += h.avenue
	}
	return r.seconds * math.Exp(extra)
}

// jam is a slow wave, whose phase differs by region and day.
func (s *simulation) jam(region int, when int64) float64 {
	const size, period = 0.2, 6 * hour
	phase := float64(rand.NewPCG(s.Seed+uint64(region), uint64(when/day)).Uint64()) / math.MaxUint64
	return size * math.Sin(2*math.Pi*(phase+float64(timeOfDay(when))/period))
}
