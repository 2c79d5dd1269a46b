package cp_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/internal/kernel"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
)

// mixedRank and mixedShape are just enough for the default to take float32 passes over float64s.
const mixedRank = 26

var mixedShape = []int{84, 80, 76}

func needFloat32Passes(t *testing.T) {
	if mixedRank <= kernel.Active.SingleFrom {
		t.Skip("these kernels gain nothing from float32")
	}
}

// mixedData returns a tensor of mixedRank, whose model change may alter first, and that model.
func mixedData(noise float64, change func(*model.Model)) (*tensor.Dense, *model.Model) {
	truth := testkit.Must(synth.Create(synth.Options{Shape: mixedShape, Ranks: []int{mixedRank}})).Truth
	for r := range truth.Weights {
		truth.Weights[r] = 1 + float64(r)/mixedRank
	}
	change(truth)
	return planted.Noisy(truth, noise, 0), truth
}

func TestAutoPrecisionGivesTheFloat64Answer(t *testing.T) {
	needFloat32Passes(t)
	scaled := func(by float64) func(*model.Model) { return func(m *model.Model) { floats.Scale(by, m.Weights) } }
	for name, c := range map[string]struct {
		noise  float64
		change func(*model.Model)
	}{
		"noisy":          {0.1, scaled(1)},
		"tiny":           {0.1, scaled(1e-150)},
		"huge":           {0.1, scaled(1e150)},
		"exact":          {0, scaled(1)},
		"weak component": {1e-7, func(m *model.Model) { m.Weights[0] = 1e-4 }},
		"large mean": {1e-7, func(m *model.Model) {
			m.Weights[0] = 100 // in each cell, where the rest is about 0.01
			for _, f := range m.Factors {
				f.SetCol(0, slices.Repeat([]float64{1}, f.RawMatrix().Rows))
			}
		}},
	} {
		x, truth := mixedData(c.noise, c.change)
		o := cp.Options{Start: testkit.Must(synth.Perturb(truth, 0.2, 1))}
		o.Start.Factors[1].SetCol(0, mat.Col(nil, 0, truth.Factors[1])) // or a large mean would swamp it
		o.Start.Factors[2].SetCol(0, mat.Col(nil, 0, truth.Factors[2]))
		mixed := testkit.Must(cp.Fit(t.Context(), x, mixedRank, o))
		o.Precision = option.Float64
		double := testkit.Must(cp.Fit(t.Context(), x, mixedRank, o))
		if mixed.History[0] == double.History[0] {
			t.Errorf("%s: the first sweep was not in float32", name)
		}
		if math.Abs(mixed.Error-double.Error) > 1e-6*double.Error+1e-13 || mixed.Stop != model.Converged {
			t.Errorf("%s: the error is %v (%s), but %v in float64", name, mixed.Error, mixed.Stop, double.Error)
		}
		if !floats.EqualFunc(mixed.Model.Weights, double.Model.Weights, closeTo(1e-4)) {
			t.Errorf("%s: the weights are %v, but %v in float64", name, mixed.Model.Weights, double.Model.Weights)
		}
		if !slices.IsSortedFunc(mixed.History, func(a, b float64) int { return cmp.Compare(b, a) }) {
			t.Errorf("%s: the history rises: %v", name, mixed.History)
		}
	}
}

func closeTo(share float64) func(a, b float64) bool {
	return func(a, b float64) bool { return math.Abs(a-b) <= share*math.Abs(b) }
}

func TestFloat32PassesReportTheTrueError(t *testing.T) {
	needFloat32Passes(t)
	x, _ := mixedData(0.01, func(*model.Model) {})
	for name, o := range map[string]cp.Options{
		"cut short": {Method: cp.ALS, Precision: option.Float32, MaxIter: 3},
		"auto":      {Init: cp.Random, MaxIter: 3},
		"a target":  {Init: cp.Random, TargetError: 0.5},
	} {
		o.Starts = 2
		r := testkit.Must(cp.Fit(t.Context(), x, mixedRank, o))
		if want := planted.Error(x, r.Model); math.Abs(r.Error-want) > 1e-12 {
			t.Errorf("%s: the error is given as %v, but is %v", name, r.Error, want)
		}
	}
}

func TestFloat32PassesFitExactDataToTheirRounding(t *testing.T) {
	x := planted.Stored(planted.Tensor(), true, false)
	for _, o := range []cp.Options{{Method: cp.ALS}, {}, {NonNegative: true}} {
		o.Precision, o.MaxIter = option.Float32, 5000
		r := testkit.Must(cp.Fit(t.Context(), x, planted.Model().Rank(), o))
		if r.Error > 1e-5 || r.Stop != model.Converged {
			t.Errorf("%s: the error is %v (%s)", r.Method, r.Error, r.Stop)
		}
	}
}

func TestANamedMethodReadsFloat64sInFloat64(t *testing.T) {
	x, _ := mixedData(0.1, func(*model.Model) {})
	o := cp.Options{Method: cp.ALS, MaxIter: 2, Starts: 1}
	auto := testkit.Must(cp.Fit(t.Context(), x, mixedRank, o))
	o.Precision = option.Float64
	if double := testkit.Must(cp.Fit(t.Context(), x, mixedRank, o)); !slices.Equal(auto.History, double.History) {
		t.Errorf("the history is %v, but %v in float64", auto.History, double.History)
	}
	o.Precision = "16"
	_, err := cp.Fit(t.Context(), x, mixedRank, o)
	testkit.WantError(t, err, "precision")
}

func TestAutoPrecisionStopsAtALooseTolerance(t *testing.T) {
	needFloat32Passes(t)
	x, _ := mixedData(0.3, func(*model.Model) {})
	o := cp.Options{Init: cp.Random, Starts: 1, Tol: 1e-2, NonNegative: true}
	mixed := testkit.Must(cp.Fit(t.Context(), x, mixedRank, o))
	o.Precision = option.Float64
	double := testkit.Must(cp.Fit(t.Context(), x, mixedRank, o))
	if mixed.Sweeps != double.Sweeps || math.Abs(mixed.Error-double.Error) > 1e-6 {
		t.Errorf("it took %d sweeps to %v, but %d to %v in float64",
			mixed.Sweeps, mixed.Error, double.Sweeps, double.Error)
	}
}

// With the same random numbers, the chains stay together.
func TestTheSamplerDrawsAlikeInFloat32UnlessTheDataIsNearlyExact(t *testing.T) {
	needFloat32Passes(t)
	shape := []int{120, 110, 100}
	truth := testkit.Must(synth.Create(synth.Options{Shape: shape, Ranks: []int{5}})).Truth
	for _, noise := range []float64{0.1, 1e-4} {
		dense := planted.Noisy(truth, noise, 0)
		for k := range dense.Values() {
			if k%7 != 0 {
				dense.Values()[k] = math.NaN()
			}
		}
		x := testkit.Must(tensor.ToObserved(dense))
		o := cp.Options{Method: cp.Gibbs, Start: truth, MaxIter: 12}
		auto := testkit.Must(cp.Fit(t.Context(), x, 5, o))
		o.Precision = option.Float64
		double := testkit.Must(cp.Fit(t.Context(), x, 5, o))
		if same := slices.Equal(auto.History, double.History); same != (noise < 0.01) {
			t.Errorf("at noise %g, the histories are %v and %v", noise, auto.History, double.History)
		}
		testkit.Near(t, "the error", auto.Error/double.Error, 1, 1e-4)
	}
}
