package cp_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// shifted returns a model of centred components, with a mean and offsets.
func shifted(rank int, shape ...int) *model.Model {
	m, offsets := randomModel(3, rank, shape...), randomModel(4, 1, shape...)
	for mode, f := range m.Factors {
		f.Apply(func(_, _ int, v float64) float64 { return 3 * (v - 0.5) }, f)
		m.Offsets = append(m.Offsets, offsets.Factors[mode].RawMatrix().Data)
	}
	m.Mean = 20
	return m
}

// split returns a model's cells with noise of that deviation: some known, and the rest.
func split(m *model.Model, noise, missing float64) (known *tensor.Dense, hidden tensor.Cells) {
	rng, x := rand.New(rand.NewPCG(5, 0)), testkit.Must(m.Dense())
	hidden.Index = make([][]int32, len(m.Factors))
	for index, v := range x.All() {
		v += noise * rng.NormFloat64()
		if rng.Float64() < missing {
			hidden.Append(index, v)
			v = math.NaN()
		}
		x.Set(v, index...)
	}
	return x, hidden
}

func TestOffsetsAreRecovered(t *testing.T) {
	for _, method := range []cp.Method{cp.Auto, cp.ALS, cp.CCD, cp.EM, cp.SGD, cp.Adam} {
		for _, truth := range []*model.Model{shifted(2, 30, 20), shifted(2, 12, 10, 8)} {
			x, hidden := split(truth, 0, 0.3)
			r := fit(t, x, 2, cp.Options{Method: method, Offsets: true, Starts: 3, TargetError: 1e-5})
			testkit.Near(t, string(method)+": the error", r.Error, planted.Error(x, r.Model), 1e-9)
			testkit.Near(
				t, string(method)+": the hidden cells' RMSE", testkit.Must(r.Model.Score(hidden)).RMSE, 0, 2e-3,
			)
			testkit.Near(t, "the sum of the offsets", floats.Sum(r.Model.Offsets[1]), 0, 1e-9)
		}
	}
}

func TestOffsetsSuitEveryKindOfData(t *testing.T) {
	truth := shifted(1, 9, 8, 7)
	truth.Factors = randomModel(1, 1, 9, 8, 7).Factors
	full := testkit.Must(truth.Dense())
	for _, x := range []tensor.Tensor{
		full,
		testkit.Must(tensor.ToSparse(full)),
		testkit.Must(tensor.ToObserved(full)),
	} {
		for _, c := range []cp.Constraint{0, cp.NonNegative} {
			r := fit(t, x, 1, cp.Options{Offsets: true, Constraint: c})
			sameValues(t, r.Model, truth, 1e-5)
			if c != 0 && (mat.Min(r.Model.Factors[0]) < 0 || slices.Min(r.Model.Offsets[0]) >= 0) {
				t.Error("only the components should be nonnegative")
			}
		}
	}
}

func TestMethodsAgreeOnThePenalisedOptimum(t *testing.T) {
	x, _ := split(shifted(1, 30, 20), 0.5, 0.5)
	weights := testkit.Must(randomModel(9, 1, 30, 20).Dense())
	floats.AddConst(0.5, weights.Values())
	o := cp.Options{Offsets: true, L2: 0.1, Weights: weights, Starts: 1, Tol: 1e-10}
	want := fit(t, x, 1, o)
	for method, tol := range map[cp.Method]float64{cp.ALS: 1e-7, cp.CCD: 1e-7, cp.EM: 1e-7, cp.SGD: 0.02} {
		o.Method = method
		r := fit(t, x, 1, o)
		testkit.NeverRises(t, r.History)
		testkit.Near(t, string(method)+": the objective", r.Objective/want.Objective, 1, tol)
	}
}

// For a matrix, L2 has the solutions of the ridge λ(‖A‖² + ‖B‖²): on complete data,
// the singular values less λ.
func TestL2IsTheUsualRidge(t *testing.T) {
	x := testkit.Must(tensor.NewDense([]int{3, 3}, []float64{5, 0, 0, 0, 3, 0, 0, 0, 0.1}))
	r := fit(t, x, 2, cp.Options{L2: 0.5, Tol: 1e-13, MaxIter: 5000})
	const lambda = 0.5 * 8 / (2 + 2*0.5) // L2·Σσ/rank, where Σσ = 8 − 2λ
	sameValues(t, r.Model, testkit.Must(model.NewCP([]float64{5 - lambda, 3 - lambda},
		mat.NewDense(3, 2, []float64{1, 0, 0, 1, 0, 0}), mat.NewDense(3, 2, []float64{1, 0, 0, 1, 0, 0}))), 1e-4)
}

func TestProjectionAndResumptionKeepOffsets(t *testing.T) {
	x, _ := split(shifted(2, 12, 10, 8), 0.01, 0.2)
	r := fit(t, x, 2, cp.Options{Offsets: true, Tol: 1e-10})
	for mode := range 3 {
		sameValues(t, testkit.Must(cp.Project(t.Context(), r.Model, x, mode, cp.Options{})).Model, r.Model, 1e-6)
	}
	sameValues(t, fit(t, x, 2, cp.Options{Offsets: true, Resume: r.Model, MaxIter: 1}).Model, r.Model, 1e-6)
}

func TestIntervalsCoverHiddenCells(t *testing.T) {
	for _, truth := range []*model.Model{shifted(3, 80, 60), shifted(3, 20, 16, 12)} {
		x, hidden := split(truth, 0.3, 0.7)
		r := fit(t, x, 5, cp.Options{Method: cp.Gibbs, Offsets: true, MaxIter: 300})
		low, high, err := r.Model.Interval(hidden, 0.9)
		if err != nil {
			t.Fatal(err)
		}
		t.Logf("coverage %.3f", model.Coverage(hidden.Values, low, high))
		testkit.Near(t, "the coverage", model.Coverage(hidden.Values, low, high), 0.9, 0.03)
		testkit.Near(t, "the hidden cells' RMSE", testkit.Must(r.Model.Score(hidden)).RMSE, 0.35, 0.08)
		testkit.Near(t, "the error", r.Error, planted.Error(x, r.Model), 1e-7)
		summary := r.Model.Clone()
		summary.Draws = nil
		sameValues(t, summary, r.Model, 5e-3)
	}
}

func TestSavedDrawsPredictTheSameOnAnyThreads(t *testing.T) {
	x, hidden := split(shifted(2, 300, 40), 0.3, 0.8)
	o := cp.Options{Method: cp.Gibbs, Offsets: true, MaxIter: 30, Starts: 2, Draws: 10, Threads: 1}
	m, path := fit(t, x, 3, o).Model, filepath.Join(t.TempDir(), "m.npz")
	if err := tensorio.WriteModel(path, m); err != nil {
		t.Fatal(err)
	}
	if m.Draws.Count() != 10 ||
		!slices.Equal(
			testkit.Must(m.Predict(hidden)), testkit.Must(testkit.Must(tensorio.ReadModel(path)).Predict(hidden)),
		) {
		t.Errorf("the file of %d draws predicts other values", m.Draws.Count())
	}
	o.Threads = 3
	sameValues(t, fit(t, x, 3, o).Model, m, 1e-7)
}

func TestGibbsIsFreeOfUnitsAndNoise(t *testing.T) {
	for _, unit := range []float64{1e-100, 1e100} {
		truth := shifted(2, 12, 10, 8)
		x, _ := split(truth, 0, 0.3)
		floats.Scale(unit, x.Values())
		predicted := testkit.Must(fit(t, x, 3, cp.Options{Method: cp.Gibbs, Offsets: true, MaxIter: 200}).Model.Dense())
		floats.Scale(1/unit, predicted.Values())
		testkit.Near(t, "the distance from the truth", planted.Error(predicted, truth), 0, 1e-4)
	}
}

func TestSmoothPriorFillsAMissingTime(t *testing.T) {
	truth := randomModel(1, 2, 10, 80)
	truth.Factors[1].Apply(
		func(i, r int, _ float64) float64 { return math.Sin(float64(i*(r+1)) / 7) }, truth.Factors[1],
	)
	x, _ := split(truth, 0.02, 0)
	hidden := tensor.Cells{Index: make([][]int32, 2)}
	for index, v := range x.All() {
		if index[1]%9 == 4 {
			hidden.Append(index, v)
		}
	}
	o := cp.Options{Method: cp.Gibbs, MaxIter: 200, Constraints: map[int]cp.Constraint{1: cp.Smooth}}
	testkit.Near(
		t,
		"the RMSE at the missing times",
		testkit.Must(fit(t, testkit.Must(tensor.Hide(x, hidden)), 2, o).Model.Score(hidden)).RMSE,
		0,
		0.06,
	)
}

func TestCompletionMethodsRefuseByName(t *testing.T) {
	for option, o := range map[string]cp.Options{
		"l2":         {Method: cp.Gibbs, L2: 1},
		"constraint": {Method: cp.Gibbs, Constraint: cp.NonNegative},
		"l1":         {Method: cp.CCD, L1: 1},
		"draws":      {Draws: 3},
		"offsets":    {Offsets: true, Method: cp.LBFGS},
	} {
		_, err := cp.Fit(t.Context(), planted.Tensor(), 2, o)
		if refusal, ok := errors.AsType[*cp.OptionError](err); !ok || refusal.Option != option {
			t.Errorf("got %v, want a refusal of %s", err, option)
		}
	}
}
