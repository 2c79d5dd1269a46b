package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

// leastExponent mirrors kernel.LeastExponent.
const leastExponent = -30

// eachRow emits body for each of the m rows of x, which lie ld apart.
func (t target) eachRow(body func(row reg.Register)) {
	row, ld := argument("x"), t.stride("ld")
	repeat(argument("m"), func() {
		body(row)
		ADDQ(ld, row)
	})
}

// expColumns emits peak[j] = max(peak[j], maxᵢ x[i,j]), then
// x[i,j] = exp(x[i,j] − peak[j]) and sum[j] = Σᵢ x[i,j].
func expColumns(t arithmetic) {
	t.begin("expColumns", "func(x, peak, sum *%[1]s, m, n, ld int)")
	t.byWidth(t.panelVectors, func(width int) {
		v := t.bank()
		peaks, sums, x, y, n := v.many(width), v.many(width), v.one(), v.one(), v.one()
		earlier := argument("peak")
		for j, peak := range peaks {
			t.load(at(earlier), j, width, peak)
		}
		t.eachRow(func(row reg.Register) {
			for j, peak := range peaks {
				t.apply(t.max, at(row), j, width, peak, peak, x)
			}
		})
		t.zero(sums...)
		t.eachRow(func(row reg.Register) {
			for j, sum := range sums {
				t.load(at(row), j, width, x)
				t.sub(peaks[j], x, x)
				t.max(t.constant(leastExponent), x, x)
				t.exponential(x, y, n, -leastExponent)
				t.add(y, sum, sum)
				t.store(y, at(row), j, width)
			}
		})
		peak, sum := argument("peak"), argument("sum")
		for j := range width {
			t.store(peaks[j], at(peak), j, width)
			t.store(sums[j], at(sum), j, width)
		}
	})
}

// scaleColumns emits dst[i,j] = x[i,j]·scale[j].
func scaleColumns(t target) {
	t.begin("scaleColumns", "func(dst, x, scale *%[1]s, m, n, ld int)")
	t.byWidth(t.panelVectors, func(width int) {
		v := t.bank()
		scales, x := v.many(width), v.one()
		scale, dst, ld := argument("scale"), argument("dst"), t.stride("ld")
		for j, s := range scales {
			t.load(at(scale), j, width, s)
		}
		t.eachRow(func(row reg.Register) {
			for j, s := range scales {
				t.apply(t.mul, at(row), j, width, s, x, x)
				t.store(x, at(dst), j, width)
			}
			ADDQ(ld, dst)
		})
	})
}

// adagrad emits h += g², x −= step·g/√h.
func adagrad(t arithmetic) {
	t.begin("adagrad", "func(x, h, grad *%[1]s, n int, step %[1]s)")
	v := t.bank()
	value, history, gradient, step := v.one(), v.one(), v.one(), v.one()
	t.broadcast(slot("step"), step)
	x, h, g := argument("x"), argument("h"), argument("grad")
	t.eachVector([]reg.Register{x, h, g}, func(width int) {
		t.load(at(g), 0, width, gradient)
		t.load(at(h), 0, width, history)
		t.mulAdd(gradient, gradient, history)
		t.store(history, at(h), 0, width)
		t.sqrt(history, history)
		t.div(history, gradient, gradient)
		t.load(at(x), 0, width, value)
		t.mulSub(gradient, step, value)
		t.store(value, at(x), 0, width)
	})
}
