package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An arithmetic is a target with what elementary functions need besides: the
// layout of its numbers, and more instructions.
type arithmetic struct {
	target
	fraction, bias        int // bits after the point, and the exponent of 1
	min, div, sqrt, scale func(...Op)
	horner, mulSub        func(...Op) // d = d·b + a, and d −= a·b
	shiftLeft             func(...Op)
}

func (t target) arithmetic() arithmetic {
	if t.size == 8 {
		return arithmetic{t, 52, 1023, VMINPD, VDIVPD, VSQRTPD, VSCALEFPD, VFMADD213PD, VFNMADD231PD, VPSLLQ}
	}
	return arithmetic{t, 23, 127, VMINPS, VDIVPS, VSQRTPS, VSCALEFPS, VFMADD213PS, VFNMADD231PS, VPSLLD}
}

var constants = map[uint64]Mem{}

// pattern returns a vector in memory that repeats 64 bits.
func pattern(bits uint64) Mem {
	if _, ok := constants[bits]; !ok {
		constants[bits] = GLOBL(fmt.Sprintf("constant%d", len(constants)), RODATA|NOPTR)
		for offset := 0; offset < avx512.bytes; offset += 8 {
			DATA(offset, U64(bits))
		}
	}
	return constants[bits]
}

// constant returns a vector in memory with v in every lane.
func (t target) constant(v float64) Mem {
	if t.size == 8 {
		return pattern(math.Float64bits(v))
	}
	return pattern(uint64(math.Float32bits(float32(v))) * (1<<32 + 1))
}

// polynomial sets dst to Σ coefficients[i]·xⁱ.
func (t arithmetic) polynomial(coefficients []float64, x, dst reg.Register) {
	t.polynomials(coefficients, []reg.Physical{x.(reg.Physical)}, []reg.Physical{dst.(reg.Physical)})
}

// polynomials is polynomial for several vectors, whose steps alternate.
func (t arithmetic) polynomials(coefficients []float64, x, dst []reg.Physical) {
	last := len(coefficients) - 1
	for j := range x {
		t.move(t.constant(coefficients[last]), dst[j])
	}
	for i := last - 1; i >= 0; i-- {
		for j := range x {
			t.horner(t.constant(coefficients[i]), x[j], dst[j])
		}
	}
}

// Predicates of VCMPPD.
const (
	equal      = 0x00
	less       = 0x11
	notLess    = 0x15 // or unordered
	notGreater = 0x1a // or unordered
)

// replace copies value to the float64 lanes of dst in which x compares so with
// bound. It overwrites scratch.
func (t target) replace(dst, value, x Op, predicate uint8, bound float64, scratch Op) {
	if t.hasMasks {
		VCMPPD(U8(predicate), t.constant(bound), x, reg.K2)
		t.move(value, reg.K2, dst)
		return
	}
	VCMPPD(U8(predicate), t.constant(bound), x, scratch)
	VBLENDVPD(scratch, value, dst, dst)
}

// eachVector emits body for each vector of arrays of n > 0 elements, and ends
// the routine. Body passes width to load and store, with vector 0.
func (t target) eachVector(arrays []reg.Register, body func(width int)) {
	left := argument("n")
	t.setEdge(left)
	DECQ(left) // leaves the last vector, whole or not, to the masks
	inSteps(left, t.lanes(), func() {
		body(2)
		for _, array := range arrays {
			ADDQ(U8(t.bytes), array)
		}
	})
	body(1)
	t.end()
}
