package tensor_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

func TestNormAndMissingInAnyUnit(t *testing.T) {
	const n = 250_000
	for _, unit := range []float64{0, 1e-300, 1e-160, 1e-150, 1, 1e150, 1e300} {
		for _, missing := range []int{0, 90_000} {
			values := slices.Repeat([]float64{-unit}, n)
			for k := range missing {
				values[2*k] = math.NaN()
			}
			x, want := testkit.Must(tensor.NewDense([]int{500, 500}, values)), unit*math.Sqrt(float64(n-missing))
			if !(math.Abs(x.Norm()-want) <= 1e-12*want) || x.Missing() != float64(missing) {
				t.Errorf("norm %g and %g missing, want %g and %d", x.Norm(), x.Missing(), want, missing)
			}
		}
	}
	if x := testkit.Must(tensor.NewDense([]int{3}, []float64{1, math.Inf(-1), math.NaN()})); !math.IsInf(x.Norm(), 1) {
		t.Errorf("norm %g with an infinite cell", x.Norm())
	}
}

func TestFind(t *testing.T) {
	axes := []tensor.Axis{{Name: "User"}, {}, {Name: "time"}, {Name: "Time"}, {Name: "2020"}}
	for name, want := range map[string]int{
		"user": 0, "USER": 0, "2": 1, "time": 2, "Time": 3, "2020": 4, "-1": 4, "-5": 0,
	} {
		if got, err := tensor.Find(axes, name); err != nil || got != want {
			t.Errorf("Find(%q) = %d, %v; want %d", name, got, err, want)
		}
	}
	for name, want := range map[string]string{
		"": "no mode", "0": "1 (User), 2, 3 (time)", "6": "no mode", "-6": "no mode", "TIME": "modes 3 and 4",
	} {
		if _, err := tensor.Find(axes, name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Find(%q): %v, want %q", name, err, want)
		}
	}
}

func TestIndexerInvertsLabel(t *testing.T) {
	for _, axis := range []tensor.Axis{{}, {Labels: []string{"007", "7", ""}}, {Coords: []float64{250.5, 1e21, -3}}} {
		index := axis.Indexer(3)
		for i := range 3 {
			if got := index(axis.Label(i)); got != i {
				t.Errorf("%v: label %q has index %d", axis, axis.Label(i), got)
			}
		}
		if index("4") != tensor.Unseen || index("x") != tensor.Unseen {
			t.Errorf("%v knows a label that it lacks", axis)
		}
	}
}

func TestWrongOperandsAreErrors(t *testing.T) {
	x, v := testkit.Must(tensor.NewDense([]int{2, 3, 4}, nil)), testkit.Must(tensor.NewDense([]int{2}, nil))
	holes := testkit.Must(tensor.NewDense([]int{2, 1}, []float64{1, math.NaN()}))
	a := mat.NewDense(2, 2, nil)
	outside := tensor.Cells{Index: [][]int32{{0, 2}}, Values: []float64{1, 1}}
	for want, err := range map[string]error{
		"mode 2 has size 0":           testkit.ErrorOf(tensor.NewDense([]int{1, 0}, nil)),
		"of memory":                   testkit.ErrorOf(tensor.NewDense([]int{1e6, 1e6, 1e6}, nil)),
		"entry 2 has index 3":         testkit.ErrorOf(tensor.NewSparse([]int{2}, outside)),
		"index 3 in mode 1":           testkit.ErrorOf(tensor.Hide(v, outside)),
		`no rule "median"`:            testkit.ErrorOf(outside.Merge([]int{3}, "median")),
		"lists 2 modes":               testkit.ErrorOf(tensor.Permute(x, 1, 0)),
		"mode 1 is listed twice":      testkit.ErrorOf(tensor.Permute(x, 0, 0, 1)),
		"no mode 4":                   testkit.ErrorOf(tensor.Unfold(x, 3)),
		"not the shape of an unfold":  testkit.ErrorOf(tensor.Fold(x, 0, []int{2, 12})),
		"cannot be reshaped":          testkit.ErrorOf(tensor.Reshape(x, 5, 5)),
		"mode 2 has no index 4":       testkit.ErrorOf(tensor.Slice(x, 1, 3)),
		"mode 1 has size 0":           testkit.ErrorOf(tensor.Select(x, 0, nil)),
		"modes, not 0":                testkit.ErrorOf(tensor.TimesVector(v, 0, []float64{1, 1})),
		"vector is empty":             testkit.ErrorOf(tensor.TimesVector(v, 0, nil)),
		"mode 2 has size 3":           testkit.ErrorOf(tensor.TimesMatrix(x, 1, a)),
		"1 are missing":               testkit.ErrorOf(tensor.TimesMatrix(holes, 0, a)),
		"[3] in one tensor and [2]":   testkit.ErrorOf(tensor.TimesTensor(x, v, []int{1}, []int{0})),
		"shapes 2×3×4 and 2 differ":   testkit.ErrorOf(tensor.Inner(x, v)),
		"shapes 2 and 2×3×4 differ":   testkit.ErrorOf(tensor.Hadamard(v, x)),
		"equal numbers of columns":    testkit.ErrorOf(tensor.KhatriRao(a, mat.NewDense(2, 3, nil))),
		"at least one matrix":         testkit.ErrorOf(tensor.Kronecker()),
		"a matrix has 2 modes, not 3": testkit.ErrorOf(x.Matrix()),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
