package cp_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/tensor"
)

func TestSidesEstimateAnUnobservedSlice(t *testing.T) {
	truth := randomModel(1, 2, 12, 9, 8)
	var features, pairs mat.Dense
	features.Mul(truth.Factors[0], randomModel(2, 2, 5, 1).Factors[0].T())
	pairs.Mul(truth.Factors[0], truth.Factors[2].T())
	for modes, side := range []*mat.Dense{&features, &pairs} {
		x := testkit.Must(truth.Dense())
		copy(x.Values(), slices.Repeat([]float64{math.NaN()}, 72))
		r := fit(
			t,
			x,
			2,
			cp.Options{
				Sides: []tensor.Side{{Modes: []int{0, 2}[:modes+1], Data: testkit.Must(tensor.FromMatrix(side))}},
			},
		)
		sameValues(t, r.Model, truth, 1e-6)
		var fitted mat.Dense
		if modes == 0 {
			fitted.Mul(r.Model.Factors[0], r.Model.Sides[0].Factor.T())
		} else {
			fitted.Product(r.Model.Factors[0], r.Model.Sides[0].Factor, r.Model.Factors[2].T())
		}
		if !mat.EqualApprox(&fitted, side, 1e-6) {
			t.Errorf("the side of %d modes is modelled as %v", modes+1, mat.Formatted(&fitted))
		}
	}
}

func TestAnExactFeatureLeavesTheRestOfARowToTheOtherRows(t *testing.T) {
	truth := randomModel(1, 3, 30, 9, 8)
	x := testkit.Must(truth.Dense())
	copy(x.Values(), slices.Repeat([]float64{math.NaN()}, 72))
	fitWith := func(noise float64) *cp.Result {
		feature := mat.Col(nil, 0, truth.Factors[0])
		floats.Add(feature, mat.Col(nil, 1, truth.Factors[0]))
		feature[1] += noise
		return fit(
			t,
			x,
			3,
			cp.Options{
				Sides: []tensor.Side{{Modes: []int{0}, Data: testkit.Must(tensor.NewDense([]int{30, 1}, feature))}},
			},
		)
	}
	sameValues(t, fitWith(0).Model, fitWith(1e-4).Model, 1e-3)
}

func TestFeaturesMayHaveAnyUnit(t *testing.T) {
	x := planted.Noisy(randomModel(1, 2, 12, 9, 8), 0.1, 0.5)
	fitIn := func(unit float64) *cp.Result {
		side := testkit.Must(randomModel(2, 2, 12, 4).Dense())
		floats.Scale(unit, side.Values())
		return fit(t, x, 2, cp.Options{Sides: []tensor.Side{{Modes: []int{0}, Data: side}}, Starts: 1, MaxIter: 5})
	}
	for _, unit := range []float64{1e200, 1e-200} {
		sameValues(t, fitIn(unit).Model, fitIn(1).Model, 1e-9)
	}
}

func TestOneStartEstimatesUnobservedSlicesFromNoisySides(t *testing.T) {
	checkUnobservedSlices(t, 6, 3)
	checkUnobservedSlices(t, 6, 4) // the last component has no loadings
	checkUnobservedSlices(t, 3, 3) // the loadings are nearly singular
}

func checkUnobservedSlices(t *testing.T, columns, rank int) {
	const unobserved, cells = 20, 15 * 10
	truth := randomModel(1, 3, 120, 15, 10)
	var features mat.Dense
	features.Mul(truth.Factors[0], randomModel(2, 3, columns, 1).Factors[0].T())
	side, x := testkit.Must(tensor.FromMatrix(&features)), testkit.Must(truth.Dense())
	rng, noise := rand.New(rand.NewPCG(1, 1)), 0.03*x.Norm()/math.Sqrt(tensor.Size(x.Shape()))
	for k := range x.Values() {
		x.Values()[k] += noise * rng.NormFloat64()
		if k < unobserved*cells || rng.IntN(5) > 0 {
			x.Values()[k] = math.NaN()
		}
	}
	for k := range side.Values() {
		side.Values()[k] *= 1 + 0.03*rng.NormFloat64()
	}
	want := testkit.Must(truth.Dense()).Values()[:unobserved*cells]
	for seed := range uint64(4) {
		r := fit(t, x, rank, cp.Options{Sides: []tensor.Side{{Modes: []int{0}, Data: side}}, Seed: seed + 1, Starts: 1})
		got := testkit.Must(r.Model.Dense()).Values()[:len(want)]
		testkit.Near(t, "error in the unobserved slices", floats.Distance(got, want, 2)/floats.Norm(want, 2), 0, 0.25)
	}
}

func labelled[T tensor.Tensor](x T, labels ...string) T {
	x.Axes()[0].Labels = labels
	return x
}

func TestSidesAreMatchedByLabel(t *testing.T) {
	x := labelled(testkit.Must(tensor.ToObserved(planted.Tensor())), "a", "b", "c", "d")
	// These are the rows of the first factor, shuffled, and a twin of b's.
	side := labelled(
		testkit.Must(tensor.NewDense([]int{5, 2}, []float64{1, 1, 2, 1, 0, 3, 1, 0, 2, 1})), "d", "new", "c", "a", "b",
	)
	m := fit(t, x, 2, cp.Options{Sides: []tensor.Side{{Modes: []int{0}, Data: side}}}).Model
	if got := m.Axes[0].Labels; !slices.Equal(got, []string{"a", "b", "c", "d", "new"}) {
		t.Fatalf("labels = %q", got)
	}
	testkit.Near(t, "a cell of the new slice", testkit.Must(m.Dense()).At(4, 2, 4), x.At(1, 2, 4), 1e-6)

	labelled(side, "d", "new", "c", "a", "typo")
	if _, err := cp.Fit(t.Context(), x, 2,
		cp.Options{Sides: []tensor.Side{{Modes: []int{0}, Data: side, Name: "shops.csv"}}}); err == nil ||
		!strings.Contains(err.Error(), `shops.csv: the matrix has no row for "b"`) {
		t.Errorf("got %v", err)
	}
}

func TestSimilarSlicesShareTheirRows(t *testing.T) {
	x := planted.Tensor()
	copy(x.Values(), slices.Repeat([]float64{math.NaN()}, 15))
	alike := testkit.Must(tensor.NewSparse([]int{4, 4}, tensor.Cells{Index: [][]int32{{0}, {3}}, Values: []float64{1}}))
	r := fit(t, x, 2, cp.Options{Method: cp.ALS, Similar: []tensor.Side{{Modes: []int{0}, Data: alike}}})
	testkit.NeverRises(t, r.History)
	testkit.Near(t, "a cell of the unobserved slice", testkit.Must(r.Model.Dense()).At(0, 2, 4), x.At(3, 2, 4), 1e-5)
}
