// Package npy reads and writes NumPy's .npy arrays and .npz archives, as
// numpy.lib.format specifies them. It never unpickles.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/tensor"
)

// Magic is how every .npy file begins.
const Magic = "\x93NUMPY"

const (
	maxHeader = 1 << 20
	alignment = 64
)

// A Header describes an array. Its Type is empty unless the elements are real
// numbers.
type Header struct {
	rawarray.Layout
	// Descr is NumPy's spelling of the element type, such as "<f8".
	Descr string
	// Length is the number of bytes before the first element.
	Length int64
}

var typeCodes = map[rawarray.Type]string{
	rawarray.Float64: "f8", rawarray.Float32: "f4", rawarray.Float16: "f2",
	rawarray.Int64: "i8", rawarray.Int32: "i4", rawarray.Int16: "i2", rawarray.Int8: "i1",
	rawarray.Uint64: "u8", rawarray.Uint32: "u4", rawarray.Uint16: "u2", rawarray.Uint8: "u1",
	rawarray.Bool: "b1",
}

// The header is a Python dictionary with three keys. A list in place of the
// type's string describes records.
var (
	descrEntry = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([<>|=]?\w[\w\[\]]*)['"]|\[)`)
	orderEntry = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeEntry = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\dL,\s]*)\)`)

	errHeader = errors.New("its NumPy header is damaged")
)

// ReadHeader reads up to an array's first element.
func ReadHeader(r io.Reader) (Header, error) {
	var start [len(Magic) + 2]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return Header{}, err
	}
	if string(start[:len(Magic)]) != Magic {
		return Header{}, errHeader
	}
	var length [4]byte
	width := len(length)
	if version := start[len(Magic)]; version == 1 {
		width = 2
	} else if version != 2 && version != 3 {
		return Header{}, fmt.Errorf("it is in version %d of NumPy's format; versions 1 to 3 can be read", version)
	}
	if _, err := io.ReadFull(r, length[:width]); err != nil {
		return Header{}, err
	}
	n := binary.LittleEndian.Uint32(length[:])
	if n > maxHeader {
		return Header{}, errHeader
	}
	text := make([]byte, n)
	if _, err := io.ReadFull(r, text); err != nil {
		return Header{}, err
	}
	h, err := parseHeader(string(text))
	h.Length = int64(len(start) + width + len(text))
	return h, err
}

func parseHeader(text string) (Header, error) {
	descr := descrEntry.FindStringSubmatch(text)
	order := orderEntry.FindStringSubmatch(text)
	shape := shapeEntry.FindStringSubmatch(text)
	if descr == nil || order == nil || shape == nil {
		return Header{}, errHeader
	}
	h := Header{Descr: descr[1]}
	h.BigEndian = strings.HasPrefix(h.Descr, ">")
	h.ColumnMajor = order[1] == "True"
	for t, code := range typeCodes {
		if code == h.code() {
			h.Type = t
		}
	}
	for word := range strings.FieldsSeq(strings.ReplaceAll(shape[1], ",", " ")) {
		size, err := strconv.Atoi(strings.TrimSuffix(word, "L")) // Python 2 marks its long integers
		if err != nil {
			return Header{}, errHeader
		}
		h.Shape = append(h.Shape, size)
	}
	return h, nil
}

// code returns Descr without its byte order.
func (h Header) code() string { return strings.TrimLeft(h.Descr, "<>|=") }

// kind returns NumPy's letter for the family of the element type.
func (h Header) kind() byte { return (h.code() + "V")[0] }

// IsText reports whether the elements are strings.
func (h Header) IsText() bool { return h.kind() == 'U' || h.kind() == 'S' }

// CheckReal returns an error unless the elements are real numbers.
func (h Header) CheckReal() error {
	if h.Type != "" {
		return nil
	}
	what, ok := map[byte]string{
		'c': "complex numbers", 'U': "text", 'S': "text", 'O': "pickled Python objects",
		'V': "records", 'M': "dates", 'm': "durations",
	}[h.kind()]
	if !ok {
		return fmt.Errorf("its element type %s depends on the machine that wrote it; save it as float64", h.Descr)
	}
	return fmt.Errorf("it holds %s, not real numbers", what)
}

// WriteHeader writes what comes before an array's first element.
func WriteHeader(w io.Writer, descr string, columnMajor bool, shape []int) error {
	order, sizes := "False", ""
	if columnMajor {
		order = "True"
	}
	for _, size := range shape {
		sizes += strconv.Itoa(size) + ", "
	}
	sizes = strings.TrimSuffix(sizes, " ")
	if len(shape) > 1 {
		sizes = strings.TrimSuffix(sizes, ",")
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", descr, order, sizes)
	start := []byte(Magic + "\x01\x00")
	text += strings.Repeat(" ", alignment-1-(len(start)+2+len(text))%alignment) + "\n"
	_, err := w.Write(append(binary.LittleEndian.AppendUint16(start, uint16(len(text))), text...))
	return err
}

// Write writes a .npy array whose values are in row-major order.
func Write(w io.Writer, l rawarray.Layout, values []float64) error {
	if err := writeHeaderOf(w, l); err != nil {
		return err
	}
	return l.Write(w, values)
}

// WriteTensor is [Write] for the cells of a tensor.
func WriteTensor(w io.Writer, l rawarray.Layout, x *tensor.Dense) error {
	if err := writeHeaderOf(w, l); err != nil {
		return err
	}
	return l.WriteTensor(w, x)
}

func writeHeaderOf(w io.Writer, l rawarray.Layout) error {
	order := "<"
	if l.Type.Size() == 1 {
		order = "|"
	} else if l.BigEndian {
		order = ">"
	}
	return WriteHeader(w, order+typeCodes[l.Type], l.ColumnMajor, l.Shape)
}
