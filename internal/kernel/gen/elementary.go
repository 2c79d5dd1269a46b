package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// ln2 returns log 2 in two parts. The first is so short that its product with
// any exponent is exact.
func (t arithmetic) ln2() (high, low Mem) {
	const short, long = 355.0 / 512, 2977044471.0 / (1 << 32)
	if t.size == 4 {
		return t.constant(short), t.constant(math.Ln2 - short)
	}
	return t.constant(long), t.constant(math.Ln2 - long)
}

// exponential sets y to eˣ = 2ⁿ·eʳ, where n is the whole number nearest to
// x/log 2. It overwrites x and n. The caller keeps |x| within limit, such that
// half of n is the exponent of a normal number.
func (t arithmetic) exponential(x, y, n reg.Register, limit float64) {
	// Adding shifter rounds to a whole number, which then fills the lowest bits.
	shifter := math.Ldexp(1.5, t.fraction)
	t.move(t.constant(shifter), n)
	t.mulAdd(t.constant(math.Log2E), x, n)
	t.sub(t.constant(shifter), n, n)
	high, low := t.ln2()
	t.mulSub(high, n, x)
	t.mulSub(low, n, x)

	// Taylor's series, until the terms at |r| = ½·log 2 are under 1/16 ulp.
	var series []float64
	for c, i := 1.0, 0.0; c*math.Pow(math.Ln2/2, i) > math.Ldexp(1, -t.fraction-4); i++ {
		series, c = append(series, c), c/(i+1)
	}
	t.polynomial(series, x, y)

	if t.hasMasks {
		t.scale(n, y, y)
		return
	}
	biased := t.constant(shifter + float64(t.bias))
	if limit < float64(t.bias-1)*math.Ln2 { // 2ⁿ is a normal number
		t.add(biased, n, n)
		t.shiftLeft(U8(t.fraction), n, n)
		t.mul(n, y, y)
		return
	}
	// Scale in two halves, so that only the second overflows or underflows.
	t.move(biased, x)
	t.mulAdd(t.constant(0.5), n, x)
	t.sub(x, n, n)
	t.add(t.constant(2*(shifter+float64(t.bias))), n, n)
	for _, half := range []reg.Register{x, n} {
		t.shiftLeft(U8(t.fraction), half, half)
		t.mul(half, y, y)
	}
}

// exp emits dst[i] = exp(src[i]).
func exp(t arithmetic) {
	t.begin("exp", "func(dst, src *%[1]s, n int)")
	v := t.bank()
	x, y, n, lowest, highest := v.one(), v.one(), v.one(), v.one(), v.one()
	limit := float64(t.bias+t.fraction+2) * math.Ln2 // beyond it, eˣ rounds to 0 or ∞
	t.move(t.constant(-limit), lowest)
	t.move(t.constant(limit), highest)
	dst, src := argument("dst"), argument("src")
	t.eachVector([]reg.Register{dst, src}, func(width int) {
		t.load(at(src), 0, width, x)
		t.max(x, lowest, x) // in this order, a NaN in x is kept
		t.min(x, highest, x)
		t.exponential(x, y, n, limit)
		t.store(y, at(dst), 0, width)
	})
}

// splitExponent writes a positive normal float64 f as 2ᵏ times a number within a factor √2
// of 1, and leaves that in f. The operand one holds 2⁵² plus the exponent that stands for 2⁰.
func (t arithmetic) splitExponent(f, k reg.Register, one Op) {
	root := math.Float64bits(math.Sqrt2 / 2)
	VPADDQ(pattern(math.Float64bits(1)-root), f, f) // carries into the exponent from √2 up
	VPSRLQ(U8(t.fraction), f, k)
	VORPD(t.constant(0x1p52), k, k)
	t.sub(one, k, k)
	VANDPD(pattern(1<<t.fraction-1), f, f)
	VPADDQ(pattern(root), f, f)
}

// atanhSeries returns the coefficients of (2·atanh s)/s, in powers of s². Where s² < 0.03,
// further terms are under 2⁻⁶⁰.
func atanhSeries() []float64 {
	series := make([]float64, 11)
	for i := range series {
		series[i] = 2 / float64(2*i+1)
	}
	return series
}

// logarithm sets y to log f for a positive normal float64, overwriting f and four
// scratch vectors. On entry y holds 2⁵² plus the exponent that stands for 2⁰. With
// the argument 2ᵏ·(1+f), 1+f within a factor √2 of 1, and s = f/(2+f):
//
//	log(1+f) = 2·atanh s = f − f²/2 + s·(f²/2 + Σᵢ 2s²ⁱ/(2i+1)),
//
// where the exact f dominates (Muller, Elementary Functions, chapter 11).
func (t arithmetic) logarithm(f, y reg.Register, spare []reg.Physical) {
	k, s, square, scratch := spare[0], spare[1], spare[2], spare[3]
	high, low := t.ln2()
	t.splitExponent(f, k, y)
	t.sub(t.constant(1), f, f)

	t.add(t.constant(2), f, s)
	t.div(s, f, s)
	t.mul(s, s, scratch)
	t.polynomial(atanhSeries()[1:], scratch, y)
	t.mul(t.constant(0.5), f, square)
	t.mul(f, square, square)
	t.horner(square, scratch, y)
	t.mul(low, k, scratch)
	t.horner(scratch, s, y)
	t.sub(square, y, y)
	t.add(f, y, y)
	t.mulAdd(high, k, y)
}

// log emits dst[i] = log(src[i]) for float64.
func log(t arithmetic) {
	t.begin("log", "func(dst, src *%[1]s, n int)")
	v := t.bank()
	x, f, y, spare := v.one(), v.one(), v.one(), v.many(4)
	scratch := spare[0]
	const smallestNormal, lift = 0x1p-1022, 54
	dst, src := argument("dst"), argument("src")
	t.eachVector([]reg.Register{dst, src}, func(width int) {
		t.load(at(src), 0, width, x)
		t.move(t.constant(1), f)
		t.replace(f, t.constant(1<<lift), x, less, smallestNormal, scratch)
		t.mul(x, f, f)
		t.move(t.constant(0x1p52+float64(t.bias)), y)
		t.replace(y, t.constant(0x1p52+float64(t.bias+lift)), x, less, smallestNormal, scratch)
		t.logarithm(f, y, spare)
		t.replace(y, t.constant(math.NaN()), x, notGreater, 0, scratch)
		t.replace(y, t.constant(math.Inf(-1)), x, equal, 0, scratch)
		t.replace(y, x, x, notLess, math.Inf(1), scratch)
		t.store(y, at(dst), 0, width)
	})
}
