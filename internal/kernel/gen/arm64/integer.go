package arm64

import "strings"

// conditions gives arm64's name for each condition of a jump or conditional move.
// Those of unsigned numbers are left out, as the two differ on the carry flag.
var conditions = map[string]string{
	"E": "EQ", "EQ": "EQ", "Z": "EQ", "NE": "NE", "NZ": "NE",
	"L": "LT", "LT": "LT", "LE": "LE", "G": "GT", "GT": "GT", "GE": "GE",
}

// flagSetters are the instructions whose translations can set the flags as they do.
var flagSetters = map[string]bool{
	"CMPQ": true, "CMPB": true, "TESTQ": true, "ADDQ": true, "SUBQ": true, "ANDQ": true, "INCQ": true, "DECQ": true,
}

func readsFlags(line string) bool {
	opcode := opcodeOf(line)
	return strings.HasPrefix(opcode, "CMOV") || strings.HasPrefix(opcode, "J") && opcode != "JMP"
}

// updates names the instructions that set their last operand to itself combined with the first.
var updates = map[string]string{
	"ADDQ": "ADD", "SUBQ": "SUB", "IMULQ": "MUL", "ANDQ": "AND", "ORQ": "ORR", "XORQ": "EOR",
	"SHLQ": "LSL", "SHRQ": "LSR", "SARQ": "ASR",
}

// integer translates an instruction on general registers, or reports false.
func (t *translator) integer(in instruction) bool {
	o := in.operands
	if name, ok := updates[in.opcode]; ok {
		t.update(name, o[0], o[1], in.setsFlags)
		return true
	}
	switch in.opcode {
	case "MOVQ":
		return t.move("MOVD", 8, o[0], o[1])
	case "MOVL":
		return t.move("MOVWU", 4, o[0], o[1])
	case "INCQ":
		t.update("ADD", immediate(1), o[0], in.setsFlags)
	case "DECQ":
		t.update("SUB", immediate(1), o[0], in.setsFlags)
	case "NEGQ":
		t.emit("NEG %[1]s, %[1]s", o[0].(register))
	case "IMUL3Q":
		t.emit("MUL %s, %s, %s", t.inRegister(o[0], valueRegister), t.inRegister(o[1], spareRegister), o[2])
	case "LEAQ":
		t.addOffset(t.withoutIndex(o[0].(memory)), o[1])
	case "BEXTRQ":
		t.extractBits(o[0].(register), o[1], o[2].(register))
	case "CMPQ":
		t.emit("CMP %s, %s", t.source(o[1], valueRegister), t.inRegister(o[0], spareRegister))
	case "CMPB":
		t.emit("MOVB %s, %s", t.place(o[0], 1), valueRegister)
		t.emit("CMP %s, %s", o[1].(immediate), valueRegister)
	case "TESTQ":
		t.emit("TST %s, %s", t.source(o[0], valueRegister), t.inRegister(o[1], spareRegister))
	case "PREFETCHT0":
		t.emit("PRFM %s, PLDL1KEEP", t.place(t.withoutIndex(o[0].(memory)), 8))
	case "JMP":
		t.emit("B %s", o[0])
	case "RET":
		t.emit("RET")
	default:
		return t.conditional(in)
	}
	return true
}

func (t *translator) conditional(in instruction) bool {
	o := in.operands
	if name, ok := strings.CutPrefix(in.opcode, "J"); ok && conditions[name] != "" {
		t.emit("B%s %s", conditions[name], o[0])
		return true
	}
	if name, ok := strings.CutPrefix(in.opcode, "CMOVQ"); ok && conditions[name] != "" {
		t.emit("CSEL %s, %s, %[3]s, %[3]s", conditions[name], t.inRegister(o[0], valueRegister), o[1])
		return true
	}
	return false
}

// inRegister returns a register with an operand's value: spare, unless it is in one already.
func (t *translator) inRegister(o operand, spare register) register {
	if r, ok := o.(register); ok {
		return r
	}
	t.move("MOVD", 8, o, spare)
	return spare
}

// source is inRegister for an instruction that also takes an immediate.
func (t *translator) source(o operand, spare register) operand {
	if _, ok := o.(immediate); ok {
		return o
	}
	return t.inRegister(o, spare)
}

// move copies size bytes. It reports false if either side is a vector.
func (t *translator) move(opcode string, size int, from, to operand) bool {
	if isVector(from) || isVector(to) {
		return false
	}
	if _, ok := to.(register); !ok {
		t.emit("%s %s, %s", opcode, t.inRegister(from, valueRegister), t.place(to, size))
		return true
	}
	switch from.(type) {
	case memory, argument:
		from = t.place(from, size)
	}
	t.emit("%s %s, %s", opcode, from, to)
	return true
}

// update emits target = target ∘ by.
func (t *translator) update(opcode string, by, target operand, setsFlags bool) {
	if opcode == "MUL" {
		by = t.inRegister(by, valueRegister)
	}
	if setsFlags {
		opcode += "S"
	}
	by = t.source(by, valueRegister)
	r := t.inRegister(target, spareRegister)
	t.emit("%s %s, %s", opcode, by, r)
	if r != target {
		t.move("MOVD", 8, r, target)
	}
}

// extractBits emits dst = word>>start &^ (−1<<length), where control is start + length<<8.
// Both are below 64, and a shift looks only at the lowest six bits of its count.
func (t *translator) extractBits(control register, word operand, dst register) {
	t.emit("LSR %s, %s, %s", control, t.inRegister(word, valueRegister), valueRegister)
	t.emit("LSR $8, %s, %s", control, spareRegister)
	t.emit("MOVD $-1, %s", addressRegister)
	t.emit("LSL %s, %s, %[1]s", spareRegister, addressRegister)
	t.emit("BIC %s, %s, %s", spareRegister, valueRegister, dst)
}
