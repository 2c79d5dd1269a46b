package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// contract emits out[i] (+)= Σₜ p[i,t] ∘ w[t], where each term is a row.
func contract(t target) {
	t.begin("contract", "func(out, p, w *%[1]s, m, n, terms, ldout, rowStep, termStep, ldw int, add bool)")
	t.byWidth(t.panelVectors, func(width int) {
		vectors := t.bank()
		sums, weight, scratch := vectors.many(width), vectors.one(), vectors.one()
		out, row := argument("out"), argument("p")
		ldout, rowStep, termStep, ldw := t.stride("ldout"), t.stride("rowStep"), t.stride("termStep"), t.stride("ldw")
		repeat(argument("m"), func() {
			t.zero(sums...)
			p, w := copyOf(row), argument("w")
			repeat(argument("terms"), func() {
				for j, sum := range sums {
					t.load(at(w), j, width, weight)
					t.apply(t.mulAdd, at(p), j, width, weight, sum, scratch)
				}
				ADDQ(termStep, p)
				ADDQ(ldw, w)
			})
			when("add", func() {
				for j, sum := range sums {
					t.apply(t.add, at(out), j, width, sum, sum, scratch)
				}
			})
			for j, sum := range sums {
				t.store(sum, at(out), j, width)
			}
			ADDQ(rowStep, row)
			ADDQ(ldout, out)
		})
	})
}

// sumSquares emits Σ (scale·x[i])².
func sumSquares(t target) {
	t.begin("sumSquares", "func(x *%[1]s, n int, scale %[1]s) %[1]s")
	vectors := t.bank()
	sums, scale, term := vectors.many(8), vectors.one(), vectors.one()
	t.zero(sums...)
	t.broadcast(slot("scale"), scale)
	x, left := argument("x"), argument("n")
	t.setEdge(left)
	DECQ(left) // leaves the last vector, whole or not, to the masked load
	for _, unroll := range []int{len(sums), 1} {
		inSteps(left, unroll*t.lanes(), func() {
			for j, sum := range sums[:unroll] {
				t.mul(at(x).Offset(j*t.bytes), scale, term)
				t.mulAdd(term, term, sum)
			}
			ADDQ(U32(unroll*t.bytes), x)
		})
	}
	t.load(at(x), 0, 1, term)
	t.mul(term, scale, term)
	t.mulAdd(term, term, sums[0])
	t.total(sums)
	t.end()
}
