package npy

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/tensor"
)

// An Archive is the arrays of a .npz file, in the file's order.
type Archive []*Member

// A Member is an array of an archive, of which only the header has been read.
type Member struct {
	Name string
	Header
	file    *zip.File
	archive *io.SectionReader
}

// OpenArchive lists the arrays of a .npz file.
func OpenArchive(file *io.SectionReader) (Archive, error) {
	z, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, errors.New("the archive is truncated or damaged")
	}
	var archive Archive
	for _, f := range z.File {
		name, isArray := strings.CutSuffix(f.Name, ".npy")
		if !isArray {
			continue
		}
		if float64(f.UncompressedSize64) > rawarray.MaxInflation*float64(file.Size()) {
			return nil, io.ErrUnexpectedEOF
		}
		m := &Member{Name: name, file: f, archive: file}
		if err := m.open(func(io.Reader) error { return nil }); err != nil {
			return nil, err
		}
		archive = append(archive, m)
	}
	return archive, nil
}

// Find returns the member of that name, or nil.
func (a Archive) Find(name string) *Member {
	for _, m := range a {
		if m.Name == name {
			return m
		}
	}
	return nil
}

// open reads the header and hands on the rest.
func (m *Member) open(use func(io.Reader) error) error {
	r, err := m.file.Open()
	if err != nil {
		return m.failure(err)
	}
	defer func() { _ = r.Close() }()
	m.Header, err = ReadHeader(r)
	if err != nil {
		return m.failure(err)
	}
	return m.failure(use(r))
}

// elements has use read that many bytes of elements, and verifies the checksum.
func (m *Member) elements(bytes float64, use func(io.Reader) error) error {
	if bytes > float64(m.file.UncompressedSize64)-float64(m.Length) {
		return io.ErrUnexpectedEOF
	}
	return m.open(func(r io.Reader) error {
		if err := use(r); err != nil {
			return err
		}
		return rawarray.Drain(r)
	})
}

func (m *Member) failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("array %q: %w", m.Name, err)
}

// Values returns an array of real numbers, in row-major order.
func (m *Member) Values() ([]float64, error) { return numbers(m, m.Read) }

// Cells is Values for a tensor's data, which stays float32 if it is.
func (m *Member) Cells() (tensor.Storage, error) { return numbers(m, m.Load) }

// Indices is Values for whole numbers from 0 that fit 32 bits.
func (m *Member) Indices() ([]int32, error) { return numbers(m, m.ReadIndices) }

// IndexRange returns the elements from lo to hi−1 of an uncompressed vector of indices.
// It reads no others, and so cannot verify the checksum.
func (m *Member) IndexRange(lo, hi int) ([]int32, error) {
	if m.file.Method != zip.Store || m.Type != rawarray.Int32 || len(m.Shape) != 1 {
		return nil, m.failure(errors.New("it is not an uncompressed vector of int32"))
	}
	if lo < 0 || hi < lo || hi > m.Shape[0] || m.Bytes() > float64(m.archive.Size()) {
		return nil, m.failure(errors.New("it is truncated or damaged"))
	}
	start, err := m.file.DataOffset()
	if err != nil {
		return nil, m.failure(err)
	}
	part := m.Layout
	part.Shape = []int{hi - lo}
	start += m.Length + int64(lo)*int64(m.Type.Size())
	indices, err := part.ReadIndices(io.NewSectionReader(m.archive, start, int64(part.Bytes())))
	return indices, m.failure(err)
}

func numbers[T any](m *Member, read func(io.Reader) (T, error)) (values T, err error) {
	if err := m.CheckReal(); err != nil {
		return values, m.failure(err)
	}
	err = m.elements(m.Bytes(), func(r io.Reader) (err error) {
		values, err = read(r)
		return err
	})
	return values, err
}

// Raw returns the bytes of the elements, whatever their type.
func (m *Member) Raw() (raw []byte, err error) {
	bytes := float64(m.file.UncompressedSize64) - float64(m.Length)
	if err := memory.Check("the array", bytes); err != nil {
		return nil, m.failure(err)
	}
	err = m.elements(bytes, func(r io.Reader) error {
		raw = make([]byte, int(max(bytes, 0)))
		_, err := io.ReadFull(r, raw)
		return err
	})
	return raw, err
}

// Strings returns an array of text, in the file's order.
func (m *Member) Strings() ([]string, error) {
	width, err := strconv.Atoi(strings.TrimLeft(m.code(), "US"))
	if !m.IsText() || err != nil || width < 1 {
		return nil, m.failure(errors.New("it does not hold text"))
	}
	// A string is a row of bytes or of code points, padded with zeros.
	units := rawarray.Layout{Type: rawarray.Uint8, BigEndian: m.BigEndian, Shape: append([]int{width}, m.Shape...)}
	if m.kind() == 'U' {
		units.Type = rawarray.Uint32
	}
	if err := memory.Check("its text", units.Count()*(8+64/float64(width))); err != nil {
		return nil, m.failure(err)
	}
	var texts []string
	err = m.elements(units.Bytes(), func(r io.Reader) error {
		values, err := units.Read(r)
		for ; len(values) > 0; values = values[width:] {
			texts = append(texts, spell(values[:width], units.Type))
		}
		return err
	})
	return texts, err
}

func spell(units []float64, t rawarray.Type) string {
	var text strings.Builder
	for _, unit := range units {
		if t == rawarray.Uint8 {
			text.WriteByte(byte(unit))
		} else {
			text.WriteRune(rune(unit))
		}
	}
	return strings.TrimRight(text.String(), "\x00")
}
