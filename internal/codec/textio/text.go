package textio

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns text as UTF-8. A byte-order mark outranks the named encoding.
func Decode(r io.Reader, name string) (io.Reader, error) {
	if name == "" {
		return decode(r, encoding.Nop), nil
	}
	from, err := htmlindex.Get(strings.Replace(strings.ToLower(name), "latin-", "latin", 1))
	if err != nil {
		return nil, fmt.Errorf("`encoding` %s is unknown: try windows-1252, shift_jis, gbk or utf-16le", name)
	}
	return decode(r, from), nil
}

func decode(r io.Reader, from encoding.Encoding) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(from.NewDecoder()))
}

// DecodeLines is [Decode] for a format that has no quotes, in which a line may end in LF, CRLF
// or CR. It ends them all in LF.
func DecodeLines(r io.Reader) io.Reader { return &lineFeeds{text: decode(r, encoding.Nop)} }

// lineFeeds turns each CR into LF, and drops any LF that follows it.
type lineFeeds struct {
	text        io.Reader
	afterReturn bool
}

func (l *lineFeeds) Read(p []byte) (kept int, err error) {
	n, err := l.text.Read(p)
	for rest := p[:n]; len(rest) > 0; {
		if l.afterReturn {
			rest = bytes.TrimPrefix(rest, []byte{'\n'})
		}
		var line []byte
		line, rest, l.afterReturn = bytes.Cut(rest, []byte{'\r'})
		kept += copy(p[kept:], line)
		if l.afterReturn {
			p[kept] = '\n'
			kept++
		}
	}
	return kept, err
}
