package tensorio_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// An arraySample is an entry of expected.json: a file, or a value in one.
type arraySample struct {
	Version           string
	Variables, Arrays map[string]arraySample
	Full              *arraySample

	Kind, Class string
	Shape       []int
	Values      []any
	Sum, Norm   float64
	Rows        []string
	Elements    json.RawMessage
}

func arraySamples(t *testing.T, folder string, check func(t *testing.T, path string, want arraySample)) {
	text, err := os.ReadFile(testkit.Data(t, "formats/"+folder+"/expected.json"))
	testkit.NoError(t, err)
	var samples map[string]arraySample
	testkit.NoError(t, json.Unmarshal(text, &samples))
	for name, want := range samples {
		t.Run(name, func(t *testing.T) { check(t, testkit.Data(t, filepath.Join("formats", folder, name)), want) })
	}
}

func TestNumPySamples(t *testing.T) {
	arraySamples(t, "npy", func(t *testing.T, path string, want arraySample) {
		for name, array := range want.Arrays {
			array.check(t, path, name)
		}
		if want.Arrays == nil {
			want.check(t, path, "")
		}
	})
}

func TestMATLABSamples(t *testing.T) {
	arraySamples(t, "mat", func(t *testing.T, path string, want arraySample) {
		if want.Version == "7.3" {
			_, err := tensorio.Load(path, tensorio.Options{})
			testkit.WantError(t, err, "'-v7'")
			return
		}
		for name, variable := range want.Variables {
			variable.check(t, path, name)
		}
		if want.Full != nil {
			m, err := tensorio.ReadModel(path)
			testkit.NoError(t, err)
			x, err := m.Dense()
			testkit.NoError(t, err)
			want.Full.compare(t, x)
		}
	})
}

func (want arraySample) check(t *testing.T, path, name string) {
	t.Helper()
	in, err := tensorio.Load(path, tensorio.Options{Var: name})
	switch {
	case want.Kind == "complex" || strings.Contains(path, "sparsecomplex"):
		testkit.WantError(t, err, "complex")
	case slices.ContainsFunc(want.Values, func(v any) bool { return v == "-Inf" }):
		testkit.WantError(t, err, "cell (2) is infinite")
	case want.Kind == "char":
		testkit.WantError(t, err, "class text")
		axis, err := tensorio.ReadVariableAxis(path, name)
		testkit.NoError(t, err)
		if !slices.EqualFunc(axis.Labels, want.Rows, func(a, b string) bool { return a == strings.TrimRight(b, " ") }) {
			t.Errorf("%s has the rows %q, want %q", name, axis.Labels, want.Rows)
		}
	case want.Kind == "cell":
		testkit.WantError(t, err, "class cell")
	case want.Kind == "struct" || want.Kind == "object":
		if strings.HasSuffix(want.Class, "tensor") {
			testkit.NoError(t, err)
		} else {
			testkit.WantError(t, err, name)
		}
		want.checkFields(t, path, name, in)
	default:
		testkit.NoError(t, err)
		want.compare(t, in.Tensor)
	}
}

func (want arraySample) checkFields(t *testing.T, path, name string, in *tensorio.Input) {
	var elements []map[string]arraySample
	testkit.NoError(t, json.Unmarshal(want.Elements, &elements))
	if len(elements) != 1 {
		return
	}
	fields := elements[0]
	for field, value := range fields {
		value.check(t, path, name+"."+field)
	}
	switch want.Class {
	case "tensor":
		fields["data"].compare(t, in.Tensor)
	case "sptensor":
		subs, err := tensorio.Read(path, tensorio.Options{Var: name + ".subs"})
		testkit.NoError(t, err)
		vals, err := tensorio.Read(path, tensorio.Options{Var: name + ".vals"})
		testkit.NoError(t, err)
		for e, value := range vals.Values() {
			if got := in.Tensor.At(int(subs.At(e, 0))-1, int(subs.At(e, 1))-1, int(subs.At(e, 2))-1); got != value {
				t.Fatalf("entry %d is %v, want %v", e+1, got, value)
			}
		}
		for mode, size := range fields["size"].Values {
			if size != float64(in.Tensor.Shape()[mode]) {
				t.Errorf("the shape is %v, want %v", in.Tensor.Shape(), fields["size"].Values)
			}
		}
	}
}

func (want arraySample) compare(t *testing.T, x tensor.Tensor) {
	t.Helper()
	if len(want.Shape) > 0 && !slices.Equal(x.Shape(), want.Shape) {
		t.Fatalf("the shape is %v, want %v", x.Shape(), want.Shape)
	}
	full, err := tensor.ToDense(x)
	testkit.NoError(t, err)
	got := full.Values()
	if want.Values == nil && math.Abs(floats.Sum(got)-want.Sum)+math.Abs(x.Norm()-want.Norm) > 1e-9*want.Norm {
		t.Errorf("the sum and norm are %v and %v, want %v and %v", floats.Sum(got), x.Norm(), want.Sum, want.Norm)
	}
	for e, value := range want.Values {
		if value != got[e] {
			t.Fatalf("value %d is %v, want %v", e+1, got[e], value)
		}
	}
}

func TestAminoIsTheSameInEveryFile(t *testing.T) {
	want, err := tensorio.Read(testkit.Data(t, "amino/amino.npy"), tensorio.Options{})
	testkit.NoError(t, err)
	for _, name := range []string{"amino/claus.mat", "amino/aminoacids.mat"} {
		got, err := tensorio.Read(testkit.Data(t, name), tensorio.Options{})
		testkit.NoError(t, err)
		sameCells(t, got, want)
	}
	axis, err := tensorio.ReadVariableAxis(testkit.Data(t, "amino/claus.mat"), "EmAx")
	testkit.NoError(t, err)
	if len(axis.Coords) != 201 || axis.Coords[200] != 450 {
		t.Errorf("the emission axis is %v", axis.Coords)
	}
	_, err = tensorio.ReadVariableAxis(testkit.Data(t, "amino/claus.mat"), "y")
	testkit.WantError(t, err, "not an axis")
	_, err = tensorio.Read(testkit.Data(t, "amino/claus.mat"), tensorio.Options{Var: "Z"})
	testkit.WantError(t, err, "X (5×201×61)")
}

func TestSeveralCandidatesAreListed(t *testing.T) {
	_, err := tensorio.Read(testkit.Data(t, "formats/mat/ttb_sptensor_icebreaker.mat"), tensorio.Options{})
	testkit.WantError(t, err, "`var`: X (")
}

func TestDatasetObjectKeepsItsAxesAndExclusions(t *testing.T) {
	in, err := tensorio.Load(testkit.Data(t, "dorrit/dorrit.mat"), tensorio.Options{})
	testkit.NoError(t, err)
	all, err := tensorio.Read(testkit.Data(t, "dorrit/dorrit.npy"), tensorio.Options{})
	testkit.NoError(t, err)
	axes, samples := in.Tensor.Axes(), []int{0, 3, 5, 6, 7, 8}
	for i := 10; i < 27; i++ {
		samples = append(samples, i)
	}
	if !slices.Equal(in.Tensor.Shape(), []int{23, 432, 18}) || axes[0].Labels[1] != "QAD" ||
		axes[1].Name != "Emission" ||
		axes[2].Unit != "nm" {
		t.Fatalf("read %s with the axes %v", in.Description, axes)
	}
	if len(in.Warnings) != 1 || !strings.Contains(in.Warnings[0], "`var` EEM.data") {
		t.Errorf("the warnings are %q", in.Warnings)
	}
	for index, got := range in.Tensor.All() {
		want := all.At(samples[index[0]], int(axes[1].Coords[index[1]])-200, int(axes[2].Coords[index[2]])/5-40)
		if !floats.Same([]float64{float64(float32(got))}, []float64{want}) {
			t.Fatalf("cell %v is %v, want %v", index, got, want)
		}
	}
}

// sameCells compares tensors of any kinds.
func sameCells(t testing.TB, got, want tensor.Tensor) {
	t.Helper()
	a, err := tensor.ToDense(got)
	testkit.NoError(t, err)
	b, err := tensor.ToDense(want)
	testkit.NoError(t, err)
	if !slices.Equal(a.Shape(), b.Shape()) || !floats.Same(a.Values(), b.Values()) {
		t.Fatalf("got %v %v, want %v %v",
			a.Shape(), a.Values()[:min(len(a.Values()), 30)], b.Shape(), b.Values()[:min(len(b.Values()), 30)])
	}
}
