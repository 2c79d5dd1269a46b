package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// widen emits dst[i] = float64(src[i]), for whole vectors of dst.
func widen(t target) {
	t.begin("widen", "func(dst *%[1]s, src *float32, n int)")
	wide := t.bank().one()
	t.eachConversion("dst", "src", func(dst, src Mem) {
		VCVTPS2PD(src, wide)
		t.move(wide, dst)
	})
}

// narrow emits dst[i] = float32((scale·src[i] + offset) − offset), for whole vectors of src.
func narrow(t target) {
	t.begin("narrow", "func(dst *float32, src *%[1]s, n int, scale, offset %[1]s)")
	vectors := t.bank()
	wide, scale, offset := vectors.one(), vectors.one(), vectors.one()
	t.broadcast(slot("scale"), scale)
	t.broadcast(slot("offset"), offset)
	t.eachConversion("src", "dst", func(src, dst Mem) {
		t.move(offset, wide)
		t.mulAdd(src, scale, wide)
		t.sub(offset, wide, wide)
		t.storeNarrowed(wide, dst)
	})
}

// storeNarrowed writes a vector of float64s as float32s, and overwrites it.
func (t target) storeNarrowed(wide reg.Physical, to Mem) {
	switch t.instructionSet {
	case avx512:
		VCVTPD2PS(wide, reg.Y0)
		VMOVUPS(reg.Y0, to)
	case avx2:
		VCVTPD2PSY(wide, reg.X0)
		VMOVUPS(reg.X0, to)
	default:
		VCVTPD2PSX(wide, reg.X0)
		VMOVSD(reg.X0, to)
	}
}

// eachConversion emits body for each vector of the argument that holds n float64s, and
// the same elements of the one that holds float32s. It ends the routine.
func (t target) eachConversion(wideName, narrowName string, body func(wide, narrow Mem)) {
	wide, narrow, left := argument(wideName), argument(narrowName), argument("n")
	for _, unroll := range []int{4, 1} {
		inSteps(left, unroll*t.lanes(), func() {
			for j := range unroll {
				body(at(wide).Offset(j*t.bytes), at(narrow).Offset(j*t.bytes/2))
			}
			ADDQ(U32(unroll*t.bytes), wide)
			ADDQ(U32(unroll*t.bytes/2), narrow)
		})
	}
	t.end()
}
