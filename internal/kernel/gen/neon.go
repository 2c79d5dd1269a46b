package main

import (
	"flag"
	"os"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/polyad-go/polyad/internal/kernel/gen/arm64"
)

func (t target) isNEON() bool { return t.instructionSet == neon }

// pseudo emits one of package arm64's pseudo-instructions. They change no general
// register, which is all that avo allocates here, so each operand counts as an input.
func (t target) pseudo(name string, operands ...Op) {
	Instruction(&ir.Instruction{Opcode: name + t.suffix, Operands: operands, Inputs: slices.Clone(operands)})
}

// generateNEON has avo write the routines to a temporary file, and writes their translation to path.
func generateNEON(path string) error {
	draft, err := os.CreateTemp("", "neon")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := draft.Close(); err != nil {
		return err
	}
	if err := flag.Set("out", draft.Name()); err != nil {
		return err
	}
	Generate()
	source, err := os.ReadFile(draft.Name())
	if err != nil {
		return err
	}
	translation, err := arm64.Translate(string(source))
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(translation), 0o644)
}
