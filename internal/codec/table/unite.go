package table

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strings"
)

// Unite returns the distinct labels of some lists, numbers first by value and
// then text, and the place among them of each list's labels.
func Unite(lists ...[]string) (united []string, places [][]int32) {
	if len(lists) == 2 {
		if united, places := merge(lists[0], lists[1]); united != nil {
			return united, places
		}
	}
	labels := slices.Concat(lists...)
	// The keys of numbers fill the list from its start, and those of texts from its end.
	keys := make([]sortKey, len(labels))
	numbers, texts := 0, len(labels)
	for i, label := range labels {
		labels[i] = Label(label)
		if number, ok := Number(labels[i]); ok {
			keys[numbers] = sortKey{orderedBits(number), i}
			numbers++
		} else {
			texts--
			keys[texts].label = i
		}
	}
	s := labelSorter{labels, make([]sortKey, len(labels))}
	s.sort(keys[:numbers], 0)
	s.sort(keys[numbers:], 0)

	all := make([]int32, len(labels))
	united = make([]string, 0, len(labels))
	for k, key := range keys {
		if k == 0 || labels[key.label] != united[len(united)-1] {
			united = append(united, labels[key.label])
		}
		all[key.label] = int32(len(united) - 1)
	}
	for _, list := range lists {
		places = append(places, all[:len(list):len(list)])
		all = all[len(list):]
	}
	return united, places
}

// merge is Unite for two lists that it has made, as those of two modes are. Otherwise
// it returns nil.
func merge(a, b []string) (united []string, places [][]int32) {
	united = make([]string, 0, max(len(a), len(b)))
	places = [][]int32{make([]int32, 0, len(a)), make([]int32, 0, len(b))}
	for len(a) > 0 || len(b) > 0 {
		order := cmp.Compare(len(b), len(a)) // if one is used up, the other comes first
		if len(a) > 0 && len(b) > 0 {
			order = compareLabels(a[0], b[0])
		}
		var next string
		if order <= 0 {
			next, a = a[0], a[1:]
			places[0] = append(places[0], int32(len(united)))
		}
		if order >= 0 {
			next, b = b[0], b[1:]
			places[1] = append(places[1], int32(len(united)))
		}
		if Label(next) != next || len(united) > 0 && compareLabels(united[len(united)-1], next) >= 0 {
			return nil, nil
		}
		united = append(united, next)
	}
	return united, places
}

// compareLabels is the order of Unite.
func compareLabels(a, b string) int {
	if a == b {
		return 0
	}
	value := func(label string) float64 {
		if number, ok := Number(label); ok {
			return number
		}
		return math.Inf(1)
	}
	return cmp.Or(cmp.Compare(value(a), value(b)), strings.Compare(a, b))
}

// A sortKey stands for a label, so that sorting seldom has to fetch its text.
type sortKey struct {
	bits  uint64
	label int
}

// orderedBits returns bits that are in the order of the numbers. It flips every bit of a
// negative number, and only the sign of any other.
func orderedBits(number float64) uint64 {
	bits := math.Float64bits(number + 0) // −0 becomes 0
	return bits ^ (uint64(int64(bits)>>63) | 1<<63)
}

type labelSorter struct {
	labels []string
	spare  []sortKey
}

// sort orders keys by their bits and then by their labels, which agree before
// that depth. It is a radix sort from the leading bits (McIlroy et al., 1993).
func (s labelSorter) sort(keys []sortKey, depth int) {
	const fewKeys, deepest = 24, 256
	var differ uint64
	for _, key := range keys {
		differ |= key.bits ^ keys[0].bits
	}
	switch {
	case len(keys) <= fewKeys || depth > deepest:
		slices.SortFunc(keys, s.compare)
	case differ == 0:
		for k, key := range keys {
			var window [8]byte
			label := s.labels[key.label]
			copy(window[:], label[min(depth, len(label)):])
			keys[k].bits = binary.BigEndian.Uint64(window[:])
		}
		s.sort(keys, depth+8)
	default:
		shift, start := max(0, bits.Len64(differ)-8), 0
		for _, end := range s.distribute(keys, shift) {
			if end-start > 1 {
				s.sort(keys[start:end], depth)
			}
			start = end
		}
	}
}

func (s labelSorter) compare(a, b sortKey) int {
	if a.bits != b.bits {
		return cmp.Compare(a.bits, b.bits)
	}
	return strings.Compare(s.labels[a.label], s.labels[b.label])
}

// distribute orders keys by a byte of their bits, and returns where each value's end.
func (s labelSorter) distribute(keys []sortKey, shift int) (next [256]int) {
	for _, key := range keys {
		next[byte(key.bits>>shift)]++
	}
	start := 0
	for digit, count := range next {
		next[digit], start = start, start+count
	}
	for _, key := range keys {
		digit := byte(key.bits >> shift)
		s.spare[next[digit]] = key
		next[digit]++
	}
	copy(keys, s.spare)
	return next
}
