package tucker_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tucker"
)

func TestFillsInMissingCells(t *testing.T) {
	x := planted.Tensor()
	for _, index := range [][]int{{1, 0, 1}, {2, 2, 3}, {3, 0, 4}} {
		x.Set(math.NaN(), index...)
	}
	for _, kind := range []tensor.Tensor{x, testkit.Must(tensor.ToObserved(x)), testkit.Must(tensor.ToSparse(x))} {
		for _, o := range []tucker.Options{{}, {L2: tucker.NoL2}, {NonNegative: true}, {Init: tucker.SVD}} {
			r := fit(t, kind, []int{2}, o)
			testkit.Near(t, "distance from the truth", planted.Error(planted.Tensor(), r.Model), 0, 1e-6)
			if r.Missing != 3 || r.Method != "als" || r.Stop != model.Converged {
				t.Errorf("%T, %+v: %v missing, method %s, stop %s", kind, o, r.Missing, r.Method, r.Stop)
			}
		}
	}
}

// With weights of 1, the general method must find what HOOI does.
func TestLeastSquaresAgreesWithHOOI(t *testing.T) {
	x := planted.Noisy(randomModel([]int{9, 8, 7, 6}, []int{3, 2, 2, 3}, normal(5)), 0.3, 0)
	ones := testkit.Must(tensor.WithValues(x, slices.Repeat([]float64{1}, len(x.Values()))))
	r := fit(t, x, []int{3, 2, 2, 3}, tucker.Options{Weights: ones, L2: tucker.NoL2, Tol: 1e-10})
	testkit.Near(t, "error", r.Error, fit(t, x, []int{3, 2, 2, 3}, tucker.Options{}).Error, 1e-8)
	testkit.NeverRises(t, r.History)
}

func TestWeightedFitIsStationary(t *testing.T) {
	x := planted.Noisy(randomModel([]int{9, 8, 7}, []int{2, 3, 2}, normal(6)), 0.3, 0.1)
	random := rand.New(rand.NewPCG(1, 2))
	weights := testkit.Must(
		tensor.NewDense(
			x.Shape(), randomMatrix(1, len(x.Values()), func() float64 { return 5 * random.Float64() }).RawRowView(0),
		),
	)
	r := fit(t, x, []int{2, 3, 2}, tucker.Options{Weights: weights, L2: tucker.NoL2, Tol: 1e-13})
	objective := func() (sum float64) {
		for k, v := range testkit.Must(r.Model.Dense()).Values() {
			if e := x.Values()[k] - v; !math.IsNaN(e) {
				sum += weights.Values()[k] * e * e / 2
			}
		}
		return sum
	}
	testkit.Near(t, "objective", r.Objective, objective(), 1e-9)
	for _, values := range [][]float64{r.Model.Core.Values(), r.Model.Factors[1].RawMatrix().Data} {
		for k, v := range values {
			for _, step := range []float64{-1e-4, 1e-4} {
				values[k] = v + step
				if objective() < r.Objective-1e-9 {
					t.Fatal("a small step lowers the objective")
				}
			}
			values[k] = v
		}
	}
}

func TestLearntPenaltyWithstandsTooHighARank(t *testing.T) {
	truth := randomModel([]int{30, 25, 20}, []int{3, 3, 3}, normal(7))
	x, whole := planted.Noisy(truth, 0.3, 0.85), testkit.Must(truth.Dense())
	o := tucker.Options{Starts: 1, MaxIter: 100}
	learnt := planted.Error(whole, fit(t, x, []int{6}, o).Model)
	o.L2 = tucker.NoL2
	// The 250 true parameters in 2,250 cells take up about a third of the noise.
	if plain := planted.Error(whole, fit(t, x, []int{6}, o).Model); learnt > 0.125 || plain < 1.5*learnt {
		t.Errorf("distance %g, and %g with no penalty", learnt, plain)
	}
}

func TestNonNegative(t *testing.T) {
	spikes := testkit.Must(tensor.NewDense([]int{6, 6, 6}, nil))
	spikes.Set(0.001, 0, 0, 0)
	spikes.Set(5000, 5, 5, 5)
	random := rand.New(rand.NewPCG(3, 3))
	truth := randomModel([]int{15, 12, 10}, []int{3, 3, 3}, func() float64 { return max(random.Float64()-0.3, 0) })
	for _, x := range []tensor.Tensor{
		spikes,
		testkit.Must(tensor.ToSparse(spikes)),
		planted.Noisy(truth, 0, 0),
		planted.Noisy(truth, 0, 0.6),
	} {
		r := fit(t, x, []int{3}, tucker.Options{NonNegative: true, Starts: 2, TargetError: 5e-4})
		least := slices.Min(r.Model.Core.Values())
		for _, f := range r.Model.Factors {
			least = min(least, mat.Min(f))
		}
		if !(least >= 0 && r.Error < 1e-3) {
			t.Errorf("%T: error %g, least element %g", x, r.Error, least)
		}
		if r.Missing == 0 {
			testkit.NeverRises(t, r.History)
		}
	}
	negative := planted.Tensor()
	floats.Scale(-1, negative.Values())
	if r := fit(t, negative, []int{2}, tucker.Options{NonNegative: true}); !testkit.Mentions(r.Warnings, "zero") {
		t.Errorf("error %g, warnings %q", r.Error, r.Warnings)
	}
	if r := fit(t, negative, []int{2}, tucker.Options{NonNegativeModes: []int{1}}); r.Error > 1e-6 ||
		mat.Min(r.Model.Factors[1]) < 0 {
		t.Errorf("with one nonnegative mode, error %g", r.Error)
	}
}

// coldSlices returns data in which the first slices of mode 0 are missing, and a
// measure of how well a model predicts them.
func coldSlices(truth *model.Model, count int) (*tensor.Observed, func(*model.Model) float64) {
	x, cold := planted.Noisy(truth, 0.02, 0.5), testkit.Must(truth.Dense())
	for k := range x.Values() {
		if k < count*len(x.Values())/x.Shape()[0] {
			x.Values()[k] = math.NaN()
		} else {
			cold.Values()[k] = math.NaN()
		}
	}
	return testkit.Must(tensor.ToObserved(x)), func(m *model.Model) float64 { return planted.Error(cold, m) }
}

func product(matrices ...mat.Matrix) *mat.Dense {
	var m mat.Dense
	m.Product(matrices...)
	return &m
}

func TestSidesEstimateUnobservedSlices(t *testing.T) {
	draw := normal(8)
	truth := randomModel([]int{40, 12, 10}, []int{3, 2, 4}, draw)
	x, coldError := coldSlices(truth, 4)
	if r := fit(t, x, truth.Ranks(), tucker.Options{}); coldError(r.Model) < 0.5 ||
		!testkit.Mentions(r.Warnings, "cannot be estimated") {
		t.Errorf("without sides: error %g, warnings %q", coldError(r.Model), r.Warnings)
	}
	features := product(truth.Factors[0], randomMatrix(3, 6, draw))
	tie := product(truth.Factors[0], randomMatrix(3, 4, draw), truth.Factors[2].T())
	sides := []tensor.Side{
		{Modes: []int{0}, Data: testkit.Must(tensor.FromMatrix(features))},
		{Modes: []int{0, 2}, Data: testkit.Must(tensor.FromMatrix(tie))},
	}
	for _, c := range []struct {
		tucker.Options
		tol float64
	}{
		{tucker.Options{Sides: sides[:1]}, 0.02},
		{tucker.Options{Sides: sides[1:]}, 0.02},
		{tucker.Options{Sides: sides}, 0.02},
		{tucker.Options{Sides: sides, L2: 1e-5}, 0.02},
		{tucker.Options{Sides: sides, Method: tucker.SGD, L2: 1e-4, Starts: 1, MaxIter: 100}, 0.05},
	} {
		r := fit(t, x, truth.Ranks(), c.Options)
		testkit.Near(t, "error in the unobserved slices", coldError(r.Model), 0, c.tol)
		if c.L2 > 0 {
			testkit.NeverRises(t, r.History)
		}
		for _, side := range r.Model.Sides {
			var want, got *mat.Dense
			if len(side.Modes) == 1 {
				want, got = features, product(r.Model.Factors[0], side.Factor.T())
			} else {
				want, got = tie, product(r.Model.Factors[0], side.Factor, r.Model.Factors[2].T())
			}
			got.Sub(got, want)
			testkit.Near(t, "error in the side", got.Norm(2)/want.Norm(2), 0, c.tol)
		}
	}
}

func TestFeaturesMayHaveAnyUnits(t *testing.T) {
	draw := normal(8)
	truth := randomModel([]int{200, 12, 10}, []int{3, 2, 4}, draw)
	x, coldError := coldSlices(truth, 4)
	features := product(truth.Factors[0], randomMatrix(3, 6, draw))
	scales, origins := []float64{1e6, 1, 1, 1e-3, 1, 100}, []float64{0, 2000, -74, 0, 0, 0}
	features.Apply(func(_, c int, v float64) float64 { return origins[c] + scales[c]*v }, features)
	r := fit(
		t,
		x,
		truth.Ranks(),
		tucker.Options{Sides: []tensor.Side{{Modes: []int{0}, Data: testkit.Must(tensor.FromMatrix(features))}}},
	)
	testkit.Near(t, "error in the unobserved slices", coldError(r.Model), 0, 0.1)
	side := r.Model.Sides[0]
	got := product(r.Model.Factors[0], side.Factor.T())
	for c, scale := range scales {
		testkit.Near(t, "a feature, over its scale", (side.Origins[c]+got.At(0, c))/scale, features.At(0, c)/scale, 0.3)
	}
}

func TestSimilaritiesGivenAsFeaturesArePointedOut(t *testing.T) {
	truth := randomModel([]int{5, 4, 3}, []int{2, 2, 2}, normal(1))
	for _, right := range []*mat.Dense{truth.Factors[0], randomMatrix(5, 2, normal(2))} {
		side := tensor.Side{
			Modes: []int{0},
			Data:  testkit.Must(tensor.FromMatrix(product(truth.Factors[0], right.T()))),
		}
		r := fit(
			t,
			testkit.Must(truth.Dense()),
			truth.Ranks(),
			tucker.Options{Sides: []tensor.Side{side}, Starts: 1, MaxIter: 2},
		)
		if testkit.Mentions(r.Warnings, "`similar`") != (right == truth.Factors[0]) {
			t.Errorf("warnings: %q", r.Warnings)
		}
	}
}

func TestSimilarEstimatesUnobservedSlices(t *testing.T) {
	const size, groups = 40, 5
	truth, alike := randomModel([]int{size, 12, 10}, []int{3, 3, 3}, normal(9)), mat.NewDense(size, size, nil)
	for i := range size {
		truth.Factors[0].SetRow(i, truth.Factors[0].RawRowView(i%groups))
		for j := i % groups; j < size; j += groups {
			alike.Set(i, j, 1)
		}
	}
	x, coldError := coldSlices(truth, 4)
	o := tucker.Options{Similar: []tensor.Side{{Modes: []int{0}, Data: testkit.Must(tensor.FromMatrix(alike))}}}
	testkit.Near(t, "error in the unobserved slices", coldError(fit(t, x, []int{3}, o).Model), 0, 0.15)
	o.L2 = 1e-4
	r := fit(t, x, []int{3}, o)
	testkit.Near(t, "the same under a fixed penalty", coldError(r.Model), 0, 0.15)
	testkit.NeverRises(t, r.History)
	o.Method, o.Starts, o.MaxIter = tucker.SGD, 1, 150
	testkit.Near(t, "the objective of SGD", fit(t, x, []int{3}, o).Objective/r.Objective, 1, 0.3)
}
