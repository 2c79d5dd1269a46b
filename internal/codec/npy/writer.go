package npy

import (
	"io"
	"strconv"
	"time"

	"github.com/klauspost/compress/zip"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/tensor"
)

// A Writer writes a .npz archive. Close reports the first error.
type Writer struct {
	archive *zip.Writer
	method  uint16
	err     error
}

// NewWriter begins an archive, as numpy.savez or numpy.savez_compressed does.
func NewWriter(w io.Writer, compress bool) *Writer {
	if compress {
		return &Writer{archive: zip.NewWriter(w), method: zip.Deflate}
	}
	return &Writer{archive: zip.NewWriter(w), method: zip.Store}
}

// Array adds an array whose values are in row-major order.
func (w *Writer) Array(name string, l rawarray.Layout, values []float64) {
	w.add(name, func(member io.Writer) error { return Write(member, l, values) })
}

// Tensor adds the cells of a tensor.
func (w *Writer) Tensor(name string, l rawarray.Layout, x *tensor.Dense) {
	w.add(name, func(member io.Writer) error { return WriteTensor(member, l, x) })
}

// Indices adds an array of int32, given in pieces.
func (w *Writer) Indices(name string, shape []int, pieces ...[]int32) {
	descr, bytes := "<i4", make([][]byte, len(pieces))
	if rawarray.HostIsBigEndian {
		descr = ">i4"
	}
	for k, piece := range pieces {
		bytes[k] = memory.Bytes(piece)
	}
	w.raw(name, descr, shape, bytes...)
}

// Bytes adds a vector of uint8.
func (w *Writer) Bytes(name string, b []byte) { w.raw(name, "|u1", []int{len(b)}, b) }

// Word adds a single ASCII string.
func (w *Writer) Word(name, word string) {
	w.raw(name, "|S"+strconv.Itoa(len(word)), nil, []byte(word))
}

func (w *Writer) raw(name, descr string, shape []int, pieces ...[]byte) {
	w.add(name, func(member io.Writer) error {
		err := WriteHeader(member, descr, false, shape)
		for k := 0; k < len(pieces) && err == nil; k++ {
			_, err = member.Write(pieces[k])
		}
		return err
	})
}

func (w *Writer) add(name string, fill func(io.Writer) error) {
	if w.err != nil {
		return
	}
	// Every member has zip's earliest date, so that the bytes repeat.
	header := &zip.FileHeader{
		Name:     name + ".npy",
		Method:   w.method,
		Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC),
	}
	var member io.Writer
	member, w.err = w.archive.CreateHeader(header)
	if w.err == nil {
		w.err = fill(member)
	}
}

// Close ends the archive.
func (w *Writer) Close() error {
	if w.err != nil {
		return w.err
	}
	return w.archive.Close()
}
