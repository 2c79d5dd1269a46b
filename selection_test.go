package polyad_test

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func labelledModel() *model.Model {
	m := planted.Model()
	m.Axes = []tensor.Axis{
		{Name: "time", Labels: []string{"08:00", "08:30", "09:00", "09:30"}},
		{},
		{Name: "emission", Coords: []float64{0.5, 0.4, 0.1 + 0.2 + 1e-16, 0.2, 0.1}},
	}
	return m
}

// atCells returns a model's values in some slices of each mode, predicted one by one.
func atCells(m *model.Model, slices [][]int) []float64 {
	var shape []int
	for _, indices := range slices {
		shape = append(shape, len(indices))
	}
	cells, index := tensor.Cells{Index: make([][]int32, len(shape))}, make([]int, len(shape))
	for e := range int(tensor.Size(shape)) {
		for mode, k := range tensor.Unravel(index, shape, e) {
			index[mode] = slices[mode][k]
		}
		cells.Append(index, 0)
	}
	return testkit.Must(m.Predict(cells))
}

func TestSelectTakesLabelsCoordinatesAndPositions(t *testing.T) {
	m := labelledModel()
	for _, c := range []struct {
		specs []string
		want  [][]int
	}{
		{[]string{"time=08:30:09:00", "2=2:3", "emission=0.15:0.3"}, [][]int{{1, 2}, {1, 2}, {2, 3}}},
		{[]string{"time=09:30", "2=:1", "3=0.4:"}, [][]int{{3}, {0}, {0, 1}}},
		{[]string{"1=09:00:", "1=:08:00", "2=1:2", "2=2", "-1=0.3:0.2"}, [][]int{{0, 2, 3}, {0, 1}, {2, 3}}},
	} {
		request := &polyad.Predict{Model: polyad.Source{Model: m}, Select: c.specs}
		x := testkit.Must(polyad.Run(t.Context(), request)).Tensor
		if !floats.EqualApprox(x.Values(), atCells(m, c.want), 1e-12) {
			t.Errorf("%q: the values are %v", c.specs, x.Values())
		}
		if got := x.Axes()[1].Label(0); got != m.Axes[1].Label(c.want[1][0]) {
			t.Errorf("%q: the second mode begins with %s", c.specs, got)
		}
	}
}

func TestSelectRefusesWhatTheModelLacks(t *testing.T) {
	for spec, want := range map[string]string{
		"time":             "write MODE=FROM:TO",
		"day=1:2":          "there is no mode",
		"time=08:00:10:00": "runs from 08:00 to 09:30",
		"time=09:00:08:00": "09:00 comes after 08:00",
		"2=0:2":            "runs from 1 to 3",
		"emission=2:3":     "they run from 0.1 to 0.5",
		"emission=a:b":     "must be numbers",
	} {
		request := &polyad.Predict{Model: polyad.Source{Model: labelledModel()}, Select: []string{spec}}
		_, err := polyad.Run(t.Context(), request)
		testkit.WantError(t, err, want)
		if _, ok := errors.AsType[*polyad.UsageError](err); !ok {
			t.Errorf("%s: it is no usage error", spec)
		}
	}
}

func TestPredictionsAreWrittenInPartsInEveryFormat(t *testing.T) {
	steps := polyad.Fitting{Center: []polyad.Mode{"1"}, Scale: []polyad.Mode{"2"}}
	steps.MaxIter, steps.Starts = new(2), new(1)
	for _, shape := range [][]int{{7, 41, 53}, {90, 130}} {
		data := polyad.Source{Tensor: roundedData(shape...)}
		want := [][]int{{1, 2, 3, 4, 5}, nil, nil}[:len(shape)]
		for mode := 1; mode < len(shape); mode++ {
			for i := range shape[mode] {
				want[mode] = append(want[mode], i)
			}
		}
		want[len(shape)-1] = want[len(shape)-1][1:]
		outputs := map[string]tensorio.WriteOptions{
			"x.npy": {}, "f.npy": {Fortran: true}, "x.npz": {Compress: true}, "x.mat": {}, "x.txt": {}, "x.tns": {},
		}
		if len(shape) == 2 {
			outputs["x.csv"], outputs["x.parquet"] = tensorio.WriteOptions{}, tensorio.WriteOptions{}
			outputs["x.mtx"], outputs["old.mat"] = tensorio.WriteOptions{}, tensorio.WriteOptions{MATVersion: 4}
		}
		for _, fit := range []polyad.Request{cpWith(steps)(data), tuckerWith(steps)(data)} {
			m := testkit.Must(polyad.Run(t.Context(), fit)).Model
			values := atCells(m, want)
			for name, storage := range outputs {
				path := filepath.Join(t.TempDir(), name)
				result := testkit.Must(polyad.Run(t.Context(), &polyad.Predict{
					Model: polyad.Source{Model: m}, Select: []string{"1=2:6", "-1=2:"}, Output: path, Storage: storage,
				}))
				read := testkit.Must(tensorio.Read(path, tensorio.Options{}))
				sameShape := slices.Equal(read.Shape(), result.Tensor.Shape())
				if !sameShape || !floats.EqualApprox(read.Values(), values, 1e-12) {
					t.Errorf("%T of %v as %s: the values differ", fit, shape, name)
				}
				if !tensor.IsStreamed(result.Tensor) {
					t.Errorf("%T of %v as %s: the whole prediction was held", fit, shape, name)
				}
			}
		}
	}
}

func TestSelectTakesPositionsWhereNoLabelIsANumber(t *testing.T) {
	m := labelledModel()
	request := &polyad.Predict{Model: polyad.Source{Model: m}, Select: []string{"time=2:3"}}
	m.Axes[0].Labels = []string{"10", "20", "30", "40"}
	testkit.WantError(t, testkit.ErrorOf(polyad.Run(t.Context(), request)), "runs from 10 to 40")

	m.Axes[0].Labels = []string{"a", "b", "c", "d"}
	got := testkit.Must(polyad.Run(t.Context(), request)).Tensor.Axes()[0].Labels
	if !slices.Equal(got, []string{"b", "c"}) {
		t.Errorf("the slices are %q", got)
	}
}
