package matfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/tensor"
)

// A version 4 file is a sequence of matrices. Each has five 32-bit numbers, a
// name, and its values by columns. The decimal digits of the first number give
// the byte order, 0, the element type and the class.

const (
	headerSize4 = 20
	maxName4    = 256
)

var (
	types4 = []rawarray.Type{
		rawarray.Float64,
		rawarray.Float32,
		rawarray.Int32,
		rawarray.Int16,
		rawarray.Uint16,
		rawarray.Uint8,
	}
	classes4 = []Class{Numeric, Text, Sparse}
)

type header4 struct {
	rawarray.Layout
	class      Class
	complex    bool
	nameLength int64
}

func parseHeader4(b []byte) (header4, bool) {
	if len(b) < headerSize4 {
		return header4{}, false
	}
	for machine, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		word := func(i int) int { return int(int32(order.Uint32(b[4*i:]))) }
		code := word(0) - 1000*machine
		rows, columns := word(1), word(2)
		imaginary, name := word(3), word(4)
		if min(code, rows, columns, imaginary, name-1) >= 0 && code/10 < len(types4) && code%10 < len(classes4) &&
			imaginary <= 1 &&
			name <= maxName4 {
			l := rawarray.Layout{
				Type:        types4[code/10],
				BigEndian:   machine == 1,
				ColumnMajor: true,
				Shape:       []int{rows, columns},
			}
			return header4{l, classes4[code%10], imaginary == 1, int64(name)}, true
		}
	}
	return header4{}, false
}

func open4(file *io.SectionReader, threads int) ([]*Variable, error) {
	var variables []*Variable
	for offset := int64(0); offset < file.Size(); {
		b := make([]byte, min(headerSize4+maxName4, file.Size()-offset))
		if _, err := file.ReadAt(b, offset); err != nil {
			return nil, err
		}
		h, ok := parseHeader4(b)
		start, size := offset+headerSize4+h.nameLength, h.Bytes()
		if h.complex && h.class != Sparse {
			size *= 2
		}
		if size > float64(file.Size()-start) {
			return nil, io.ErrUnexpectedEOF
		}
		if !ok {
			return nil, errDamaged
		}
		v := &Variable{Header: Header{
			Name:    untilNUL(b[headerSize4:][:h.nameLength]),
			Class:   h.class,
			Shape:   h.Shape,
			Type:    h.Type,
			Complex: h.complex,
		}}
		if h.class == Sparse {
			if err := v.sparseHeader4(h, file, start); err != nil {
				return nil, err
			}
		}
		v.read = func() (*Array, error) {
			if v.Complex {
				return &Array{Header: v.Header}, nil
			}
			cells, err := h.LoadAt(file, start, threads)
			if err != nil {
				return nil, err
			}
			return array4(v.Header, cells)
		}
		variables = append(variables, v)
		offset = start + int64(size)
	}
	return variables, nil
}

// A sparse matrix is stored as rows (i, j, value), with a fourth column if it is
// complex. The last row gives its shape.
func (h *Header) sparseHeader4(stored header4, file *io.SectionReader, start int64) error {
	rows, columns := stored.Shape[0], stored.Shape[1]
	if rows == 0 || columns != 3 && columns != 4 {
		return errDamaged
	}
	h.Shape, stored.Shape = nil, nil
	h.Complex = columns == 4
	for column := range 2 {
		size, err := stored.ReadAt(file, start+int64((column+1)*rows-1)*int64(stored.Type.Size()), 1)
		if err != nil {
			return err
		}
		if !isIndex(size[0] + 1) {
			return errDamaged
		}
		h.Shape = append(h.Shape, int(size[0]))
	}
	return nil
}

func isIndex(v float64) bool { return v >= 1 && v <= math.MaxInt32+1 && v == math.Trunc(v) }

func array4(h Header, cells tensor.Storage) (*Array, error) {
	a := &Array{Header: h}
	if h.Class == Numeric {
		a.setCells(cells)
		return a, nil
	}
	values := rawarray.Widened(cells)
	switch {
	case len(values) == 0:
	case h.Class == Text:
		for row := range slices.Chunk(codeUnits(values), h.Shape[1]) {
			a.Rows = append(a.Rows, textRows(row, 1)...)
		}
	default:
		for entry := range slices.Chunk(values[:len(values)-3], 3) {
			if !isIndex(entry[0]) || !isIndex(entry[1]) {
				return nil, errDamaged
			}
			a.Index[0], a.Index[1] = append(a.Index[0], int32(entry[0]-1)), append(a.Index[1], int32(entry[1]-1))
			a.Values = append(a.Values, entry[2])
		}
	}
	return a, nil
}

// CheckVersion4 returns an error if version 4 has no such arrays.
func CheckVersion4(order int, t rawarray.Type) error {
	if order > 2 {
		return errors.New("MAT-files of version 4 hold only matrices")
	}
	if !slices.Contains(types4, t) {
		return fmt.Errorf("MAT-files of version 4 have no type %s", t)
	}
	return nil
}

// Write4 writes numeric, sparse and text matrices as a file of version 4.
func Write4(w io.Writer, arrays ...*Array) error {
	for _, a := range arrays {
		l, values := rawarray.Layout{Type: rawarray.Float64, ColumnMajor: true, Shape: a.Shape}, a.Values
		switch a.Class {
		case Numeric:
			l.Type = a.Type
		case Text:
			values = a.characters()
		case Sparse:
			values = make([]float64, 0, 3*len(a.Values)+3)
			for e, value := range a.Values {
				values = append(values, float64(a.Index[0][e])+1, float64(a.Index[1][e])+1, value)
			}
			values = append(values, float64(a.Shape[0]), float64(a.Shape[1]), 0)
			l.Shape = []int{len(a.Values) + 1, 3}
		default:
			return fmt.Errorf("MAT-files of version 4 have no %s arrays", a.Class)
		}
		if err := CheckVersion4(len(l.Shape), l.Type); err != nil {
			return err
		}
		code := 10*slices.Index(types4, l.Type) + slices.Index(classes4, a.Class)
		header := append(words(code, l.Shape[0], l.Shape[1], 0, len(a.Name)+1), a.Name+"\x00"...)
		if _, err := w.Write(header); err != nil {
			return err
		}
		var err error
		if a.Tensor != nil {
			err = l.WriteTensor(w, a.Tensor)
		} else {
			err = l.Write(w, values)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
