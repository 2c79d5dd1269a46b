package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/polyad-go/polyad/internal/memory"
)

const (
	chunkSize = 1 << 20
	// maxRowSize bounds the search for a row's end, which a stray quote can hide.
	maxRowSize = 256 << 20
)

// Decode returns text as UTF-8. A byte-order mark outranks the named encoding.
func Decode(r io.Reader, name string) (io.Reader, error) {
	from, buffered := encoding.Nop, bufio.NewReader(r)
	first, err := buffered.Peek(1)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if name == "" && len(first) == 1 && first[0] < utf8.RuneSelf {
		return buffered, nil // there is no mark, so spare it the copies
	}
	if name != "" {
		if from, err = htmlindex.Get(strings.Replace(strings.ToLower(name), "latin-", "latin", 1)); err != nil {
			return nil, fmt.Errorf("--encoding %s is unknown: try windows-1252, shift_jis, gbk or utf-16le", name)
		}
	}
	return transform.NewReader(buffered, unicode.BOMOverride(from.NewDecoder())), nil
}

func (t *Table) openText(r io.Reader) (source, error) {
	r, err := Decode(r, t.options.Encoding)
	if err != nil {
		return nil, err
	}
	c := &chunker{r: r, line: 1}
	if err := c.fill(chunkSize); err != nil {
		return nil, err
	}
	t.separator = findSeparator(string(c.buffer), t.options.Phrases)
	c.separator = t.separator
	return c.next, nil
}

// findSeparator returns the separator that cuts the most lines into the same
// number of cells, or a line feed if there is one column. Commas yield to tabs
// and semicolons, since they may be decimal commas, and spaces to all three.
func findSeparator(text string, phrases bool) byte {
	best, bestShare := byte('\n'), 0.0
	for _, separator := range []byte("\t;, ") {
		if separator == ' ' && (phrases || bestShare >= 0.5) {
			break
		}
		// An error here is reported when the rows are read with the winner.
		head, _ := headOf(chunk{text, 1, separator}.rows)
		width, share := commonWidth(head)
		if separator == ' ' && width > 1 && isTime(strings.Join(head[len(head)-1].Cells, " ")) {
			break
		}
		if width > 1 && share > bestShare && (!phrases || share > 0.9) {
			best, bestShare = separator, share
		}
	}
	return best
}

// A chunker cuts text into chunks of whole rows.
type chunker struct {
	r         io.Reader
	buffer    []byte
	ended     bool
	line      int
	separator byte
}

// fill reads until the buffer has size bytes or the text ends.
func (c *chunker) fill(size int) error {
	if c.ended || len(c.buffer) >= size {
		return nil
	}
	buffer := bytes.NewBuffer(c.buffer)
	buffer.Grow(size - len(c.buffer) + bytes.MinRead)
	_, err := io.CopyN(buffer, c.r, int64(size-len(c.buffer)))
	if c.buffer, c.ended = buffer.Bytes(), errors.Is(err, io.EOF); c.ended {
		return nil
	}
	return err
}

func (c *chunker) next() (batch, error) {
	for size := chunkSize; size <= maxRowSize; size *= 2 {
		if err := c.fill(size); err != nil {
			return nil, err
		}
		if len(c.buffer) == 0 {
			return nil, io.EOF
		}
		if size > chunkSize {
			if err := c.checkLongRows(); err != nil {
				return nil, err
			}
		}
		text := string(c.buffer)
		if !c.ended {
			text = text[:c.wholeRows(text)]
		}
		// The first chunk must reach past any title and header, however wide.
		lines := countLines(text)
		if c.ended || lines > 0 && (c.line > 1 || lines > 8 || size == maxRowSize) {
			rows := chunk{text, c.line, c.separator}.rows
			c.buffer, c.line = c.buffer[:copy(c.buffer, c.buffer[len(text):])], c.line+lines
			return rows, nil
		}
	}
	return nil, fmt.Errorf("line %d does not end within %d MB: is a quote left open?", c.line, maxRowSize>>20)
}

// checkLongRows asks for the memory to double the buffer, and for that of a cell
// and of a column at each separator.
func (c *chunker) checkLongRows() error {
	cells, lines := float64(bytes.Count(c.buffer, []byte{c.separator})), float64(1+bytes.Count(c.buffer, []byte{'\n'}))
	return memory.Check(fmt.Sprint("the long rows from line ", c.line), 5*float64(len(c.buffer))+32*cells+160*cells/lines)
}

// wholeRows returns the length of the rows in text that surely have ended.
func (c *chunker) wholeRows(text string) int {
	// A final carriage return may be the first half of a line's end.
	text = text[:strings.LastIndexAny(strings.TrimSuffix(text, "\r"), "\r\n")+1]
	if !strings.Contains(text, `"`) {
		return len(text)
	}
	s := newSplitter(text, c.separator)
	for s.at < len(text) {
		if start := s.at; errors.Is(s.row(), errOpenQuote) {
			return start
		}
	}
	return len(text)
}

// countLines counts line ends: LF, CRLF or CR.
func countLines(text string) int {
	n := strings.Count(text, "\n")
	if returns := strings.Count(text, "\r"); returns > 0 {
		n += returns - strings.Count(text, "\r\n")
	}
	return n
}

// A chunk is a run of whole rows of text.
type chunk struct {
	text      string
	line      int
	separator byte
}

func (c chunk) rows(yield func(Row, error) bool) {
	valid := isPlainText(c.text)
	s := newSplitter(c.text, c.separator)
	for s.at < len(c.text) {
		start, line := s.at, c.line+s.lines
		err := s.row()
		if !valid && !isPlainText(c.text[start:s.at]) {
			err = errors.New("this is not UTF-8 text: save the file as UTF-8, or pass --encoding (such as windows-1252)")
		}
		if err != nil {
			yield(Row{}, fmt.Errorf("line %d: %w", line, err))
			return
		}
		if !yield(Row{line, s.cells}, nil) {
			return
		}
	}
}

func isPlainText(text string) bool {
	return utf8.ValidString(text) && strings.IndexByte(text, 0) < 0
}

// A splitter cuts rows into cells by the rules of RFC 4180, but lets quotes
// stand inside an unquoted cell. Unlike [csv.Reader] it allocates nothing for a
// row, and takes a run of spaces as one separator.
type splitter struct {
	text      string
	separator byte
	ends      [256]bool // the bytes that end a cell
	at, lines int
	cells     []string
}

var errOpenQuote = errors.New("a quote is never closed")

func newSplitter(text string, separator byte) *splitter {
	s := &splitter{text: text, separator: separator}
	s.ends['\n'], s.ends['\r'], s.ends[separator] = true, true, true
	s.ends['\t'] = separator == '\t' || separator == ' '
	return s
}

// row splits the next row into s.cells.
func (s *splitter) row() error {
	text, at, cells := s.text, s.at, s.cells[:0]
	for {
		for at < len(text) && (text[at] == ' ' || text[at] == '\t' && s.separator != '\t') {
			at++
		}
		start := at
		for at < len(text) && !s.ends[text[at]] {
			at++
		}
		cell := text[start:at]
		if cell != "" && cell[0] == '"' {
			var err error
			if cell, at, err = s.quoted(start); err != nil {
				s.at = at
				return err
			}
		}
		if n := len(cell); n > 0 && (cell[0] <= '\'' || cell[0] >= utf8.RuneSelf || cell[n-1] <= ' ' || cell[n-1] >= utf8.RuneSelf) {
			cell = unescape(strings.TrimSpace(cell))
		}
		if at > start || s.separator != ' ' {
			cells = append(cells, cell)
		}
		if at == len(text) {
			break
		}
		if at++; text[at-1] == '\n' || text[at-1] == '\r' {
			if strings.HasPrefix(text[at-1:], "\r\n") {
				at++
			}
			break
		}
	}
	s.at, s.cells = at, cells
	s.lines++
	return nil
}

// quoted returns the cell that opens with a quote at start, and where it ends.
func (s *splitter) quoted(start int) (cell string, end int, err error) {
	text, closing := s.text, start+1
	for ; ; closing += 2 {
		n := strings.IndexByte(text[closing:], '"')
		if n < 0 {
			return "", len(text), errOpenQuote
		}
		if closing += n; !strings.HasPrefix(text[closing:], `""`) {
			break
		}
	}
	for end = closing + 1; end < len(text) && !s.ends[text[end]]; {
		end++
	}
	cell = text[start+1 : closing]
	lines := 0
	if strings.ContainsAny(cell, "\r\n") {
		lines = countLines(cell)
		cell = strings.ReplaceAll(cell, "\r\n", "\n")
	}
	if strings.TrimSpace(text[closing+1:end]) != "" {
		if lines > 0 {
			return "", end, csv.ErrQuote
		}
		return text[start:end], end, nil // only part is quoted, as in "Weird Al" Yankovic
	}
	s.lines += lines
	return strings.ReplaceAll(cell, `""`, `"`), end, nil
}
