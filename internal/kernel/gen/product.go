package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tileRows gives the height of the register tile for each width in vectors:
// as many accumulators as leave room for a row of B and a broadcast of A.
var tileRows = map[instructionSet][]int{
	avx512: {12, 12, 8, 6},
	avx2:   {12, 6, 4},
	neon:   {12, 12, 8, 6},
}

// product emits C = alpha·(A·B + C if resume) + C if add, where scale says that
// alpha is not 1. A's elements are broadcast, so it may have
// any strides and is never packed: in a pass over a tensor, A is the tensor.
func product(t target) {
	t.begin("product", "func(c, a, b *%[1]s, m, n, k, ldc, rsa, csa, ldb, ahead, pace, drift int, "+
		"alpha %[1]s, resume, scale, add bool)")
	heights := tileRows[t.instructionSet]
	t.byWidth(len(heights), func(width int) {
		left, a, c := argument("m"), argument("a"), argument("c")
		for height := heights[width-1]; height > 0; height-- {
			inSteps(left, height, func() { productTile(t, height, width, a, c) })
		}
	})
}

// productTile emits one tile of C, and moves a and c on to the next.
func productTile(t target, height, width int, a, c reg.Register) {
	vectors, edge := t.bank(), t.overlap(width)
	vectors.unmasked = edge != nil
	sums := make([][]reg.Physical, height)
	for i := range sums {
		sums[i] = vectors.many(width)
		t.zero(sums[i]...)
	}
	rowOfB, scalar := vectors.many(width), vectors.one()
	// eachOfC visits the tile's vectors in C, from a register that it moves past them.
	eachOfC := func(c reg.Register, visit func(row Mem, j, width int, sum reg.Register)) {
		ldc := t.stride("ldc")
		for _, row := range sums {
			for j, sum := range row {
				visit(edge.place(at(c), j), j, width+edge.whole(), sum)
			}
			ADDQ(ldc, c)
		}
	}
	when("resume", func() { eachOfC(copyOf(c), t.load) })

	rs := t.stride("rsa")
	bases, rowOfA := t.rowsOfA(a, rs, height)

	b, ldb, cs, pace, fetch := argument("b"), t.stride("ldb"), t.stride("csa"), argument("pace"), argument("ahead")
	ADDQ(a, fetch)
	step := func() {
		last := width - 1
		t.loadWhole(at(b), rowOfB[:last])
		t.load(edge.place(at(b), last), last, width+edge.whole(), rowOfB[last])
		for offset := 0; offset < height*t.size; offset += 64 {
			PREFETCHT0(at(fetch).Offset(offset))
		}
		for i, row := range sums {
			t.mulAddElement(rowOfA(i), rowOfB, row, scalar)
		}
		for _, base := range bases {
			ADDQ(cs, base)
		}
		ADDQ(ldb, b)
		ADDQ(pace, fetch)
	}
	if t.isNEON() && height == tileRows[neon][width-1] { // on narrow vectors, the loop's own instructions count
		repeatInPairs("k", step)
	} else {
		repeat(argument("k"), step)
	}
	IMUL3Q(U32(height), rs, rs)
	ADDQ(rs, a)
	ADDQ(argument("drift"), slot("ahead"))

	when("scale", func() {
		t.broadcast(slot("alpha"), scalar)
		for _, sum := range slices.Concat(sums...) {
			t.mul(scalar, sum, sum)
		}
	})
	when("add", func() {
		eachOfC(copyOf(c), func(row Mem, j, width int, sum reg.Register) {
			t.apply(t.add, row, j, width, sum, sum, scalar)
		})
	})
	eachOfC(c, func(row Mem, j, width int, sum reg.Register) { t.store(sum, row, j, width) })
}

// rowsOfA returns the base registers through which a tile reads its rows of A, which lie
// rs bytes apart from a on, and the place of each row.
func (t target) rowsOfA(a, rs reg.Register, height int) (bases []reg.Register, row func(i int) Mem) {
	// A base reaches four rows, by rs, 2·rs and a register with 3·rs. arm64 cannot double an
	// index, so there it reaches three if that needs no more than three bases.
	reach, last := 4, GP64()
	if t.isNEON() && height <= 9 {
		reach = 3
	}
	LEAQ(at(rs).Idx(rs, uint8(reach-2)), last)
	bases = []reg.Register{copyOf(a)}
	for len(bases)*reach < height {
		next := GP64()
		LEAQ(at(bases[len(bases)-1]).Idx(last, 1), next)
		ADDQ(rs, next)
		bases = append(bases, next)
	}
	return bases, func(i int) Mem {
		base := at(bases[i/reach])
		switch i % reach {
		case 0:
			return base
		case reach - 1:
			return base.Idx(last, 1)
		}
		return base.Idx(rs, uint8(i%reach))
	}
}

// An overlap moves a row's last vector back so that it ends with the row, and
// covers part of the one before. That needs no mask, which in AVX2 takes a
// register and makes stores slow. A nil one leaves the vector in its place.
type overlap struct {
	last int
	// start is where the last vector begins in a row, and usual where it would begin, in bytes.
	start reg.Register
	usual int
}

func (t target) overlap(width int) *overlap {
	if t.hasMasks || width == 1 {
		return nil
	}
	start := t.stride("n")
	SUBQ(U32(t.bytes), start)
	return &overlap{width - 1, start, (width - 1) * t.bytes}
}

// place returns the row's address for its vector j.
func (o *overlap) place(row Mem, j int) Mem {
	if o == nil || j < o.last {
		return row
	}
	return row.Idx(o.start, 1).Offset(-o.usual)
}

// whole is what to add to a row's width so that none of its vectors is cut.
func (o *overlap) whole() int {
	if o == nil {
		return 0
	}
	return 1
}
