package coord

import (
	"bytes"
	"fmt"
	"math/bits"
	"strings"

	"github.com/polyad-go/polyad/internal/codec/textio"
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

// bytes returns the memory that n entries take.
func (l layout) bytes(n int) float64 { return float64(n) * float64(4*l.order+8*(l.fields()-l.order)) }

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
	// index and values have room for an entry on every line. The indices are as
	// written less one, since most files count from 1.
	index  []*[]int32
	values *[]float64
	count  int
	extent
	err error
}

// parse reads the block's lines from text, which has padding after them. It
// returns the bytes of those that hold no entry, or that no entry could need.
func (b *block) parse(text []byte) (filler int) {
	var cells tensor.Cells
	for _, part := range b.index {
		cells.Index = append(cells.Index, (*part)[:b.lines])
	}
	if b.valued {
		cells.Values = (*b.values)[:b.lines]
	}
	at := 0
	line, end := b.firstLine, b.firstLine+b.lines
	for ; line < end; line++ {
		at, line = b.plainLines(cells, text, at, line)
		if line == end {
			break
		}
		next := at + bytes.IndexByte(text[at:], '\n') + 1
		if words := uncommented(text[at:next]); len(words) == 0 {
			filler += next - at
		} else if err := b.anyLine(cells, words, line); err != nil {
			b.err = atLine(line, err)
			return filler
		}
		at = next
	}
	for _, part := range b.index {
		*part = (*part)[:b.count]
	}
	if b.valued {
		*b.values = cells.Values[:b.count]
	}
	return max(filler, at-b.count*b.fields()*textio.WidestField)
}

// plainLines reads entries as programs write them, up to the first line that it
// leaves to anyLine, and returns that line's place and number.
func (b *block) plainLines(cells tensor.Cells, text []byte, at, line int) (int, int) {
	for end := b.firstLine + b.lines; line < end; line++ {
		next := at
		for mode, column := range cells.Index {
			word := textio.Word(text, next)
			n := bits.TrailingZeros64(textio.NonDigits(word)|1<<63) >> 3
			index := textio.Whole(word, n)
			if n > 0 && (text[next+n] == ' ' || text[next+n] == '\t') {
				next += n + 1
			} else {
				index, next = looseIndex(text, next)
				if next < 0 {
					return at, line
				}
			}
			b.see(mode, int(index), line)
			column[b.count] = int32(index) - 1
		}
		if b.valued {
			word := textio.Word(text, next)
			n := bits.TrailingZeros64(textio.NonDigits(word)|1<<63) >> 3
			var ok bool
			value := float64(int64(textio.Whole(word, n)))
			if n > 0 && text[next+n] == '\n' {
				next += n
			} else {
				value, next, ok = textio.Decimal(text, skipBlanks(text, next))
				if !ok {
					return at, line
				}
			}
			cells.Values[b.count] = value
		}
		if text[next] != '\n' {
			next = skipBlanks(text, next)
			if text[next] != '\n' {
				return at, line
			}
		}
		b.count++
		at = next + 1
	}
	return at, line
}

// looseIndex reads an index of any length between any blanks. It returns −1 for
// its end if there is none.
func looseIndex(text []byte, at int) (index uint64, end int) {
	at = skipBlanks(text, at)
	index, end = textio.Digits(text, at, 0)
	if end == at || end > at+10 || index > tensor.MaxSize || !blank(text[end]) && text[end] != '\n' {
		return 0, -1
	}
	return index, skipBlanks(text, end)
}

func blank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }

func skipBlanks(text []byte, at int) int {
	for blank(text[at]) {
		at++
	}
	return at
}

// anyLine reads a line that is not blank, or says what is wrong with it.
func (b *block) anyLine(cells tensor.Cells, text []byte, line int) (err error) {
	words := strings.Fields(string(text))
	if len(words) != b.fields() {
		return fmt.Errorf("there are %d fields, but each line should have %d", len(words), b.fields())
	}
	for mode, column := range cells.Index {
		index, err := parseWhole(words[mode], tensor.MaxSize)
		if err != nil {
			return fmt.Errorf("the index %w", err)
		}
		b.see(mode, index, line)
		column[b.count] = int32(index - 1)
	}
	if b.valued {
		cells.Values[b.count], err = parseValue(words[b.order])
	}
	b.count++
	return err
}
