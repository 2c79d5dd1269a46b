package model_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

var (
	normaliseRows  = model.Steps{Normalise: []int{1}}
	logRatioOfRows = model.Steps{CLR: []int{1}}
)

func rowsOfThree(values ...float64) *tensor.Dense {
	return testkit.Must(tensor.NewDense([]int{len(values) / 3, 3}, values))
}

func checkCells(t *testing.T, what string, got, want []float64) {
	t.Helper()
	same := func(a, b float64) bool { return math.Abs(a-b) < 1e-12 || math.IsNaN(a) && math.IsNaN(b) }
	if !slices.EqualFunc(got, want, same) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestCompositionsByHandInEveryStorage(t *testing.T) {
	x := rowsOfThree(1, 0, 2, 0, 0, 0, 4, 4, 4, 1, nan, 3)
	ln2, half := math.Ln2, math.Log(3)/2
	for _, y := range []tensor.Tensor{x, testkit.Must(tensor.ToSparse(x)), testkit.Must(tensor.ToObserved(x))} {
		// The totals are 3, none, 12, and 6 with the missing cell at the mean.
		checkCells(t, "normalised", preprocessed(y, normaliseRows), []float64{2, 0, 4, 0, 0, 0, 2, 2, 2, 1, nan, 3})
		checkCells(t, "log-ratios", preprocessed(y, logRatioOfRows),
			[]float64{0, -ln2, ln2, nan, nan, nan, 0, 0, 0, -half, nan, half})
	}
}

func TestLogRatiosAreCentredAlready(t *testing.T) {
	x := rowsOfThree(1, 0, 2, 0, 0, 0, 5, 4, 9, 1, nan, 3)
	centred := model.Steps{CLR: []int{1}, Center: []int{1}}
	checkCells(t, "centred log-ratios", preprocessed(x, centred), preprocessed(x, logRatioOfRows))
}

func TestCompositionsAreUndone(t *testing.T) {
	x := testkit.Must(tensor.NewDense([]int{2, 3, 2}, []float64{1, 5, 2, 7, 3, 3, 9, 4, 8, 1, 6, 2}))
	for mode := range 3 {
		steps := model.Steps{Normalise: []int{mode}, Transform: "sqrt", CLR: []int{2 - mode}, Center: []int{1}}
		y, p, err := model.Preprocess(x, steps)
		if err != nil {
			t.Fatal(err)
		}
		var restored []float64
		for index, v := range y.All() {
			restored = append(restored, p.Inverse()(index, v))
		}
		checkCells(t, "restored", restored, x.Values())
	}
}

func TestNewSamplesGetTheFitsTotalAndZero(t *testing.T) {
	x, sample := rowsOfThree(1, 2, 3, 2, 2, 2), rowsOfThree(0, 20, 40)
	level := math.Log(0.5*20*40) / 3
	for _, c := range []struct {
		steps model.Steps
		want  []float64
	}{
		{normaliseRows, []float64{0, 2, 4}},
		{logRatioOfRows, []float64{math.Log(0.5) - level, math.Log(20) - level, math.Log(40) - level}},
	} {
		_, p, _ := model.Preprocess(x, c.steps)
		y, _, err := p.Apply(sample, 0)
		checkCells(t, "new sample", testkit.Must(y, err).Values(), c.want)
	}
}

func TestNormalisingKeepsAHugeTensorSparse(t *testing.T) {
	cells := tensor.Cells{Index: [][]int32{{0, 0, 7}, {1, 5, 2}, {9, 9, 99999}}, Values: []float64{1, 3, 12}}
	x := testkit.Must(tensor.AdoptSparse([]int{1e6, 1e6, 1e6}, cells))
	y, _, err := model.Preprocess(x, normaliseRows)
	checkCells(t, "listed values", testkit.Must(y, err).Values(), []float64{2, 6, 8})
}

func TestCompositionsRefuseANegativeValue(t *testing.T) {
	for _, steps := range []model.Steps{normaliseRows, logRatioOfRows} {
		_, _, err := model.Preprocess(rowsOfThree(1, -2, 3), steps)
		if err == nil || !strings.Contains(err.Error(), "-2") {
			t.Errorf("%+v: got %v", steps, err)
		}
	}
}
