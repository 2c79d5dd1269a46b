package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These mirror kernel.Operand and kernel.Run.
const (
	operandType = "struct{ Rows *%[1]s; Byte, Bits uint64 }"
	runType     = "struct{ Row, Count uint32 }"

	operandSize, operandByte, operandBits = 24, 8, 16
	runSize, runCount                     = 8, 4
)

// mostUnrolled is the most operands whose rows can be kept in registers.
const mostUnrolled = 5

// A multiplier emits the elementwise product of the rows that a record names.
type multiplier struct {
	target
	vectors *bank
	// A row has width vectors. Loads and stores take it to have extent, so that the last
	// is whole if that is greater.
	width, extent      int
	operands, rowBytes reg.Register
	// bits holds the place of each operand's index in the record's first word. If
	// it is nil, a loop visits the operands, so that there may be any number.
	bits []reg.Register
	// bases holds their factors, and size the length of a record: in registers if
	// there are enough.
	bases []Op
	size  Op
}

// byOperands emits body for each width and each number of unrolled operands, and
// the jumps to the one that the arguments n and unrolled need.
func byOperands(t target, body func(m multiplier)) {
	t.byWidth(t.recordVectors, func(width int) {
		for count := mostUnrolled; count >= 0; count-- {
			other := newLabel("other")
			if count > 0 {
				CMPQ(slot("unrolled"), U8(count))
				JNE(other)
			}
			m := multiplier{
				target:   t,
				vectors:  t.bank(),
				width:    width,
				extent:   width,
				operands: argument("operands"),
				rowBytes: t.stride("ld"),
			}
			if t.size == 4 { // copies in float32 are padded to whole vectors
				m.extent++
			}
			for k := range count {
				m.bits = append(m.bits, GP64())
				MOVQ(at(m.operands).Offset(k*operandSize+operandBits), m.bits[k])
				m.bases = append(m.bases, at(m.operands).Offset(k*operandSize))
			}
			m.size = slot("size")
			if count <= 3 {
				m.size = argument("size")
				for k, base := range m.bases {
					m.bases[k] = GP64()
					MOVQ(base, m.bases[k])
				}
			}
			body(m)
			if count > 0 {
				t.end()
				Label(string(other))
			}
		}
	})
}

// row returns the row of an operand whose index is those bits of a word.
func (m multiplier) row(base, word Op, bits reg.Register) Mem {
	row := GP64()
	BEXTRQ(bits, word, row)
	IMULQ(m.rowBytes, row)
	if register, ok := base.(reg.Register); ok && m.width <= 2 && !m.isNEON() {
		return at(register).Idx(row, 1) // with so few loads, the addition counts
	}
	ADDQ(base, row)
	return at(row)
}

func (m multiplier) unrolledRow(record reg.Register, k int) Mem {
	return m.row(m.bases[k], at(record), m.bits[k])
}

// rowOf returns the row that a record names of the operand at an address.
func (m multiplier) rowOf(operand, record reg.Register) Mem {
	offset, bits := GP64(), GP64()
	MOVQ(at(operand).Offset(operandByte), offset)
	MOVQ(at(operand).Offset(operandBits), bits)
	return m.row(at(operand), at(record).Idx(offset, 1), bits)
}

// multiply emits use on each vector of the product.
func (m multiplier) multiply(record reg.Register, use func(j int, product reg.Register)) {
	if m.bits == nil {
		m.multiplyInLoop(record, use)
		return
	}
	var rows []Mem
	for k := range m.bits {
		rows = append(rows, m.unrolledRow(record, k))
	}
	product, scratch := m.vectors.one(), m.vectors.one()
	for j := range m.width {
		m.load(rows[0], j, m.extent, product)
		for _, row := range rows[1:] {
			m.apply(m.mul, row, j, m.extent, product, product, scratch)
		}
		use(j, product)
	}
}

func (m multiplier) multiplyInLoop(record reg.Register, use func(j int, product reg.Register)) {
	products, scratch := m.vectors.many(4), m.vectors.one()
	for first := 0; first < m.width; first += len(products) {
		products := products[:min(len(products), m.width-first)]
		for _, product := range products {
			m.move(m.arithmetic().constant(1), product)
		}
		operand := copyOf(m.operands)
		repeat(argument("count"), func() {
			row := m.rowOf(operand, record)
			for j, product := range products {
				m.apply(m.mul, row, first+j, m.extent, product, product, scratch)
			}
			ADDQ(U8(operandSize), operand)
		})
		for j, product := range products {
			use(first+j, product)
		}
	}
}

// eachRecord emits body count times, which must move record on. Unless the argument ahead
// is 0, each turn first fetches the unrolled operands' rows for the record that many bytes on.
func (m multiplier) eachRecord(count Op, record reg.Register, body func()) {
	fetch := func(ahead reg.Register) {
		ADDQ(record, ahead)
		for k := range m.bits {
			m.fetchRow(m.unrolledRow(ahead, k), m.width)
		}
	}
	repeatFetching(count, fetch, body)
}

// endOf returns where a record ends.
func (m multiplier) endOf(record reg.Register) Mem {
	if size, ok := m.size.(reg.Register); ok {
		return at(record).Idx(size, 1)
	}
	end := copyOf(record)
	ADDQ(m.size, end)
	return at(end)
}

// loadValue sets every lane of value to that of the record before end, which is the top
// of a float64 that ends where the record does.
func (m multiplier) loadValue(end Mem, mask, value reg.Physical) {
	if m.element.size == 8 {
		m.broadcast(end.Offset(-8), value)
		VANDPD(mask, value, value)
		return
	}
	low := lowest(value)
	VMOVDDUP(end.Offset(-8), low)
	VANDPD(lowest(mask), low, low)
	VCVTPD2PSX(low, low)
	if m.isNEON() {
		VUNPCKLPD(low, low, low)
	} else {
		VBROADCASTSS(low, value)
	}
}

// lowest returns the first 128 bits of a vector.
func lowest(v reg.Physical) reg.Physical {
	return reg.LookupPhysical(reg.KindVector, v.PhysicalIndex(), reg.S128)
}

// accumulate emits the sparse MTTKRP: for each run of records,
// out[row] += alpha · (the shared operand's row, if there is one) ∘ Σ value · (product of the operands' rows).
func accumulate(t target) {
	t.begin("accumulate", "func(out *%[1]s, records *byte, runs *"+runType+", operands, shared *"+operandType+
		", m, n, count, unrolled, size, ld, ahead int, valueMask uint64, alpha %[1]s)")
	byOperands(t, func(m multiplier) {
		value, mask := m.vectors.one(), m.vectors.one()
		sums := m.vectors.many(m.width)
		target{t.instructionSet, float64s}.broadcast(slot("valueMask"), mask)
		record := argument("records")
		repeat(slot("m"), func() {
			t.zero(sums...)
			count := GP64()
			MOVL(at(argument("runs")).Offset(runCount), count.As32())
			m.eachRecord(count, record, func() {
				m.loadValue(m.endOf(record), mask, value)
				m.multiply(record, func(j int, product reg.Register) { t.mulAdd(product, value, sums[j]) })
				ADDQ(m.size, record)
			})
			m.multiplyByShared(record, sums, value)
			row := GP64()
			MOVL(at(argument("runs")), row.As32())
			IMULQ(m.rowBytes, row)
			ADDQ(slot("out"), row)
			t.broadcast(slot("alpha"), value)
			for _, sum := range sums {
				t.mul(value, sum, sum)
			}
			for j, sum := range sums {
				t.apply(t.add, at(row), j, m.extent, sum, sum, value)
				t.store(sum, at(row), j, m.extent)
			}
			ADDQ(U8(runSize), slot("runs"))
		})
	})
}

// multiplyByShared multiplies the sums by the shared operand's row, if there is one, for
// the record before end.
func (m multiplier) multiplyByShared(end reg.Register, sums []reg.Physical, scratch reg.Register) {
	none := newLabel("none")
	shared := argument("shared")
	CMPQ(shared, U8(0))
	JE(none)
	record := copyOf(end)
	SUBQ(m.size, record)
	row := m.rowOf(shared, record)
	for j, sum := range sums {
		m.apply(m.mul, row, j, m.extent, sum, sum, scratch)
	}
	Label(string(none))
}

// gather emits z[e] = product of the operands' rows, for each record e.
func gather(t target) {
	t.begin(
		"gather",
		"func(z *%[1]s, records *byte, operands *"+operandType+", m, n, count, unrolled, size, ld, ldz, ahead int)",
	)
	MOVQ(t.stride("ldz"), slot("ldz"))
	byOperands(t, func(m multiplier) {
		record, z := argument("records"), argument("z")
		m.eachRecord(slot("m"), record, func() {
			m.multiply(record, func(j int, product reg.Register) { t.store(product, at(z), j, m.extent) })
			ADDQ(m.size, record)
			ADDQ(slot("ldz"), z)
		})
	})
}
