package matfile

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
)

func readAll(file []byte) (map[string]*Array, error) {
	variables, err := Open(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))), 1)
	arrays := map[string]*Array{}
	for _, v := range variables {
		arrays[v.Name], err = v.Read()
		if err != nil {
			break
		}
	}
	return arrays, err
}

func sample(t *testing.T, name string) map[string]*Array {
	file, err := os.ReadFile(testkit.Data(t, name))
	if err != nil {
		t.Fatal(err)
	}
	arrays, err := readAll(file)
	if err != nil {
		t.Fatal(err)
	}
	return arrays
}

func written(t testing.TB, compress bool, a *Array) []byte {
	var file bytes.Buffer
	a.Name = "a"
	if err := Write5(&file, compress, a); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestCellsAndStructArrays(t *testing.T) {
	structs := sample(t, "formats/mat/teststructarr_6.1_SOL2.mat")["teststructarr"]
	if structs.Len() != 2 || structs.FieldAt(0, "two").Numbers()[0] != 2 ||
		structs.FieldAt(1, "one").Text() != "number 1" {
		t.Errorf("got %+v", structs)
	}
	cells := sample(t, "formats/mat/testcell_7.4_GLNX86.mat")["testcell"]
	if !slices.Equal(cells.Cell(0, 3).Numbers(), []float64{1, 2, 3}) || cells.Cell(1, 0).Field("none").Text() != "" {
		t.Errorf("got %+v", cells)
	}
}

func TestEEGLABSet(t *testing.T) {
	eeg := sample(t, "eeg-eeglab/eeglab_data_epochs_ica.set")["EEG"]
	channels := eeg.Field("chanlocs")
	if !slices.Equal(eeg.Field("srate").Numbers(), []float64{128}) || channels.Len() != 32 ||
		channels.FieldAt(0, "labels").Text() != "FPz" {
		t.Errorf("got the fields %v and %d channels", eeg.Fields, channels.Len())
	}
}

func TestNestingIsBounded(t *testing.T) {
	a := NewText("deep")
	for range maxDepth + 1 {
		a = NewCell(a)
	}
	if _, err := readAll(written(t, true, a)); err == nil || !strings.Contains(err.Error(), "nest") {
		t.Errorf("the error is %v", err)
	}
}

func TestAClaimedSizeIsCheckedAgainstTheFile(t *testing.T) {
	for _, a := range []*Array{NewNumeric([]float64{1}, 1, 1), NewCell(NewText("x"))} {
		file := written(t, false, a)
		copy(file[headerSize+32:], words(1<<30, 1<<30))
		if _, err := readAll(file); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("%s: the error is %v", a.Class, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	testkit.CapMemory(f)
	sparse := &Array{
		Header: Header{Name: "s", Class: Sparse, Shape: []int{2, 2}},
		Index:  [2][]int32{{1}, {0}},
		Values: []float64{3},
	}
	var version4 bytes.Buffer
	if err := Write4(&version4, sparse, NewText("ab"), NewNumeric([]float64{1, 2}, 1, 2)); err != nil {
		f.Fatal(err)
	}
	f.Add(version4.Bytes())
	object := NewObject(
		"c", []string{"p", "q"}, NewCell(NewText("text"), sparse), NewNumeric([]float64{1, 2, 3, 4}, 2, 1, 2),
	)
	f.Add(written(f, false, object))
	f.Add(written(f, true, object))
	f.Fuzz(func(t *testing.T, file []byte) {
		arrays, _ := readAll(file)
		for _, a := range arrays {
			if a != nil && a.Class == Numeric && !a.Complex && float64(len(a.Values)) != a.count() {
				t.Errorf("a %v array has %d values", a.Shape, len(a.Values))
			}
		}
	})
}
