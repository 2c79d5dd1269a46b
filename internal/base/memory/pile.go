package memory

// A Pile gathers one array from parts that threads fill, when only a bound on
// the length of each is known beforehand.
type Pile[T Number] struct {
	rooms []room[T]
	taken int
}

// A room is an array from whose front parts are cut.
type room[T Number] struct {
	whole []T
	taken int
	parts []*[]T
}

// largestRoom bounds, in elements, how far a pile runs ahead of its parts.
const largestRoom = 4 << 20

// NewPile returns a pile that copies nothing if its parts fit the expected
// length, which may be 0, and are full.
func NewPile[T Number](expected int) *Pile[T] {
	return &Pile[T]{rooms: []room[T]{{whole: Make[T](expected)}}}
}

// Take returns the next part. It is empty, and may grow to n elements.
func (p *Pile[T]) Take(n int) *[]T {
	r := &p.rooms[len(p.rooms)-1]
	if r.taken+n > len(r.whole) {
		p.rooms = append(p.rooms, room[T]{whole: Make[T](max(n, min(p.taken, largestRoom)))})
		r = &p.rooms[len(p.rooms)-1]
	}
	part := r.whole[r.taken : r.taken : r.taken+n]
	r.parts = append(r.parts, &part)
	r.taken += n
	p.taken += n
	return &part
}

// Join returns the parts end to end, and leaves the pile unusable.
func (p *Pile[T]) Join() []T {
	all, moved := p.rooms[0].whole[:0], len(p.rooms) > 1
	if moved {
		n := 0
		for _, r := range p.rooms {
			for _, part := range r.parts {
				n += len(*part)
			}
		}
		all = Make[T](n)[:0]
	}
	for _, r := range p.rooms {
		for _, part := range r.parts {
			all = append(all, *part...) // free if it is in place
		}
		if moved {
			Release(r.whole)
		}
	}
	p.rooms = nil
	return all
}
