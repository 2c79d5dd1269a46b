package matfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

const (
	headerSize = 128
	version5   = 0x0100
	version73  = 0x0200
)

var errDamaged = errors.New("the MAT-file is damaged")

// A Variable is a named array of a file, of which only the header has been read.
type Variable struct {
	Header
	read func() (*Array, error)
}

// Read returns the variable with all that it contains.
func (v *Variable) Read() (*Array, error) {
	a, err := v.read()
	if err != nil {
		return nil, fmt.Errorf("variable %q: %w", v.Name, err)
	}
	return a, nil
}

// Recognise reports whether head is the beginning of a MAT-file of any version.
func Recognise(head []byte) bool {
	_, version := versionOf(head)
	_, isVersion4 := parseHeader4(head)
	return version != 0 || isVersion4 || bytes.HasPrefix(head, []byte("MATLAB 5.0 MAT-file"))
}

// Open lists the variables of a file. Large uncompressed arrays will be read on
// that many threads; zero means one for each CPU.
func Open(file *io.SectionReader, threads int) ([]*Variable, error) {
	head := make([]byte, min(headerSize, file.Size()))
	if _, err := file.ReadAt(head, 0); err != nil {
		return nil, err
	}
	if _, ok := parseHeader4(head); ok {
		return open4(file, threads)
	}
	switch order, version := versionOf(head); {
	case version == version5:
		return open5(file, order, threads)
	case version == version73:
		return nil, errors.New("it is a MAT-file of version 7.3, which is HDF5")
	case len(head) < headerSize:
		return nil, io.ErrUnexpectedEOF
	}
	return nil, errDamaged
}

// versionOf returns 0 unless head is a whole header of version 5 or 7.3.
func versionOf(head []byte) (binary.ByteOrder, uint16) {
	if len(head) < headerSize {
		return nil, 0
	}
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		version := order.Uint16(head[headerSize-4:])
		if order.Uint16(head[headerSize-2:]) == 'M'<<8|'I' && (version == version5 || version == version73) {
			return order, version
		}
	}
	return nil, 0
}
