package matfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"regexp"

	"github.com/klauspost/compress/zlib"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/codec/rawarray"
)

const (
	// maxVariable is the size from which MATLAB needs version 7.3.
	maxVariable = 1 << 31
	fieldWidth  = 32
)

var identifier = regexp.MustCompile(`^[A-Za-z]\w{0,62}$`)

// CheckVariable returns an error if MATLAB could not load a variable of that
// name, element type and size.
func CheckVariable(name string, t rawarray.Type, bytes float64) error {
	if !identifier.MatchString(name) {
		return fmt.Errorf("%q is not a MATLAB name: that is a letter and up to 62 letters, digits or underscores", name)
	}
	if _, ok := numericTypes[t]; !ok && t != rawarray.Bool {
		return fmt.Errorf("MATLAB has no type %s", t)
	}
	if bytes >= maxVariable {
		return fmt.Errorf("it takes %s, but a MAT-file's variable must stay under %s",
			memory.Format(bytes), memory.Format(maxVariable))
	}
	return nil
}

// Write5 writes arrays, made as by this package's constructors, as a file of
// version 5.
func Write5(w io.Writer, compress bool, arrays ...*Array) error {
	header := fmt.Appendf(nil, "%-116s%s", "MATLAB 5.0 MAT-file, written by polyad", make([]byte, 8))
	if _, err := w.Write(append(binary.LittleEndian.AppendUint16(header, version5), "IM"...)); err != nil {
		return err
	}
	for _, a := range arrays {
		e := arrayElement(a)
		if err := CheckVariable(a.Name, rawarray.Float64, float64(e.size)); err != nil {
			return err
		}
		write := e.writeTo
		if compress {
			write = e.writeCompressed
		}
		if err := write(w); err != nil {
			return err
		}
	}
	return nil
}

// An element knows the size of its data before it writes them.
type element struct {
	kind uint32
	size int64
	data func(io.Writer) error
}

// tag returns the short form for up to 4 bytes, which MATLAB requires of the
// length of field names.
func (e element) tag() []byte {
	if e.size > 0 && e.size <= 4 {
		return words(int(e.size)<<16 | int(e.kind))
	}
	return words(int(e.kind), int(e.size))
}

func (e element) length() int64 { return padded(int64(len(e.tag())) + e.size) }

func (e element) writeTo(w io.Writer) error {
	if _, err := w.Write(e.tag()); err != nil {
		return err
	}
	if err := e.data(w); err != nil {
		return err
	}
	_, err := w.Write(make([]byte, e.length()-int64(len(e.tag()))-e.size))
	return err
}

func (e element) writeCompressed(w io.Writer) error {
	var packed bytes.Buffer // since the size comes first
	deflater := zlib.NewWriter(&packed)
	if err := e.writeTo(deflater); err != nil {
		return err
	}
	if err := deflater.Close(); err != nil {
		return err
	}
	_, err := io.Copy(w, io.MultiReader(bytes.NewReader(words(miCompressed, packed.Len())), &packed))
	return err
}

func words[T int | int32](numbers ...T) []byte {
	b := make([]byte, 0, 4*len(numbers))
	for _, n := range numbers {
		b = binary.LittleEndian.AppendUint32(b, uint32(n))
	}
	return b
}

func bytesElement(kind uint32, b []byte) element {
	return element{kind, int64(len(b)), func(w io.Writer) error {
		_, err := w.Write(b)
		return err
	}}
}

func numbersElement(t rawarray.Type, values []float64, shape ...int) element {
	l := rawarray.Layout{Type: t, ColumnMajor: true, Shape: shape}
	return element{
		numericTypes[storedAs(t)].element,
		int64(l.Bytes()),
		func(w io.Writer) error { return l.Write(w, values) },
	}
}

func storedAs(t rawarray.Type) rawarray.Type {
	if t == rawarray.Bool {
		return rawarray.Uint8
	}
	return t
}

func arrayElement(a *Array) element {
	flags, body := a.body()
	capacity := 0
	if a.Class == Sparse {
		capacity = max(1, len(a.Values))
	}
	parts := append([]element{
		bytesElement(miUint32, words(flags, capacity)),
		bytesElement(miInt32, words(a.Shape...)),
		bytesElement(miInt8, []byte(a.Name)),
	}, body...)
	for _, child := range a.Elements {
		parts = append(parts, arrayElement(child))
	}
	e := element{kind: miMatrix, data: func(w io.Writer) error {
		for _, part := range parts {
			if err := part.writeTo(w); err != nil {
				return err
			}
		}
		return nil
	}}
	for _, part := range parts {
		e.size += part.length()
	}
	return e
}

// body returns an array's flags and the elements between its name and any
// arrays within it.
func (a *Array) body() (flags int, parts []element) {
	switch a.Class {
	case Text:
		return mxChar, []element{numbersElement(rawarray.Uint16, a.characters(), a.Shape...)}
	case Cell:
		return mxCell, nil
	case Object:
		names := make([]byte, fieldWidth*len(a.Fields))
		for i, name := range a.Fields {
			copy(names[i*fieldWidth:], name)
		}
		return mxObject, []element{
			bytesElement(miInt8, []byte(a.ClassName)),
			bytesElement(miInt32, words(fieldWidth)),
			bytesElement(miInt8, names),
		}
	case Sparse:
		starts := make([]int32, a.Shape[1]+1)
		for _, column := range a.Index[1] {
			starts[column+1]++
		}
		for column := range a.Shape[1] {
			starts[column+1] += starts[column]
		}
		return mxSparse, []element{
			bytesElement(miInt32, words(a.Index[0]...)), bytesElement(miInt32, words(starts...)),
			numbersElement(rawarray.Float64, a.Values, len(a.Values)),
		}
	}
	flags = int(numericTypes[storedAs(a.Type)].class)
	if a.Type == rawarray.Bool {
		flags |= flagLogical
	}
	numbers := numbersElement(a.Type, a.Values, a.Shape...)
	if a.Tensor != nil {
		l := rawarray.Layout{Type: a.Type, ColumnMajor: true, Shape: a.Shape}
		numbers.data = func(w io.Writer) error { return l.WriteTensor(w, a.Tensor) }
	}
	return flags, []element{numbers}
}

// characters returns ASCII text in row-major order.
func (a *Array) characters() []float64 {
	var values []float64
	for _, row := range a.Rows {
		for _, c := range []byte(row) {
			values = append(values, float64(c))
		}
	}
	return values
}
