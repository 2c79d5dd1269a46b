package tensorio

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/polyad-go/polyad/internal/base/atomicfile"
	"github.com/polyad-go/polyad/internal/codec/foreign"
)

// headSize is how much of a file its format is recognised by.
const headSize = 4096

// A source is an open input, already decompressed. A reader uses either its
// stream or its sections, not both.
type source struct {
	path      string
	extension string // in lower case, without that of the compression
	head      []byte // the first bytes, which stream also yields
	stream    *bufio.Reader
	// plain is the whole of an uncompressed ordinary file, and otherwise nil.
	plain *io.SectionReader
	// file is the one at the path, until an input that reads it in place takes it over.
	file *os.File
	// headless says that the first bytes are data, and show neither a format nor compression.
	headless bool
	// held is a table in memory, which takes the place of all the above.
	held *Table
	// title is the name of what the path "-" stands for, if it has one.
	title   string
	cleanup []func() error
}

// withSource opens a path for read, and puts its name before any error.
func withSource[T any](path string, o Options, read func(*source) (T, error)) (T, error) {
	return use(&source{path: path, title: o.Name}, o, read)
}

// use is withSource for a source that has yet to be opened.
func use[T any](s *source, o Options, read func(*source) (T, error)) (result T, err error) {
	defer s.close()
	if s.path == "-" && o.Table != nil {
		s.held = o.Table
	} else {
		err = s.open(o.Stdin)
	}
	if err == nil {
		result, err = read(s)
	}
	if err == nil {
		return result, nil
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Path == s.path {
		err = e.Err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = errTruncated
	}
	return result, fmt.Errorf("%s: %w", s.name(), err)
}

var errTruncated = errors.New("the file ends too soon: it is truncated or damaged")

func (s *source) name() string {
	if s.held != nil {
		return cmp.Or(s.title, "the table")
	}
	if s.path == "-" {
		return cmp.Or(s.title, "standard input")
	}
	return s.path
}

func (s *source) open(stdin io.Reader) error {
	if s.path == "-" {
		if stdin == nil {
			stdin = os.Stdin
		}
		return s.start(stdin)
	}
	f, err := os.Open(s.path)
	if err != nil {
		return err
	}
	s.file = f
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		s.extension = folderExtension
		return nil
	}
	s.extension, _ = extensions(s.path)
	if info.Mode().IsRegular() {
		s.plain = io.NewSectionReader(f, 0, info.Size())
	}
	if s.headless {
		return nil
	}
	return s.start(f)
}

// start begins the stream, through a decompressor if its first bytes ask for one.
func (s *source) start(r io.Reader) error {
	if err := s.peek(r); err != nil {
		return err
	}
	c := compressionOf(s.head)
	if c == nil {
		return nil
	}
	unpacked, err := c.reader(s.stream)
	if err != nil {
		return err
	}
	s.plain, s.cleanup = nil, append(s.cleanup, unpacked.Close)
	return s.peek(unpacked)
}

func (s *source) peek(r io.Reader) error {
	s.stream = bufio.NewReaderSize(r, 1<<16)
	head, err := s.stream.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if len(head) == 0 {
		return errors.New("the file is empty")
	}
	s.head = bytes.Clone(head)
	return foreign.Refuse(head)
}

// sections returns the input for reading at any offset. What is not a plain
// file is first copied to a temporary one, so that it takes no memory.
func (s *source) sections() (*io.SectionReader, error) {
	if s.plain != nil {
		return s.plain, nil
	}
	f, err := os.CreateTemp("", "polyad-*")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(f.Name()) // where an open file can lose its name, a killed process leaves nothing
	s.cleanup = append(s.cleanup, func() error { return errors.Join(f.Close(), os.Remove(f.Name())) })
	room := int64(min(atomicfile.FreeSpace(os.TempDir())/2, 1<<62))
	size, err := io.Copy(f, io.LimitReader(s.stream, room))
	if err != nil {
		return nil, err
	}
	if size == room {
		return nil, fmt.Errorf("unpacked, it needs over half of the free space in %s", os.TempDir())
	}
	s.plain = io.NewSectionReader(f, 0, size)
	return s.plain, nil
}

func (s *source) close() {
	for _, release := range slices.Backward(s.cleanup) {
		_ = release() // nothing that matters was written
	}
	if s.file != nil {
		_ = s.file.Close()
	}
}
