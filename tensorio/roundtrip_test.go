package tensorio_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"

	"github.com/polyad-go/polyad/internal/dev/testkit"
)

// ramp returns a tensor of 0, 1, 2, … up to a limit and round again.
func ramp(t testing.TB, limit int, shape ...int) *tensor.Dense {
	x, err := tensor.NewDense(shape, nil)
	testkit.NoError(t, err)
	for e := range x.Values() {
		x.Values()[e] = float64(e % limit)
	}
	return x
}

func saved(t testing.TB, name string, x tensor.Tensor, o tensorio.WriteOptions) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	testkit.NoError(t, tensorio.Write(path, x, o))
	return path
}

func bytesOf(t testing.TB, path string) []byte {
	b, err := os.ReadFile(path)
	testkit.NoError(t, err)
	return b
}

type binaryForm struct {
	name    string
	options tensorio.WriteOptions
}

var binaryForms = []binaryForm{
	{"x.npy", tensorio.WriteOptions{}},
	{"x.NPY.gz", tensorio.WriteOptions{}},
	{"x.npz", tensorio.WriteOptions{}},
	{"x.npz", tensorio.WriteOptions{Compress: true}},
	{"x.mat", tensorio.WriteOptions{}},
	{"x.mat", tensorio.WriteOptions{Compress: true, Var: "other"}},
	{"x.mat.zst", tensorio.WriteOptions{}},
}

func TestEveryElementTypeComesBack(t *testing.T) {
	x := ramp(t, 2, 3, 1, 5, 3)
	const types = "float64 float32 float16 int64 int32 int16 int8 uint64 uint32 uint16 uint8 bool"
	for name := range strings.FieldsSeq(types) {
		for _, form := range append(binaryForms, binaryForm{"x.npy", tensorio.WriteOptions{Fortran: true}}) {
			form.options.Type = name
			if name == "float16" && strings.Contains(form.name, ".mat") {
				continue
			}
			in, err := tensorio.Load(saved(t, form.name, x, form.options), tensorio.Options{})
			testkit.NoError(t, err)
			sameCells(t, in.Tensor, x)
			if !strings.Contains(in.Description, name) {
				t.Errorf("%s of %s is described as %s", form.name, name, in.Description)
			}
		}
	}
}

// everyKind returns labelled tensors that are dense, sparse and observed.
func everyKind(t testing.TB, shape ...int) []tensor.Tensor {
	dense := ramp(t, 5, shape...)
	dense.Values()[1] = math.NaN()
	testkit.NoError(t, dense.SetAxis(0, tensor.Axis{Name: "größe 😀", Labels: []string{"007", "=1+1"}}))
	testkit.NoError(t, dense.SetAxis(1, tensor.Axis{Unit: "nm", Coords: []float64{0.1, 2, 3}}))
	sparse, err := tensor.ToSparse(dense)
	testkit.NoError(t, err)
	observed, err := tensor.ToObserved(dense)
	testkit.NoError(t, err)
	return []tensor.Tensor{dense, sparse, observed}
}

func TestKindsAndAxesComeBack(t *testing.T) {
	empty, err := tensor.NewSparse([]int{2, 3, 4}, tensor.Cells{Index: make([][]int32, 3)})
	testkit.NoError(t, err)
	emptyMatrix, err := tensor.NewSparse([]int{2, 3}, tensor.Cells{Index: make([][]int32, 2)})
	testkit.NoError(t, err)
	for _, x := range slices.Concat(everyKind(t, 2, 3), everyKind(t, 2, 3, 4, 1), []tensor.Tensor{empty, emptyMatrix}) {
		forms := slices.Clone(binaryForms)
		if len(x.Shape()) == 2 && !tensorio.Outline(x).Observed {
			forms = append(forms, binaryForm{"x.mat", tensorio.WriteOptions{MATVersion: 4}})
		}
		for _, form := range forms {
			t.Run(fmt.Sprintf("%T%v%v", x, x.Shape(), form), func(t *testing.T) {
				file := bytesOf(t, saved(t, form.name, x, form.options))
				if !bytes.Equal(file, bytesOf(t, saved(t, form.name, x, form.options))) {
					t.Error("a second write gave other bytes")
				}
				in, err := tensorio.Load("-", tensorio.Options{Stdin: bytes.NewReader(file)})
				testkit.NoError(t, err)
				sameCells(t, in.Tensor, x)
				if in.Format != "npy" &&
					(reflect.TypeOf(in.Tensor) != reflect.TypeOf(x) || !reflect.DeepEqual(in.Tensor.Axes(), x.Axes())) {
					t.Errorf("got a %T with the axes %v", in.Tensor, in.Tensor.Axes())
				}
			})
		}
	}
}

func TestLargeArraysComeBack(t *testing.T) {
	x := ramp(t, math.MaxInt, 70, 90, 50)
	for _, form := range binaryForms {
		got, err := tensorio.Read(saved(t, form.name, x, form.options), tensorio.Options{Threads: 3})
		testkit.NoError(t, err)
		sameCells(t, got, x)
	}
}

func TestTruncatedFilesAreRefused(t *testing.T) {
	x := ramp(t, 7, 2, 3)
	for _, form := range append(binaryForms, binaryForm{"x.mat", tensorio.WriteOptions{MATVersion: 4}}) {
		path := saved(t, form.name, x, form.options)
		for size := len(bytesOf(t, path)) - 1; size >= 0; size-- {
			testkit.NoError(t, os.Truncate(path, int64(size)))
			_, err := tensorio.Read(path, tensorio.Options{})
			testkit.WantError(t, err, path)
		}
	}
}

func TestChecksumsAreVerified(t *testing.T) {
	for _, form := range []struct {
		binaryForm
		fromEnd int
	}{{binaryForms[1], 6}, {binaryForms[2], 110}, {binaryForms[5], 2}} {
		file := bytesOf(t, saved(t, form.name, ramp(t, 7, 40, 30), form.options))
		file[len(file)-form.fromEnd] ^= 1
		_, err := tensorio.Read("-", tensorio.Options{Stdin: bytes.NewReader(file)})
		testkit.WantError(t, err, "standard input")
	}
}

func FuzzArrayFiles(f *testing.F) {
	testkit.CapMemory(f)
	for _, x := range slices.Concat(everyKind(f, 2, 3), everyKind(f, 2, 3, 2)) {
		for _, name := range []string{"x.npy", "x.npz", "x.mat"} {
			f.Add(bytesOf(f, saved(f, name, x, tensorio.WriteOptions{})))
		}
	}
	f.Add(bytesOf(f, saved(f, "x.mat", everyKind(f, 2, 3)[1], tensorio.WriteOptions{MATVersion: 4})))
	f.Add(bytesOf(f, savedModel(f, "m.npz", richModel(f))))
	f.Add(bytesOf(f, savedModel(f, "m.mat", tuckerModel(f))))
	f.Fuzz(func(t *testing.T, file []byte) {
		in, err := tensorio.Load("-", tensorio.Options{Stdin: bytes.NewReader(file)})
		if err == nil && (in.Tensor == nil) == (in.Model == nil) {
			t.Errorf("read %s as neither or both of tensor and model", in.Description)
		}
	})
}
