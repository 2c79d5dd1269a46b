package coord

import (
	"bytes"
	"fmt"

	"github.com/polyad-go/polyad/tensor"
)

// A layout says what each line of entries holds.
type layout struct {
	order  int // indices
	valued bool
}

func (l layout) fields() int {
	if l.valued {
		return l.order + 1
	}
	return l.order
}

// An extent is the range of the indices as they are written, with the lines
// that an error would have to name.
type extent struct {
	largest  [tensor.MaxOrder]sighting
	zeroLine int // the first with an index of 0, if any
}

type sighting struct{ index, line int }

func (x *extent) see(mode, index, line int) {
	if largest := &x.largest[mode]; index > largest.index {
		largest.index, largest.line = index, line
	} else if index == 0 && x.zeroLine == 0 {
		x.zeroLine = line
	}
}

// add takes in the extent of later lines.
func (x *extent) add(later *extent) {
	for mode, largest := range later.largest {
		if largest.index > x.largest[mode].index {
			x.largest[mode] = largest
		}
	}
	if x.zeroLine == 0 {
		x.zeroLine = later.zeroLine
	}
}

// A block is a run of whole lines that one thread parses.
type block struct {
	layout
	firstLine, lines int
	// cells has room for an entry on every line. It holds the indices as
	// written less one, since most files count from 1.
	cells tensor.Cells
	count int
	extent
	err error
}

// parse reads the block's lines from text, which has padding after them.
func (b *block) parse(text []byte) {
	at := 0
	for line := b.firstLine; line < b.firstLine+b.lines; line++ {
		next, ok := b.plainLine(text, at, line)
		if !ok {
			next = at + bytes.IndexByte(text[at:], '\n') + 1
			if err := b.anyLine(split(text[at:next]), line); err != nil {
				b.err = atLine(line, err)
				return
			}
		}
		at = next
	}
}

// plainLine reads an entry as programs write it, and returns where the next
// line starts. It leaves whatever else it meets to anyLine.
func (b *block) plainLine(text []byte, at, line int) (next int, ok bool) {
	for mode, column := range b.cells.Index {
		index, n := digits(text, at)
		for n == 0 {
			if !blank(text[at]) {
				return 0, false
			}
			at++
			index, n = digits(text, at)
		}
		if at += n; n == 8 {
			if index, next = moreDigits(text, at, index); next > at+2 || index > tensor.MaxSize {
				return 0, false
			}
			at = next
		}
		if blank(text[at]) {
			at++
		} else if text[at] != '\n' {
			return 0, false
		}
		b.see(mode, int(index), line)
		column[b.count] = int32(index) - 1
	}
	if b.valued {
		if b.cells.Values[b.count], at, ok = decimal(text, skipBlanks(text, at)); !ok {
			return 0, false
		}
	}
	if at = skipBlanks(text, at); text[at] != '\n' {
		return 0, false
	}
	b.count++
	return at + 1, true
}

func blank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }

func skipBlanks(text []byte, at int) int {
	for blank(text[at]) {
		at++
	}
	return at
}

// anyLine reads the words of a line, or says what is wrong with them.
func (b *block) anyLine(words []string, line int) (err error) {
	if len(words) == 0 {
		return nil
	}
	if len(words) != b.fields() {
		return fmt.Errorf("there are %d fields, but each line should have %d", len(words), b.fields())
	}
	for mode, column := range b.cells.Index {
		index, err := parseIndex(words[mode])
		if err != nil {
			return fmt.Errorf("the index %w", err)
		}
		b.see(mode, index, line)
		column[b.count] = int32(index - 1)
	}
	if b.valued {
		b.cells.Values[b.count], err = parseValue(words[b.order])
	}
	b.count++
	return err
}
