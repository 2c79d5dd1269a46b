package coord

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/codec/textio"
)

// lines reads a file's header a line at a time, and hands on the rest.
type lines struct {
	r *bufio.Reader
	// number is that of the line last read.
	number int
	// ahead is a line that was read and put back.
	ahead []byte
	// comments holds those that stand before the first line of data.
	comments []string
	started  bool

	filler *textio.Filler
	bytes  int64 // read so far
}

// maxComments is how many of the leading comments are kept.
const maxComments = 100

var errLongLine = fmt.Errorf("the line is longer than %d bytes", blockSize)

func newReader(text io.Reader, opts Options) *reader {
	l := &lines{r: bufio.NewReaderSize(text, blockSize)}
	if opts.Whole == nil {
		l.filler = new(textio.Filler)
	}
	return &reader{l, opts}
}

// uncommented returns a line without any comment, and without the space round it.
func uncommented(line []byte) []byte {
	for _, mark := range []string{"#", "%", "//"} {
		line, _, _ = bytes.Cut(line, []byte(mark))
	}
	return bytes.TrimSpace(line)
}

// split returns a line's words, without any comment.
func split(line []byte) []string { return strings.Fields(string(uncommented(line))) }

// advance counts more bytes as read.
func (l *lines) advance(bytes int) error {
	l.bytes += int64(bytes)
	return l.filler.Check(l.bytes)
}

// peek returns the words of the next line that has any, or none at the end of
// the file, and leaves that line to be read.
func (l *lines) peek() ([]string, error) {
	for l.ahead == nil {
		line, err := l.r.ReadSlice('\n')
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			return nil, atLine(l.number+1, errLongLine)
		case err != nil && !errors.Is(err, io.EOF):
			return nil, err
		case len(line) == 0:
			return nil, nil
		case len(uncommented(line)) > 0:
			l.ahead, l.started = line, true
		default:
			l.number++
			l.filler.Add(len(line))
			if text := bytes.TrimSpace(line); len(text) > 0 && !l.started && len(l.comments) < maxComments {
				l.comments = append(l.comments, string(text))
			}
		}
		if err := l.advance(len(line)); err != nil {
			return nil, err
		}
	}
	return split(l.ahead), nil
}

// next returns the words of the next line that has any, which should be what.
func (l *lines) next(what string) ([]string, error) {
	words, err := l.peek()
	if err != nil {
		return nil, err
	}
	if len(words) == 0 {
		return nil, fmt.Errorf("the file ends after line %d, before %s", l.number, what)
	}
	l.number, l.ahead = l.number+1, nil
	return words, nil
}

// rest returns all that has not been read.
func (l *lines) rest() io.Reader {
	return io.MultiReader(bytes.NewReader(bytes.Clone(l.ahead)), l.r)
}

// numbers appends n numbers that fill one or more lines. The list grows with the
// file, whatever a header claims.
func numbers[T any](l *lines, all []T, n int, what string, parse func(string) (T, error)) ([]T, error) {
	for end := len(all) + n; len(all) < end; {
		words, err := l.next(what)
		if err != nil {
			return nil, err
		}
		if len(all)+len(words) > end {
			return nil, l.errorf("too many numbers for %s, which should have %d", what, n)
		}
		if len(all)+len(words) > cap(all) {
			if err := memory.Check(what, 20*float64(len(all))); err != nil {
				return nil, err
			}
			all = slices.Grow(all, len(all)+len(words))
		}
		for _, word := range words {
			value, err := parse(word)
			if err != nil {
				return nil, l.errorf("in %s, %w", what, err)
			}
			all = append(all, value)
		}
	}
	return all, nil
}

// counts reads n whole numbers.
func (l *lines) counts(n int, what string) ([]int, error) {
	parse := func(word string) (int, error) { return parseWhole(word, min(1<<53, math.MaxInt/2)) }
	return numbers(l, nil, n, what, parse)
}

// end returns an error if anything but comments is left.
func (l *lines) end() error {
	words, err := l.peek()
	if len(words) > 0 {
		return atLine(l.number+1, errors.New("the file goes on after the data that its header declares"))
	}
	return err
}

// errorf returns an error about the line last read.
func (l *lines) errorf(format string, args ...any) error {
	return atLine(l.number, fmt.Errorf(format, args...))
}

func atLine(number int, err error) error { return fmt.Errorf("line %d: %w", number, err) }
