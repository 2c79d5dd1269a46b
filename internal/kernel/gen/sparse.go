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

// mostUnrolled is the most operands that accumulate can keep in registers.
const mostUnrolled = 3

// A rowVisitor emits use on the factor row that each operand gives the record.
type rowVisitor func(record reg.Register, use func(row Mem, last bool))

// eachOperand visits the operands in a loop, so there may be any number.
func eachOperand(rowBytes, column reg.Register) rowVisitor {
	return func(record reg.Register, use func(Mem, bool)) {
		operand := argument("operands")
		repeat(argument("count"), func() {
			offset, bits := GP64(), GP64()
			MOVQ(at(operand).Offset(operandByte), offset)
			MOVQ(at(operand).Offset(operandBits), bits)
			BEXTRQ(bits, at(record).Idx(offset, 1), offset)
			IMULQ(rowBytes, offset)
			ADDQ(at(operand), offset)
			use(at(offset).Idx(column, 1), false)
			ADDQ(U8(operandSize), operand)
		})
	}
}

// unrolledOperands visits count operands whose indices all lie in a record's
// first word.
func unrolledOperands(count int, rowBytes, column reg.Register) rowVisitor {
	operands := argument("operands")
	var bases, bits []reg.Register
	for k := range count {
		bases, bits = append(bases, copyOf(column)), append(bits, GP64())
		ADDQ(at(operands).Offset(k*operandSize), bases[k])
		MOVQ(at(operands).Offset(k*operandSize+operandBits), bits[k])
	}
	return func(record reg.Register, use func(Mem, bool)) {
		for k := range count {
			offset := GP64()
			BEXTRQ(bits[k], at(record), offset)
			IMULQ(rowBytes, offset)
			ADDQ(bases[k], offset)
			use(at(offset), k == count-1)
		}
	}
}

// accumulate emits the sparse MTTKRP: for each run of records,
// out[row] += Σ value · (product of the operands' rows).
func accumulate(t target) {
	t.begin("accumulate", "func(out *%[1]s, records *byte, runs *"+runType+", operands *"+operandType+
		", m, n, count, unrolled, size, ld, column, ahead int, valueMask uint64)")
	t.byWidth(panelVectors, func(width int) {
		for count := 1; count <= mostUnrolled; count++ {
			other := newLabel("other")
			CMPQ(slot("unrolled"), U8(count))
			JNE(other)
			accumulateRuns(t, width, count)
			t.end()
			Label(string(other))
		}
		accumulateRuns(t, width, 0)
	})
}

func accumulateRuns(t target, width, unrolled int) {
	vectors := t.bank()
	sums, terms := vectors.many(width), vectors.many(width)
	value, mask, scratch := vectors.one(), vectors.one(), vectors.one()
	t.broadcast(slot("valueMask"), mask)
	rowBytes, column := t.stride("ld"), t.stride("column")
	out := copyOf(column)
	ADDQ(out, slot("out"))
	visit := eachOperand(rowBytes, column)
	if unrolled > 0 {
		visit = unrolledOperands(unrolled, rowBytes, column)
	}
	record, size, run := argument("records"), argument("size"), argument("runs")
	repeat(slot("m"), func() {
		t.zero(sums...)
		count := GP64()
		MOVL(at(run).Offset(runCount), count.As32())
		repeat(count, func() {
			if unrolled > 0 {
				fetchAhead(t, width, record, visit)
			}
			// The value is the top of a float64 that ends where the record does.
			t.broadcast(at(record).Idx(size, 1).Offset(-8), value)
			VANDPD(mask, value, value)
			soFar := func(int) reg.Register { return value }
			if unrolled == 0 {
				for _, term := range terms {
					t.move(value, term)
				}
				soFar = func(j int) reg.Register { return terms[j] }
			}
			visit(record, func(row Mem, last bool) {
				for j := range width {
					if last {
						t.apply(t.mulAdd, row, j, width, soFar(j), sums[j], scratch)
					} else {
						t.apply(t.mul, row, j, width, soFar(j), terms[j], scratch)
					}
				}
				soFar = func(j int) reg.Register { return terms[j] }
			})
			if unrolled == 0 {
				for j, sum := range sums {
					t.add(terms[j], sum, sum)
				}
			}
			ADDQ(size, record)
		})
		row := GP64()
		MOVL(at(run), row.As32())
		IMULQ(rowBytes, row)
		ADDQ(slot("out"), row)
		for j, sum := range sums {
			t.apply(t.add, at(row), j, width, sum, sum, scratch)
			t.store(sum, at(row), j, width)
		}
		ADDQ(U8(runSize), run)
	})
}

// fetchAhead emits the prefetch of the rows of the record that lies some bytes
// ahead, unless that argument is 0.
func fetchAhead(t target, width int, record reg.Register, visit rowVisitor) {
	skip := newLabel("skip")
	CMPQ(slot("ahead"), U8(0))
	JE(skip)
	later := argument("ahead")
	ADDQ(record, later)
	visit(later, func(row Mem, _ bool) {
		for offset := 0; offset < width*t.bytes; offset += 64 {
			PREFETCHT0(row.Offset(offset))
		}
	})
	Label(string(skip))
}

// gather emits z[e] = product of the operands' rows, for each record e.
func gather(t target) {
	t.begin("gather", "func(z *%[1]s, records *byte, operands *"+operandType+", m, n, count, size, ld, ldz, column int, one %[1]s)")
	t.byWidth(panelVectors, func(width int) {
		vectors := t.bank()
		terms, one, scratch := vectors.many(width), vectors.one(), vectors.one()
		t.broadcast(slot("one"), one)
		column := t.stride("column")
		visit := eachOperand(t.stride("ld"), column)
		record, size, z, ldz := argument("records"), argument("size"), argument("z"), t.stride("ldz")
		ADDQ(column, z)
		repeat(argument("m"), func() {
			for _, term := range terms {
				t.move(one, term)
			}
			visit(record, func(row Mem, _ bool) {
				for j, term := range terms {
					t.apply(t.mul, row, j, width, term, term, scratch)
				}
			})
			for j, term := range terms {
				t.store(term, at(z), j, width)
			}
			ADDQ(size, record)
			ADDQ(ldz, z)
		})
	})
}
