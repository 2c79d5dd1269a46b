package arm64

import (
	"fmt"
	"strings"
)

const vectorBytes = 16

// An arrangement is a way to cut a vector into lanes, by its name in Go's syntax.
type arrangement string

const (
	bytes   arrangement = "B16"
	singles arrangement = "S4"
	doubles arrangement = "D2"
)

// size returns the bytes in a lane.
func (a arrangement) size() int { return vectorBytes / number(string(a[1:])) }

// scalar spells the move of one lane to or from memory.
func (a arrangement) scalar() string { return "FMOV" + string(a[0]) }

func (v vector) in(a arrangement) string { return fmt.Sprintf("V%d.%s", int(v), a) }

// String names the register as loads, stores and scalar instructions do.
func (v vector) String() string { return fmt.Sprintf("F%d", int(v)) }

func isVector(o operand) bool {
	_, ok := o.(vector)
	return ok
}

// A twin is an instruction of Go's arm64 assembler that does just what one of amd64 does.
type twin struct {
	opcode string
	lanes  arrangement
}

var twins = map[string]twin{
	"VANDPD": {"VAND", bytes}, "VANDPS": {"VAND", bytes},
	"VORPD": {"VORR", bytes}, "VORPS": {"VORR", bytes},
	"VXORPD": {"VEOR", bytes}, "VXORPS": {"VEOR", bytes},
	"VPADDQ":    {"VADD", doubles},
	"VUNPCKLPD": {"VZIP1", doubles}, "VUNPCKHPD": {"VZIP2", doubles},
	"VFMADD231PD": {"VFMLA", doubles}, "VFMADD231PS": {"VFMLA", singles},
	"VFNMADD231PD": {"VFMLS", doubles}, "VFNMADD231PS": {"VFMLS", singles},
	"VPSLLQ": {"VSHL", doubles}, "VPSLLD": {"VSHL", singles},
	"VPSRLQ": {"VUSHR", doubles},
}

// vector translates an instruction on vectors, or reports false.
func (t *translator) vector(in instruction) bool {
	o := in.operands
	if twin, ok := twins[in.opcode]; ok {
		t.twin(twin, o[0], o[1].(vector), o[2].(vector))
		return true
	}
	switch in.opcode {
	case "VZEROUPPER":
	case "VMOVSD", "MOVSD":
		t.moveScalar(doubles, o[0], o[1])
	case "VMOVSS", "MOVSS":
		t.moveScalar(singles, o[0], o[1])
	case "VADDSD":
		t.moveScalar(doubles, o[0], scratchVector)
		t.emit("FADDD %s, %s, %s", scratchVector, o[1], o[2])
	case "VCVTPS2PD":
		t.moveScalar(doubles, o[0], o[1])
		t.emit("WORD $0x%08x // fcvtl v%[2]d.2d, v%[2]d.2s", fcvtl|o[1].(vector).twice(), int(o[1].(vector)))
	case "VCVTPD2PSX":
		t.emit("WORD $0x%08x // fcvtn v%[2]d.2s, v%[2]d.2d", fcvtn|o[1].(vector).twice(), int(o[1].(vector)))
		return o[0] == o[1]
	case "VMOVDDUP":
		t.emit("VLD1R (%s), [%s]", t.address(o[0]), o[1].(vector).in(doubles))
	case "VBROADCASTSS":
		t.emit("VLD1R (%s), [%s]", t.address(o[0]), o[1].(vector).in(singles))
	default:
		if name, ok := strings.CutSuffix(in.opcode, "PD"); ok {
			return t.floating(name, doubles, o)
		}
		name, ok := strings.CutSuffix(in.opcode, "PS")
		return ok && t.floating(name, singles, o)
	}
	return true
}

func (t *translator) twin(twin twin, second operand, first, dst vector) {
	if twin.opcode == "VEOR" && second == first { // unlike amd64, this would wait for the old value
		t.emit("VMOVI $0, %s", dst.in(bytes))
		return
	}
	if _, ok := second.(immediate); !ok {
		second = t.inVector(second).in(twin.lanes)
	}
	t.emit("%s %s, %s, %s", twin.opcode, second, first.in(twin.lanes), dst.in(twin.lanes))
}

// arithmetic names the instructions of two sources that need an encoding. Where either
// source is NaN, so are fmax and fmin, as with Go's max and min; amd64 takes the second.
var arithmetic = map[string]string{
	"VADD": "fadd", "VSUB": "fsub", "VMUL": "fmul", "VDIV": "fdiv", "VMAX": "fmax", "VMIN": "fmin",
}

// floating translates an instruction that has a form for each type of lane, or reports false.
func (t *translator) floating(name string, lanes arrangement, o []operand) bool {
	if mnemonic, ok := arithmetic[name]; ok {
		t.encode(mnemonic, lanes, o[2].(vector), o[1].(vector), t.inVector(o[0]))
		return true
	}
	switch name {
	case "VMOVU":
		t.moveVector(o[0], o[1])
	case "VSQRT":
		t.encode("fsqrt", lanes, o[1].(vector), t.inVector(o[0]))
	case "VFMADD213": // o[2] = o[2]·o[1] + o[0], while NEON's result replaces the addend
		t.moveVector(o[0], scratchVector)
		t.twin(twin{"VFMLA", lanes}, o[1], o[2].(vector), scratchVector)
		t.moveVector(scratchVector, o[2])
	case "VCMP":
		return t.compare(o[0].(immediate), lanes, o[3].(vector), o[2].(vector), t.inVector(o[1]))
	case "VBLENDV": // of a mask from VCMP, whose lanes are all ones or all zeros
		t.twin(twin{"VBIT", bytes}, o[0], t.inVector(o[1]), o[3].(vector))
		return o[2] == o[3]
	case MulAddLowest:
		t.encode(fmlaLowest, lanes, o[2].(vector), o[0].(vector), o[1].(vector))
	case LoadVectors:
		var list []string
		for v := o[1].(vector); v <= o[2].(vector); v++ {
			list = append(list, v.in(lanes))
		}
		t.emit("VLD1 (%s), [%s]", t.address(o[0]), strings.Join(list, ", "))
	case SetEdge:
		t.emit("AND $%d, %s, %s", vectorBytes/lanes.size()-1, o[0], edgeRegister)
	case LoadEdge:
		t.moveEdge(lanes, o[1].(vector), o[0].(memory), true)
	case StoreEdge:
		t.moveEdge(lanes, o[0].(vector), o[1].(memory), false)
	default:
		return false
	}
	return true
}

// Predicates of VCMPPD.
const (
	Equal      = 0x00
	Less       = 0x11
	NotLess    = 0x15 // or unordered
	NotGreater = 0x1a // or unordered
)

// compare sets the lanes of mask in which a compares so with b. It reports whether it could.
func (t *translator) compare(predicate immediate, lanes arrangement, mask, a, b vector) bool {
	switch predicate {
	case Equal:
		t.encode("fcmeq", lanes, mask, a, b)
	case Less, NotLess:
		t.encode("fcmgt", lanes, mask, b, a)
	case NotGreater:
		t.encode("fcmgt", lanes, mask, a, b)
	default:
		return false
	}
	if predicate == NotLess || predicate == NotGreater {
		t.encode("mvn", bytes, mask, mask)
	}
	return true
}
