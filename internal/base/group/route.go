package group

import (
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
)

// A Route says how many items go to each process, and come from each.
type Route struct {
	g              *Group
	sent, received []int
}

// NewRoute agrees on an exchange in which this process sends counts[p] items to
// process p.
func (g *Group) NewRoute(counts []int) (Route, error) {
	send := make([]uint32, g.size)
	receive := make([]uint32, g.size)
	ones := slices.Repeat([]int{1}, g.size)
	r := Route{g, counts, make([]int, g.size)}
	for p, count := range counts {
		send[p] = uint32(min(count, math.MaxUint32))
	}
	g.exchange(send, ones, receive, ones)
	for p, count := range receive {
		r.received[p] = int(count)
	}
	const most = math.MaxInt32 / 2 // MPI counts words in an int, and an item may be two
	if n := max(numbers.Sum(r.sent), r.Len()); n > most {
		return r, fmt.Errorf("a process would hold %d entries, above the limit of %d: use more processes", n, most)
	}
	return r, nil
}

// Len returns how many items this process receives.
func (r Route) Len() int { return numbers.Sum(r.received) }

// reversed returns the route back.
func (r Route) reversed() Route { return Route{r.g, r.received, r.sent} }

// times returns the route on which each item has become n.
func (r Route) times(n int) Route {
	longer := Route{r.g, slices.Clone(r.sent), slices.Clone(r.received)}
	for p := range r.sent {
		longer.sent[p] *= n
		longer.received[p] *= n
	}
	return longer
}

// Exchange sends items, which are in the order of their processes, and returns
// those that arrive, in the order of their senders.
func Exchange[T int32 | float64](r Route, items []T) []T {
	arrived := memory.Make[T](r.Len())
	words := r.times(len(memory.Bytes(make([]T, 1))) / 4)
	r.g.traffic.exchanged += 4 * int64(numbers.Sum(words.sent)-words.sent[r.g.rank])
	r.g.exchange(memory.View[uint32](items), words.sent, memory.View[uint32](arrived), words.received)
	return arrived
}
