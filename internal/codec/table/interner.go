package table

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/codec/textio"
)

// An interner numbers distinct labels, in an open hash table. It takes each step
// for all the rows of a block before the next, so that their cache misses overlap.
type interner struct {
	// slots holds pairs of a key and its code, a power of two of them, at most half
	// in use. A short label's key is its length and bytes, and a long one's a hash.
	slots []uint64
	mix   uint64
	seed  maphash.Seed
	// labels has a row for each code.
	labels block
	held   memory.Growth

	keys    []uint64
	misses  []int32
	fetched byte // keeps the loads of fetch from being compiled away
}

const (
	maxShort = 7
	longKey  = 0xff << 56 // is set in the key of a longer label
)

func newInterner() *interner {
	// A roomy start spares columns of few labels their collisions.
	return &interner{
		slots:  make([]uint64, 2*2048),
		mix:    rand.Uint64() | 1,
		seed:   maphash.MakeSeed(),
		labels: block{width: 1},
	}
}

// encode appends the codes of a block's column.
func (in *interner) encode(codes []int32, b *block, column int) ([]int32, error) {
	n, before := len(b.cells)/b.width, in.bytes()
	in.keys = slices.Grow(in.keys[:0], n)[:n]
	in.misses = slices.Grow(in.misses[:0], n)[:n]
	codes = slices.Grow(codes, n)[:len(codes)+n]
	own := codes[len(codes)-n:]
	label := func(row int) []byte {
		cell := b.cells[row*b.width+column]
		return b.text[cell.start:cell.end]
	}
	anyLong := in.findKeys(b, column)
	for _, row := range in.probe(own) {
		own[row] = in.code(in.keys[row], label(int(row)))
	}
	if anyLong {
		in.fetch(own)
	}
	for row := 0; anyLong && row < n; row++ {
		// Of long labels with the same hash, the later ones take the next keys.
		for key := in.keys[row]; key >= longKey && !bytes.Equal(in.label(own[row]), label(row)); {
			key = (key + 1) | longKey
			own[row] = in.code(key, label(row))
		}
	}
	return codes, in.held.Add("the labels", float64(in.bytes()-before))
}

// blankCode returns the code of the empty label.
func (in *interner) blankCode() int32 { return in.code(1<<56, nil) }

func (in *interner) findKeys(b *block, column int) (anyLong bool) {
	text, cells, width := b.text, b.cells[column:], b.width
	for row, keys := 0, in.keys; row < len(keys); row++ {
		cell := cells[row*width]
		if n := uint(cell.end - cell.start); n <= maxShort {
			// The key is the label's n bytes, with n+1 in the top byte so that it is never 0.
			keys[row] = textio.Word(text, cell.start)&(1<<(8*n%64)-1) | uint64(n+1)<<56
		} else {
			keys[row], anyLong = maphash.Bytes(in.seed, text[cell.start:cell.end])|longKey, true
		}
	}
	return anyLong
}

// probe sets the codes of the keys that are in their home slots, with no branch
// that could be mispredicted. It returns the other rows.
func (in *interner) probe(codes []int32) (misses []int32) {
	slots, mix, misses, missed := in.slots, in.mix, in.misses, 0
	for row, key := range in.keys {
		at := home(key, mix, len(slots))
		codes[row], misses[missed] = int32(slots[at+1]), int32(row)
		differs := slots[at] ^ key
		missed += int((differs | -differs) >> 63) // 1, unless differs is 0
	}
	return misses[:missed]
}

// fetch brings labels into the cache.
func (in *interner) fetch(codes []int32) {
	sum := in.fetched
	for _, code := range codes {
		sum += in.labels.text[in.labels.cells[code].start]
	}
	in.fetched = sum
}

func home(key, mix uint64, slots int) int {
	hi, lo := bits.Mul64(key, mix)
	return int((hi^lo)*0x9e3779b97f4a7c15>>32) & (slots - 2)
}

// slot returns the place of a key, or the free one where it belongs.
func (in *interner) slot(key uint64) int {
	at := home(key, in.mix, len(in.slots))
	for in.slots[at] != key && in.slots[at] != 0 {
		at = (at + 2) & (len(in.slots) - 2)
	}
	return at
}

// code returns the code of a key, which is given to the label if it is new.
func (in *interner) code(key uint64, label []byte) int32 {
	at := in.slot(key)
	if in.slots[at] != 0 {
		return int32(in.slots[at+1])
	}
	code := len(in.labels.cells)
	in.slots[at], in.slots[at+1] = key, uint64(code)
	if code == cap(in.labels.cells) { // append alone would grow by quarters
		in.labels.cells = slices.Grow(in.labels.cells, code)
		in.labels.text = slices.Grow(in.labels.text, len(in.labels.text))
	}
	in.labels.cells = append(in.labels.cells, in.labels.text.end(append(in.labels.text, label...)))
	if 4*code >= len(in.slots) {
		in.grow()
	}
	return int32(code)
}

func (in *interner) grow() {
	old := in.slots
	in.slots = memory.Make[uint64](2 * len(old))
	for k := 0; k < len(old); k += 2 {
		if old[k] != 0 {
			at := in.slot(old[k])
			in.slots[at], in.slots[at+1] = old[k], old[k+1]
		}
	}
	memory.Release(old)
}

func (in *interner) label(code int32) []byte {
	cell := in.labels.cells[code]
	return in.labels.text[cell.start:cell.end]
}

// bytes is about the memory that the labels take, by the time they are sorted.
func (in *interner) bytes() int { return len(in.labels.text) + 100*len(in.labels.cells) }

// absorb takes in the labels of another interner, and returns their new codes.
func (in *interner) absorb(other *interner) (codes []int32, err error) {
	memory.Release(other.slots)
	codes = make([]int32, 0, len(other.labels.cells))
	for cells := range slices.Chunk(other.labels.cells, blockCells) {
		codes, err = in.encode(codes, &block{text: other.labels.text, width: 1, cells: cells}, 0)
		if err != nil {
			return nil, err
		}
	}
	return codes, nil
}

// finish returns the labels by their codes, and leaves the interner unusable.
func (in *interner) finish() []string {
	memory.Release(in.slots)
	labels := make([]string, len(in.labels.cells))
	for code := range labels {
		labels[code] = in.labels.cell(code, 0)
	}
	return labels
}
