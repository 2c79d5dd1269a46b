package tensorio_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func TestOptionsOnListedCells(t *testing.T) {
	const text = "1 1 2\n1 1 4\n1 1 -9\n2 2 -9\n"
	nan, codes := math.NaN(), []float64{-9}
	for _, c := range []struct {
		options tensorio.Options
		want    []float64
	}{
		{tensorio.Options{}, []float64{-3, 0, 0, -9}},
		{tensorio.Options{Missing: codes}, []float64{6, 0, 0, nan}},
		{tensorio.Options{Missing: codes, Repeats: tensor.Max}, []float64{4, 0, 0, nan}},
		{tensorio.Options{Missing: codes, Absent: tensorio.AbsentMissing}, []float64{3, nan, nan, nan}},
		{tensorio.Options{Missing: []float64{0}}, []float64{-1, nan, nan, -9}},
		{tensorio.Options{DefaultAbsent: tensorio.AbsentMissing}, []float64{-1, nan, nan, -9}},
		{tensorio.Options{DefaultAbsent: tensorio.AbsentMissing, Absent: tensorio.AbsentZero}, []float64{-3, 0, 0, -9}},
		{tensorio.Options{Shape: []int{3, 2}}, []float64{-3, 0, 0, -9, 0, 0}},
		{tensorio.Options{IndexBase: model.FromZero}, []float64{0, 0, 0, 0, -3, 0, 0, 0, -9}},
	} {
		in, err := loadText(t, "x.tns", text, c.options)
		testkit.NoError(t, err)
		got, err := tensor.ToDense(in.Tensor)
		testkit.NoError(t, err)
		if !floats.Same(got.Values(), c.want) || in.Repeats != 2 {
			t.Errorf("%+v gave %v with %d repeats, want %v with 2", c.options, got.Values(), in.Repeats, c.want)
		}
	}
}

func TestMissingCodesMatchSinglePrecision(t *testing.T) {
	x, err := tensor.NewDense([]int{2, 2}, []float64{1, -999.9, math.Inf(1), 4})
	testkit.NoError(t, err)
	path := saved(t, "x.npy", x, tensorio.WriteOptions{Type: "float32"})
	_, err = tensorio.Read(path, tensorio.Options{})
	testkit.WantError(t, err, "cell (2, 1) is infinite")
	got, err := tensorio.Read(path, tensorio.Options{Missing: []float64{-999.9, math.Inf(1)}})
	testkit.NoError(t, err)
	if got.Missing() != 2 {
		t.Errorf("got %v", got.Values())
	}
}

func TestOptionsThatDoNotApplyAreRefused(t *testing.T) {
	path := saved(t, "x.npy", ramp(t, 9, 2, 3), tensorio.WriteOptions{})
	for words, o := range map[string]tensorio.Options{
		"`sheet` does not apply":   {Sheet: "a"},
		"`var` does not apply":     {Var: "X"},
		"`repeats` does not apply": {Repeats: tensor.Sum},
		"`absent` must be":         {Absent: "blank"},
		"`shape` is 3×2":           {Shape: []int{3, 2}},
	} {
		_, err := tensorio.Read(path, o)
		testkit.WantError(t, err, words)
	}
}

func TestAMislabelledFileIsNamedForWhatItIs(t *testing.T) {
	file := string(bytesOf(t, saved(t, "x.mat", ramp(t, 9, 2, 3), tensorio.WriteOptions{})))
	_, err := loadText(t, "x.npy", file, tensorio.Options{})
	testkit.WantError(t, err, "but it is a MATLAB file")
	_, err = loadText(t, "x.mat", "1 2 3\n", tensorio.Options{})
	testkit.WantError(t, err, "does not begin as a MATLAB file does")
}

func TestFilesAreReadLikeAModel(t *testing.T) {
	m := plainModel(t)
	m.IndexBase = model.FromZero
	in, err := loadText(t, "x.tns", "1 1 1 5\n", tensorio.Options{Like: m})
	testkit.NoError(t, err)
	if !slices.Equal(in.Tensor.Shape(), m.Shape()) || in.Tensor.At(1, 1, 1) != 5 || in.Tensor.Axes()[0].Name != "who" {
		t.Errorf("got %s", in.Description)
	}
	_, err = loadText(t, "x.tns", "1 3 1 5\n", tensorio.Options{Like: m})
	testkit.WantError(t, err, "mode 2 has size 4")

	x := ramp(t, 99, 2, 3, 4)
	testkit.NoError(t, x.SetAxis(0, tensor.Axis{Labels: []string{"Bo", "Ána"}}))
	got, err := tensorio.Read(saved(t, "x.npz", x, tensorio.WriteOptions{}), tensorio.Options{Like: m})
	testkit.NoError(t, err)
	if got.At(0, 2, 1) != x.At(1, 2, 1) {
		t.Error("the slices were not matched by label")
	}

	got, err = tensorio.Read(
		saved(t, "x.npy", ramp(t, 99, 3, 4), tensorio.WriteOptions{}), tensorio.Options{Like: m, FreeModes: []int{0}},
	)
	testkit.NoError(t, err)
	sameCells(t, got, ramp(t, 99, 1, 3, 4))
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	path := saved(t, "x.npy", ramp(t, 9, 2, 3), tensorio.WriteOptions{})
	old := bytesOf(t, path)
	testkit.WantError(
		t,
		tensorio.Write(path, ramp(t, 300, 20, 30), tensorio.WriteOptions{Type: "uint8"}),
		"uint8 cannot hold the value 256",
	)
	files, err := os.ReadDir(filepath.Dir(path))
	testkit.NoError(t, err)
	if len(files) != 1 || !slices.Equal(bytesOf(t, path), old) {
		t.Errorf("the folder changed, and holds %v", files)
	}
}

func TestOutputsAreCheckedBeforehand(t *testing.T) {
	input := saved(t, "x.npy", ramp(t, 9, 2, 3), tensorio.WriteOptions{})
	folder, small := filepath.Dir(input), tensorio.TensorOutline{Shape: []int{2, 3, 4}}
	for _, c := range []struct {
		name, words string
		outline     tensorio.TensorOutline
		options     tensorio.WriteOptions
	}{
		{"x.npy", "it is the input", small, tensorio.WriteOptions{}},
		{"no/y.npy", "there is no folder", small, tensorio.WriteOptions{}},
		{"y.doc", ".npy, .npz", small, tensorio.WriteOptions{}},
		{"y.mat", "`fortran` does not apply", small, tensorio.WriteOptions{Fortran: true}},
		{"y.mat", "only matrices", small, tensorio.WriteOptions{MATVersion: 4}},
		{"y.mat", "not a MATLAB name", small, tensorio.WriteOptions{Var: "a b"}},
		{"y.npy", "`type` must be", small, tensorio.WriteOptions{Type: "real"}},
		{"y.mat", "must stay under", tensorio.TensorOutline{Shape: []int{1e5, 1e4}}, tensorio.WriteOptions{}},
		{"y.npy", "of disk", tensorio.TensorOutline{Shape: []int{1e9, 1e9}}, tensorio.WriteOptions{}},
		{"y.npy", "keep it sparse", tensorio.TensorOutline{Shape: []int{1e9, 1e9}, Listed: true},
			tensorio.WriteOptions{}},
	} {
		path := strings.Join([]string{folder, ".", c.name}, "/")
		testkit.WantError(t, tensorio.CheckOutput(path, c.outline, c.options, input), c.words)
	}
}
