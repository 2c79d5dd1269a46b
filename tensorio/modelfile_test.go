package tensorio_test

import (
	"bytes"
	"encoding/json"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/codec/npy"
	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func rampFactor(t testing.TB, size, rank int) *mat.Dense {
	return mat.NewDense(size, rank, ramp(t, 7, size, rank).Values())
}

func plainModel(t testing.TB) *model.Model {
	m, err := model.NewCP([]float64{3, 0.1}, rampFactor(t, 2, 2), rampFactor(t, 3, 2), rampFactor(t, 4, 2))
	testkit.NoError(t, err)
	testkit.NoError(t, m.SetAxis(0, tensor.Axis{Name: "who", Labels: []string{"Ána", "Bo"}}))
	return m
}

func tuckerModel(t testing.TB) *model.Model {
	m, err := model.NewTucker(ramp(t, 9, 2, 3, 1), rampFactor(t, 4, 2), rampFactor(t, 5, 3), rampFactor(t, 2, 1))
	testkit.NoError(t, err)
	return m
}

// richModel has everything that a CP model can have.
func richModel(t testing.TB) *model.Model {
	m, start := plainModel(t), plainModel(t)
	start.Factors[2] = nil
	m.IndexBase, m.Mean, m.Link, m.Offsets = model.FromZero, 0.25, model.Log, [][]float64{nil, {1, 2, 3}, nil}
	m.Sides = []model.Side{{Modes: []int{1}, Features: tensor.Axis{Name: "trait"}, Factor: rampFactor(t, 5, 2)}}
	m.Seen, m.ZerosKnown = [][]int32{{0}, {2}, {1}}, true
	high, seenMean := 5.0, 3.5
	m.Bounds = &model.Bounds{Low: 1, High: &high}
	m.SeenMean = &seenMean
	m.Records = map[string]*mat.Dense{"trips": rampFactor(t, 1, 3), "passes": rampFactor(t, 2, 3)}
	m.Draws = &model.Draws{Weights: []float64{2, 3}, Noise: []float64{0.1, 0.2}}
	for _, size := range m.Shape() {
		m.Draws.Factors = append(m.Draws.Factors, mat.NewDense(size, 2, slices.Repeat([]float64{0.5, -2}, size)))
	}
	m.Bands = &model.Bands{
		Resamples:  50,
		Level:      0.95,
		Congruence: []float64{0.99, 0.9},
		Low:        []*mat.Dense{nil, rampFactor(t, 3, 2), nil},
		High:       []*mat.Dense{nil, rampFactor(t, 3, 2), nil},
	}
	var err error
	_, m.Preprocessing, err = model.Preprocess(
		ramp(t, 11, 2, 3, 4),
		model.Steps{Normalise: []int{1}, Transform: "log1p", CLR: []int{2}, Center: []int{2, 0}, Scale: []int{1}},
	)
	testkit.NoError(t, err)
	m.Run = &model.Run{
		Options: json.RawMessage(`{"seed":1}`), Command: []string{"cp"}, Loss: "gaussian", Method: "als", Error: 0.1,
		Objective: 2, Sweeps: 3, Stop: model.Converged, History: []float64{1, 0.3}, DataNorm: 4, Start: start,
		State: []float64{5, 6},
	}
	return m
}

func savedModel(t testing.TB, name string, m *model.Model) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	testkit.NoError(t, tensorio.WriteModel(path, m))
	return path
}

func TestModelsComeBackWhole(t *testing.T) {
	for name, models := range map[string][]*model.Model{
		"m.npz": {richModel(t), plainModel(t), tuckerModel(t), parafac2Model()},
		"m.mat": {plainModel(t), tuckerModel(t)},
	} {
		for _, want := range models {
			got, err := tensorio.ReadModel(savedModel(t, name, want))
			testkit.NoError(t, err)
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s gave\n%+v, want\n%+v", name, got, want)
			}
		}
	}
}

// A new field of Model fails here until the model file is shown to keep it.
func TestRoundTripCoversEveryFieldOfModel(t *testing.T) {
	rich, tucker := reflect.ValueOf(*richModel(t)), reflect.ValueOf(*tuckerModel(t))
	parafac2 := reflect.ValueOf(*parafac2Model())
	for i := range rich.NumField() {
		field := rich.Type().Field(i)
		kept := !rich.Field(i).IsZero() || !tucker.Field(i).IsZero() || !parafac2.Field(i).IsZero()
		if field.Name != "Detached" && field.IsExported() && !kept {
			t.Errorf("add %s to richModel, and to modelArrays or metadata", field.Name)
		}
	}
}

func TestAnOverflowedObjectiveDoesNotLoseTheModel(t *testing.T) {
	m := richModel(t)
	m.Run.Objective = math.Inf(1)
	got, err := tensorio.ReadModel(savedModel(t, "m.npz", m))
	testkit.NoError(t, err)
	if !math.IsNaN(got.Run.Objective) {
		t.Errorf("the objective is %v, want NaN", got.Run.Objective)
	}
}

func TestMATRefusesWhatAKtensorCannotHold(t *testing.T) {
	testkit.WantError(t, tensorio.WriteModel(filepath.Join(t.TempDir(), "m.mat"), richModel(t)), "use .npz")
}

type namedArray struct {
	name   string
	shape  []int
	values []float64
}

// loadArchive reads what numpy.savez would have made of some text and arrays.
func loadArchive(t *testing.T, texts map[string]string, arrays ...namedArray) (*tensorio.Input, error) {
	var file bytes.Buffer
	w := npy.NewWriter(&file, false)
	for name, text := range texts {
		w.Word(name, text)
	}
	for _, a := range arrays {
		w.Array(a.name, rawarray.Layout{Type: rawarray.Float64, Shape: a.shape}, a.values)
	}
	testkit.NoError(t, w.Close())
	return tensorio.Load("-", tensorio.Options{Stdin: &file})
}

func TestPlainArraysAreAStart(t *testing.T) {
	first := namedArray{"mode1", []int{2, 2}, []float64{1, 2, 3, 4}}
	in, err := loadArchive(t, nil, first, namedArray{"mode3", []int{1, 2}, []float64{5, 6}})
	testkit.NoError(t, err)
	if m := in.Model; !slices.Equal(m.Shape(), []int{2, 0, 1}) || !slices.Equal(m.Weights, []float64{1, 1}) ||
		m.Factors[0].At(1, 0) != 3 {
		t.Errorf("got %+v", m)
	}
	_, err = loadArchive(t, nil, first, namedArray{"mode3", []int{2, 1}, []float64{5, 6}})
	testkit.WantError(t, err, "mode 3 has 1 columns")
	_, err = loadArchive(t, nil, namedArray{"mode2", []int{1, 1}, []float64{math.NaN()}})
	testkit.WantError(t, err, "not finite")
}

func TestALaterFormatVersionIsRefusedByName(t *testing.T) {
	_, err := loadArchive(t, map[string]string{"meta": `{"format":"polyad","format_version":7,"shape":"changed"}`})
	testkit.WantError(t, err, "format version 7")
}

func TestSciPyFormats(t *testing.T) {
	vector := func(name string, values ...float64) namedArray { return namedArray{name, []int{len(values)}, values} }
	want, err := tensor.NewDense([]int{2, 4}, []float64{1, 0, 2, 0, 0, 0, 0, 3})
	testkit.NoError(t, err)
	data, shape := vector("data", 1, 2, 3), vector("shape", 2, 4)
	for format, arrays := range map[string][]namedArray{
		"coo": {data, vector("row", 0, 0, 1), vector("col", 0, 2, 3)},
		"csr": {data, vector("indptr", 0, 2, 3), vector("indices", 0, 2, 3)},
		"csc": {data, vector("indptr", 0, 1, 1, 2, 3), vector("indices", 0, 0, 1)},
		"bsr": {{"data", []int{2, 2, 2}, []float64{1, 0, 0, 0, 2, 0, 0, 3}},
			vector("indptr", 0, 2), vector("indices", 0, 1)},
		"dia": {{"data", []int{2, 4}, []float64{1, 0, 9, 9, 9, 9, 2, 3}}, vector("offsets", 0, 2)},
	} {
		in, err := loadArchive(t, map[string]string{"format": format}, append(arrays, shape)...)
		testkit.NoError(t, err)
		sameCells(t, in.Tensor, want)
		_, err = loadArchive(t, map[string]string{"format": format}, append(arrays[1:], vector("data", 1), shape)...)
		testkit.WantError(t, err, "do not agree")
	}
}
