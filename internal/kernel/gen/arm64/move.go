package arm64

import "fmt"

// inVector returns a register with an operand's vector: the scratch one, if it is in memory.
func (t *translator) inVector(o operand) vector {
	if v, ok := o.(vector); ok {
		return v
	}
	t.moveVector(o, scratchVector)
	return scratchVector
}

func (t *translator) moveVector(from, to operand) {
	if isVector(from) && isVector(to) {
		t.emit("VMOV %s, %s", from.(vector).in(bytes), to.(vector).in(bytes))
		return
	}
	if m, ok := from.(memory); ok && m.index != "" && m.scale == 1 && m.offset == 0 {
		t.encodeIndexedLoad(to.(vector), m.base, m.index)
		return
	}
	t.moveBytes("FMOVQ", vectorBytes, from, to)
}

// moveScalar copies the lowest lane. A register that receives it has zeros in the others.
func (t *translator) moveScalar(lanes arrangement, from, to operand) {
	t.moveBytes(lanes.scalar(), lanes.size(), from, to)
}

func (t *translator) moveBytes(opcode string, size int, from, to operand) {
	if !isVector(from) {
		from = t.place(from, size)
	}
	if !isVector(to) {
		to = t.place(to, size)
	}
	t.emit("%s %s, %s", opcode, from, to)
}

// moveEdge loads or stores a row's last vector. NEON has no masks, so it moves the first
// lane and then branches over the wider moves that would pass the end of the row. The
// branches go the same way throughout a call.
func (t *translator) moveEdge(lanes arrangement, v vector, m memory, load bool) {
	m = t.withoutIndex(m)
	move := func(opcode string, register, place any) {
		if load {
			t.emit("%s %s, %s", opcode, place, register)
		} else {
			t.emit("%s %s, %s", opcode, register, place)
		}
	}
	place := t.place(m, vectorBytes)
	move(lanes.scalar(), v, place)
	if lanes == doubles {
		t.emit("CBNZ %s, 2(PC)", edgeRegister)
		move("FMOVQ", v, place)
		return
	}
	t.emit("CBNZ %s, 3(PC)", edgeRegister)
	move("FMOVQ", v, place)
	t.emit("B 6(PC)")
	t.emit("TBZ $1, %s, 5(PC)", edgeRegister) // one lane
	move("FMOVD", v, place)
	t.emit("TBZ $0, %s, 3(PC)", edgeRegister) // two lanes
	t.emit("ADD $%d, %s, %s", m.offset+8, m.base, addressRegister)
	third := map[bool]string{true: "VLD1", false: "VST1"}[load]
	move(third, fmt.Sprintf("V%d.S[2]", int(v)), "("+addressRegister+")")
}
