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
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

type textSample struct {
	Header    string
	IndexBase json.Number `json:"index_base"`
	Shape     []int
	Values    json.RawMessage
	Sum, Norm float64
	Weights   []float64
	Factors   [][][]float64
}

func TestTextSamples(t *testing.T) {
	for _, folder := range []string{"tns", "ttb-text", "genten-text", "mtx"} {
		dir := testkit.Data(t, "formats/"+folder)
		text, err := os.ReadFile(filepath.Join(dir, "expected.json"))
		if err != nil {
			t.Fatal(err)
		}
		var samples map[string]textSample
		if err := json.Unmarshal(text, &samples); err != nil {
			t.Fatal(err)
		}
		for name, want := range samples {
			if name == "matrix.tns" { // Tensor Toolbox reads it by columns, unlike pyttb
				want.Values = []byte("[1, 3, 5, 7, 2, 4, 6, 8]")
			}
			t.Run(folder+"/"+name, func(t *testing.T) { want.check(t, filepath.Join(dir, name)) })
		}
	}
}

func (want textSample) check(t *testing.T, path string) {
	in, err := tensorio.Load(path, tensorio.Options{})
	if strings.Contains(want.Header, "complex") {
		if err == nil || !strings.Contains(err.Error(), "values are complex") {
			t.Fatalf("got %v, want a refusal of complex values", err)
		}
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	if want.Weights != nil {
		for mode, rows := range want.Factors {
			if !mat.Equal(in.Model.Factors[mode], mat.NewDense(len(rows), len(rows[0]), slices.Concat(rows...))) {
				t.Errorf("factor %d differs", mode+1)
			}
		}
		if !slices.Equal(in.Model.Weights, want.Weights) {
			t.Errorf("weights %v, want %v", in.Model.Weights, want.Weights)
		}
		return
	}
	x := in.Tensor
	if !slices.Equal(x.Shape(), want.Shape) || want.IndexBase != "" && string(in.IndexBase) != string(want.IndexBase) {
		t.Fatalf("shape %v from %q, want %v from %q", x.Shape(), in.IndexBase, want.Shape, want.IndexBase)
	}
	if sum := floats.Sum(x.Values()); want.Norm > 0 && math.Abs(x.Norm()/want.Norm-1)+math.Abs(sum/want.Sum-1) > 1e-10 {
		t.Errorf("norm %v and sum %v, want %v and %v", x.Norm(), sum, want.Norm, want.Sum)
	}
	if want.Values == nil {
		return
	}
	var values []float64
	if err := json.Unmarshal(want.Values, &values); err != nil {
		t.Fatal(err)
	}
	full, _ := tensor.NewDense(want.Shape, values)
	for index, value := range full.All() {
		if got := x.At(index...); got != value {
			t.Fatalf("cell %v is %v, want %v", index, got, value)
		}
	}
}

func loadText(t *testing.T, name, text string, o tensorio.Options) (*tensorio.Input, error) {
	t.Helper()
	return tensorio.Load(saveTable(t, name, text), o)
}

func TestTextVariationsGiveOneTensor(t *testing.T) {
	for _, text := range []string{
		"0 0 0 3\n1 1 1 4\n",
		"3\n2 2 2\n1 1 1 3\n2 2 2 4\n",
		"3 2\n2 2 2\n1 1 1 3\n2 2 2 4\n",
		"# title\r1 1 1 3\r2 2 2 4\r",
		"\ufeff1 1 1 3\r\n\r\n2\t2\t2\t4 ",
		"# title\n  1  1  1  +3e0 # why\n2.0 2.000e+00 2 1\n2 2 2 3.\n\n",
		"\xff\xfe1\x00 \x001\x00 \x001\x00 \x003\x00\n\x002\x00 \x002\x00 \x002\x00 \x004\x00\n\x00",
		"\ufeffsptensor indices-start-at-one\n3\n2 2 2\n2\n1 1 1 3\n2 2 2 4\n",
	} {
		in, err := loadText(t, "x.tns", text, tensorio.Options{})
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		x := in.Tensor
		if !slices.Equal(x.Shape(), []int{2, 2, 2}) || x.At(0, 0, 0) != 3 || x.At(1, 1, 1) != 4 ||
			!strings.Contains(in.Description, "indices from "+string(in.IndexBase)) {
			t.Errorf("%q gave %s with values %v", text, in.Description, x.Values())
		}
	}
}

func TestBadTextIsRefused(t *testing.T) {
	for _, c := range []struct {
		text, want string
		o          tensorio.Options
	}{
		{"1 1 1 4\n0 0 0 3\n", "line 2: an index is 0", tensorio.Options{IndexBase: model.FromOne}},
		{"1 1 1 4\n1 3 1 3\n", "line 2: mode 2 has the index 3, outside 1 to 2",
			tensorio.Options{Shape: []int{2, 2, 2}}},
		{text: "sptensor\n3\n2 2 2\n1\n1 3 1 5\n", want: "line 5: mode 2 has the index 3"},
		{text: "sptensor\n3\n2 2 2\n2\n2 1 1 5\n0 1 1 5\n", want: "line 5: mode 1 has the index 2, outside 0 to 1"},
		{text: "sptensor\n3\n2 2 2\n1\n1 1 1 1 5\n", want: "line 5: there are 5 fields"},
		{text: "sptensor\n3\n2 2 2\n2\n1 1 1 5\n", want: "declares 2 entries, but the file has 1"},
		{text: "tensor\n2\n2000000000 2000000000\n1\n", want: "but the file has 1"},
		{text: "ktensor\n2\n1 1\n1\n1\nmatrix\n2\n1 1\nnan\n", want: "line 9"},
		{text: "", want: "empty"},
		{text: "# nothing\n", want: "no entries"},
		{text: "1 1 2\n\n1 -1 2\n", want: `line 3: the index "-1"`},
		{text: "1 1 2\n1 2147483648 2\n", want: "line 2"},
		{text: "1 1 2\n1 2 2,5\n", want: `line 2: "2,5" is not a number`},
		{text: "1 1 2\n1 2 1e999\n", want: "(1, 2) is infinite"},
	} {
		if _, err := loadText(t, "x.tns", c.text, c.o); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestSptensorMayBeEmpty(t *testing.T) {
	in, err := loadText(t, "x.txt", "sptensor\n3\n2 3 4\n0\n", tensorio.Options{})
	if err != nil || in.Tensor.Norm() != 0 || !slices.Equal(in.Tensor.Shape(), []int{2, 3, 4}) {
		t.Fatalf("got %+v, %v", in, err)
	}
}

func TestToolboxTextRunsFirstIndexFastest(t *testing.T) {
	x, _ := tensor.NewDense([]int{2, 3, 4}, floats.Span(make([]float64, 24), 0, 23))
	path := filepath.Join(t.TempDir(), "x.txt")
	if err := tensorio.Write(path, x, tensorio.WriteOptions{}); err != nil {
		t.Fatal(err)
	}
	if text, _ := os.ReadFile(path); !strings.HasPrefix(string(text), "tensor\n3\n2 3 4\n0\n12\n4\n16\n") {
		t.Errorf("the file is %q", text)
	}
	if back, err := tensorio.Read(path, tensorio.Options{}); err != nil || !slices.Equal(back.Values(), x.Values()) {
		t.Errorf("read back %v, %v", back, err)
	}
}

func TestKtensorTextIsExact(t *testing.T) {
	m := &model.Model{Kind: model.CP, Weights: []float64{math.Pi, 1e-300}, Factors: []*mat.Dense{
		mat.NewDense(4, 2, floats.Span(make([]float64, 8), -1, 1.0/3)), mat.NewDense(1, 2, []float64{0.1, math.E}),
	}}
	path := filepath.Join(t.TempDir(), "m.txt.gz")
	if err := tensorio.WriteModel(path, m); err != nil {
		t.Fatal(err)
	}
	back, err := tensorio.ReadModel(path)
	if err != nil || !slices.Equal(back.Weights, m.Weights) ||
		!mat.Equal(back.Factors[0], m.Factors[0]) || !mat.Equal(back.Factors[1], m.Factors[1]) {
		t.Errorf("read back %+v, %v", back, err)
	}
}

func TestRepeatsAreCountedWhateverIsDropped(t *testing.T) {
	for _, second := range []string{"2", "-1", "0", "nan"} {
		for _, absent := range []tensorio.Absent{tensorio.AbsentZero, tensorio.AbsentMissing} {
			text := "1 1 1\n2 2 " + second + "\n1 1 " + second + "\n"
			in, err := tensorio.Load("-", tensorio.Options{Stdin: strings.NewReader(text), Absent: absent})
			if err != nil || in.Repeats != 1 {
				t.Errorf("%q with absent %s: got %+v, %v", text, absent, in, err)
			}
		}
	}
	_, err := tensorio.Load("-", tensorio.Options{Stdin: strings.NewReader("1 1 1\n1 2 1e308\n1 2 1e308\n")})
	if err == nil || !strings.Contains(err.Error(), "too large to add up") {
		t.Errorf("got %v", err)
	}
}
