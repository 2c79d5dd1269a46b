package cp_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
)

// followsNaive checks five sweeps on x against naive ones on the same cells.
func followsNaive(t *testing.T, x tensor.Tensor, weight func(int) float64, o cp.Options) {
	t.Helper()
	start, dense := randomModel(2, 3, x.Shape()...), testkit.Must(tensor.ToDense(x))
	o.Method, o.Start, o.Tol, o.MaxIter = cp.ALS, start, cp.NoTol, 5
	r := fit(t, x, 3, o)
	want, order := start.Clone(), o.Order
	for mode := 0; o.Order == nil && mode < len(x.Shape()); mode++ {
		order = append(order, mode)
	}
	for range 5 {
		naiveSweep(dense, weight, want.Factors, order, o.L2)
	}
	sameValues(t, r.Model, want, 1e-9)
	if o.Weights == nil && o.ZeroWeight == 0 {
		testkit.Near(t, "error", r.Error, planted.Error(x, r.Model), 1e-12)
	}
	testkit.NeverRises(t, r.History)
}

func TestALSFollowsNaiveALS(t *testing.T) {
	for _, shape := range [][]int{{17, 9}, {7, 30, 11}, {5, 4, 6, 7}, {3, 4, 2, 5, 4}, {3, 4, 3, 2, 4, 3}} {
		x := planted.Noisy(randomModel(1, 4, shape...), 0.2, 0)
		t.Run(fmt.Sprint(shape), func(t *testing.T) {
			followsNaive(t, x, unweighted, cp.Options{})
			followsNaive(t, testkit.Must(tensor.ToSparse(x)), unweighted, cp.Options{})
			followsNaive(t, x, unweighted, cp.Options{L2: 0.01, Order: rand.New(rand.NewPCG(1, 1)).Perm(len(shape))})
		})
	}
}

func TestALSWithHolesFollowsNaiveALS(t *testing.T) {
	for _, missing := range []float64{0.005, 0.4, 0.95} { // each has a layout of its own
		x := planted.Noisy(randomModel(1, 4, 16, 14, 15), 0.2, missing)
		for _, kind := range []tensor.Tensor{x, testkit.Must(tensor.ToSparse(x)), testkit.Must(tensor.ToObserved(x))} {
			t.Run(
				fmt.Sprintf("%T/%v", kind, missing),
				func(t *testing.T) { followsNaive(t, kind, unweighted, cp.Options{}) },
			)
		}
	}
}

func TestWeightedALSFollowsNaiveALS(t *testing.T) {
	x := planted.Noisy(randomModel(1, 4, 12, 9, 14), 0.2, 0.2)
	weights := testkit.Must(randomModel(3, 1, 12, 9, 14).Dense())
	weights.Values()[5] = 0
	weight := func(cell int) float64 { return weights.Values()[cell] }
	followsNaive(t, x, weight, cp.Options{Weights: weights})
	followsNaive(t, testkit.Must(tensor.ToObserved(x)), weight, cp.Options{Weights: weights})
	followsNaive(t, x, weight, cp.Options{Weights: testkit.Must(tensor.ToSparse(weights))})

	for k, v := range x.Values() {
		if v < 0.5 {
			x.Values()[k] = 0
		}
	}
	followsNaive(
		t, x, func(cell int) float64 { return 1 - 0.9*math.Exp2(-1e9*x.Values()[cell]) }, cp.Options{ZeroWeight: 0.1},
	)
}

func TestFusedStartsMatchStartsRunAlone(t *testing.T) {
	for _, missing := range []float64{0, 0.4} {
		x := planted.Noisy(randomModel(1, 4, 20, 15, 10), 0.1, missing)
		o := cp.Options{Method: cp.ALS, Starts: 3, Tol: cp.NoTol, MaxIter: 8}
		for k, starts := range testkit.Must(cp.FitRanks(t.Context(), x, []int{1, 3, 4}, o)) {
			if len(starts) != 3 ||
				!slices.IsSortedFunc(
					starts, func(a, b *cp.Result) int { return int(math.Round(1e12 * (a.Error - b.Error))) },
				) {
				t.Fatalf("rank number %d does not have three starts, the best first", k)
			}
			for _, r := range starts {
				o.Start, o.Starts = r.Start(), 1
				sameValues(t, fit(t, x, r.Model.Rank(), o).Model, r.Model, 1e-9)
			}
		}
	}
}

func TestEmptySlicesStayZero(t *testing.T) {
	small, cells := planted.Noisy(randomModel(1, 2, 6, 5, 4), 0.1, 0), tensor.Cells{Index: make([][]int32, 3)}
	for index, v := range small.All() {
		cells.Append([]int{1000 * index[0], index[1], 300 * index[2]}, v)
	}
	x := testkit.Must(tensor.NewSparse([]int{6000, 5, 1200}, cells))
	for _, init := range []cp.Init{cp.Random, cp.SVD} {
		r, want := fit(t, x, 2, cp.Options{Init: init, Tol: 1e-12}), fit(t, small, 2, cp.Options{Tol: 1e-12})
		testkit.Near(t, "error", r.Error, want.Error, 1e-8)
		testkit.Near(t, "an element", r.Model.Factors[0].At(2000, 1), want.Model.Factors[0].At(2, 1), 1e-4)
		testkit.Near(t, "an empty slice's element", r.Model.Factors[0].At(2001, 1), 0, 0)
	}
}

func TestResultsDoNotDependOnTheUnit(t *testing.T) {
	for _, o := range []cp.Options{
		{},
		{Init: cp.SVD},
		{L2: 0.01},
		{Constraint: cp.NonNegative, L1: 0.01},
		{Start: randomModel(5, 3, 8, 7, 6)},
	} {
		for _, missing := range []float64{0, 0.3} {
			o.Tol, o.MaxIter, o.Starts = 1e-12, 3000, 1
			x := planted.Noisy(randomModel(1, 3, 8, 7, 6), 0.02, missing)
			want := fit(t, x, 3, o)
			for _, unit := range []float64{1e-150, 1e150} {
				scaled := slices.Clone(x.Values())
				for k := range scaled {
					scaled[k] *= unit
				}
				r := fit(t, testkit.Must(tensor.WithValues(x, scaled)), 3, o)
				testkit.Near(t, "error", r.Error, want.Error, 1e-6)
				testkit.Near(t, "first weight", r.Model.Weights[0]/unit/want.Model.Weights[0], 1, 1e-3)
			}
		}
	}
}

// swamp returns exact data whose components have cosines of about 0.97.
func swamp() (*model.Model, *tensor.Dense) {
	m := randomModel(4, 4, 20, 20, 20)
	for _, f := range m.Factors {
		f.Apply(func(_, _ int, v float64) float64 { return v + 1 }, f)
	}
	return m, testkit.Must(m.Dense())
}

func TestTheDefaultCrossesASwamp(t *testing.T) {
	truth, x := swamp()
	plain := fit(t, x, 4, cp.Options{Method: cp.ALS, Starts: 1, MaxIter: 250})
	if plain.Stop != model.MaxIter || !testkit.Mentions(plain.Warnings, "did not converge") {
		t.Fatalf("plain ALS stopped as %q at error %g, so this is no swamp", plain.Stop, plain.Error)
	}
	for _, method := range []cp.Method{cp.Auto, cp.GaussNewton} {
		r := fit(t, x, 4, cp.Options{Method: method, Starts: 1, MaxIter: 250})
		if match := testkit.Must(model.Compare(r.Model, truth, model.CompareOptions{})); r.Stop != model.Converged ||
			match.Score < 0.9999 {
			t.Errorf("%s stopped as %q with a match of %g", method, r.Stop, match.Score)
		}
		testkit.Near(t, "error", r.Error, planted.Error(x, r.Model), 1e-12)
	}
	if searched := fit(t, x, 4,
		cp.Options{Method: cp.LineSearch, Starts: 1, MaxIter: 250}); searched.Error >= plain.Error {
		t.Errorf("the line search reached %g, and plain ALS %g", searched.Error, plain.Error)
	}
}

func TestDegeneracyIsWarnedOf(t *testing.T) {
	// This tensor has rank 3, and is the limit of tensors of rank 2.
	x := testkit.Must(tensor.NewDense([]int{2, 2, 2}, []float64{0, 1, 1, 0, 1, 0, 0, 0}))
	if r := fit(t, x, 2, cp.Options{L2: option.Zero}); !testkit.Mentions(r.Warnings, "degenerate") {
		t.Errorf("warnings = %q", r.Warnings)
	}
	if r := fit(t, x, 2, cp.Options{L2: 0.05}); testkit.Mentions(r.Warnings, "degenerate") {
		t.Errorf("with a penalty, warnings = %q", r.Warnings)
	}
}
