package matfile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/tensor"
)

// A version 5 file is a tree of elements. Each has a tag, which gives the type
// and size of its data, and is padded to a multiple of 8 bytes.

// The types of element that the code names.
const (
	miInt8       = 1
	miInt32      = 5
	miUint32     = 6
	miMatrix     = 14
	miCompressed = 15
	miUTF8       = 16
	miUTF16      = 17
	miUTF32      = 18
)

// The classes of array that are not numeric, and the flags beside the class.
const (
	mxCell   = 1
	mxStruct = 2
	mxObject = 3
	mxChar   = 4
	mxSparse = 5
	mxOpaque = 17

	flagLogical = 0x200
	flagComplex = 0x800
)

// numericTypes gives each type's number as an element and as a class.
var numericTypes = map[rawarray.Type]struct{ element, class uint32 }{
	rawarray.Float64: {9, 6}, rawarray.Float32: {7, 7},
	rawarray.Int8: {1, 8}, rawarray.Uint8: {2, 9}, rawarray.Int16: {3, 10}, rawarray.Uint16: {4, 11},
	rawarray.Int32: {5, 12}, rawarray.Uint32: {6, 13}, rawarray.Int64: {12, 14}, rawarray.Uint64: {13, 15},
}

// elementTypes and classTypes invert numericTypes.
var elementTypes, classTypes = func() (elements, classes map[uint32]rawarray.Type) {
	elements = map[uint32]rawarray.Type{miUTF8: rawarray.Uint8, miUTF16: rawarray.Uint16, miUTF32: rawarray.Uint32}
	classes = map[uint32]rawarray.Type{}
	for t, numbers := range numericTypes {
		elements[numbers.element], classes[numbers.class] = t, t
	}
	return elements, classes
}()

const (
	tagSize = 8
	// Arrays from parallelFrom bytes up bypass the buffer, if the file allows.
	parallelFrom = 1 << 16
)

func padded(size int64) int64 { return (size + 7) &^ 7 }

// A decoder reads the elements of one variable.
type decoder struct {
	stream *bufio.Reader
	// file is what stream reads, unless the variable is compressed.
	file    *io.SectionReader
	order   binary.ByteOrder
	threads int
	// at is the offset reached, and end is that of the enclosing element's end.
	at, end int64
}

// A tag describes the data that comes next.
type tag struct {
	kind       uint32
	size, next int64 // next is the offset of the following element
}

func (d *decoder) word() (uint32, error) {
	var b [4]byte
	_, err := io.ReadFull(d.stream, b[:])
	d.at += int64(len(b))
	return d.order.Uint32(b[:]), err
}

func (d *decoder) tag() (tag, error) {
	start := d.at
	kind, err := d.word()
	if err != nil {
		return tag{}, err
	}
	t := tag{kind & 0xffff, int64(kind >> 16), start + tagSize} // up to 4 bytes share the tag's 8
	if t.size == 0 {
		size, err := d.word()
		if err != nil {
			return tag{}, err
		}
		t.size, t.next = int64(size), d.at+padded(int64(size))
	}
	t.next = min(t.next, d.end)
	if d.at+t.size > t.next {
		return tag{}, errDamaged
	}
	return t, nil
}

func (d *decoder) skipTo(offset int64) error {
	skip := offset - d.at
	d.at = offset
	if d.file != nil && skip > int64(d.stream.Buffered()) {
		d.stream.Reset(io.NewSectionReader(d.file, offset, d.file.Size()-offset))
		return nil
	}
	_, err := io.CopyN(io.Discard, d.stream, skip)
	return err
}

// bytes returns the next element's data.
func (d *decoder) bytes() ([]byte, error) {
	t, err := d.tag()
	if err != nil {
		return nil, err
	}
	return d.data(t)
}

func (d *decoder) data(t tag) ([]byte, error) {
	if err := memory.Check("it", float64(t.size)); err != nil {
		return nil, err
	}
	b := make([]byte, t.size)
	if _, err := io.ReadFull(d.stream, b); err != nil {
		return nil, err
	}
	d.at += t.size
	return b, d.skipTo(t.next)
}

// count returns how many numbers the element holds.
func (t tag) count() int { return int(t.size) / max(1, elementTypes[t.kind].Size()) }

// layout describes an array of that shape at the start of an element's data.
func (d *decoder) layout(t tag, shape ...int) (rawarray.Layout, error) {
	l := rawarray.Layout{
		Type:        elementTypes[t.kind],
		BigEndian:   d.order == binary.BigEndian,
		ColumnMajor: true,
		Shape:       shape,
	}
	if l.Type == "" || l.Bytes() > float64(t.size) {
		return l, errDamaged
	}
	return l, nil
}

// numbers returns, in row-major order, an array of that shape from the start of
// an element's data.
func (d *decoder) numbers(t tag, shape ...int) ([]float64, error) {
	cells, err := d.cells(t, shape...)
	return rawarray.Widened(cells), err
}

// cells is numbers for a tensor's data, which stays float32 if it is.
func (d *decoder) cells(t tag, shape ...int) (cells tensor.Storage, err error) {
	l, err := d.layout(t, shape...)
	if err != nil {
		return cells, err
	}
	if d.file != nil && t.size >= parallelFrom {
		cells, err = l.LoadAt(d.file, d.at, d.threads)
	} else {
		cells, err = l.Load(d.stream)
		d.at += int64(l.Bytes())
	}
	if err != nil {
		return cells, err
	}
	return cells, d.skipTo(t.next)
}

// counts returns the next element, which must hold sizes or indices.
func (d *decoder) counts() ([]int32, error) {
	t, err := d.tag()
	if err != nil {
		return nil, err
	}
	l, err := d.layout(t, t.count())
	if err != nil {
		return nil, err
	}
	var counts []int32
	if d.file != nil && t.size >= parallelFrom {
		counts, err = l.ReadIndicesAt(d.file, d.at, d.threads)
	} else {
		counts, err = l.ReadIndices(d.stream)
		d.at += int64(l.Bytes())
	}
	if errors.Is(err, rawarray.ErrNotIndex) {
		return nil, errDamaged
	} else if err != nil {
		return nil, err
	}
	return counts, d.skipTo(t.next)
}
