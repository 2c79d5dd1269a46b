package matfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf16"

	"github.com/klauspost/compress/zlib"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/codec/rawarray"
)

const (
	maxDepth      = 32
	maxDimensions = 64
	// arrayCost is roughly the memory that an empty Array takes.
	arrayCost = 400
)

func open5(file *io.SectionReader, order binary.ByteOrder, threads int) ([]*Variable, error) {
	var variables []*Variable
	for offset := int64(headerSize); offset < file.Size(); {
		var t [tagSize]byte
		if _, err := file.ReadAt(t[:], offset); err != nil {
			return nil, err
		}
		size := tagSize + int64(order.Uint32(t[4:]))
		if size > file.Size()-offset {
			return nil, io.ErrUnexpectedEOF
		}
		stored := stored5{io.NewSectionReader(file, offset, size), order.Uint32(t[:]) == miCompressed, order, threads}
		a, err := stored.decode(false)
		if err != nil {
			return nil, err
		}
		if a.Name != "" { // MATLAB keeps the insides of opaque values under no name
			variables = append(variables, &Variable{a.Header, func() (*Array, error) { return stored.decode(true) }})
		}
		offset += size
	}
	return variables, nil
}

// A stored5 is the element of one variable.
type stored5 struct {
	element    *io.SectionReader
	compressed bool
	order      binary.ByteOrder
	threads    int
}

// decode reads the whole array, or just its header.
func (s stored5) decode(whole bool) (*Array, error) {
	size := s.element.Size()
	d := &decoder{file: s.element, order: s.order, threads: s.threads, end: size}
	d.stream = bufio.NewReader(io.NewSectionReader(s.element, 0, size))
	if s.compressed {
		packed := io.NewSectionReader(s.element, tagSize, size-tagSize)
		inflated, err := zlib.NewReader(bufio.NewReaderSize(packed, int(min(size, 1<<16))))
		if err != nil {
			return nil, errDamaged
		}
		d.stream = bufio.NewReader(inflated)
		d.file = nil
		d.end = size * rawarray.MaxInflation
	}
	a, err := d.array(0, whole)
	if err == nil && whole && s.compressed {
		if _, err := d.stream.Peek(tagSize); err != nil && !errors.Is(err, io.EOF) {
			return nil, errDamaged // by its checksum
		}
	}
	return a, err
}

func (d *decoder) array(depth int, whole bool) (*Array, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("its cells and structs nest more than %d deep", maxDepth)
	}
	t, err := d.tag()
	if err != nil {
		return nil, err
	}
	if t.kind != miMatrix {
		return nil, errDamaged
	}
	if t.size == 0 {
		return NewNumeric(nil, 0, 0), nil
	}
	outer := d.end
	d.end = d.at + t.size
	a := new(Array)
	a.Header, err = d.header()
	if err != nil || !whole {
		return a, err
	}
	if err := d.body(a, depth); err != nil {
		return nil, err
	}
	if depth == 0 {
		t.next = d.end // a variable need not be padded
	}
	d.end = outer
	return a, d.skipTo(t.next)
}

func (d *decoder) header() (h Header, err error) {
	b, err := d.bytes()
	if err != nil {
		return h, err
	}
	if len(b) < 4 {
		return h, errDamaged
	}
	flags := d.order.Uint32(b)
	h = classify(flags)
	if flags&0xff == mxOpaque {
		h.Shape = []int{1, 1}
		h.Name, err = d.name()
		if err == nil {
			_, err = d.name() // of the type system
		}
	} else {
		h.Shape, err = d.shape()
		if err == nil {
			h.Name, err = d.name()
		}
	}
	if err == nil && (h.Class == Object || flags&0xff == mxOpaque) {
		h.ClassName, err = d.name()
	}
	return h, err
}

var otherClasses = map[uint32]Class{mxCell: Cell, mxStruct: Struct, mxObject: Object, mxChar: Text, mxSparse: Sparse}

func classify(flags uint32) Header {
	h := Header{Class: Opaque, Type: classTypes[flags&0xff], Complex: flags&flagComplex != 0}
	if class, ok := otherClasses[flags&0xff]; ok {
		h.Class = class
	} else if h.Type != "" {
		h.Class = Numeric
	}
	if flags&flagLogical != 0 {
		h.Type = rawarray.Bool
	}
	return h
}

func (d *decoder) shape() (shape []int, err error) {
	sizes, err := d.counts()
	if err != nil {
		return nil, err
	}
	if len(sizes) > maxDimensions {
		return nil, errDamaged
	}
	for _, size := range sizes {
		shape = append(shape, int(size))
	}
	for len(shape) < 2 {
		shape = append(shape, 1)
	}
	return shape, nil
}

func (d *decoder) name() (string, error) {
	b, err := d.bytes()
	return untilNUL(b), err
}

func untilNUL(b []byte) string {
	b, _, _ = bytes.Cut(b, []byte{0})
	return string(b)
}

func (d *decoder) body(a *Array, depth int) error {
	switch {
	case a.Complex || a.Class == Opaque:
		return nil
	case a.Class == Cell:
		return d.elements(a, a.count(), depth)
	case a.Class == Struct || a.Class == Object:
		if err := d.fields(a); err != nil || len(a.Fields) == 0 {
			return err
		}
		return d.elements(a, a.count()*float64(len(a.Fields)), depth)
	case a.count() == 0:
		return nil
	case a.Class == Sparse:
		return d.sparse(a)
	}
	t, err := d.tag()
	if err != nil {
		return err
	}
	if a.Class == Text {
		return d.text(a, t)
	}
	if float64(t.count()) != a.count() {
		return errDamaged
	}
	cells, err := d.cells(t, a.Shape...)
	a.setCells(cells)
	return err
}

func (d *decoder) fields(a *Array) error {
	width, err := d.counts()
	if err != nil {
		return err
	}
	names, err := d.bytes()
	if err != nil || len(names) == 0 {
		return err
	}
	if len(width) != 1 || width[0] == 0 {
		return errDamaged
	}
	if err := memory.Check("it", 32*float64(len(names))/float64(width[0])); err != nil {
		return err
	}
	for name := range slices.Chunk(names, int(width[0])) {
		a.Fields = append(a.Fields, untilNUL(name))
	}
	return nil
}

func (d *decoder) elements(a *Array, count float64, depth int) error {
	if count*tagSize > float64(d.end-d.at) {
		return errDamaged
	}
	if err := memory.Check("it", count*arrayCost); err != nil {
		return err
	}
	for range int(count) {
		element, err := d.array(depth+1, true)
		if err != nil {
			return err
		}
		a.Elements = append(a.Elements, element)
	}
	return nil
}

func (d *decoder) text(a *Array, t tag) error {
	if err := memory.Check("it", 32*float64(t.size)); err != nil {
		return err
	}
	var units []uint16
	if t.kind == miUTF8 {
		b, err := d.data(t)
		if err != nil {
			return err
		}
		units = utf16.Encode(bytes.Runes(b))
	} else {
		values, err := d.numbers(t, t.count())
		if err != nil {
			return err
		}
		units = codeUnits(values)
	}
	// Writers disagree on how to count characters outside ASCII, which does not
	// matter in a single row.
	if a.Shape[0] > 1 && len(units) > 0 && float64(len(units)) != a.count() {
		a.Class = Opaque
		return nil
	}
	a.Rows = textRows(units, a.Shape[0])
	return nil
}

func (d *decoder) sparse(a *Array) error {
	rows, err := d.counts()
	if err != nil {
		return err
	}
	starts, err := d.counts()
	if err != nil {
		return err
	}
	if len(a.Shape) != 2 || len(starts) != a.Shape[1]+1 || int(starts[a.Shape[1]]) > len(rows) {
		return errDamaged
	}
	n := int(starts[a.Shape[1]]) // the file may have room for more
	m := rawarray.CompressedColumns{Height: a.Shape[0], Starts: starts, Rows: rows[:n]}
	if n > 0 {
		m.Values, err = d.sparseValues(a.Type, n)
		if err != nil {
			return err
		}
	}
	list, ok := m.Entries(d.threads)
	if !ok {
		return errDamaged
	}
	a.Index = [2][]int32{list.Rows, list.Columns}
	a.Values = list.Values
	return nil
}

func (d *decoder) sparseValues(class rawarray.Type, n int) ([]float64, error) {
	t, err := d.tag()
	if err != nil {
		return nil, err
	}
	if class == rawarray.Bool && t.count() < n { // MATLAB tags its logical bytes as doubles
		t.kind = numericTypes[rawarray.Uint8].element
	}
	return d.numbers(t, n)
}
