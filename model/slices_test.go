package model_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

var cpOrTucker = rapid.SampledFrom([]model.Kind{model.CP, model.Tucker})

func TestLeverageIsTheDiagonalOfTheHatMatrix(t *testing.T) {
	// A straight line through x = 1…5 has leverage 1/5 + (x−3)²/10. The third
	// column repeats the first.
	f := mat.NewDense(5, 3, []float64{1, 1e9, 2, 1, 2e9, 2, 1, 3e9, 2, 1, 4e9, 2, 1, 5e9, 2})
	got := testkit.Must(testkit.Must(model.NewCP(nil, f, f)).Leverage(1))
	if !floats.EqualApprox(got, []float64{.6, .3, .2, .3, .6}, 1e-10) {
		t.Errorf("got %v", got)
	}
}

func TestSharesAreInnerProductsWithTheModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unit := units.Draw(t, "unit")
		m := drawModel(t, cpOrTucker.Draw(t, "kind"), unit)
		mode, whole := rapid.IntRange(0, len(m.Factors)-1).Draw(t, "mode"), testkit.Must(m.Dense())
		for r, got := range testkit.Must(m.Shares(mode)) {
			one := m.Clone()
			one.Factors[mode].Zero()
			one.Factors[mode].SetCol(r, mat.Col(nil, r, m.Factors[mode]))
			want := testkit.Must(tensor.Inner(testkit.Must(one.Dense()), whole)) / whole.Norm() / whole.Norm()
			if !(math.Abs(got-want) < 1e-7*max(1, want*want)) {
				t.Fatalf("component %d has the share %g, want %g", r+1, got, want)
			}
		}
	})
}

func TestSliceFitsMatchSumsOverCells(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unit, rng := units.Draw(t, "unit"), drawRand(t)
		m := drawModel(t, cpOrTucker.Draw(t, "kind"), unit)
		if rapid.Bool().Draw(t, "mean") {
			m.Mean = unit
		}
		dense := testkit.Must(tensor.NewDense(m.Shape(), nil))
		for e := range dense.Values() {
			dense.Values()[e] = []float64{0, 0, math.NaN(), unit * rng.NormFloat64()}[rng.IntN(4)]
		}
		dense.Values()[0] = unit
		predicted := testkit.Must(m.Dense())
		sparse, observed := testkit.Must(tensor.ToSparse(dense)), testkit.Must(tensor.ToObserved(dense))
		for _, x := range []tensor.Tensor{dense, sparse, observed} {
			for mode, fit := range testkit.Must(m.SliceFits(t.Context(), x)) {
				for i := range fit.Count {
					var n, data, residual float64
					for index, v := range dense.All() {
						r := (v - predicted.At(index...)) / unit
						if index[mode] == i && !math.IsNaN(v) {
							n, data, residual = n+1, data+(v/unit)*(v/unit), residual+r*r
						}
					}
					got := []float64{fit.Count[i], fit.Data[i] / unit, fit.Residual[i] / unit}
					want := []float64{n, math.Sqrt(data / max(n, 1)), math.Sqrt(residual / max(n, 1))}
					if !floats.EqualApprox(got, want, 1e-6) {
						t.Fatalf("%T, slice %d of mode %d: got %v, want %v", x, i+1, mode+1, got, want)
					}
				}
			}
		}
	})
}

// noisy returns a model of rank 2, and its values plus noise of deviation 0.1.
func noisy(seed uint64, shape ...int) (*model.Model, *tensor.Dense) {
	rng := rand.New(rand.NewPCG(seed, 0))
	var factors []*mat.Dense
	for _, size := range shape {
		factors = append(factors, mat.NewDense(size, 2, normals(rng, 2*size, 1)))
	}
	m := testkit.Must(model.NewCP(nil, factors...))
	x := testkit.Must(m.Dense())
	floats.Add(x.Values(), normals(rng, len(x.Values()), 0.1))
	return m, x
}

func TestSliceFitsSpanBlocksAndUndoPreprocessing(t *testing.T) {
	m, x := noisy(1, 70, 80, 90)
	m.Mean = 1e-9 // so that sparse data is visited cell by cell too
	m.Preprocessing = &model.Preprocessing{
		Steps:  model.Steps{Scale: []int{0}},
		Shape:  m.Shape(),
		Scales: [][]float64{slices.Repeat([]float64{5}, 70)},
	}
	floats.Scale(5, x.Values())
	for _, x := range []tensor.Tensor{x, testkit.Must(tensor.ToSparse(x))} {
		for mode, fit := range testkit.Must(m.SliceFits(t.Context(), x)) {
			if least, most := slices.Min(fit.Residual), slices.Max(fit.Residual); least < 0.095 || most > 0.105 {
				t.Errorf("%T, mode %d: residuals run from %g to %g, want 0.1", x, mode+1, least, most)
			}
		}
	}
}

func TestSliceFitsLeaveHugeSparseDataSparse(t *testing.T) {
	const size = 100_000
	ones := mat.NewDense(size, 1, slices.Repeat([]float64{1}, size))
	m := testkit.Must(model.NewCP([]float64{2}, ones, ones, ones))
	x := testkit.Must(tensor.NewSparse(m.Shape(), tensor.Cells{Index: [][]int32{{0}, {0}, {0}}, Values: []float64{2}}))
	if got := testkit.Must(m.SliceFits(t.Context(), x))[0].Residual[1]; math.Abs(got-2) > 1e-9 {
		t.Errorf("the residual is %g, want 2", got)
	}
	m.Link = model.Log
	if _, err := m.SliceFits(t.Context(), x); err == nil {
		t.Error("a visit to 10¹⁵ cells was not refused")
	}
}

func TestOutliers(t *testing.T) {
	for seed := range uint64(20) {
		m, x := noisy(seed, 40, 30, 30)
		if found := testkit.Must(m.SliceFits(t.Context(), x))[0].Outliers(); len(found) > 0 {
			t.Errorf("seed %d: sound data has the outliers %v", seed, found)
		}
		m.Factors[0].SetRow(7, []float64{30, 0})
		spoilt := testkit.Must(m.Dense())
		found := testkit.Must(m.SliceFits(t.Context(), spoilt))[0].Outliers()
		if !slices.Equal(found, []model.Outlier{{Index: 7, Influential: true}}) {
			t.Errorf("seed %d: an exact model has the outliers %v", seed, found)
		}
		// Several faults at once must not mask each other.
		for e, noise := range normals(rand.New(rand.NewPCG(seed, 1)), len(x.Values()), 1) {
			spoilt.Values()[e] += noise * []float64{2, 4, 8, 0.1}[min(e/900, 3)]
		}
		alike := func(got, want model.Outlier) bool {
			want.Score = got.Score
			return got == want && (got.Score > 2) == got.Misfit
		}
		want := []model.Outlier{
			{Index: 2, Misfit: true},
			{Index: 1, Misfit: true},
			{Index: 0, Misfit: true},
			{Index: 7, Influential: true},
		}
		found = testkit.Must(m.SliceFits(t.Context(), spoilt))[0].Outliers()
		if !slices.EqualFunc(found, want, alike) {
			t.Errorf("seed %d: got %v, want %v", seed, found, want)
		}
	}
}
