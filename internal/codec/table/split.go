package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/polyad-go/polyad/internal/codec/textio"
)

// A splitter cuts rows into cells by the rules of RFC 4180, but lets quotes
// stand inside an unquoted cell. Unlike [csv.Reader] it allocates nothing for a
// row, and takes a run of spaces as one separator.
type splitter struct {
	// The rows are the first size bytes of text. Cells that had to be rewritten follow.
	text      *padded
	size      int
	separator byte
	ends      [256]bool // the bytes that end a cell
	at, lines int
}

var errOpenQuote = errors.New("a quote is never closed")

func newSplitter(text *padded, size int, separator byte) *splitter {
	s := &splitter{text: text, size: size, separator: separator}
	s.ends['\n'], s.ends['\r'], s.ends[separator] = true, true, true
	s.ends['\t'] = separator == '\t' || separator == ' '
	return s
}

// ordinary reports whether a byte at a cell's edge is no space, quote or apostrophe.
func ordinary(c byte) bool { return c > '\'' && c < utf8.RuneSelf }

// stop returns the place of the first separator or control character from at on.
func stop(text []byte, at int, separators uint64) int {
	for ; ; at += 8 {
		word := textio.Word(text, at)
		other := word ^ separators
		if found := ((other-textio.Ones)&^other | (word-('\r'+1)*textio.Ones)&^word) & (0x80 * textio.Ones); found != 0 {
			return at + bits.TrailingZeros64(found)>>3
		}
	}
}

// row appends the cells of the next row.
func (s *splitter) row(cells []span) (_ []span, err error) {
	text, at, separator := *s.text, s.at, s.separator
	for {
		// Most cells end within a word, and have only ordinary bytes.
		word := textio.Word(text, at)
		other := word ^ uint64(separator)*textio.Ones
		n := uint(
			bits.TrailingZeros64(
				((other-textio.Ones)&^other|(word-('\''+1)*textio.Ones)|word)&(0x80*textio.Ones)|1<<63,
			),
		) >> 3
		if last := byte(word >> (8 * n % 64)); last == '\n' && n > 0 {
			cells, at = append(cells, span{at, at + int(n)}), at+int(n)+1
			break
		} else if last == separator && n > 0 {
			cells, at = append(cells, span{at, at + int(n)}), at+int(n)+1
			continue
		}
		end := stop(text, at, uint64(separator)*textio.Ones)
		switch {
		case s.ends[text[end]] && end > at && ordinary(text[at]) && ordinary(text[end-1]):
			cells = append(cells, span{at, end})
		case s.ends[text[end]] && end > at+2 && text[at] == '"' && ordinary(text[at+1]) && ordinary(text[end-2]) &&
			bytes.IndexByte(text[at+1:end], '"') == end-at-2:
			cells = append(cells, span{at + 1, end - 1})
		default:
			cells, end, err = s.anyCell(cells, at)
			if err != nil {
				s.at = min(end, s.size)
				return cells, err
			}
		}
		at = end + 1
		if text[end] == '\n' {
			break
		}
		if text[end] == '\r' {
			if text[at] == '\n' {
				at++
			}
			break
		}
	}
	s.at = min(at, s.size)
	s.lines++
	return cells, nil
}

// anyCell appends the cell at a place, however it is spelled, and returns where it ends.
func (s *splitter) anyCell(cells []span, at int) (_ []span, end int, err error) {
	text := *s.text
	for text[at] == ' ' || text[at] == '\t' && s.separator != '\t' {
		at++
	}
	cell := span{at, at}
	if text[at] == '"' {
		cell, end, err = s.quoted(at)
		if err != nil {
			return cells, end, err
		}
	} else {
		end = s.cellEnd(at)
		cell.end = end
	}
	if end == at && s.separator == ' ' {
		return cells, end, nil
	}
	trimmed := strings.TrimRightFunc(s.text.view(cell), unicode.IsSpace)
	cell.end = cell.start + len(trimmed)
	cell.start = cell.end - len(unescape(strings.TrimSpace(trimmed)))
	return append(cells, cell), end, nil
}

func (s *splitter) cellEnd(at int) int {
	for text := *s.text; !s.ends[text[at]]; {
		at++
	}
	return at
}

// quoted returns the cell that opens with a quote at start, and where it ends.
func (s *splitter) quoted(start int) (cell span, end int, err error) {
	text, closing, doubled := s.text.view(span{0, s.size}), start+1, false
	for ; ; closing, doubled = closing+2, true {
		n := strings.IndexByte(text[closing:], '"')
		if n < 0 {
			return span{}, s.size, errOpenQuote
		}
		closing += n
		if !strings.HasPrefix(text[closing:], `""`) {
			break
		}
	}
	inner := text[start+1 : closing]
	end, lines := s.cellEnd(closing+1), countLines(inner)
	if strings.TrimSpace(text[closing+1:end]) != "" {
		if lines > 0 {
			return span{}, end, csv.ErrQuote
		}
		return span{start, end}, end, nil // only part is quoted, as in "Weird Al" Yankovic
	}
	s.lines += lines
	if lines == 0 && !doubled {
		return span{start + 1, closing}, end, nil
	}
	return s.text.add(strings.ReplaceAll(strings.ReplaceAll(inner, "\r\n", "\n"), `""`, `"`)), end, nil
}

// countLines counts line ends: LF, CRLF or CR.
func countLines(text string) int {
	n := strings.Count(text, "\n")
	if returns := strings.Count(text, "\r"); returns > 0 {
		n += returns - strings.Count(text, "\r\n")
	}
	return n
}
