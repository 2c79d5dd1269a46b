package table

import (
	"io"

	"github.com/polyad-go/polyad/internal/codec/textio"
)

func (t *Table) openText(r io.Reader) (source, error) {
	return t.chunk(r, func(text []byte) string { return findSeparator(text, t.options.Phrases) })
}

// chunk starts on a text, whose beginning must tell the separator unless the user has.
func (t *Table) chunk(r io.Reader, findSeparator func([]byte) string) (_ source, err error) {
	t.separator, err = namedSeparator(t.options.Separator)
	if err != nil {
		return nil, err
	}
	r, err = textio.Decode(r, t.options.Encoding)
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
