package arm64

import (
	"fmt"
	"io"
	"regexp"
	"slices"
)

const constantsName = "constants"

// constants gathers a file's constant vectors in one table. One register then reaches
// them all, where a symbol of its own would cost two more instructions at each use.
type constants struct {
	names  []string
	halves []string // the two 64-bit words of each
}

var dataSyntax = regexp.MustCompile(`^DATA (\w+)<>\+(0|8)\(SB\)/8, (\S+)`)

// read notes a line of the source, if that defines half of a vector.
func (c *constants) read(line string) {
	m := dataSyntax.FindStringSubmatch(line)
	if m == nil {
		return
	}
	if m[2] == "0" {
		c.names = append(c.names, m[1])
	}
	c.halves = append(c.halves, m[3])
}

// place returns the memory of a constant, or nil if there is none of that name.
func (c *constants) place(name string) operand {
	k := slices.Index(c.names, name)
	if k < 0 {
		return nil
	}
	return memory{base: constantsRegister, offset: vectorBytes * k}
}

func (c *constants) write(w io.Writer) {
	fmt.Fprintln(w)
	for k, half := range c.halves {
		fmt.Fprintf(w, "DATA %s<>+%d(SB)/8, %s\n", constantsName, 8*k, half)
	}
	fmt.Fprintf(w, "GLOBL %s<>(SB), RODATA|NOPTR, $%d\n", constantsName, 8*len(c.halves))
}
