package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// floor mirrors kernel.Floor.
const floor = 1e-30

// A cell holds the registers of a loss's formula, which sets f and g from x, m, the
// parameter p and its reciprocal. It may overwrite m, a and b.
type cell struct {
	arithmetic
	x, m, f, g, p, perP, a, b reg.Physical
	spare                     []reg.Physical
}

// formulas are in the order of kernel.Family. An instruction's result comes last, and
// sub(a, b, c) and div(a, b, c) set c to b − a and b/a.
var formulas = []func(cell){
	cell.gaussian, cell.poisson, cell.poissonLog, cell.bernoulliOdds, cell.bernoulliLogit,
	cell.gamma, cell.rayleigh, cell.negativeBinomial, cell.beta, cell.huber,
}

// loss emits values[i] = weight·f and slopes[i] = weight·∂f/∂m at scale·x[i] and m[i].
func loss(t arithmetic) {
	t.begin("loss", "func(values, slopes, x, m *%[1]s, n, family int, p, scale, weight %[1]s, hasX bool)")
	v := t.bank()
	c := cell{t, v.one(), v.one(), v.one(), v.one(), v.one(), v.one(), v.one(), v.one(), v.many(4)}
	scale, weight := v.one(), v.one()
	t.broadcast(slot("p"), c.p)
	t.broadcast(slot("scale"), scale)
	t.broadcast(slot("weight"), weight)
	c.reciprocal(c.p, c.perP)
	t.zero(c.x)
	values, slopes, x, m := argument("values"), argument("slopes"), argument("x"), argument("m")
	for family, formula := range formulas {
		other := newLabel("other")
		CMPQ(slot("family"), U8(family))
		JNE(other)
		t.eachVector([]reg.Register{values, slopes, x, m}, func(width int) {
			when("hasX", func() { t.apply(t.mul, at(x), 0, width, scale, c.x, c.x) })
			t.load(at(m), 0, width, c.m)
			formula(c)
			t.mul(weight, c.f, c.f)
			t.mul(weight, c.g, c.g)
			t.store(c.f, at(values), 0, width)
			t.store(c.g, at(slopes), 0, width)
		})
		Label(string(other))
	}
	t.end()
}

func (c cell) reciprocal(of, to reg.Register) {
	c.move(c.constant(1), to)
	c.div(of, to, to)
}

// log sets y to the logarithm of u, which it overwrites, or to NaN unless u is positive.
func (c cell) log(u, y reg.Register) {
	// The logarithm subtracts y from the exponent, so a NaN there reaches the result.
	c.move(c.constant(0x1p52+float64(c.bias)), y)
	c.replace(y, c.constant(math.NaN()), u, notGreater, 0, c.spare[0])
	c.logarithm(u, y, c.spare)
}

// exp sets y to eᵘ, and overwrites u.
func (c cell) exp(u, y reg.Register) {
	limit := float64(c.bias+c.fraction+2) * math.Ln2
	c.move(c.constant(-limit), y)
	c.max(u, y, u)
	c.move(c.constant(limit), y)
	c.min(u, y, u)
	c.exponential(u, y, c.spare[0], limit)
}

func (c cell) gaussian() {
	c.sub(c.x, c.m, c.a)
	c.mul(c.a, c.a, c.f)
	c.add(c.a, c.a, c.g)
}

func (c cell) poisson() {
	c.move(c.m, c.f)
	c.move(c.constant(1), c.g)
	c.subtractLog(c.constant(1))
}

// subtractLog takes x·log(share·m) from f, and its derivative from g.
func (c cell) subtractLog(share Op) {
	when("hasX", func() {
		c.add(c.constant(floor), c.m, c.a)
		c.div(c.a, c.x, c.b)
		c.sub(c.b, c.g, c.g)
		c.mul(share, c.m, c.a)
		c.add(c.constant(floor), c.a, c.a)
		c.log(c.a, c.b)
		c.mulSub(c.x, c.b, c.f)
	})
}

func (c cell) poissonLog() {
	c.move(c.m, c.a)
	c.exp(c.a, c.f)
	c.sub(c.x, c.f, c.g)
	c.mulSub(c.x, c.m, c.f)
}

func (c cell) bernoulliOdds() {
	c.add(c.constant(1), c.m, c.a)
	c.reciprocal(c.a, c.g)
	c.log(c.a, c.f)
	c.subtractLog(c.constant(1))
}

func (c cell) bernoulliLogit() {
	VORPD(c.constant(math.Copysign(0, -1)), c.m, c.a)
	c.exp(c.a, c.g)
	c.add(c.constant(1), c.g, c.a)
	c.replace(c.g, c.constant(1), c.m, notLess, 0, c.b)
	c.div(c.a, c.g, c.g)
	c.sub(c.x, c.g, c.g)
	c.log(c.a, c.f)
	c.max(c.constant(0), c.m, c.a)
	c.mulSub(c.x, c.m, c.a)
	c.add(c.a, c.f, c.f)
}

// ratio sets f to log m, a to x/m and b to 1/m.
func (c cell) ratio() {
	c.add(c.constant(floor), c.m, c.m)
	c.reciprocal(c.m, c.b)
	c.mul(c.x, c.b, c.a)
	c.log(c.m, c.f)
}

func (c cell) gamma() {
	c.ratio()
	c.add(c.a, c.f, c.f)
	c.move(c.b, c.g)
	c.mulSub(c.a, c.b, c.g)
}

func (c cell) rayleigh() {
	c.ratio()
	c.mul(c.a, c.a, c.a)
	c.add(c.f, c.f, c.f)
	c.mulAdd(c.constant(math.Pi/4), c.a, c.f)
	c.move(c.constant(2), c.g)
	c.mulSub(c.constant(math.Pi/2), c.a, c.g)
	c.mul(c.b, c.g, c.g)
}

func (c cell) negativeBinomial() {
	c.add(c.p, c.x, c.b)
	c.add(c.p, c.m, c.g)
	c.div(c.g, c.b, c.g)
	c.move(c.constant(1), c.a)
	c.mulAdd(c.perP, c.m, c.a)
	c.log(c.a, c.f)
	c.mul(c.b, c.f, c.f)
	c.subtractLog(c.perP)
}

func (c cell) beta() {
	c.add(c.constant(floor), c.m, c.m)
	c.move(c.m, c.a)
	c.log(c.a, c.b)
	c.sub(c.constant(2), c.p, c.a)
	c.mul(c.a, c.b, c.b)
	c.exp(c.b, c.a) // m^(β−2)
	c.sub(c.x, c.m, c.g)
	c.mul(c.a, c.g, c.g)
	c.sub(c.constant(1), c.p, c.b)
	c.div(c.b, c.x, c.b)
	c.mul(c.perP, c.m, c.f)
	c.sub(c.b, c.f, c.f)
	c.mul(c.m, c.a, c.a)
	c.mul(c.a, c.f, c.f)
}

func (c cell) huber() {
	c.sub(c.x, c.m, c.a)
	c.mul(c.constant(-1), c.p, c.b)
	c.max(c.a, c.b, c.b)
	c.min(c.b, c.p, c.b)
	c.add(c.b, c.b, c.g)
	c.add(c.a, c.a, c.f)
	c.sub(c.b, c.f, c.f)
	c.mul(c.b, c.f, c.f)
}
