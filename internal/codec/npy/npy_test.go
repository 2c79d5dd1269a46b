package npy

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/internal/codec/rawarray"

	"github.com/polyad-go/polyad/internal/dev/testkit"
)

func TestHeadersAsOthersWriteThem(t *testing.T) {
	h, err := parseHeader(`{"shape": (2L,3L), "fortran_order":True, "descr": ">i2"}`)
	if err != nil || !slices.Equal(h.Shape, []int{2, 3}) || h.Type != rawarray.Int16 || !h.BigEndian || !h.ColumnMajor {
		t.Errorf("got %+v (%v)", h, err)
	}
	for descr, words := range map[string]string{
		"'<c16'": "complex", "'|O'": "pickled", "[('a', '<f8')]": "records", "'<M8[ns]'": "dates", "'<f16'": "float64",
	} {
		h, err := parseHeader("{'descr': " + descr + ", 'fortran_order': False, 'shape': (3,), }")
		if err != nil || h.CheckReal() == nil || !strings.Contains(h.CheckReal().Error(), words) {
			t.Errorf("%s gave %v and %v", descr, err, h.CheckReal())
		}
	}
}

func TestUnicodeStrings(t *testing.T) {
	var file bytes.Buffer
	w := NewWriter(&file, true)
	w.raw("names", "<U2", []int{2}, []byte("a\x00\x00\x00\x00\x00\x00\x00\xe9\x00\x00\x00b\x00\x00\x00"))
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	archive, err := OpenArchive(io.NewSectionReader(bytes.NewReader(file.Bytes()), 0, int64(file.Len())))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := archive.Find("names").Strings(); err != nil || !slices.Equal(got, []string{"a", "éb"}) {
		t.Errorf("got %q (%v)", got, err)
	}
}

func FuzzRead(f *testing.F) {
	testkit.CapMemory(f)
	var file bytes.Buffer
	if err := Write(&file, rawarray.Layout{Type: rawarray.Int16, ColumnMajor: true, Shape: []int{2, 2}},
		[]float64{1, 2, 3, 4}); err != nil {
		f.Fatal(err)
	}
	f.Add(file.Bytes())
	f.Fuzz(func(t *testing.T, file []byte) {
		r := io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file)))
		h, err := ReadHeader(r)
		if err != nil || h.CheckReal() != nil {
			return
		}
		if values, err := h.ReadAt(r, h.Length, 1); err == nil && float64(len(values)) != h.Count() {
			t.Errorf("a %v array has %d values", h.Shape, len(values))
		}
	})
}
