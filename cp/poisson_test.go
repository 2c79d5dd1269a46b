package cp_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func forPoissonMethods(t *testing.T, test func(*testing.T, cp.Options)) {
	for _, method := range []cp.Method{cp.Auto, cp.Multiplicative, cp.Newton, cp.LBFGS} {
		t.Run(string(method), func(t *testing.T) { test(t, cp.Options{Loss: cp.Poisson, Method: method, Tol: 1e-12}) })
	}
}

func square(values ...float64) *tensor.Dense {
	return testkit.Must(tensor.NewDense([]int{2, 2}, values))
}

func TestPoissonTakesASubnormalForZero(t *testing.T) {
	forPoissonMethods(t, func(t *testing.T, o cp.Options) {
		testkit.Near(
			t,
			"loss",
			fit(t, square(1e-323, 2, 3, 4), 1, o).Objective,
			fit(t, square(0, 2, 3, 4), 1, o).Objective,
			1e-12,
		)
	})
}

func TestPoissonLeavesAnInadmissibleZero(t *testing.T) {
	forPoissonMethods(t, func(t *testing.T, o cp.Options) {
		o.Start = &model.Model{Kind: model.CP, Factors: []*mat.Dense{mat.NewDense(2, 1, []float64{1, 0}), nil}}
		for _, o.Order = range [][]int{{0, 1}, {1, 0}} {
			r := fit(t, square(3, 1, 0, 2), 1, o)
			testkit.Near(t, "log-likelihood", *r.LogLikelihood, -3.227411, 1e-6)
			testkit.Near(t, "distance from the answer", planted.Error(square(2, 2, 1, 1), r.Model), 0, 1e-6)
		}
	})
}

func TestPoissonOfRankOneIsTheProductOfTheMargins(t *testing.T) {
	x := testkit.Must(
		tensor.NewSparse(
			[]int{3, 3, 2},
			tensor.Cells{Index: [][]int32{{0, 0, 2, 2}, {0, 1, 0, 2}, {0, 1, 1, 0}}, Values: []float64{4, 2, 1, 3}},
		),
	)
	want := testkit.Must(model.NewCP(
		[]float64{10},
		mat.NewDense(3, 1, []float64{0.6, 0, 0.4}),
		mat.NewDense(3, 1, []float64{0.5, 0.2, 0.3}),
		mat.NewDense(2, 1, []float64{0.7, 0.3}),
	))
	forPoissonMethods(t, func(t *testing.T, o cp.Options) {
		r := fit(t, x, 1, o)
		testkit.Near(t, "log-likelihood", *r.LogLikelihood, -10.109439, 1e-6)
		testkit.Near(t, "objective", r.Objective, 10.109439, 1e-6)
		sameValues(t, r.Model, want, 1e-6)
	})
}

func TestPoissonFitsFarApartValues(t *testing.T) {
	x := testkit.Must(tensor.NewDense([]int{6, 6, 6}, nil))
	x.Values()[0], x.Values()[215] = 0.001, 5000
	forPoissonMethods(t, func(t *testing.T, o cp.Options) { testkit.Near(t, "error", fit(t, x, 3, o).Error, 0, 1e-3) })
}

func TestPoissonStaysAtAnExactModel(t *testing.T) {
	forPoissonMethods(t, func(t *testing.T, o cp.Options) {
		o.Start, o.MaxIter = planted.Model(), 1
		testkit.Near(t, "error", fit(t, planted.Tensor(), 2, o).Error, 0, 1e-6)
	})
}

func TestMultiplicativeSweepMatchesTheFormula(t *testing.T) {
	x, want := counts(randomModel(3, 3, 7, 5, 6), 10), randomModel(4, 3, 7, 5, 6)
	r := fit(t, x, 3, cp.Options{Loss: cp.Poisson, Method: cp.Multiplicative, Start: want, MaxIter: 1})
	for mode, a := range want.Factors {
		phi, exposure := poissonSums(x, want, mode)
		a.MulElem(a, phi)
		a.DivElem(a, exposure)
	}
	sameValues(t, r.Model, want, 1e-12)
}

// poissonSums returns Σ x·z/m and Σ z over the known cells of each slice.
func poissonSums(x *tensor.Dense, m *model.Model, mode int) (phi, exposure *mat.Dense) {
	phi, exposure = mat.NewDense(x.Shape()[mode], m.Rank(), nil), mat.NewDense(x.Shape()[mode], m.Rank(), nil)
	means := testkit.Must(m.Dense())
	for index, v := range x.All() {
		for r := 0; r < m.Rank() && !math.IsNaN(v); r++ {
			z := m.Weights[r]
			for other, i := range index {
				if other != mode {
					z *= m.Factors[other].At(i, r)
				}
			}
			exposure.RawRowView(index[mode])[r] += z
			if v > 0 {
				phi.RawRowView(index[mode])[r] += v * z / means.At(index...)
			}
		}
	}
	return phi, exposure
}

func TestPoissonMeetsTheKKTConditions(t *testing.T) {
	x := withHoles(counts(randomModel(5, 2, 9, 8, 7), 8), 0.2)
	for kind, data := range kinds(x) {
		forPoissonMethods(t, func(t *testing.T, o cp.Options) {
			o.MaxIter, o.Starts = 20_000, 1
			m := fit(t, data, 2, o).Model
			for mode, a := range m.Factors {
				phi, exposure := poissonSums(x, m, mode)
				for k, v := range a.RawMatrix().Data {
					slope := 1 - phi.RawMatrix().Data[k]/exposure.RawMatrix().Data[k]
					testkit.Near(t, fmt.Sprint(kind, ": violation"), min(v, slope), 0, 1e-4)
				}
			}
		})
	}
}

// Data so large that it gets one start is searched at a rough tolerance, which must not be the last.
func TestLargePoissonFitMeetsItsTolerance(t *testing.T) {
	x := roundedData(0, 130, 120, 110)
	o := cp.Options{Loss: cp.Poisson, Tol: 1e-10, Divergence: true}
	found := fit(t, x, 2, o)
	o.Start, o.Method = found.Model, cp.LBFGS
	further := fit(t, x, 2, o)
	testkit.Near(t, "objective", found.Objective, further.Objective, 1e-7*further.Objective)
}
