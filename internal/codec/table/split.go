package table

import (
	"bytes"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/polyad-go/polyad/internal/codec/textio"
)

// A splitter cuts rows into cells by the rules of RFC 4180, but lets quotes
// stand inside an unquoted cell. Unlike encoding/csv it allocates nothing for a
// row, and takes a run of spaces as one separator.
type splitter struct {
	// The rows are the first size bytes of text. Cells that had to be rewritten follow.
	text *padded
	size int
	// partial says that more rows follow those, and may close a quote.
	partial   bool
	separator string
	// ends marks the bytes that end a cell. A separator of several bytes is not among
	// them, so that its cells are left to anyCell.
	ends      [256]bool
	at, lines int
}

func newSplitter(text *padded, size int, separator string) *splitter {
	s := &splitter{text: text, size: size, separator: separator}
	s.ends[separator[0]] = len(separator) == 1
	s.ends['\n'] = true
	s.ends['\r'] = true
	s.ends['\t'] = separator == "\t" || separator == " "
	return s
}

// ordinary reports whether a byte at a cell's edge is no space, quote or apostrophe.
func ordinary(c byte) bool { return c > '\'' && c < utf8.RuneSelf }

// The splitter tests eight bytes at once, as a word. A test marks a byte by setting its
// top bit, and leaves rubbish in the other bits. A subtraction that borrows may also
// mark later bytes, so only the first mark counts.

// below marks the ASCII bytes that are less than a limit. Taking the limit from such a
// byte wraps it round, which sets the top bit that it did not have before.
func below(word uint64, limit byte) uint64 { return (word - uint64(limit)*textio.Ones) &^ word }

// equal marks the bytes that are those of a pattern, since XOR turns only them into 0.
func equal(word, pattern uint64) uint64 { return below(word^pattern, 1) }

// unusual marks the bytes that are not ordinary. Those beyond ASCII mark themselves.
func unusual(word uint64) uint64 { return (word - ('\''+1)*textio.Ones) | word }

// firstMarked returns the place of the first marked byte, or 8. A word's first byte is
// its lowest, so that is the number of zeros below the mark, divided by eight.
func firstMarked(marks uint64) int { return bits.TrailingZeros64(marks&textio.TopBits) >> 3 }

// stop returns the place of the first separator or control character from at on.
func stop(text []byte, at int, separators uint64) int {
	for ; ; at += 8 {
		word := textio.Word(text, at)
		if marks := equal(word, separators) | below(word, '\r'+1); marks&textio.TopBits != 0 {
			return at + firstMarked(marks)
		}
	}
}

// row appends the cells of the next row.
func (s *splitter) row(cells []span) (_ []span, err error) {
	text, at := *s.text, s.at
	separator, isShort := s.separator[0], len(s.separator) == 1
	separators := uint64(separator) * textio.Ones // one in each byte
	for {
		// Most cells end within a word, and have only ordinary bytes. Marking the word's
		// last byte keeps n within it, and "% 64" spares the shift a test for overflow.
		word := textio.Word(text, at)
		n := firstMarked(equal(word, separators) | unusual(word) | 1<<63)
		last := byte(word >> (8 * uint(n) % 64))
		if last == '\n' && n > 0 {
			cells = append(cells, span{at, at + n})
			at += n + 1
			break
		}
		if last == separator && n > 0 && isShort {
			cells = append(cells, span{at, at + n})
			at += n + 1
			continue
		}
		end := stop(text, at, separators)
		switch {
		case s.ends[text[end]] && end > at && ordinary(text[at]) && ordinary(text[end-1]):
			cells = append(cells, span{at, end})
		case s.ends[text[end]] && isSimplyQuoted(text[at:end]):
			cells = append(cells, span{at + 1, end - 1})
		default:
			cells, end, err = s.anyCell(cells, at)
			if err != nil {
				s.at = min(end, s.size)
				return cells, err
			}
		}
		if text[end] != '\n' && text[end] != '\r' {
			at = end + len(s.separator)
			continue
		}
		at = end + 1
		if text[end] == '\r' && text[at] == '\n' {
			at++
		}
		break
	}
	s.at = min(at, s.size)
	s.lines++
	return cells, nil
}

// isSimplyQuoted reports whether a cell needs only its two quotes taken off.
func isSimplyQuoted(cell []byte) bool {
	n := len(cell)
	return n > 2 && cell[0] == '"' && ordinary(cell[1]) && ordinary(cell[n-2]) && bytes.IndexByte(cell[1:], '"') == n-2
}

// anyCell appends the cell at a place, however it is spelled, and returns where it ends.
func (s *splitter) anyCell(cells []span, at int) (_ []span, end int, err error) {
	text := *s.text
	for text[at] == ' ' || text[at] == '\t' && s.separator != "\t" {
		at++
	}
	var cell span
	if text[at] == '"' {
		cell, end, err = s.quoted(at)
		if err != nil {
			return cells, end, err
		}
	} else {
		end = s.cellEnd(at)
		cell = span{at, end}
	}
	if end == at && s.separator == " " {
		return cells, end, nil
	}
	trimmed := strings.TrimRightFunc(s.text.view(cell), unicode.IsSpace)
	cell.end = cell.start + len(trimmed)
	cell.start = cell.end - len(unescape(strings.TrimSpace(trimmed)))
	return append(cells, cell), end, nil
}

func (s *splitter) cellEnd(at int) int {
	text := *s.text
	for ; !s.ends[text[at]]; at++ {
		if text[at] == s.separator[0] && strings.HasPrefix(text.view(span{at, s.size}), s.separator) {
			break
		}
	}
	return at
}

// countLines counts line ends: LF, CRLF or CR.
func countLines(text string) int {
	n := strings.Count(text, "\n")
	if returns := strings.Count(text, "\r"); returns > 0 {
		n += returns - strings.Count(text, "\r\n")
	}
	return n
}
