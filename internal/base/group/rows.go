package group

import "slices"

// Rows says how processes share a factor to whose rows the cells of several of them add.
// Either every process holds every row, or each row has one owner, which holds it and
// lends it to the others whose cells touch it (Smith and Karypis, IPDPS 2016).
//
// Its methods take matrices as their rows, one after another, each of some width.
type Rows struct {
	Group *Group
	// owners is nil if every process holds every row.
	owners *owners
}

type owners struct {
	// own and borrowed hold places among the touched rows. Those of borrowed are in the
	// order of their owners, to which route leads.
	own, borrowed []int32
	// lent holds places among the owned rows, in the order of their borrowers.
	lent  []int32
	route Route
	// widest is how many columns one exchange may carry.
	widest int
}

// Assign gives each of a factor's size rows an owner among the processes that touch it,
// and returns this process's rows. Both lists of rows are in increasing order.
func (g *Group) Assign(touched []int32, size int) (rows *Rows, owned []int32, err error) {
	const mostValues = 1 << 25 // in an exchange, which bounds its buffers
	ownerOf, err := g.chooseOwners(touched, size)
	if err != nil {
		return nil, nil, err
	}
	o := new(owners)
	byOwner := make([][]int32, g.size)
	for place, owner := range ownerOf {
		byOwner[owner] = append(byOwner[owner], int32(place))
	}
	o.own = byOwner[g.rank]
	byOwner[g.rank] = nil
	o.borrowed = slices.Concat(byOwner...)
	counts := make([]int, g.size)
	for owner, places := range byOwner {
		counts[owner] = len(places)
	}
	o.route, err = g.NewRoute(counts)
	if err != nil {
		return nil, nil, err
	}
	owned = pick(touched, o.own, 1, 0, 1)
	o.lent = Exchange(o.route, pick(touched, o.borrowed, 1, 0, 1))
	for k, row := range o.lent {
		place, _ := slices.BinarySearch(owned, row)
		o.lent[k] = int32(place)
	}
	longest := g.Max([]float64{float64(max(len(o.lent), len(o.borrowed), 1))})[0]
	o.widest = max(1, mostValues/int(longest))
	return &Rows{g, o}, owned, nil
}

// chooseOwners returns the owner of each touched row. Each process decides for one range
// of rows. It gives a row to the claimant that has least to exchange so far.
func (g *Group) chooseOwners(touched []int32, size int) ([]int32, error) {
	span := (size + g.size - 1) / g.size
	counts := make([]int, g.size)
	for _, row := range touched {
		counts[int(row)/span]++
	}
	route, err := g.NewRoute(counts)
	if err != nil {
		return nil, err
	}
	claims := Exchange(route, touched)
	claimants := make([][]int32, span)
	rest := claims
	for process, count := range route.received {
		for _, row := range rest[:count] {
			claimants[int(row)%span] = append(claimants[int(row)%span], int32(process))
		}
		rest = rest[count:]
	}
	loads := make([]int, g.size)
	chosen := make([]int32, span)
	for i, processes := range claimants {
		if len(processes) > 0 {
			chosen[i] = slices.MinFunc(processes, func(p, q int32) int { return loads[p] - loads[q] })
			loads[chosen[i]] += len(processes)
		}
	}
	for k, row := range claims {
		claims[k] = chosen[int(row)%span]
	}
	return Exchange(route.reversed(), claims), nil
}

// Owned reports whether each row has an owner. A nil Rows has none.
func (r *Rows) Owned() bool { return r != nil && r.owners != nil }

// Touched returns how many rows this process's cells see, given how many it holds.
func (r *Rows) Touched(held int) int {
	if !r.Owned() {
		return held
	}
	return len(r.owners.own) + len(r.owners.borrowed)
}

// Held is the inverse of Touched.
func (r *Rows) Held(touched int) int {
	if !r.Owned() {
		return touched
	}
	return len(r.owners.own)
}

// Fetch sets the touched rows from those that their owners hold. The rows must be Owned.
func (r *Rows) Fetch(touched, held []float64, width int) {
	o := r.owners
	for k, place := range o.own {
		copy(touched[int(place)*width:], held[k*width:][:width])
	}
	for lo := 0; lo < width; lo += o.widest {
		hi := min(lo+o.widest, width)
		arrived := Exchange(o.route.reversed().times(hi-lo), pick(held, o.lent, width, lo, hi))
		for k, place := range o.borrowed {
			copy(touched[int(place)*width+lo:], arrived[k*(hi-lo):][:hi-lo])
		}
	}
}

// Sum adds up the processes' values for the touched rows. It returns the sums for the
// rows that this process holds, which it writes over the first of those values.
func (r *Rows) Sum(touched []float64, width int) (held []float64) {
	if !r.Owned() {
		return r.Group.Sum(touched)
	}
	o := r.owners
	for lo := 0; lo < width; lo += o.widest {
		hi := min(lo+o.widest, width)
		arrived := Exchange(o.route.times(hi-lo), pick(touched, o.borrowed, width, lo, hi))
		for k, row := range o.lent {
			sum := touched[int(o.own[row])*width+lo:]
			for j, v := range arrived[k*(hi-lo):][:hi-lo] {
				sum[j] += v
			}
		}
	}
	for k, place := range o.own {
		copy(touched[k*width:], touched[int(place)*width:][:width])
	}
	return touched[:len(o.own)*width]
}

// Total takes a sum over this process's cells, and returns its part of the sum over all
// cells: the whole if it holds every row, and else one that all processes' add up to.
func (r *Rows) Total(v float64) float64 {
	if r.Owned() {
		return v
	}
	return r.Group.Total(v)
}

// pick returns columns lo to hi−1 of some rows of a matrix.
func pick[T any](matrix []T, rows []int32, width, lo, hi int) []T {
	picked := make([]T, 0, len(rows)*(hi-lo))
	for _, row := range rows {
		picked = append(picked, matrix[int(row)*width:][lo:hi]...)
	}
	return picked
}
