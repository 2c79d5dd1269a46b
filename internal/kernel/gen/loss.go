package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// quotient emits dst[i] = scale·x[i]/(m[i] + floor).
func quotient(t arithmetic) {
	t.begin("quotient", "func(dst, x, m *%[1]s, n int, scale, floor %[1]s)")
	v := t.bank()
	top, bottom, scale, floor := v.one(), v.one(), v.one(), v.one()
	t.broadcast(slot("scale"), scale)
	t.broadcast(slot("floor"), floor)
	dst, x, m := argument("dst"), argument("x"), argument("m")
	t.eachVector([]reg.Register{dst, x, m}, func(width int) {
		t.load(at(x), 0, width, top)
		t.load(at(m), 0, width, bottom)
		t.mul(scale, top, top)
		t.add(floor, bottom, bottom)
		t.div(bottom, top, top)
		t.store(top, at(dst), 0, width)
	})
}

// sumLogs emits Σ x[i]·log(m[i] + floor), where log(2ᵏ·f) = k·log 2 + 2·atanh s and
// s = (f−1)/(f+1). A sum needs no logarithm that is right to the last bit. Each is a long
// chain of steps, so several vectors take each step together.
func sumLogs(t arithmetic) {
	const together = 4
	t.begin("sumLogs", "func(x, m *%[1]s, n int, floor %[1]s) %[1]s")
	v := t.bank()
	sums, floor := v.many(2), v.one()
	ofFractions, ofExponents := sums[0], sums[1]
	ratios, squares, polynomials := v.many(together), v.many(together), v.many(together)
	t.zero(sums...)
	t.broadcast(slot("floor"), floor)
	x, m, left := argument("x"), argument("m"), argument("n")
	terms := func(count, width int) {
		for j, s := range ratios[:count] {
			scratch, weight := squares[j], polynomials[j]
			t.load(at(m), j, width, s)
			t.load(at(x), j, width, weight)
			t.add(floor, s, s)
			t.splitExponent(s, scratch, t.constant(0x1p52+float64(t.bias)))
			t.mulAdd(weight, scratch, ofExponents)
			t.add(t.constant(1), s, scratch)
			t.sub(t.constant(1), s, s)
			t.div(scratch, s, s)
			t.mul(s, s, squares[j])
			t.mul(weight, s, s)
		}
		t.polynomials(atanhSeries()[:10], squares[:count], polynomials) // the next term is under 2⁻⁵⁵
		for j, s := range ratios[:count] {
			t.mulAdd(s, polynomials[j], ofFractions)
		}
	}
	t.setEdge(left)
	DECQ(left) // leaves the last vector, whole or not, to the masked loads
	for _, count := range []int{together, 1} {
		inSteps(left, count*t.lanes(), func() {
			terms(count, count+1)
			ADDQ(U32(count*t.bytes), x)
			ADDQ(U32(count*t.bytes), m)
		})
	}
	terms(1, 1)
	t.mul(t.constant(math.Ln2), ofExponents, ofExponents)
	t.total(sums)
	t.end()
}

// eachRun emits body for each of m runs, with the run's row of a matrix, and a
// function that emits a loop over the run's rows of z.
func (t target) eachRun(matrix, scalars string, body func(row Mem, entries func(func(z, scalar Mem)))) {
	z, scalar, run, ld := argument("z"), argument(scalars), argument("runs"), t.stride("ld")
	repeat(argument("m"), func() {
		row := GP64()
		MOVL(at(run), row.As32())
		IMULQ(ld, row)
		ADDQ(slot(matrix), row)
		body(at(row), func(use func(z, scalar Mem)) {
			count := GP64()
			MOVL(at(run).Offset(runCount), count.As32())
			repeat(count, func() {
				use(at(z), at(scalar))
				ADDQ(ld, z)
				ADDQ(U8(t.size), scalar)
			})
		})
		ADDQ(U8(runSize), run)
	})
}

// dots emits out[e] (+)= z[e]·a[row] for each entry e of each run.
func dots(t target) {
	t.begin("dots", "func(out, z, a *%[1]s, runs *"+runType+", m, n, ld int, add bool)")
	t.byWidth(t.panelVectors, func(width int) {
		v := t.bank()
		sum, term, a := v.one(), v.one(), v.many(width)
		t.eachRun("a", "out", func(row Mem, entries func(func(z, out Mem))) {
			for j := range a {
				t.load(row, j, width, a[j])
			}
			entries(func(z, out Mem) {
				t.zero(sum)
				for j := range a {
					t.load(z, j, width, term)
					t.mulAdd(term, a[j], sum)
				}
				low := t.sumLanes(sum, term)
				when("add", func() { VADDSD(out, low, low) })
				VMOVSD(low, out)
			})
		})
	})
}

// combine emits out[row] += Σ y[e]·z[e] over the entries e of each run.
func combine(t target) {
	t.begin("combine", "func(out, z, y *%[1]s, runs *"+runType+", m, n, ld int)")
	t.byWidth(t.panelVectors, func(width int) {
		v := t.bank()
		sums, weight, scratch := v.many(width), v.one(), v.one()
		t.eachRun("out", "y", func(row Mem, entries func(func(z, y Mem))) {
			for j, sum := range sums {
				t.load(row, j, width, sum)
			}
			entries(func(z, y Mem) {
				t.broadcast(y, weight)
				for j, sum := range sums {
					t.apply(t.mulAdd, z, j, width, weight, sum, scratch)
				}
			})
			for j, sum := range sums {
				t.store(sum, row, j, width)
			}
		})
	})
}
