package arm64

import (
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An operand is a value of one of the types below.
type operand any

type (
	register  string // a general one, by its name on arm64
	vector    int
	immediate int64
	label     string
	// An argument is a place in the caller's frame, such as "n+8(FP)".
	argument string
	// A memory is the place base + index·scale + offset. The index may be empty.
	memory struct {
		base, index   register
		scale, offset int
	}
)

func (i immediate) String() string { return fmt.Sprintf("$%d", int64(i)) }

// generalRegisters lists those of amd64 in the order of R0 to R15.
var generalRegisters = strings.Fields("AX CX DX BX SP BP SI DI R8 R9 R10 R11 R12 R13 R14 R15")

func registerNamed(name string) register {
	if k := slices.Index(generalRegisters, name); k >= 0 && name != "SP" {
		return register("R" + strconv.Itoa(k))
	}
	return ""
}

var (
	vectorSyntax   = regexp.MustCompile(`^X(\d+)$`)
	memorySyntax   = regexp.MustCompile(`^(-?\d*)\((\w+)\)(?:\((\w+)\*(\d)\))?$`)
	constantSyntax = regexp.MustCompile(`^(\w+)<>\+0\(SB\)$`)
	labelSyntax    = regexp.MustCompile(`^[a-z]\w*$`)
)

func (t *translator) parse(line string) (instruction, error) {
	opcode, list, _ := strings.Cut(line, " ")
	in := instruction{opcode: opcode}
	for text := range strings.FieldsSeq(list) {
		o := t.parseOperand(strings.TrimSuffix(text, ","))
		if o == nil {
			return in, fmt.Errorf("the operand %s has no translation", text)
		}
		in.operands = append(in.operands, o)
	}
	return in, nil
}

// parseOperand returns nil if the operand has no translation.
func (t *translator) parseOperand(text string) operand {
	if r := registerNamed(text); r != "" {
		return r
	}
	if m := vectorSyntax.FindStringSubmatch(text); m != nil && vector(number(m[1])) < scratchVector {
		return vector(number(m[1]))
	}
	if m := memorySyntax.FindStringSubmatch(text); m != nil && registerNamed(m[2]) != "" {
		return memory{base: registerNamed(m[2]), index: registerNamed(m[3]), scale: number(m[4]), offset: number(m[1])}
	}
	if m := constantSyntax.FindStringSubmatch(text); m != nil {
		return t.constants.place(m[1])
	}
	switch {
	case strings.HasPrefix(text, "$"):
		return immediate(number(text[1:]))
	case strings.HasSuffix(text, "(FP)"):
		return argument(text)
	case labelSyntax.MatchString(text):
		return label(text)
	}
	return nil
}

// number reads an integer as avo spells it. No digits mean 0.
func number(text string) int {
	if text == "" {
		return 0
	}
	n, err := strconv.ParseInt(text, 0, 64)
	if err != nil {
		panic(err)
	}
	return int(n)
}

// place spells an argument or memory for a load or store of size bytes. arm64 takes an
// offset or an index, scaled by 1 or by that size. Any other sum is emitted first.
func (t *translator) place(o operand, size int) string {
	m, ok := o.(memory)
	switch {
	case !ok:
		return string(o.(argument))
	case m.index == "" || m.offset != 0 || size > 8: // Go's assembler has no index for a whole vector
	case m.scale == 1:
		return fmt.Sprintf("(%s)(%s)", m.base, m.index)
	case m.scale == size:
		return fmt.Sprintf("(%s)(%s<<%d)", m.base, m.index, log2(size))
	}
	m = t.withoutIndex(m)
	return fmt.Sprintf("%d(%s)", m.offset, m.base)
}

// withoutIndex returns the same place as a base and an offset.
func (t *translator) withoutIndex(m memory) memory {
	if m.index == "" {
		return m
	}
	t.emit("ADD %s, %s, %s", m.scaledIndex(), m.base, addressRegister)
	return memory{base: addressRegister, offset: m.offset}
}

func (m memory) scaledIndex() string {
	if m.scale == 1 {
		return string(m.index)
	}
	return fmt.Sprintf("%s<<%d", m.index, log2(m.scale))
}

// address returns a register that points to an argument or memory.
func (t *translator) address(o operand) register {
	if a, ok := o.(argument); ok {
		t.emit("MOVD $%s, %s", a, addressRegister)
		return addressRegister
	}
	m := t.withoutIndex(o.(memory))
	if m.offset == 0 {
		return m.base
	}
	t.addOffset(m, addressRegister)
	return addressRegister
}

// addOffset emits dst = base + offset.
func (t *translator) addOffset(m memory, dst operand) {
	if m.offset < 0 { // an immediate has no sign
		t.emit("SUB $%d, %s, %s", -m.offset, m.base, dst)
	} else {
		t.emit("ADD $%d, %s, %s", m.offset, m.base, dst)
	}
}

func log2(n int) int { return bits.TrailingZeros(uint(n)) }
