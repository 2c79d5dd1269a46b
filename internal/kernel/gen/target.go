package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/polyad-go/polyad/internal/kernel/gen/arm64"
)

// An instructionSet is a family of vector registers.
type instructionSet struct {
	name      string
	bytes     int // in a vector
	registers int
	spec      reg.Spec
	hasMasks  bool
	// How many vectors of a row the row-wise kernels hold at once, and how many
	// one reading of a sparse tensor's records serves.
	panelVectors, recordVectors int
}

var (
	avx512 = instructionSet{"AVX512", 64, 32, reg.S512, true, 4, 8}
	avx2   = instructionSet{"AVX2", 32, 16, reg.S256, false, 4, 8}
	neon   = instructionSet{"NEON", 16, 32, reg.S128, false, 8, 16}
)

// An element is a floating-point type with its instructions.
type element struct {
	goType, suffix                               string
	size                                         int
	move, moveZeroing, moveScalar, broadcastWide func(...Op)
	add, sub, mul, max, mulAdd, mulAddBcst       func(...Op)
	maskMove                                     func(a, b, c Op)
}

var (
	float64s = element{
		goType: "float64", suffix: "PD", size: 8, moveScalar: VMOVSD,
		move: VMOVUPD, moveZeroing: three(VMOVUPD_Z), broadcastWide: VBROADCASTSD, maskMove: VMASKMOVPD,
		add: VADDPD, sub: VSUBPD, mul: VMULPD, max: VMAXPD, mulAdd: VFMADD231PD, mulAddBcst: VFMADD231PD_BCST,
	}
	float32s = element{
		goType: "float32", suffix: "PS", size: 4, moveScalar: VMOVSS,
		move: VMOVUPS, moveZeroing: three(VMOVUPS_Z), broadcastWide: VBROADCASTSS, maskMove: VMASKMOVPS,
		add: VADDPS, sub: VSUBPS, mul: VMULPS, max: VMAXPS, mulAdd: VFMADD231PS, mulAddBcst: VFMADD231PS_BCST,
	}
)

func three(instruction func(a, b, c Op)) func(...Op) {
	return func(ops ...Op) { instruction(ops[0], ops[1], ops[2]) }
}

// A target is what one routine is emitted for.
type target struct {
	instructionSet
	element
}

func (t target) lanes() int { return t.bytes / t.size }

// begin opens a routine. In its signature, %[1]s stands for the element type.
func (t target) begin(name, signature string) {
	TEXT(fmt.Sprintf("%s%d%s", name, 8*t.size, t.name), NOSPLIT, fmt.Sprintf(signature, t.goType))
	Pragma("noescape")
}

func (t target) end() {
	VZEROUPPER()
	RET()
}

func (t target) vector(i int) reg.Physical {
	return reg.LookupPhysical(reg.KindVector, reg.Index(i), t.spec)
}

// A bank hands out vector registers. They are physical ones because avo's
// allocator would give AVX2 code the registers that only AVX-512 has.
type bank struct {
	target
	used     int
	unmasked bool // so the register of AVX2's edge mask is free
}

// bank returns all vector registers but the last, which holds AVX2's edge mask, and
// is the scratch register of NEON's translation.
func (t target) bank() *bank { return &bank{target: t} }

func (b *bank) one() reg.Physical { return b.many(1)[0] }

func (b *bank) many(n int) []reg.Physical {
	vectors := make([]reg.Physical, n)
	for i := range vectors {
		vectors[i] = b.vector(b.used)
		b.used++
	}
	if b.used > b.registers || b.used == b.registers && !b.hasMasks && !b.unmasked {
		panic("out of vector registers")
	}
	return vectors
}

func (t target) zero(vectors ...reg.Physical) {
	for _, v := range vectors {
		VXORPD(v, v, v)
	}
}

// broadcast sets every lane of dst to an element in memory.
func (t target) broadcast(from Mem, dst reg.Register) {
	if t.lanes() == 2 {
		VMOVDDUP(from, dst)
		return
	}
	t.broadcastWide(from, dst)
}

// mulAddElement adds an element in memory times each vector to its sum. It overwrites scratch.
func (t target) mulAddElement(from Mem, vectors, sums []reg.Physical, scratch reg.Register) {
	switch {
	case t.isNEON(): // whose broadcast would take a slot of the multipliers
		t.moveScalar(from, scratch)
		for j, sum := range sums {
			t.pseudo(arm64.MulAddLowest, vectors[j], scratch, sum)
		}
	case t.hasMasks && len(sums) == 1:
		t.mulAddBcst(from, vectors[0], sums[0])
	default:
		t.broadcast(from, scratch)
		for j, sum := range sums {
			t.mulAdd(vectors[j], scratch, sum)
		}
	}
}

// laneMasks is 32 bytes of ones and 32 of zeros: AVX2's masks are windows on it.
var laneMasks Mem

func defineLaneMasks() {
	laneMasks = GLOBL("laneMasks", RODATA|NOPTR)
	for i := range 8 {
		DATA(8*i, I64(int64(i/4-1)))
	}
}

// setEdge makes the edge mask select the lanes that n elements fill in their
// last vector.
func (t target) setEdge(n reg.Register) {
	if t.isNEON() {
		t.pseudo(arm64.SetEdge, n)
		return
	}
	filled := GP64()
	LEAQ(Mem{Base: n, Disp: -1}, filled)
	ANDQ(U32(t.lanes()-1), filled)
	INCQ(filled)
	if t.hasMasks {
		bits := GP64()
		MOVQ(I32(-1), bits)
		BZHIQ(filled, bits, bits)
		KMOVW(bits.As32(), reg.K1)
		return
	}
	table := GP64()
	LEAQ(laneMasks, table)
	NEGQ(filled)
	VMOVDQU(Mem{Base: table, Index: filled, Scale: uint8(t.size), Disp: 32}, reg.Y15)
}

// load reads vector j of a row of width vectors. The last is cut at the edge.
func (t target) load(row Mem, j, width int, dst reg.Register) {
	from := row.Offset(j * t.bytes)
	switch {
	case j < width-1:
		t.move(from, dst)
	case t.hasMasks:
		t.moveZeroing(from, reg.K1, dst)
	case t.isNEON():
		t.pseudo(arm64.LoadEdge, from, dst)
	default:
		t.maskMove(from, reg.Y15, dst)
	}
}

// loadWhole reads the first vectors of a row, up to four, into consecutive registers.
func (t target) loadWhole(row Mem, dst []reg.Physical) {
	if t.isNEON() && len(dst) > 1 { // one instruction leaves more of a narrow core's slots to the arithmetic
		t.pseudo(arm64.LoadVectors, row, dst[0], dst[len(dst)-1])
		return
	}
	for j, v := range dst {
		t.move(row.Offset(j*t.bytes), v)
	}
}

// store is the reverse of [target.load].
func (t target) store(src reg.Register, row Mem, j, width int) {
	to := row.Offset(j * t.bytes)
	switch {
	case j < width-1:
		t.move(src, to)
	case t.hasMasks:
		t.move(src, reg.K1, to)
	case t.isNEON():
		t.pseudo(arm64.StoreEdge, src, to)
	case t.size == 8:
		storeInPieces(src, to)
	default:
		t.maskMove(src, reg.Y15, to)
	}
}

// storeInPieces writes the last of an argument n's float64s. On AMD, these
// branches take a third of the time of AVX2's masked store.
func storeInPieces(src reg.Register, to Mem) {
	low := reg.LookupPhysical(reg.KindVector, src.(reg.Physical).PhysicalIndex(), reg.S128)
	whole, single, done := newLabel("whole"), newLabel("single"), newLabel("done")
	unless := func(bits uint32, label LabelRef) {
		TESTQ(U32(bits), slot("n"))
		JZ(label)
	}
	unless(3, whole)
	unless(2, single)
	VMOVUPD(low, to)
	unless(1, done)
	VPERM2F128(U8(1), src, src, src)
	VMOVSD(low, to.Offset(16))
	VPERM2F128(U8(1), src, src, src)
	JMP(done)
	Label(string(single))
	VMOVSD(low, to)
	JMP(done)
	Label(string(whole))
	VMOVUPD(src, to)
	Label(string(done))
}

// apply emits dst = instruction(vector j of row, src, dst), straight from
// memory where it can and through scratch where it cannot.
func (t target) apply(instruction func(...Op), row Mem, j, width int, src, dst, scratch reg.Register) {
	from := row.Offset(j * t.bytes)
	switch {
	case j < width-1:
		instruction(from, src, dst)
	case t.hasMasks:
		instruction(from, src, reg.K1, dst)
	default:
		t.load(row, j, width, scratch)
		instruction(scratch, src, dst)
	}
}

// fetchRow emits the prefetch of a row of width vectors.
func (t target) fetchRow(row Mem, width int) {
	for offset := 0; offset < width*t.bytes; offset += 64 {
		PREFETCHT0(row.Offset(offset))
	}
}

// byWidth emits body for each width from 1 to widest vectors, and the jumps to
// the one that the argument n, a number of elements, needs. It ends the routine.
func (t target) byWidth(widest int, body func(width int)) {
	n := argument("n")
	t.setEdge(n)
	for width := 1; width <= widest; width++ {
		wider := newLabel("wider")
		if width < widest {
			CMPQ(n, U32(width*t.lanes()))
			JG(wider)
		}
		body(width)
		t.end()
		if width < widest {
			Label(string(wider))
		}
	}
}

// total returns, as the routine's result, the sum of all lanes of the vectors.
func (t target) total(vectors []reg.Physical) {
	first := vectors[0]
	for _, v := range vectors[1:] {
		t.add(v, first, first)
	}
	Store(t.sumLanes(first, vectors[1]), ReturnIndex(0))
}

// sumLanes returns the register whose lowest lane holds the sum of first's. Both
// vectors must be among the first sixteen, and are overwritten.
func (t target) sumLanes(first, scratch reg.Physical) reg.Physical {
	part := func(v reg.Physical, s reg.Spec) reg.Physical {
		return reg.LookupPhysical(reg.KindVector, v.PhysicalIndex(), s)
	}
	sum, half := part(first, reg.S256), part(scratch, reg.S256)
	if t.bytes == 64 {
		VEXTRACTF64X4(U8(1), first, half)
		t.add(half, sum, sum)
	}
	low, high := part(first, reg.S128), part(scratch, reg.S128)
	if t.bytes >= 32 {
		VEXTRACTF128(U8(1), sum, high)
		t.add(high, low, low)
	}
	VUNPCKHPD(low, low, high)
	VADDSD(high, low, low)
	return low
}
