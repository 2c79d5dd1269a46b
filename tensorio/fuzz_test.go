package tensorio_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/polyad-go/polyad/internal/testenv"
	"github.com/polyad-go/polyad/tensorio"
)

// FuzzBinaryTables checks that a damaged workbook or Parquet file gives an error,
// whatever the library that reads it does.
func FuzzBinaryTables(f *testing.F) {
	testenv.CapMemory(f)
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
	testenv.CapMemory(f)
	f.Add("1 1 1\n2 1 2 0.5\n")
	f.Add("id,name\n1,a\n2,b\n")
	m := richModel(f)
	clear(m.Weights) // its own values overflow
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
		if axis, err := tensorio.ReadAxis(path, m.Axes[0], size, tensorio.Options{}); err == nil && axis.Check(size) != nil {
			t.Errorf("the axis %v does not suit %d indices", axis, size)
		}
	})
}
