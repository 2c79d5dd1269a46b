package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// batchLanes is the number of matrices that are factored side by side. In this
// file an element is that many numbers, one from each.
const batchLanes = 16

// remainder emits sums = first − Σₖ x[k]·y[k] over k < n, and leaves x and y at
// their elements n.
func (t arithmetic) remainder(sums []reg.Physical, scratch reg.Physical, first, x, y, n reg.Register, xStep, yStep Op) {
	for j, sum := range sums {
		t.move(at(first).Offset(j*t.bytes), sum)
	}
	inSteps(copyOf(n), 1, func() {
		for j, sum := range sums {
			t.move(at(x).Offset(j*t.bytes), scratch)
			t.mulSub(at(y).Offset(j*t.bytes), scratch, sum)
		}
		ADDQ(xStep, x)
		ADDQ(yStep, y)
	})
}

// substitute emits x[i] = (x[i] − Σₖ l[i,k]·x[k])·l[i,i] for i < n, over k < i.
// The steps between elements may be negative.
func substitute(t arithmetic) {
	t.begin("substitute", "func(x, l *%[1]s, n, step, rowStep, colStep int)")
	vectors := t.bank()
	sums, scratch := vectors.many(batchLanes/t.lanes()), vectors.one()
	target, row, i := argument("x"), argument("l"), GP64()
	step, rowStep, colStep := t.stride("step"), t.stride("rowStep"), t.stride("colStep")
	XORQ(i, i)
	repeat(argument("n"), func() {
		l := copyOf(row)
		t.remainder(sums, scratch, target, argument("x"), l, i, step, colStep)
		for j, sum := range sums {
			t.mul(at(l).Offset(j*t.bytes), sum, sum)
			t.move(sum, at(target).Offset(j*t.bytes))
		}
		ADDQ(step, target)
		ADDQ(rowStep, row)
		INCQ(i)
	})
	t.end()
}

// pivot emits row[n] = 1/√(row[n] − Σₖ row[k]²), or 0 where that difference is
// not above floor·row[n].
func pivot(t arithmetic) {
	t.begin("pivot", "func(row *%[1]s, n int, floor %[1]s)")
	vectors := t.bank()
	sums := vectors.many(batchLanes / t.lanes())
	scratch, margin, floor, one, zero := vectors.one(), vectors.one(), vectors.one(), vectors.one(), vectors.one()
	t.zero(zero)
	t.move(t.constant(1), one)
	t.broadcast(slot("floor"), floor)
	size := U32(batchLanes * t.size)
	n, last := argument("n"), GP64()
	IMUL3Q(size, n, last)
	ADDQ(slot("row"), last)
	t.remainder(sums, scratch, last, argument("row"), argument("row"), n, size, size)
	for j, sum := range sums {
		diagonal := at(last).Offset(j * t.bytes)
		t.mul(diagonal, floor, margin)
		t.max(zero, margin, margin)
		t.sub(margin, sum, margin)
		t.sqrt(sum, sum)
		t.div(sum, one, sum)
		t.replace(sum, zero, margin, notGreater, 0, scratch)
		t.move(sum, diagonal)
	}
	t.end()
}

// transpose emits dst = srcᵀ for src of m × n, both at least 4, in 4×4 blocks.
// The last block of a side overlaps the one before it.
func transpose(t target) {
	t.begin("transpose", "func(dst, src *%[1]s, m, n, ldd, lds int)")
	ldd, lds := t.stride("ldd"), t.stride("lds")
	ldd3, lds3 := GP64(), GP64()
	LEAQ(Mem{Base: ldd, Index: ldd, Scale: 2}, ldd3)
	LEAQ(Mem{Base: lds, Index: lds, Scale: 2}, lds3)
	rows := func(base, step, step3 reg.Register) [4]Mem {
		return [4]Mem{
			at(base),
			{Base: base, Index: step, Scale: 1},
			{Base: base, Index: step, Scale: 2},
			{Base: base, Index: step3, Scale: 1},
		}
	}
	inFours("m", func(i reg.Register) {
		band := copyOf(i)
		IMULQ(lds, band)
		ADDQ(slot("src"), band)
		inFours("n", func(j reg.Register) {
			src, dst := GP64(), copyOf(j)
			LEAQ(Mem{Base: band, Index: j, Scale: 8}, src)
			IMULQ(ldd, dst)
			ADDQ(slot("dst"), dst)
			LEAQ(Mem{Base: dst, Index: i, Scale: 8}, dst)
			t.transposeBlock(rows(src, lds, lds3), rows(dst, ldd, ldd3))
		})
	})
	t.end()
}

// transposeBlock emits the transpose of a 4×4 block of float64s, given the rows on each side.
func (t target) transposeBlock(from, to [4]Mem) {
	upper, lower, even, odd := t.vector(0), t.vector(1), t.vector(2), t.vector(3)
	for half := range 2 { // of the columns
		for i := 0; i < 4; i += t.lanes() {
			VMOVUPD(from[i].Offset(16*half), reg.X0)
			VMOVUPD(from[i+1].Offset(16*half), reg.X1)
			if t.lanes() == 4 {
				VINSERTF128(U8(1), from[2].Offset(16*half), upper, upper)
				VINSERTF128(U8(1), from[3].Offset(16*half), lower, lower)
			}
			VUNPCKLPD(lower, upper, even)
			VUNPCKHPD(lower, upper, odd)
			VMOVUPD(even, to[2*half].Offset(8*i))
			VMOVUPD(odd, to[2*half+1].Offset(8*i))
		}
	}
}

// inFours emits body for i = 0, 4, 8, … and lastly the named argument less 4.
func inFours(size string, body func(i reg.Register)) {
	top, i, last := newLabel("loop"), GP64(), argument(size)
	XORQ(i, i)
	SUBQ(U8(4), last)
	Label(string(top))
	CMPQ(i, last)
	CMOVQGT(last, i)
	body(i)
	ADDQ(U8(4), i)
	CMPQ(i, slot(size))
	JL(top)
}
