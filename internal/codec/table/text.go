package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/polyad-go/polyad/internal/codec/textio"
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
		from, err = htmlindex.Get(strings.Replace(strings.ToLower(name), "latin-", "latin", 1))
		if err != nil {
			return nil, fmt.Errorf("`encoding` %s is unknown: try windows-1252, shift_jis, gbk or utf-16le", name)
		}
	}
	return transform.NewReader(buffered, unicode.BOMOverride(from.NewDecoder())), nil
}

func (t *Table) openText(r io.Reader) (source, error) {
	return t.chunk(r, func(text []byte) string { return findSeparator(text, t.options.Phrases) })
}

// chunk starts on a text, whose beginning must tell the separator unless the user has.
func (t *Table) chunk(r io.Reader, findSeparator func([]byte) string) (_ source, err error) {
	t.separator, err = namedSeparator(t.options.Separator)
	if err != nil {
		return nil, err
	}
	r, err = Decode(r, t.options.Encoding)
	if err != nil {
		return nil, err
	}
	if t.options.Whole == nil {
		t.filler = new(textio.Filler)
	}
	c := &chunker{r: r, line: 1, whole: t.options.Whole, filler: t.filler}
	c.carry, err = c.fill(nil, chunkSize)
	if err != nil {
		return nil, err
	}
	if t.separator == "" {
		t.separator = findSeparator(c.carry)
	}
	c.separator = t.separator
	return c, nil
}
