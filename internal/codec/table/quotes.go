package table

import (
	"encoding/csv"
	"errors"
	"strings"
)

var (
	errOpenQuote  = errors.New("a quote is never closed")
	errStrayQuote = errors.New(`a quote opens a cell that would swallow the rows below: ` +
		`if it is part of the text, double it and put the cell in quotes, as in """a"`)
)

// quoted returns the cell that opens with a quote at start, and where it ends.
//
// A quote may also be text, such as a ditto mark, and pair up with another some rows on.
// Between tabs or spaces, which many programs write with no quoting, it is then read as
// text. Elsewhere it breaks RFC 4180, and is refused.
func (s *splitter) quoted(start int) (cell span, end int, err error) {
	text := s.text.view(span{0, s.size})
	closing, doubled := closingQuote(text, start)
	isOpen := closing == len(text)
	if isOpen && s.partial {
		return span{}, s.size, errOpenQuote
	}
	inner := text[start+1 : closing]
	lines := countLines(inner)
	isStray := (isOpen || lines > 0 && !doubled) && s.spansRows(text, start, closing)
	switch {
	case isStray && (s.separator == "\t" || s.separator == " "):
		end = s.cellEnd(start)
		return span{start, end}, end, nil
	case isOpen:
		return span{}, s.size, errOpenQuote
	case isStray:
		return span{}, closing + 1, errStrayQuote
	}
	end = s.cellEnd(closing + 1)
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

// closingQuote returns the place of the quote that closes the one at start, or the
// length of the text, and whether doubled quotes lie between them.
func closingQuote(text string, start int) (closing int, doubled bool) {
	for closing = start + 1; ; closing += len(`""`) {
		n := strings.IndexByte(text[closing:], '"')
		if n < 0 {
			return len(text), doubled
		}
		closing += n
		if !strings.HasPrefix(text[closing:], `""`) {
			return closing, doubled
		}
		doubled = true
	}
}

// spansRows reports whether the lines from one quote to another look like rows of a
// table, and not like prose: they all have as many separators, spaced in one way.
func (s *splitter) spansRows(text string, start, closing int) bool {
	if closing < len(text) && !strings.Contains(text[start:closing], s.separator) {
		return false
	}
	first := strings.LastIndexAny(text[:start], "\r\n") + 1
	end := len(text)
	if n := strings.IndexAny(text[closing:], "\r\n"); n >= 0 {
		end = closing + n
	}
	text = text[first:end]
	width := 0
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\r' || r == '\n' }) {
		cells := strings.Count(line, s.separator) + 1
		if s.separator == " " {
			cells = len(strings.Fields(line))
		}
		if cells < 2 || width > 0 && cells != width {
			return false
		}
		width = cells
	}
	spaced := strings.Count(text, s.separator+" ")
	return s.separator == " " || spaced == 0 || spaced == strings.Count(text, s.separator)
}
