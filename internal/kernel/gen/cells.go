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

// A cellWalk emits the parts of a loop over the cells from first to end−1.
type cellWalk struct {
	*bank
	cell, end reg.Register
	// product emits the product of the cell's rows.
	product func() []reg.Physical
}

// eachCell emits body, which calls loop once, for each width and number of lookups.
// It ends the routine.
func (t target) eachCell(body func(cellWalk)) {
	t.byWidth(t.panelVectors, func(width int) {
		for count := 1; count <= mostLookups; count++ {
			other := newLabel("other")
			CMPQ(slot("count"), U8(count))
			JNE(other)
			body(t.newCellWalk(width, count))
			t.end()
			Label(string(other))
		}
		body(t.newCellWalk(width, 0))
	})
}

// newCellWalk returns the walk for count lookups, or for any number if that is 0.
func (t target) newCellWalk(width, count int) cellWalk {
	w := cellWalk{bank: t.bank(), cell: argument("first"), end: argument("end")}
	terms, scratch := w.many(width), w.one()
	lookups, rowBytes, column := argument("lookups"), t.stride("ld"), t.stride("column")
	take := func(lookup Mem, first bool) {
		row := GP64()
		MOVQ(lookup.Offset(lookupIndex), row)
		MOVL(at(row).Idx(w.cell, 4), row.As32())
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
	w.product = func() []reg.Physical {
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
	}
	return w
}

func (w cellWalk) loop(body func()) {
	top := newLabel("loop")
	Label(string(top))
	body()
	INCQ(w.cell)
	CMPQ(w.cell, w.end)
	JL(top)
}

// evaluate emits m[e] (+)= the sum of the product of cell e's rows.
func evaluate(t target) {
	t.begin("evaluate", "func(m *%[1]s, lookups *"+lookupType+", count, first, end, n, ld, column int, add bool)")
	t.eachCell(func(w cellWalk) {
		out := at(argument("m")).Idx(w.cell, 8)
		w.loop(func() {
			terms := w.product()
			for _, term := range terms[1:] {
				t.add(term, terms[0], terms[0])
			}
			low := t.sumLanes(terms[0], w.one())
			when("add", func() { VADDSD(out, low, low) })
			VMOVSD(low, out)
		})
	})
}

// scatter emits out[index[e]] += y[e]·(the product of cell e's rows), in whole
// vectors: AVX2's masked store takes a dozen cycles or more on AMD. It finds each row
// a cell early, since many virtual machines let no load pass a store whose address
// is not known.
func scatter(t target) {
	t.begin(
		"scatter",
		"func(out, y *%[1]s, index *int32, lookups *"+lookupType+", count, first, end, n, ld, column, outBytes int)",
	)
	t.eachCell(func(w cellWalk) {
		out, index, outBytes, next := argument("out"), argument("index"), argument("outBytes"), GP64()
		find := func(cell reg.Register) {
			MOVL(at(index).Idx(cell, 4), next.As32())
			IMULQ(outBytes, next)
			ADDQ(out, next)
		}
		find(w.cell)
		w.loop(func() {
			row := at(copyOf(next))
			LEAQ(at(w.cell).Offset(1), next)
			CMPQ(next, w.end)
			CMOVQEQ(w.cell, next)
			find(next)
			terms, weight := w.product(), w.one()
			t.broadcast(at(argument("y")).Idx(w.cell, 8), weight)
			for j, term := range terms {
				VFMADD213PD(row.Offset(j*t.bytes), weight, term)
				t.move(term, row.Offset(j*t.bytes))
			}
		})
	})
}

// adam emits Adam's update of m listed rows of n elements, which fill whole vectors.
func adam(t arithmetic) {
	t.begin("adam", "func(gradient, mean, square *%[1]s, rows *int32, m, n int)")
	v := t.bank()
	slope, level, spread, scratch := v.one(), v.one(), v.one(), v.one()
	g, mean, square := argument("gradient"), argument("mean"), argument("square")
	rows, rowBytes := argument("rows"), t.stride("n")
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
