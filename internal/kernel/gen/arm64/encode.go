package arm64

import (
	"fmt"
	"strings"
)

// fmlaLowest is fmla by the lowest lane of its last register.
const fmlaLowest = "fmla"

// encodings holds the instructions that Go's assembler lacks, on whole vectors of
// float32, with 0 for each register. A test of package kernel checks the words that
// they give against llvm-mc.
var encodings = map[string]uint32{
	"fadd":     0x4e20d400,
	"fsub":     0x4ea0d400,
	"fmul":     0x6e20dc00,
	"fdiv":     0x6e20fc00,
	"fmax":     0x4e20f400,
	"fmin":     0x4ea0f400,
	"fcmeq":    0x4e20e400,
	"fcmgt":    0x6ea0e400,
	"fsqrt":    0x6ea1f800,
	"mvn":      0x6e205800,
	fmlaLowest: 0x4f801000,
}

// The conversions between two float32s and two float64s.
const fcvtl, fcvtn = 0x0e617800, 0x0e616800

// twice returns the bits that name v as both the result and the source.
func (v vector) twice() int { return int(v)<<registerBits[0] | int(v)<<registerBits[1] }

// doublesBit makes the lanes float64.
const doublesBit = 1 << 22

// registerBits gives the lowest bit of the result's number, and of each source's.
var registerBits = []int{0, 5, 16}

// encode emits an instruction as a word, with its mnemonic in Arm's syntax. As there,
// the result comes first.
func (t *translator) encode(mnemonic string, lanes arrangement, registers ...vector) {
	word := encodings[mnemonic]
	if lanes == doubles {
		word |= doublesBit
	}
	letter, count := strings.ToLower(string(lanes[:1])), lanes[1:]
	names := make([]string, len(registers))
	for k, v := range registers {
		word |= uint32(v) << registerBits[k]
		names[k] = fmt.Sprintf("v%d.%s%s", int(v), count, letter)
	}
	if mnemonic == fmlaLowest {
		names[2] = fmt.Sprintf("v%d.%s[0]", int(registers[2]), letter)
	}
	t.emit("WORD $0x%08x // %s %s", word, mnemonic, strings.Join(names, ", "))
}

// encodeIndexedLoad emits the load of a whole vector from base + index.
func (t *translator) encodeIndexedLoad(v vector, base, index register) {
	const ldr = 0x3ce06800
	b, i := number(string(base[1:])), number(string(index[1:]))
	word := ldr | int(v)<<registerBits[0] | b<<registerBits[1] | i<<registerBits[2]
	t.emit("WORD $0x%08x // ldr q%d, [x%d, x%d]", word, int(v), b, i)
}
