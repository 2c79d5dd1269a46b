package tensorio_test

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/internal/codec/npy"
	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// FuzzBinaryTables checks that a damaged workbook or Parquet file gives an error,
// whatever the library that reads it does.
func FuzzBinaryTables(f *testing.F) {
	testkit.CapMemory(f)
	for _, name := range []string{"x.xlsx", "x.parquet"} {
		f.Add(bytesOf(f, saved(f, name, everyKind(f, 2, 3, 2)[0], tensorio.WriteOptions{})))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		o := long("1,2,3", "4")
		o.Stdin = bytes.NewReader(file)
		if x, err := tensorio.Read("-", o); err == nil && len(x.Shape()) != 3 {
			t.Errorf("three columns gave the shape %v", x.Shape())
		}
	})
}

// FuzzCellsAndAxes reads the files that go with a model.
func FuzzCellsAndAxes(f *testing.F) {
	testkit.CapMemory(f)
	f.Add("1 1 1\n2 1 2 0.5\n")
	f.Add("id,name\n1,a\n2,b\n")
	m := richModel(f)
	clear(m.Weights) // its own values overflow
	x := testkit.Must(tensor.NewDense(m.Shape(), nil))
	testkit.NoError(f, x.SetAxis(0, m.Axes[0]))
	path := filepath.Join(f.TempDir(), "cells")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if cells, err := tensorio.ReadCells(path, tensorio.Options{Like: m}); err == nil {
			if _, err := m.Predict(cells.Cells); err != nil {
				t.Errorf("the model cannot predict the cells that were read for it: %v", err)
			}
		}
		size := m.Shape()[0]
		if axis, err := tensorio.ReadAxis(path, m.Axes[0], size, tensorio.Options{}); err == nil &&
			axis.Check(size) != nil {
			t.Errorf("the axis %v does not suit %d indices", axis, size)
		}
		if groups, err := tensorio.ReadGroups(path, m.Axes[0], size, tensorio.Options{}); err == nil &&
			len(groups.Text) != size {
			t.Errorf("the groups %v do not suit %d indices", groups, size)
		}
		if side, err := tensorio.ReadSide(path, x, 0); err == nil && len(side.Tensor.Shape()) != 2 {
			t.Errorf("the side matrix is a %s", side.Description)
		}
	})
}

// FuzzMetadata changes a model file's JSON, which the archive's checksums keep
// out of the reach of FuzzArrayFiles.
func FuzzMetadata(f *testing.F) {
	testkit.CapMemory(f)
	arrays := testkit.Must(zip.OpenReader(savedModel(f, "m.npz", richModel(f))))
	f.Cleanup(func() { _ = arrays.Close() })
	meta := testkit.Must(arrays.Open("meta.npy"))
	testkit.Must(npy.ReadHeader(meta))
	f.Add(testkit.Must(io.ReadAll(meta)))
	f.Add([]byte(`{"format":"polyad","shape":[` + strings.Repeat("2,", 99) + `2]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		var head, file bytes.Buffer
		first := npy.NewWriter(&head, false)
		first.Bytes("meta", text)
		_ = first.Close()
		out := zip.NewWriter(&file)
		_ = out.Copy(testkit.Must(zip.NewReader(bytes.NewReader(head.Bytes()), int64(head.Len()))).File[0])
		for _, member := range arrays.File[:len(arrays.File)-1] {
			_ = out.Copy(member)
		}
		_ = out.Close()
		in, err := tensorio.Load("-", tensorio.Options{Stdin: &file})
		if err != nil || in.Model == nil || in.Model.Validate() != nil {
			return
		}
		if x, err := in.Model.Dense(); err == nil && !slices.Equal(x.Shape(), in.Model.Shape()) {
			t.Errorf("a %v model gives a %v tensor", in.Model.Shape(), x.Shape())
		}
	})
}

func FuzzTriples(f *testing.F) {
	testkit.CapMemory(f)
	f.Add("a\tlikes\tb\nb\tlikes\tc\n")
	f.Add("a,likes,b,13/05/2014\nb,likes,c,\nb,likes,a,20140514\n")
	f.Add("title\n\ntail,relation,head,\n\"a, b\",r,1,\n")
	f.Fuzz(func(t *testing.T, text string) {
		in, err := tensorio.LoadTriples("-", tensorio.Options{Stdin: strings.NewReader(text)})
		if err == nil && in.Tensor.Shape()[0] != in.Tensor.Shape()[2] {
			t.Errorf("heads and tails differ in the shape %v", in.Tensor.Shape())
		}
	})
}

// FuzzModelFolder changes one file of a model's folder.
func FuzzModelFolder(f *testing.F) {
	testkit.CapMemory(f)
	var files []string
	for _, m := range []*model.Model{tuckerModel(f), testkit.Must(tensorio.ReadModel("testdata/models/parafac2.npz"))} {
		files = append(files, testkit.Must(filepath.Glob(filepath.Join(savedModel(f, "m", m), "*.csv")))...)
	}
	for k, path := range files {
		f.Add(uint8(k), bytesOf(f, path))
	}
	f.Fuzz(func(t *testing.T, k uint8, text []byte) {
		path := files[int(k)%len(files)]
		defer func(old []byte) { testkit.Must(0, os.WriteFile(path, old, 0o600)) }(bytesOf(t, path))
		testkit.Must(0, os.WriteFile(path, text, 0o600))
		if m, err := tensorio.ReadModel(filepath.Dir(path)); err == nil && len(m.Axes) != len(m.Factors) {
			t.Errorf("%d axes for %d factors", len(m.Axes), len(m.Factors))
		}
	})
}

// Read as bare factors, such a model would lose its preprocessing in silence.
func TestDamagedMetadataIsNotTakenForAnotherProgram(t *testing.T) {
	var file bytes.Buffer
	archive := npy.NewWriter(&file, false)
	archive.Array("mode1", rawarray.Layout{Type: rawarray.Float64, Shape: []int{1, 1}}, []float64{1})
	archive.Bytes("meta", []byte(`{"format":"polyad","format_version":1,"shape":[`))
	testkit.Must(0, archive.Close())
	if _, err := tensorio.Load("-", tensorio.Options{Stdin: &file}); err == nil ||
		!strings.Contains(err.Error(), "metadata is damaged") {
		t.Errorf("got %v", err)
	}
}
