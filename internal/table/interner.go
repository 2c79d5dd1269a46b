package table

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"strings"
)

// An interner numbers distinct labels in the order in which it meets them. Most
// labels fit in a slot of an open hash table, where finding one costs a single
// cache miss. They are queued and found together, so that the misses overlap.
type interner struct {
	slots  []slot // a power of two, at most half full
	seed   [2]uint64
	long   map[string]int32
	labels []string

	queue   []string
	touched int32 // keeps the loads that warm the cache from being compiled away
}

const (
	queueSize = 128
	maxPacked = 16
)

// A slot holds a label by its first and last eight bytes, which may overlap.
type slot struct {
	first, last uint64
	size        int32 // the label's length plus 1, or 0 if the slot is free
	code        int32
}

func newInterner() *interner {
	// A roomy start spares columns of few labels their collisions.
	return &interner{slots: make([]slot, 2048), seed: [2]uint64{rand.Uint64(), rand.Uint64()}, long: map[string]int32{}}
}

// put queues a label, whose code a later put or flush appends to codes.
func (in *interner) put(codes *[]int32, label string) {
	if in.queue = append(in.queue, label); len(in.queue) == queueSize {
		in.flush(codes)
	}
}

func (in *interner) flush(codes *[]int32) {
	var keys [queueSize]slot
	var hashes [queueSize]uint64
	for i, label := range in.queue {
		keys[i].pack(label)
		hashes[i] = in.hash(&keys[i])
	}
	touched := in.touched
	for _, hash := range hashes[:len(in.queue)] {
		touched += in.slots[hash&uint64(len(in.slots)-1)].size
	}
	for i, label := range in.queue {
		if len(label) > maxPacked {
			*codes = append(*codes, in.longCode(label))
			continue
		}
		s := in.find(&keys[i], hashes[i])
		if s.size == 0 {
			keys[i].code = in.add(label)
			if *s = keys[i]; 2*(len(in.labels)-len(in.long)) > len(in.slots) {
				in.grow()
			}
		}
		*codes = append(*codes, s.code)
	}
	in.queue, in.touched = in.queue[:0], touched
}

func (s *slot) pack(label string) {
	switch n := len(label); {
	case n >= 8:
		s.first, s.last = binary.LittleEndian.Uint64([]byte(label[:8])), binary.LittleEndian.Uint64([]byte(label[n-8:]))
	case n >= 4:
		s.first, s.last = uint64(binary.LittleEndian.Uint32([]byte(label[:4]))), uint64(binary.LittleEndian.Uint32([]byte(label[n-4:])))
	case n > 0:
		s.first, s.last = uint64(label[0])<<8|uint64(label[n/2]), uint64(label[n-1])
	}
	s.size = int32(len(label) + 1)
}

func (in *interner) hash(key *slot) uint64 {
	hi, lo := bits.Mul64(key.first^in.seed[0], key.last^in.seed[1])
	return (hi ^ lo) * 0x9e3779b97f4a7c15 >> 32
}

// find returns the slot that holds a key, or the free one where it belongs.
func (in *interner) find(key *slot, hash uint64) *slot {
	for ; ; hash++ {
		s := &in.slots[hash&uint64(len(in.slots)-1)]
		if s.first == key.first && s.last == key.last && s.size == key.size || s.size == 0 {
			return s
		}
	}
}

func (in *interner) grow() {
	old := in.slots
	in.slots = make([]slot, 2*len(old))
	for _, s := range old {
		if s.size != 0 {
			*in.find(&s, in.hash(&s)) = s
		}
	}
}

func (in *interner) longCode(label string) int32 {
	code, ok := in.long[label]
	if !ok {
		code = in.add(label)
		in.long[in.labels[code]] = code
	}
	return code
}

func (in *interner) add(label string) int32 {
	// Without the copy, a label would keep its whole chunk in memory.
	in.labels = append(in.labels, strings.Clone(label))
	return int32(len(in.labels) - 1)
}
