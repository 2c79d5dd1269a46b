package layout

import (
	"math/bits"
	"slices"
	"sort"

	"github.com/polyad-go/polyad/internal/kernel"
	"github.com/polyad-go/polyad/internal/memory"
	"github.com/polyad-go/polyad/internal/pool"
)

// tiled is a sorted copy, cut into parts with equal numbers of entries whatever
// the skew. Within a part, the entries are regrouped into tiles by the index of
// the longest other mode, so that the rows that a tile gathers stay in cache.
type tiled struct {
	sorted
	parts []part
}

// A part owns the rows that begin in it: lo to hi−1. It may also hold the end of
// row lo−1.
type part struct {
	lo, hi  int
	batches []batch
}

// A batch is one call of the kernel.
type batch struct {
	first  int
	runs   []kernel.Run
	shared bool // it is of the row that an earlier part owns, as row 0
}

const (
	// Rows are fetched fetchAhead entries early from factors of farBytes or more,
	// which the third-level cache does not keep.
	fetchAhead, farBytes = 24, 1 << 24
	// partsPerThread lets a thread that is done early take on more.
	partsPerThread = 4
	// batchSize keeps a call of the kernel well under a millisecond.
	batchSize = 1 << 15
	// tileBytes of a factor fit in the second-level cache beside the other data.
	tileBytes = 1 << 19
	// shortestRun is the mean number of entries in a tile's row below which the
	// branch at its end costs more than the cache saves.
	shortestRun = 24
)

func newTiled(p *pool.Pool, e Entries, mode, valueBits, rank int) tiled {
	t := tiled{sorted: newSorted(p, e, mode, valueBits, nil)}
	entries, rows := len(e.Values), e.Shape[mode]
	count := p.Parts(entries, entryCost(len(e.Shape), rank))
	if count > 1 && entries > partsPerThread*count*batchSize {
		count *= partsPerThread
	}
	by := t.chooseTiling(e, rank)
	// Cut so that entries and rows together are even: a row costs a few entries.
	const rowWeight = 4
	cut := func(index int) (entry, row int) {
		if index == count {
			return entries, rows
		}
		work := (entries + rowWeight*rows) * index / count
		row = sort.Search(rows, func(i int) bool { return t.starts[i]+rowWeight*i >= work })
		return min(t.starts[row], max(work-rowWeight*row, t.starts[max(row-1, 0)])), row
	}
	t.parts = make([]part, count)
	p.Run(count, func(index int) {
		part := &t.parts[index]
		var first, end int
		first, part.lo = cut(index)
		end, part.hi = cut(index + 1)
		owned := min(t.starts[part.lo], end)
		shared := batcher{next: first, shared: true}
		shared.add(0, owned-first)
		part.batches = slices.Concat(shared.batches, t.regroup(part.lo, part.hi, end, by))
	})
	t.starts = nil
	return t
}

// A tiling puts a record in tile index>>shift, by the index in one field.
type tiling struct {
	field        kernel.Operand
	shift, tiles int
}

// chooseTiling returns the tiling for factors of that rank, and has the rows that
// it leaves out of cache fetched ahead.
func (t *tiled) chooseTiling(e Entries, rank int) tiling {
	field, gathered := 0, 0
	for k := range t.fields {
		if gathered += e.Shape[t.modeOf(k)]; e.Shape[t.modeOf(k)] >= e.Shape[t.modeOf(field)] {
			field = k
		}
	}
	last := e.Shape[t.modeOf(field)] - 1
	shift := bits.Len(uint(tileBytes/(8*min(rank, 32)))) - 1
	for last>>shift > 0 && len(e.Values) < shortestRun*e.Shape[t.mode]*(last>>shift+1) {
		shift++
	}
	if 8*rank*(gathered-last+min(last, 1<<shift)) >= farBytes {
		t.records.Ahead = fetchAhead
	}
	return tiling{t.fields[field], shift, last>>shift + 1}
}

// regroup sorts by tile the records of rows lo to hi−1 that lie before end, and
// returns their batches.
func (t *tiled) regroup(lo, hi, end int, by tiling) []batch {
	first := min(t.starts[lo], end)
	if by.tiles == 1 {
		all := batcher{next: first}
		for row := lo; row < hi; row++ {
			all.add(row, min(t.starts[row+1], end)-t.starts[row])
		}
		return all.batches
	}
	size, counts := t.records.Size, make([]int, by.tiles)
	old := t.records
	old.Data = memory.Make[byte]((end-first)*size + 2*kernel.RecordPadding)
	copy(old.Data[kernel.RecordPadding:], t.records.Data[kernel.RecordPadding:][first*size:end*size])
	for e := range end - first {
		counts[old.Index(e, by.field)>>by.shift]++
	}
	tiles, next := make([]batcher, by.tiles), first
	for tile, count := range counts {
		tiles[tile].next, next = next, next+count
	}
	clear(counts)
	for row := lo; row < hi; row++ {
		for e := t.starts[row] - first; e < min(t.starts[row+1], end)-first; e++ {
			tile := old.Index(e, by.field) >> by.shift
			move(t.record(tiles[tile].next+counts[tile]), old.Data[kernel.RecordPadding+e*size:])
			counts[tile]++
		}
		for tile, count := range counts {
			tiles[tile].add(row, count)
		}
		clear(counts)
	}
	var batches []batch
	for _, tile := range tiles {
		batches = append(batches, tile.batches...)
	}
	return batches
}

// A batcher cuts the runs of consecutive records into batches.
type batcher struct {
	batches    []batch
	next, room int
	shared     bool
}

func (b *batcher) add(row, count int) {
	for count > 0 {
		if b.room == 0 {
			b.batches, b.room = append(b.batches, batch{first: b.next, shared: b.shared}), batchSize
		}
		n, last := min(count, b.room), &b.batches[len(b.batches)-1]
		last.runs = append(last.runs, kernel.Run{Row: uint32(row), Count: uint32(n)})
		b.next, b.room, count = b.next+n, b.room-n, count-n
	}
}
