package layout

import (
	"encoding/binary"
	"math"
	"math/bits"
	"runtime"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// sorted is a copy of the entries as packed records, in the order of one mode's
// index, which is left out of them. Within a row they keep their order.
type sorted struct {
	mode    int
	records kernel.Records
	fields  []kernel.Operand // for the other modes, in order
	starts  []int            // row i has the records starts[i] to starts[i+1]−1
}

// significantBits returns how many leading bits hold every value exactly.
func significantBits(p *pool.Pool, values []float64) int {
	used := make([]uint64, p.Parts(len(values), 0.5))
	p.Split(len(values), 0.5, func(part, lo, hi int) {
		var all uint64
		for _, v := range values[lo:hi] {
			all |= math.Float64bits(v)
		}
		used[part] = all
	})
	most := 1
	for _, all := range used {
		most = max(most, 64-bits.TrailingZeros64(all))
	}
	return most
}

// chunk is how many entries are packed at a time, a field after the other.
const chunk = 1024

// indices returns the renumbered indices of some entries, using buffer if it must.
func (e *Entries) indices(mode, lo, hi int, buffer *[chunk]int32) []int32 {
	index := e.Index[mode][lo:hi]
	if e.Renumber == nil || e.Renumber[mode] == nil {
		return index
	}
	for k, i := range index {
		buffer[k] = e.Renumber[mode][i]
	}
	return buffer[:len(index)]
}

// newSorted makes the copy by a parallel counting sort. If place is not nil, it
// is set to the position of each entry's record.
func newSorted(p *pool.Pool, e Entries, mode, valueBits int, place []int) sorted {
	s := sorted{mode: mode}
	var firstBits []int
	indexBits := 0
	for n, size := range e.Shape {
		firstBits = append(firstBits, indexBits)
		if n != mode {
			width := max(1, bits.Len(uint(size-1)))
			s.fields = append(s.fields, kernel.NewOperand(indexBits, width))
			indexBits += width
		}
	}
	size := (indexBits + valueBits + 7) / 8
	s.records = kernel.Records{
		Data:      memory.Make[byte]((len(e.Values)+fetchAhead)*size + 2*kernel.RecordPadding),
		Size:      size,
		ValueMask: math.MaxUint64 << (64 - valueBits),
	}
	count := func(lo, hi int, counts []int) {
		var buffer [chunk]int32
		for ; lo < hi; lo += chunk {
			for _, row := range e.indices(mode, lo, min(lo+chunk, hi), &buffer) {
				counts[row]++
			}
		}
	}
	s.starts = countingSort(p, len(e.Values), e.Shape[mode], count, func(lo, hi int, next []int) {
		var buffer [chunk]int32
		var places [chunk]int
		words := (size + 7) / 8
		packed := make([]uint64, chunk*words)
		for ; lo < hi; lo += chunk {
			end := min(lo+chunk, hi)
			clear(packed)
			for n := range e.Shape {
				if n != mode {
					insert(packed, words, firstBits[n], e.indices(n, lo, end, &buffer), 0)
				}
			}
			insert(packed, words, 8*size-valueBits, memory.Words(e.Values[lo:end]), 64-valueBits)
			at := places[:end-lo]
			if place != nil {
				at = place[lo:end]
			}
			for k, row := range e.indices(mode, lo, end, &buffer) {
				at[k] = next[row]
				next[row]++
			}
			s.scatter(at, packed, words)
		}
	})
	return s
}

// scatter stores records, each some words long, at the given places.
func (s *sorted) scatter(places []int, packed []uint64, words int) {
	data, size := s.records.Data[kernel.RecordPadding:], s.records.Size
	// Loads wait for memory side by side, but stores one by one.
	var touched byte
	for _, at := range places {
		touched |= data[at*size]
	}
	runtime.KeepAlive(touched)
	for k, at := range places {
		store(data[at*size:][:size], packed[k*words:])
	}
}

// insert puts fields[k]>>drop at the given bit of record k, which is words long.
func insert[T int32 | uint64](packed []uint64, words, bit int, fields []T, drop int) {
	word, shift := bit/64, uint(bit%64)
	for k, field := range fields {
		packed[k*words+word] |= uint64(field) >> (drop & 63) << shift
	}
	if shift > 0 && word+1 < words {
		for k, field := range fields {
			packed[k*words+word+1] |= uint64(field) >> (drop & 63) >> (64 - shift)
		}
	}
}

// store writes the leading bytes of words to record, and no more: its
// neighbours may be another thread's.
func store(record []byte, words []uint64) {
	for ; len(record) >= 8; record, words = record[8:], words[1:] {
		binary.LittleEndian.PutUint64(record, words[0])
	}
	if n := len(record); n >= 4 {
		binary.LittleEndian.PutUint32(record, uint32(words[0]))
		binary.LittleEndian.PutUint32(record[n-4:], uint32(words[0]>>(8*(n-4))))
		return
	}
	for i := range record {
		record[i] = byte(words[0] >> (8 * i))
	}
}

// span returns the records lo to hi−1.
func (s *sorted) span(lo, hi int) []byte {
	return s.records.Data[kernel.RecordPadding:][lo*s.records.Size : hi*s.records.Size]
}

// operandsOf pairs a copy's fields with the other modes' factors.
func operandsOf[T kernel.Float](s *sorted, factors []linalg.Mat[T]) []kernel.OperandOf[T] {
	operands := make([]kernel.OperandOf[T], len(s.fields))
	for k, field := range s.fields {
		operands[k] = kernel.OperandOf[T]{Rows: &factors[s.modeOf(k)].Data[0], Byte: field.Byte, Bits: field.Bits}
	}
	return operands
}

// modeOf returns the mode of field k.
func (s *sorted) modeOf(k int) int {
	if k >= s.mode {
		return k + 1
	}
	return k
}
