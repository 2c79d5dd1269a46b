package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/textio"
)

const (
	chunkSize = 1 << 20
	// maxRowSize bounds the search for a row's end, which a stray quote can hide.
	maxRowSize = 256 << 20
)

// A chunker cuts text into chunks of whole rows.
type chunker struct {
	r         io.Reader
	whole     *io.SectionReader
	separator string
	carry     []byte // read, but in no chunk yet
	ended     bool
	line      int
	bytes     int64 // in the chunks so far
	filler    *textio.Filler
}

// fill reads until text has size bytes or there are no more.
func (c *chunker) fill(text []byte, size int) ([]byte, error) {
	for !c.ended && len(text) < size {
		if len(text) == cap(text) { // a small file needs little room
			text = slices.Grow(text, min(size, 16*len(text)+4096)-len(text)+1+textio.Padding)
		}
		n, err := c.r.Read(text[len(text):min(size, cap(text))])
		text = text[:len(text)+n]
		c.ended = errors.Is(err, io.EOF)
		if err != nil && !c.ended {
			return nil, err
		}
	}
	return text, nil
}

func (c *chunker) next(buffer *[]byte) (_ batch, err error) {
	if err := c.filler.Check(c.bytes); err != nil {
		return nil, err
	}
	text := (*buffer)[:0]
	text = append(text, c.carry...)
	for size := chunkSize; size <= maxRowSize; size *= 2 {
		text, err = c.fill(text, size)
		if err != nil {
			return nil, err
		}
		if len(text) == 0 {
			return nil, io.EOF
		}
		if size > chunkSize {
			if err := c.checkLongRows(text); err != nil {
				return nil, err
			}
		}
		n := len(text)
		if !c.ended {
			n = c.wholeRows(text)
		}
		// The first chunk must reach past any title and header, however wide.
		lines := countLines(padded(text).view(span{0, n}))
		if c.ended || lines > 0 && (c.line > 1 || lines > 8 || size == maxRowSize) {
			c.carry = append(c.carry[:0], text[n:]...)
			b := newChunk(text[:n], c.line, c.separator)
			b.lines, b.filler = lines, c.filler
			if c.ended {
				b.lines++
			}
			*buffer = b.text
			c.line += lines
			c.bytes += int64(n)
			return b, nil
		}
	}
	return nil, fmt.Errorf("line %d does not end within %d MB: is a quote left open?", c.line, maxRowSize>>20)
}

func (c *chunker) mostRows(width int, p *pool.Pool) int {
	if c.whole == nil {
		return 0
	}
	lines, _ := textio.CountLines(c.whole, p) // an error is met again in reading
	return min(lines, int(c.whole.Size()/int64(width))+1)
}

// checkLongRows asks for the memory to double the text, and for that of a cell
// and of a column at each separator.
func (c *chunker) checkLongRows(text []byte) error {
	cells := float64(bytes.Count(text, []byte(c.separator)))
	lines := float64(1 + bytes.Count(text, []byte{'\n'}))
	return memory.Check(fmt.Sprint("the long rows from line ", c.line), 5*float64(len(text))+48*cells+160*cells/lines)
}

// wholeRows returns the length of the rows in text that surely have ended.
func (c *chunker) wholeRows(text []byte) int {
	// A final carriage return may be the first half of a line's end.
	text = text[:bytes.LastIndexAny(bytes.TrimSuffix(text, []byte("\r")), "\r\n")+1]
	if bytes.IndexByte(text, '"') < 0 {
		return len(text)
	}
	if from := c.outsideQuotes(text); from > 0 {
		// The rest of that row tells nothing if it has a quote that reaches another line,
		// since the whole of the line decides what such a quote means.
		rest := newChunk(slices.Clip(text[from:]), 0, c.separator)
		s := newSplitter(&rest.text, rest.size, c.separator)
		s.partial = true
		if _, err := s.row(nil); err == nil && s.lines == 1 {
			from += s.at
			return from + c.openRow(text[from:])
		}
	}
	return c.openRow(text)
}

// outsideQuotes returns a place near the end from which rows can be found, or 0. A
// lone quote that follows a letter opens no cell, and closes any that is open.
func (c *chunker) outsideQuotes(text []byte) int {
	for at := len(text) * 63 / 64; at > 1; at-- {
		followsLetter := text[at-1] > '"' && text[at-1] != c.separator[len(c.separator)-1]
		if text[at] == '"' && text[at+1] != '"' && followsLetter {
			return at - 1
		}
	}
	return 0
}

// openRow returns the start of a row that the text cuts short, or else its length.
func (c *chunker) openRow(text []byte) int {
	b := newChunk(slices.Clip(text), 0, c.separator)
	var cells []span
	var err error
	s := newSplitter(&b.text, b.size, c.separator)
	s.partial = true
	for s.at < b.size {
		start := s.at
		cells, err = s.row(cells[:0])
		if errors.Is(err, errOpenQuote) {
			return start
		}
	}
	return len(text)
}

// A chunk is a run of whole rows of text.
type chunk struct {
	text        padded
	size        int
	line, lines int // the first, and their number
	separator   string
	filler      *textio.Filler
}

// newChunk uses the room after the text.
func newChunk(text []byte, line int, separator string) *chunk {
	c := &chunk{size: len(text), line: line, separator: separator}
	c.text.end(text)
	return c
}

func (c *chunk) mostRows(width int) int { return min(c.lines, c.size/width+1) }

func (c *chunk) rows(yield func(Row, error) bool) {
	text := c.text
	kept := string(text) // for the cells to share
	s := newSplitter(&text, c.size, c.separator)
	plain := isPlainText(text)
	var spans []span
	var row Row
	var err error
	for s.at < c.size {
		start := s.at
		row = Row{Line: c.line + s.lines, Cells: row.Cells[:0]}
		spans, err = s.row(spans[:0])
		if err != nil || !plain {
			err = rowError(row.Line, text[start:s.at], err)
			if err != nil {
				yield(Row{}, err)
				return
			}
		}
		for _, cell := range spans {
			if cell.end <= c.size {
				row.Cells = append(row.Cells, kept[cell.start:cell.end])
			} else {
				row.Cells = append(row.Cells, string(text[cell.start:cell.end]))
			}
		}
		if extent(row.Cells) == 0 {
			c.filler.Add(s.at - start)
		} else if !yield(row, nil) {
			return
		}
	}
}

func (c *chunk) gather(g *gatherer) (err error) {
	g.text = c.text
	s := newSplitter(&g.text, c.size, c.separator)
	plain := isPlainText(c.text)
	for s.at < c.size && err == nil {
		start, line := s.at, c.line+s.lines
		g.cells, err = s.row(g.cells)
		if err != nil || !plain {
			err = rowError(line, c.text[start:s.at], err)
		}
		if err == nil {
			err = g.endRow(line, s.at-start)
		}
	}
	return err
}

// rowError returns what is wrong with a row, if anything, given how splitting it went.
func rowError(line int, text []byte, err error) error {
	if !isPlainText(text) {
		err = errors.New("this is not UTF-8 text: save the file as UTF-8, or pass `encoding` (such as windows-1252)")
	}
	if err != nil {
		return fmt.Errorf("line %d: %w", line, err)
	}
	return nil
}

func isPlainText(text []byte) bool { return utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 }
