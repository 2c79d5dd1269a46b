package layout

import (
	"math/bits"
	"sort"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// tiled is a sorted copy, cut into parts with equal numbers of entries whatever
// the skew. Within a part, the entries are regrouped into tiles by the index of
// the longest other mode, so that the rows that a tile gathers stay in cache.
type tiled struct {
	sorted
	parts []part
	// gathered counts the factor rows that a tile reads.
	gathered int
}

// A part owns the rows that begin in it: lo to hi−1. It may also hold the end of
// row lo−1.
type part struct {
	lo, hi int
	// Each batch is one call of the kernel. Those of row lo−1 are in spill, as row 0.
	batches, spill []kernel.RunBatch
}

const (
	// fetchAhead is how many entries early the rows of large factors are fetched.
	fetchAhead = 16
	// tileShare is the share of the second-level cache that a tile of a factor takes.
	tileShare = 0.25
	// partsPerThread lets a thread that is done early take on more.
	partsPerThread = 4
	// batchSize keeps a call of the kernel well under a millisecond.
	batchSize = 1 << 15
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
		spill := batcher{next: first}
		spill.add(0, owned-first)
		part.spill = t.withFibres(spill.batches, rank)
		part.batches = t.withFibres(t.regroup(part.lo, part.hi, end, by), rank)
	})
	t.starts = nil
	return t
}

// A tiling puts a record in tile index>>shift, by the index in one field.
type tiling struct {
	field        kernel.Operand
	shift, tiles int
}

// chooseTiling returns the tiling for factors of that rank.
func (t *tiled) chooseTiling(e Entries, rank int) tiling {
	field, gathered := 0, 0
	for k := range t.fields {
		gathered += e.Shape[t.modeOf(k)]
		if e.Shape[t.modeOf(k)] >= e.Shape[t.modeOf(field)] {
			field = k
		}
	}
	last := e.Shape[t.modeOf(field)] - 1
	shift := bits.Len(uint(tileShare*float64(kernel.Active.Cache)/float64(8*min(rank, 32)))) - 1
	for last>>shift > 0 && len(e.Values) < shortestRun*e.Shape[t.mode]*(last>>shift+1) {
		shift++
	}
	t.gathered = gathered - last + min(last, 1<<shift)
	return tiling{t.fields[field], shift, last>>shift + 1}
}

// ahead returns how early to fetch rows that are gathered from that many elements.
// Fetching early pays once they take up fetchFrom bytes.
func ahead(elements, fetchFrom int) int {
	if 8*elements < fetchFrom {
		return 0
	}
	return fetchAhead
}

// regroup sorts by tile the records of rows lo to hi−1 that lie before end, and
// returns their batches.
func (t *tiled) regroup(lo, hi, end int, by tiling) []kernel.RunBatch {
	first := min(t.starts[lo], end)
	if by.tiles == 1 {
		all := batcher{next: first}
		for row := lo; row < hi; row++ {
			all.add(row, min(t.starts[row+1], end)-t.starts[row])
		}
		return all.batches
	}
	size, old := t.records.Size, t.records
	scratch := linalg.Borrow[float64](1, ((end-first)*size+2*kernel.RecordPadding+wideMove)/8+1)
	defer linalg.Return(scratch)
	old.Data = memory.Bytes(scratch.Data)
	copy(old.Data[kernel.RecordPadding:], t.span(first, end))
	by.field.Bits += uint64(by.shift) - uint64(by.shift)<<8 // the index's leading bits
	counts := make([]int, by.tiles)
	for e := range end - first {
		counts[old.Index(e, by.field)]++
	}
	tiles, room := make([]batcher, by.tiles), make([][]byte, by.tiles)
	for tile, next := 0, first; tile < by.tiles; tile, next = tile+1, next+counts[tile] {
		tiles[tile].next = next
		room[tile] = t.span(next, next+counts[tile])
	}
	for row := lo; row < hi; row++ {
		deal(room, &old, by.field, min(t.starts[row], end)-first, min(t.starts[row+1], end)-first)
		for tile, left := range room {
			if left := len(left); left < counts[tile]*size {
				tiles[tile].add(row, counts[tile]-left/size)
				counts[tile] = left / size
			}
		}
	}
	var batches []kernel.RunBatch
	for _, tile := range tiles {
		batches = append(batches, tile.batches...)
	}
	return batches
}

// wideMove is how many bytes one instruction copies.
const wideMove = 16

// deal moves the records lo to hi−1 to the start of the room that a field names,
// and shortens that.
func deal(room [][]byte, from *kernel.Records, field kernel.Operand, lo, hi int) {
	size := from.Size
	for e := lo; e < hi; e++ {
		to, record := &room[from.Index(e, field)], from.Data[kernel.RecordPadding+e*size:]
		if size <= wideMove && len(*to) >= wideMove {
			*(*[wideMove]byte)(*to) = [wideMove]byte(record)
		} else {
			copy(*to, record[:size])
		}
		*to = (*to)[size:]
	}
}

// A batcher cuts the runs of consecutive records into batches.
type batcher struct {
	batches    []kernel.RunBatch
	next, room int
}

func (b *batcher) add(row, count int) {
	for count > 0 {
		if b.room == 0 {
			b.batches = append(b.batches, kernel.RunBatch{First: b.next})
			b.room = batchSize
		}
		n, last := min(count, b.room), &b.batches[len(b.batches)-1]
		last.Runs = append(last.Runs, kernel.Run{Row: uint32(row), Count: uint32(n)})
		b.next, b.room, count = b.next+n, b.room-n, count-n
	}
}
