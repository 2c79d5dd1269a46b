package coord

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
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
}

// maxComments is how many of the leading comments are kept.
const maxComments = 100

var errLongLine = fmt.Errorf("the line is longer than %d bytes", blockSize)

func newLines(r io.Reader) *lines { return &lines{r: bufio.NewReaderSize(r, blockSize)} }

// split returns a line's words, without any comment.
func split(line []byte) []string {
	if i := bytes.IndexAny(line, "#%"); i >= 0 {
		line = line[:i]
	}
	line, _, _ = bytes.Cut(line, []byte("//"))
	return strings.Fields(string(line))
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
		case len(split(line)) > 0:
			l.ahead, l.started = line, true
		default:
			l.number++
			if text := strings.TrimSpace(string(line)); text != "" && !l.started && len(l.comments) < maxComments {
				l.comments = append(l.comments, text)
			}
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

// numbers reads n numbers that fill one or more lines.
func numbers[T any](l *lines, n int, what string, parse func(string) (T, error)) ([]T, error) {
	var all []T // grows with the file, whatever the header claims
	for len(all) < n {
		words, err := l.next(what)
		if err != nil {
			return nil, err
		}
		if len(all)+len(words) > n {
			return nil, l.errorf("too many numbers for %s, which should have %d", what, n)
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
	return numbers(l, n, what, func(word string) (int, error) { return parseWhole(word, min(1<<53, math.MaxInt/2)) })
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
