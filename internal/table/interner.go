package table

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"strings"
)

// An interner numbers distinct labels in the order in which it meets them. Most
// labels fit in a slot of an open hash table, where finding one costs a single
// cache miss; a map of strings costs three.
type interner struct {
	slots  []slot // a power of two, at most half full
	seed   [2]uint64
	long   map[string]int32
	labels []string
}

// A slot holds a label by its first and last eight bytes, which may overlap.
type slot struct {
	first, last uint64
	size        int32 // the label's length plus 1, or 0 if the slot is free
	code        int32
}

func newInterner() *interner {
	return &interner{slots: make([]slot, 256), seed: [2]uint64{rand.Uint64(), rand.Uint64()}, long: map[string]int32{}}
}

func (in *interner) code(label string) int32 {
	var first, last uint64
	switch n := len(label); {
	case n > 16:
		return in.longCode(label)
	case n >= 8:
		first, last = binary.LittleEndian.Uint64([]byte(label[:8])), binary.LittleEndian.Uint64([]byte(label[n-8:]))
	case n >= 4:
		first, last = uint64(binary.LittleEndian.Uint32([]byte(label[:4]))), uint64(binary.LittleEndian.Uint32([]byte(label[n-4:])))
	case n > 0:
		first, last = uint64(label[0])<<8|uint64(label[n/2]), uint64(label[n-1])
	}
	size := int32(len(label) + 1)
	s := in.find(first, last, size)
	if s.size == 0 {
		if *s = (slot{first, last, size, in.add(label)}); 2*(len(in.labels)-len(in.long)) > len(in.slots) {
			in.grow()
		}
	}
	return s.code
}

// find returns the slot that holds a label, or the free one where it belongs.
func (in *interner) find(first, last uint64, size int32) *slot {
	hi, lo := bits.Mul64(first^in.seed[0], last^in.seed[1])
	for at := (hi ^ lo) * 0x9e3779b97f4a7c15 >> 32; ; at++ {
		s := &in.slots[at&uint64(len(in.slots)-1)]
		if s.first == first && s.last == last && s.size == size || s.size == 0 {
			return s
		}
	}
}

func (in *interner) grow() {
	old := in.slots
	in.slots = make([]slot, 2*len(old))
	for _, s := range old {
		if s.size != 0 {
			*in.find(s.first, s.last, s.size) = s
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
