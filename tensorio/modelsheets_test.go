package tensorio_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func sheetModels(t *testing.T) map[string]*model.Model {
	t.Helper()
	factors := func() []*mat.Dense {
		return []*mat.Dense{
			mat.NewDense(3, 2, []float64{0.123456789012345, -2e-200, 1.234, 4, 5e150, 0}),
			mat.NewDense(2, 2, []float64{1, 2, 3, 4}),
			mat.NewDense(1, 2, []float64{0.1, 0.7}),
		}
	}
	core, err := tensor.NewDense([]int{2, 2, 2}, []float64{1, 2, 3, 4, 5, 6, 7, 8})
	if err != nil {
		t.Fatal(err)
	}
	return map[string]*model.Model{
		"plain":  {Kind: model.CP, Weights: []float64{2, 1}, Factors: factors(), Axes: make([]tensor.Axis, 3)},
		"tucker": {Kind: model.Tucker, Core: core, Factors: factors(), Axes: make([]tensor.Axis, 3)},
		"start": {
			Kind:    model.CP,
			Weights: []float64{1, 1},
			Factors: []*mat.Dense{nil, factors()[1]},
			Axes:    make([]tensor.Axis, 2),
		},
		"everything": {
			Kind: model.CP, Weights: []float64{2, 1}, Factors: factors(), IndexBase: model.FromZero,
			Axes: []tensor.Axis{
				{Name: "model", Labels: []string{"007", "=1+1", "Total"}, Titles: []string{"a; b", "", "c, \"d\""}},
				{Name: "weights", Coords: []float64{250.5, 300}, Unit: "nm"},
				{Name: "title", Labels: []string{"2020-01-02"}, Coords: []float64{7}, Bin: "1d", Zone: "+02:00"},
			},
			Mean: 3, Offsets: [][]float64{nil, {0.5, -1}, nil}, Link: model.Log,
			Preprocessing: &model.Preprocessing{
				Steps: model.Steps{
					Normalise: []int{1}, Transform: "log1p", CLR: []int{0}, Center: []int{1, 0}, Scale: []int{1},
				},
				Shape:  []int{3, 2, 1},
				Totals: model.FibreValues{Fibres: []int{0, 2}, Values: []float64{8, 9}}, Total: 8.5,
				LogMeans: model.FibreValues{Fibres: []int{1}, Values: []float64{-2}}, ZeroValue: 0.5,
				Means: [][]float64{{1, 2, 3}, {4, 5}}, Scales: [][]float64{{6, 7}},
			},
		},
	}
}

func TestSheetsGiveTheModelBack(t *testing.T) {
	for name, m := range sheetModels(t) {
		for _, extension := range []string{"", ".xlsx"} {
			path := filepath.Join(t.TempDir(), name+extension)
			if err := tensorio.WriteModel(path, m); err != nil {
				t.Fatal(err)
			}
			if got, err := tensorio.ReadModel(path); err != nil || !reflect.DeepEqual(got, m) {
				t.Errorf("%s%s: got %+v, %v, want %+v", name, extension, got, err, m)
			}
		}
	}
}

func TestEditedSheets(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"mode2.csv", "\ufeffMode2;Component1;Component2\r\n1;1,5;2\r\n\r\n2;3;4\r\n", ""},
		{"mode2.csv", "mode2,component1,component2\n2,3,4\n1,1,2\n", "mode2.csv, line 2: the rows are out of order"},
		{"mode2.csv", "mode2,component1,component2\n1,1,2\n2,x,4\n", `mode2.csv, line 3: "x" in component1`},
		{"mode2.csv", "mode2,a,b\n1,1,2\n2,3,4\n", "no column component1"},
		{"weights.csv", "component,weight\n1,2\n", "weights.csv should have 2 rows"},
		{"model.csv", "kind,centred modes\ncp,4\n", "the settings"},
	} {
		folder := filepath.Join(t.TempDir(), "m")
		if err := tensorio.WriteModel(folder, sheetModels(t)["plain"]); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(folder, c.file), []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		m, err := tensorio.ReadModel(folder)
		if c.want == "" && (err != nil || m.Factors[1].At(0, 0) != 1.5) ||
			c.want != "" && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
}
