package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// descentLanes is the number of row problems that descend solves side by side.
const descentLanes = 32

// The offsets of the fields of kernel.Coordinate, and its size.
const scaleField, lowField, highField, weightField, coordinateSize = 0, 8, 16, 24, 32

// descend emits out[r] = shrink(scale·b[r] + Σₛ h[r,s]·a[s]), a row problem in
// each lane. It returns the weighted squared change.
func descend(t target) {
	t.begin("descend", "func(out, a, b, h *%[1]s, coordinates *struct{ Scale, Low, High, Weight float64 }, rank int) %[1]s")
	vectors := t.bank()
	sums, changes := vectors.many(descentLanes/t.lanes()), vectors.many(2)
	scalar, low, high, part, step := vectors.one(), vectors.one(), vectors.one(), vectors.one(), vectors.one()
	t.zero(changes...)
	rowBytes := U32(descentLanes * t.size)
	out, a, b, h, c := argument("out"), argument("a"), argument("b"), argument("h"), argument("coordinates")
	repeat(argument("rank"), func() {
		t.broadcast(at(c).Offset(scaleField), scalar)
		for j, sum := range sums {
			t.mul(at(b).Offset(j*t.bytes), scalar, sum)
		}
		other := argument("a")
		repeat(argument("rank"), func() {
			t.broadcast(at(h), scalar)
			for j, sum := range sums {
				t.mulAdd(at(other).Offset(j*t.bytes), scalar, sum)
			}
			ADDQ(U8(t.size), h)
			ADDQ(rowBytes, other)
		})
		t.broadcast(at(c).Offset(lowField), low)
		t.broadcast(at(c).Offset(highField), high)
		t.broadcast(at(c).Offset(weightField), scalar)
		for j, sum := range sums {
			t.max(low, sum, part)
			VMINPD(high, part, part)
			t.sub(part, sum, sum)
			t.sub(at(a).Offset(j*t.bytes), sum, step)
			t.move(sum, at(out).Offset(j*t.bytes))
			t.mul(scalar, step, part)
			t.mulAdd(part, step, changes[j%2])
		}
		ADDQ(rowBytes, out)
		ADDQ(rowBytes, a)
		ADDQ(rowBytes, b)
		ADDQ(U8(coordinateSize), c)
	})
	t.total(changes)
	t.end()
}
