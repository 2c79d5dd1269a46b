package main

import (
	"fmt"
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var labels int

func newLabel(name string) LabelRef {
	labels++
	return LabelRef(fmt.Sprintf("%s%d", name, labels))
}

// argument loads an integer or pointer argument.
func argument(name string) reg.Register { return Load(Param(name), GP64()) }

// slot returns where an argument lies, for use as a memory operand.
func slot(name string) Mem {
	basic, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

// stride loads an argument that counts elements, as bytes.
func (t target) stride(name string) reg.Register {
	r := argument(name)
	SHLQ(U8(bits.TrailingZeros(uint(t.size))), r)
	return r
}

func copyOf(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

func at(base reg.Register) Mem { return Mem{Base: base} }

// repeat emits body count times, using count up. It must be positive.
func repeat(count Op, body func()) {
	top := newLabel("loop")
	Label(string(top))
	body()
	DECQ(count)
	JNZ(top)
}

// repeatFetching is repeat, with fetch before each turn unless the argument ahead is 0.
// Fetch gets a copy of that. Either way a turn takes one jump.
func repeatFetching(count Op, fetch func(ahead reg.Register), body func()) {
	early, work, done := newLabel("fetch"), newLabel("work"), newLabel("done")
	CMPQ(slot("ahead"), U8(0))
	JE(work)
	Label(string(early))
	fetch(argument("ahead"))
	Label(string(work))
	body()
	DECQ(count)
	JZ(done)
	CMPQ(slot("ahead"), U8(0))
	JE(work)
	JMP(early)
	Label(string(done))
}

// repeatInPairs runs body as often as an argument says, twice in each turn of the loop.
// An odd count enters at the second.
func repeatInPairs(count string, body func()) {
	second, pairs := newLabel("second"), argument(count)
	INCQ(pairs)
	SHRQ(U8(1), pairs)
	TESTQ(U32(1), slot(count))
	JNZ(second)
	repeat(pairs, func() {
		body()
		Label(string(second))
		body()
	})
}

// inSteps emits body for as long as step can be taken from left.
func inSteps(left reg.Register, step int, body func()) {
	top, done := newLabel("loop"), newLabel("done")
	Label(string(top))
	CMPQ(left, U32(step))
	JL(done)
	body()
	SUBQ(U32(step), left)
	JMP(top)
	Label(string(done))
}

// when emits body to run if the argument flag is true.
func when(flag string, body func()) {
	skip := newLabel("skip")
	CMPB(slot(flag), U8(0))
	JE(skip)
	body()
	Label(string(skip))
}
