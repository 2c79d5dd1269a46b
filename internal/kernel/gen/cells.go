package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These mirror kernel.Lookup.
const (
	lookupType              = "struct{ Rows *%[1]s; Index *int32 }"
	lookupSize, lookupIndex = 16, 8
)

// mostLookups is how many lookups get code of their own. More take a loop.
const mostLookups = 3

// eachCell emits body for the cells from first to end−1, and ends the routine. Body
// is given the cell's number, and a function that emits the product of its rows.
func (t target) eachCell(body func(v *bank, cell reg.Register, product func() []reg.Physical)) {
	t.byWidth(panelVectors, func(width int) {
		for count := 1; count <= mostLookups; count++ {
			other := newLabel("other")
			CMPQ(slot("count"), U8(count))
			JNE(other)
			t.cellLoop(width, count, body)
			t.end()
			Label(string(other))
		}
		t.cellLoop(width, 0, body)
	})
}

// cellLoop is eachCell for count lookups, or for any number if that is 0.
func (t target) cellLoop(width, count int, body func(*bank, reg.Register, func() []reg.Physical)) {
	v := t.bank()
	terms, scratch := v.many(width), v.one()
	cell, lookups, rowBytes, column := argument("first"), argument("lookups"), t.stride("ld"), t.stride("column")
	take := func(lookup Mem, first bool) {
		row := GP64()
		MOVQ(lookup.Offset(lookupIndex), row)
		MOVL(at(row).Idx(cell, 4), row.As32())
		IMULQ(rowBytes, row)
		ADDQ(lookup, row)
		for j, term := range terms {
			if first {
				t.load(at(row).Idx(column, 1), j, width, term)
			} else {
				t.apply(t.mul, at(row).Idx(column, 1), j, width, term, term, scratch)
			}
		}
	}
	top := newLabel("loop")
	Label(string(top))
	body(v, cell, func() []reg.Physical {
		for k := range max(count, 1) {
			take(at(lookups).Offset(k*lookupSize), k == 0)
		}
		if count == 0 {
			lookup, left := copyOf(lookups), argument("count")
			DECQ(left)
			repeat(left, func() {
				ADDQ(U8(lookupSize), lookup)
				take(at(lookup), false)
			})
		}
		return terms
	})
	INCQ(cell)
	CMPQ(cell, slot("end"))
	JL(top)
}

// evaluate emits m[e] (+)= the sum of the product of cell e's rows.
func evaluate(t target) {
	t.begin("evaluate", "func(m *%[1]s, lookups *"+lookupType+", count, first, end, n, ld, column int, add bool)")
	t.eachCell(func(v *bank, cell reg.Register, product func() []reg.Physical) {
		terms, out := product(), at(argument("m")).Idx(cell, 8)
		for _, term := range terms[1:] {
			t.add(term, terms[0], terms[0])
		}
		low := t.sumLanes(terms[0], v.one())
		when("add", func() { VADDSD(out, low, low) })
		VMOVSD(low, out)
	})
}

// scatter emits out[index[e]] += y[e]·(the product of cell e's rows), in whole
// vectors: AVX2's masked store takes a dozen cycles or more on AMD.
func scatter(t target) {
	t.begin("scatter", "func(out, y *%[1]s, index *int32, lookups *"+lookupType+", count, first, end, n, ld, column, outBytes int)")
	t.eachCell(func(v *bank, cell reg.Register, product func() []reg.Physical) {
		terms, weight, row := product(), v.one(), GP64()
		t.broadcast(at(argument("y")).Idx(cell, 8), weight)
		MOVL(at(argument("index")).Idx(cell, 4), row.As32())
		IMULQ(slot("outBytes"), row)
		ADDQ(slot("out"), row)
		for j, term := range terms {
			VFMADD213PD(at(row).Offset(j*t.bytes), weight, term)
			t.move(term, at(row).Offset(j*t.bytes))
		}
	})
}

// adam emits Adam's update of m listed rows of n elements, which fill whole vectors.
func adam(t arithmetic) {
	t.begin("adam", "func(gradient, mean, square *%[1]s, rows *int32, m, n int)")
	v := t.bank()
	slope, level, spread, scratch := v.one(), v.one(), v.one(), v.one()
	g, mean, square, rows, rowBytes := argument("gradient"), argument("mean"), argument("square"), argument("rows"), t.stride("n")
	repeat(argument("m"), func() {
		offset := GP64()
		MOVL(at(rows), offset.As32())
		IMULQ(rowBytes, offset)
		inSteps(argument("n"), t.lanes(), func() {
			follow := func(running reg.Register, share float64, now, to reg.Register) {
				t.move(at(running).Idx(offset, 1), to)
				t.sub(to, now, scratch)
				t.mulAdd(t.constant(share), scratch, to)
				t.move(to, at(running).Idx(offset, 1))
			}
			t.move(at(g).Idx(offset, 1), slope)
			follow(mean, 0.1, slope, level)
			t.mul(slope, slope, slope)
			follow(square, 0.001, slope, spread)
			t.add(t.constant(0x1p-1000), spread, spread)
			t.sqrt(spread, spread)
			t.div(spread, level, level)
			t.move(level, at(g).Idx(offset, 1))
			ADDQ(U8(t.bytes), offset)
		})
		ADDQ(U8(4), rows)
	})
	t.end()
}
