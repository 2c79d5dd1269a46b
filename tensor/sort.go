package tensor

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
)

// Cells are sorted by a key that joins the bits of their indices, and may be of
// any length. Counting sorts on its leading bits cut them into spans that fit in
// cache, and a radix sort then finishes each span. Both are stable.
const (
	digitBits  = 11 // more buckets than this would crowd the first-level cache
	placeBits  = 15 // of a cell's place within a span that fits in cache
	cachedSpan = 1 << placeBits
	windowBits = 3 * digitBits // taken at a time within such a span
	radixFrom  = 128           // fewer keys are quicker to compare

	// sortBytes is the sort's own memory for each cell: a digit and a value.
	sortBytes = 2 + 8
)

// A span is a range of cells whose keys agree in their first bits.
type span struct{ lo, hi, agreed int }

type sorter struct {
	Cells
	widths  []int // the bits of each mode's index
	keyBits int
}

// sort puts the cells in row-major order, keeping that of equal ones.
func (c Cells) sort(shape []int) error {
	n := c.Len()
	if err := memory.Check("sorting the entries", sortBytes*float64(n)); err != nil {
		return err
	}
	s := sorter{Cells: c}
	for mode, size := range shape {
		s.widths = append(s.widths, bits.Len(uint(size-1)))
		s.keyBits += s.widths[mode]
	}
	if n <= cachedSpan {
		s.newFinisher(n).finish(span{0, n, 0})
		return nil
	}
	threads := pool.NewHelper()
	defer threads.Close()
	cutter := cutter{s, threads, memory.Make[uint16](n), memory.Make[float64](n)}
	spans := cutter.cut(nil, span{0, n, 0})
	memory.Release(cutter.digits)
	memory.Release(cutter.spare)
	var next atomic.Int64
	threads.Run(threads.Threads(), func(int) {
		f := s.newFinisher(cachedSpan)
		for k := int(next.Add(1)); k <= len(spans); k = int(next.Add(1)) {
			f.finish(spans[k-1])
		}
	})
	return nil
}

// readKeys sets keys to the width bits, after the first skip, of the keys of
// the cells from lo on.
func readKeys[K uint16 | uint64](s sorter, keys []K, lo, skip, width int) {
	clear(keys)
	for mode, w := range s.widths {
		if take := min(w-skip, width); take > 0 {
			shift, mask := uint(w-skip-take)&31, uint32(1)<<take-1
			for e, i := range s.Index[mode][lo:][:len(keys)] {
				keys[e] = keys[e]<<(uint(take)&31) | K(uint32(i)>>shift&mask)
			}
			width -= take
		}
		skip = max(0, skip-w)
	}
}

// A cutter cuts large spans with all threads, moving one column at a time.
type cutter struct {
	sorter
	threads *pool.Pool
	digits  []uint16
	spare   []float64
}

// A histogram holds a count, or a place, for each digit.
type histogram [1 << digitBits]int

// cut appends to spans the parts of sp that fit in cache and remain to be sorted.
func (c *cutter) cut(spans []span, sp span) []span {
	n := sp.hi - sp.lo
	switch {
	case n < 2 || sp.agreed == c.keyBits:
		return spans
	case n <= cachedSpan:
		return append(spans, sp)
	}
	width := min(digitBits, c.keyBits-sp.agreed, bits.Len(uint(n/cachedSpan))+1)
	digits := c.digits[:n]
	places := make([]histogram, c.threads.Parts(n, 1))
	c.threads.Split(n, 1, func(part, lo, hi int) {
		for counts := &places[part]; lo < hi; lo += chunkSize {
			chunk := digits[lo:min(lo+chunkSize, hi)]
			readKeys(c.sorter, chunk, sp.lo+lo, sp.agreed, width)
			for _, d := range chunk {
				counts[d%(1<<digitBits)]++
			}
		}
	})
	starts := make([]int, 1<<width+1)
	for d := range 1 << width {
		end := starts[d]
		for part := range places {
			places[part][d], end = end, end+places[part][d]
		}
		starts[d+1] = end
	}
	if !slices.IsSorted(digits) {
		for _, index := range c.Index {
			scatter(c, index[sp.lo:sp.hi], places)
		}
		scatter(c, c.Values[sp.lo:sp.hi], places)
	}
	for d := range 1 << width {
		spans = c.cut(spans, span{sp.lo + starts[d], sp.lo + starts[d+1], sp.agreed + width})
	}
	return spans
}

// scatter moves each thread's part of a column to the places of its digits.
func scatter[T int32 | float64](c *cutter, column []T, places []histogram) {
	spare := memory.View[T](c.spare)
	c.threads.Split(len(column), 1, func(part, lo, hi int) {
		next, from := places[part], column[lo:hi]
		for e, d := range c.digits[lo:hi] {
			d %= 1 << digitBits
			spare[next[d]] = from[e]
			next[d]++
		}
	})
	c.threads.Split(len(column), 1, func(_, lo, hi int) { copy(column[lo:hi], spare[lo:hi]) })
}

// A finisher sorts spans that fit in cache, on one thread.
type finisher struct {
	sorter
	keys, spare []uint64
}

func (s sorter) newFinisher(n int) *finisher {
	return &finisher{s, make([]uint64, n), make([]uint64, n)}
}

func (f *finisher) finish(sp span) {
	width := min(windowBits, f.keyBits-sp.agreed)
	keys, spare := f.keys[:sp.hi-sp.lo], f.spare[:sp.hi-sp.lo]
	readKeys(f.sorter, keys, sp.lo, sp.agreed, width)
	for e := range keys {
		keys[e] = keys[e]<<placeBits | uint64(e)
	}
	if !slices.IsSorted(keys) {
		keys, spare = sortKeys(keys, spare, width)
		for _, index := range f.Index {
			gather(index[sp.lo:sp.hi], keys, spare)
		}
		gather(f.Values[sp.lo:sp.hi], keys, spare)
	}
	if sp.agreed+width == f.keyBits {
		return
	}
	// A tie overwrites only as many keys as it has cells, and those are spent.
	for lo, hi := 0, 1; lo < len(keys); lo, hi = hi, hi+1 {
		for hi < len(keys) && keys[hi]>>placeBits == keys[lo]>>placeBits {
			hi++
		}
		if hi-lo > 1 {
			f.finish(span{sp.lo + lo, sp.lo + hi, sp.agreed + width})
		}
	}
}

// sortKeys sorts by the width bits above the place, least digit first. It
// returns the slice that holds the result, and then the other.
func sortKeys(keys, spare []uint64, width int) (sorted, other []uint64) {
	if len(keys) < radixFrom {
		slices.Sort(keys)
		return keys, spare
	}
	most := min(digitBits, bits.Len(uint(len(keys))))
	passes := (width + most - 1) / most
	step := (width + passes - 1) / passes
	mask := uint64(1)<<step - 1
	var next [1 << digitBits]uint32
	for pass := range passes {
		shift := uint(placeBits+pass*step) & 63
		clear(next[:mask+1])
		for _, key := range keys {
			next[key>>shift&mask%(1<<digitBits)]++
		}
		end := uint32(0)
		for d, count := range next[:mask+1] {
			next[d], end = end, end+count
		}
		for _, key := range keys {
			d := key >> shift & mask % (1 << digitBits)
			spare[next[d]] = key
			next[d]++
		}
		keys, spare = spare, keys
	}
	return keys, spare
}

// gather reorders a column by the places that the keys carry.
func gather[T int32 | float64](column []T, keys, spare []uint64) {
	old := memory.View[T](spare)
	copy(old, column)
	for e, key := range keys {
		column[e] = old[key%cachedSpan]
	}
}
