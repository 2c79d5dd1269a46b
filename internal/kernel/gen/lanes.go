package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// descentLanes is the number of row problems that descend solves side by side.
const descentLanes = 32

// The offsets of the fields of kernel.Coordinate, and its size.
const scaleField, lowField, highField, weightField, coordinateSize = 0, 8, 16, 24, 32

// descend emits out[r] = shrink(scale·b[r] + Σₛ h[r,s]·a[s]), a row problem in
// each lane. It returns the weighted squared change.
func descend(t target) {
	t.begin(
		"descend", "func(out, a, b, h *%[1]s, coordinates *struct{ Scale, Low, High, Weight float64 }, rank int) %[1]s",
	)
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

// elementwise emits first = body(vectors), where the vectors come from the named
// arrays of n elements and first is the array that the routine writes.
func (t target) elementwise(vectors *bank, first string, names []string, body func(v []reg.Physical) reg.Physical) {
	arrays, loaded := []reg.Register{argument(first)}, vectors.many(len(names))
	for _, name := range names {
		arrays = append(arrays, argument(name))
	}
	t.eachVector(arrays, func(width int) {
		for k, v := range loaded {
			t.load(at(arrays[k+1]), 0, width, v)
		}
		t.store(body(loaded), at(arrays[0]), 0, width)
	})
}

// extrapolate emits out = max(floor, x + beta·(x − old)).
func extrapolate(t target) {
	t.begin("extrapolate", "func(out, x, old *%[1]s, n int, beta, floor %[1]s)")
	vectors := t.bank()
	beta, floor := vectors.one(), vectors.one()
	t.broadcast(slot("beta"), beta)
	t.broadcast(slot("floor"), floor)
	t.elementwise(vectors, "out", []string{"x", "old"}, func(v []reg.Physical) reg.Physical {
		x, move := v[0], v[1]
		t.sub(move, x, move)
		t.mulAdd(move, beta, x)
		t.max(floor, x, x)
		return x
	})
}

// lift emits out = max(a, share·|direction|).
func lift(t target) {
	t.begin("lift", "func(out, a, direction *%[1]s, n int, share %[1]s)")
	vectors := t.bank()
	share := vectors.one()
	t.broadcast(slot("share"), share)
	t.elementwise(vectors, "out", []string{"a", "direction"}, func(v []reg.Physical) reg.Physical {
		a, direction := v[0], v[1]
		VANDPD(pattern(1<<63-1), direction, direction)
		t.mul(share, direction, direction)
		t.max(direction, a, a)
		return a
	})
}

// rescale emits a = max(0, a + direction·lifted/denominator), taking 0/0 as 0.
func rescale(t arithmetic) {
	t.begin("rescale", "func(a, direction, lifted, denominator *%[1]s, n int)")
	arrays := []string{"a", "direction", "lifted", "denominator"}
	t.elementwise(t.bank(), "a", arrays, func(v []reg.Physical) reg.Physical {
		a, direction, ratio, denominator := v[0], v[1], v[2], v[3]
		t.max(t.constant(0x1p-1022), denominator, denominator)
		t.div(denominator, ratio, ratio)
		t.mulAdd(direction, ratio, a)
		t.max(t.constant(0), a, a)
		return a
	})
}
