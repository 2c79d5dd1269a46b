package tensorio

import (
	"cmp"
	"errors"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/tensor"
)

// ErrChanged is the cause of an error if a file that was left in place is not as it was.
var ErrChanged = rawarray.ErrChanged

// An ArrayFile says where a full array lies in a file of any format, as a NumPy memmap does.
type ArrayFile struct {
	Path string
	// Offset is the number of bytes before the first element.
	Offset int64
	Shape  []int
	// Type is NumPy's name for that of the elements, which are in the machine's byte order.
	Type        string
	ColumnMajor bool
}

// FromArrayFile is [Load] for such an array.
func FromArrayFile(a ArrayFile, o Options) (_ *Input, err error) {
	defer pool.Recover(&err)
	l := rawarray.Layout{
		Type:        rawarray.Type(a.Type),
		BigEndian:   rawarray.HostIsBigEndian,
		ColumnMajor: a.ColumnMajor,
		Shape:       a.Shape,
	}
	err = cmp.Or(o.check(), o.flags().refuse("an array"), tensor.CheckShape(a.Shape),
		oneOf(flagType, l.Type, rawarray.Types...))
	switch {
	case err != nil:
		return nil, err
	case a.Type == "" || a.Offset < 0:
		return nil, errors.New("an array in a file needs a type, and an offset of 0 or more")
	}
	s := &source{path: a.Path, headless: true}
	return use(s, o, func(s *source) (*Input, error) {
		if s.plain == nil {
			return nil, errors.New("it is not an ordinary file")
		}
		c, err := s.readArray(l, a.Offset, o)
		if err != nil {
			return nil, err
		}
		return s.input(c, "array", o)
	})
}

// readArray reads the array at an offset of a plain file, or leaves it there if the options
// allow that and it would crowd the memory.
func (s *source) readArray(l rawarray.Layout, offset int64, o Options) (*contents, error) {
	if !o.InPlace || memory.Spares(l.HeldBytes()) {
		cells, err := l.LoadAt(s.plain, offset, o.Threads)
		if err != nil {
			return nil, err
		}
		return storedContents(l.Shape, cells, string(l.Type))
	}
	stream, err := l.Stream(s.file, offset)
	if err != nil {
		return nil, err
	}
	stream.Progress = o.Passes
	cells := tensor.Storage{Stream: stream, ColumnMajor: l.ColumnMajor}
	return storedContents(l.Shape, cells, string(l.Type), "read in place")
}

// input applies the options to what the source holds. An input that reads it in place takes over its file.
func (s *source) input(c *contents, format string, o Options) (*Input, error) {
	in, err := c.input(format, o)
	if err == nil && tensor.IsStreamed(in.Tensor) {
		in.file, s.file = s.file, nil
	}
	return in, err
}

// Close closes the file of a tensor that was left in place, which cannot be used afterwards.
// For any other input it does nothing.
func (in *Input) Close() error {
	if in.file == nil {
		return nil
	}
	return in.file.Close()
}
