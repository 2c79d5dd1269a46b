package rawarray

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
)

// Entries lists a sparse matrix, with indices from 0.
type Entries struct {
	Rows, Columns []int32
	Values        []float64
}

// CompressedColumns is a sparse matrix as MATLAB and SciPy's csc store it: column
// j has the entries Starts[j] ≤ e < Starts[j+1].
type CompressedColumns struct {
	Height       int
	Starts, Rows []int32
	Values       []float64
}

const (
	// bandEntries is about how many entries a band of rows holds, so that it fits in cache.
	bandEntries = 1 << 15
	// mostBands bounds the places that are written to at once.
	mostBands = 1 << 10
)

// Entries lists a large matrix row by row, which spares a general sort. A small
// one, or one of mostly empty rows, stays in the order of its columns. It uses
// up m, and is not ok if m's parts disagree.
//
// One pass deals the entries into bands of rows, and a second sorts each band by
// counting. Both are stable, so the columns of each row rise.
func (m CompressedColumns) Entries(threads int) (list Entries, ok bool) {
	n := len(m.Rows)
	if len(m.Values) != n || !validStarts(m.Starts, n) {
		return Entries{}, false
	}
	if n < bandEntries || n < m.Height || m.Height < 1 || memory.Check("it", 16*float64(n)) != nil {
		columns, _ := ExpandStarts(m.Starts, n)
		return Entries{m.Rows, columns, m.Values}, true
	}
	p := pool.New(threads)
	defer p.Close()
	shift := uint(bits.Len(uint((m.Height - 1) / min(n/bandEntries, mostBands)))) // a band has 2^shift rows
	places, bounds, ok := m.bandPlaces(p, shift)
	if !ok {
		return Entries{}, false
	}
	list = Entries{memory.Make[int32](n), memory.Make[int32](n), memory.Make[float64](n)}
	p.Split(n, 1, func(part, lo, hi int) { m.deal(list, lo, hi, shift, &places[part]) })
	var taken atomic.Int64
	p.Run(p.Threads(), func(int) {
		sorter := bandSorter{next: make([]int32, 1<<shift)}
		for band := int(taken.Add(1)); band <= mostBands; band = int(taken.Add(1)) {
			lo, hi := bounds[band-1], bounds[band]
			sorter.sort(Entries{list.Rows[lo:hi], list.Columns[lo:hi], list.Values[lo:hi]})
		}
	})
	return list, true
}

// bandPlaces returns where each thread's entries of each band go, and where each
// band starts and the last one ends.
func (m CompressedColumns) bandPlaces(p *pool.Pool, shift uint) (places [][mostBands]int32, bounds []int32, ok bool) {
	places = make([][mostBands]int32, p.Parts(len(m.Rows), 1))
	var outside atomic.Bool
	p.Split(len(m.Rows), 1, func(part, lo, hi int) {
		counts, height := &places[part], uint32(m.Height)
		for _, row := range m.Rows[lo:hi] {
			if uint32(row) >= height {
				outside.Store(true)
				return
			}
			counts[uint32(row)>>(shift%32)%mostBands]++
		}
	})
	bounds = make([]int32, mostBands+1)
	for band := range mostBands {
		end := bounds[band]
		for part := range places {
			places[part][band], end = end, end+places[part][band]
		}
		bounds[band+1] = end
	}
	return places, bounds, !outside.Load()
}

// deal moves the entries lo…hi−1 to the next places of their bands.
func (m CompressedColumns) deal(to Entries, lo, hi int, shift uint, next *[mostBands]int32) {
	rows := to.Rows
	columns, values := to.Columns[:len(rows)], to.Values[:len(rows)]
	after, _ := slices.BinarySearch(m.Starts, int32(lo+1))
	for column := int32(after - 1); lo < hi; column++ {
		end := min(int(m.Starts[column+1]), hi)
		from := m.Values[lo:end]
		for e, row := range m.Rows[lo:end] {
			band := uint32(row) >> (shift % 32) % mostBands
			place := next[band]
			next[band] = place + 1
			rows[place], columns[place], values[place] = row, column, from[e]
		}
		lo = end
	}
}

// A bandSorter is one thread's workspace.
type bandSorter struct {
	// next has a place for each row of a band. Its length is a power of two.
	next    []int32
	columns []int32
	values  []float64
}

func (s *bandSorter) sort(band Entries) {
	if len(band.Rows) == 0 || len(s.next) == 1 {
		return
	}
	next, mask := s.next, int32(len(s.next)-1)
	clear(next)
	for _, row := range band.Rows {
		next[row&mask]++
	}
	end := int32(0)
	for i, count := range next {
		next[i], end = end, end+count
	}
	s.columns = append(s.columns[:0], band.Columns...)
	s.values = append(s.values[:0], band.Values...)
	columns, values := s.columns[:len(band.Rows)], s.values[:len(band.Rows)]
	for e, row := range band.Rows {
		place := next[row&mask]
		next[row&mask] = place + 1
		band.Columns[place], band.Values[place] = columns[e], values[e]
	}
	row, start := band.Rows[0]&^mask, int32(0)
	for _, end := range next {
		run := band.Rows[start:end]
		for e := range run {
			run[e] = row
		}
		row, start = row+1, end
	}
}
