package cp_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func exact(t *testing.T, x tensor.Tensor, r *cp.Result) {
	t.Helper()
	testkit.Near(t, "true error", planted.Error(x, r.Model), 0, 1e-6)
	tol := 1e-12
	if _, sparse := x.(*tensor.Sparse); sparse {
		tol = 1e-7
	}
	testkit.Near(t, "reported error", r.Error, planted.Error(x, r.Model), tol)
}

func TestASpareComponent(t *testing.T) {
	x := testkit.Must(tensor.NewDense([]int{2, 3, 4}, slices.Repeat([]float64{1}, 24)))
	for _, method := range []cp.Method{cp.Auto, cp.ALS} {
		exact(t, x, fit(t, x, 2, cp.Options{Method: method}))
	}
}

func TestAStartWithTwinColumns(t *testing.T) {
	for seed := range uint64(10) {
		start := randomModel(seed+1, 3, 4, 3, 5)
		for _, f := range start.Factors {
			f.SetCol(2, mat.Col(nil, 1, f))
		}
		for _, method := range []cp.Method{cp.Auto, cp.ALS} {
			r := fit(t, planted.Tensor(), 3, cp.Options{Start: start, Method: method})
			exact(t, planted.Tensor(), r)
			testkit.NeverRises(t, r.History)
			if len(r.Warnings) > 1 || r.Stop != model.Converged {
				t.Errorf("seed %d, %s: stop = %v, warnings = %q", seed+1, method, r.Stop, r.Warnings)
			}
		}
	}
}

func TestSVDStart(t *testing.T) {
	exact(t, planted.Tensor(), fit(t, planted.Tensor(), 4, cp.Options{Init: cp.SVD}))
	sparse := testkit.Must(tensor.ToSparse(planted.Tensor()))
	r := fit(t, sparse, 2, cp.Options{Init: cp.SVD})
	exact(t, sparse, r)
	testkit.Near(t, "first weight", r.Model.Weights[0], 36.331804, 1e-5)
}

func TestStandardForm(t *testing.T) {
	for _, c := range []cp.Constraint{0, cp.NonNegative} {
		r := fit(t, planted.Tensor(), 2, cp.Options{Constraint: c})
		testkit.Near(t, "first weight", r.Model.Weights[0], 36.331804, 1e-6)
		testkit.Near(t, "second weight", r.Model.Weights[1], 31.464265, 1e-6)
		for _, f := range r.Model.Factors {
			testkit.Near(t, "column norm", mat.Norm(f.ColView(1), 2), 1, 1e-14)
			if c == cp.NonNegative && mat.Min(f) < 0 {
				t.Errorf("an element is %g", mat.Min(f))
			}
		}
	}
	testkit.Near(t, "error at rank 1", fit(t, planted.Tensor(), 1, cp.Options{}).Error, 0.5063473, 1e-7)
}

func TestOneSweepKeepsAnExactModel(t *testing.T) {
	start := planted.Model()
	start.Arrange(nil)
	for _, method := range []cp.Method{cp.Auto, cp.ALS, cp.LineSearch, cp.GaussNewton} {
		exact(t, planted.Tensor(), fit(t, planted.Tensor(), 2, cp.Options{Method: method, Start: start, MaxIter: 1}))
	}
}

func TestSignsDoNotDependOnTheSeed(t *testing.T) {
	x := testkit.Must(
		testkit.Must(model.NewCP(
			nil,
			mat.NewDense(2, 1, []float64{1, -1}),
			mat.NewDense(2, 1, []float64{1, 2}),
			mat.NewDense(2, 1, []float64{3, 4}),
		)).
			Dense(),
	)
	for seed := range uint64(6) {
		m := fit(t, x, 1, cp.Options{Seed: seed}).Model
		testkit.Near(t, "weight", m.Weights[0], 15.811388, 1e-6)
		testkit.Near(t, "first element", m.Factors[0].At(0, 0), math.Sqrt(0.5), 1e-12)
		testkit.Near(t, "last element", m.Factors[2].At(1, 0), 0.8, 1e-12)
	}
}

func TestRunsRepeat(t *testing.T) {
	for _, o := range []cp.Options{{}, {Init: cp.SVD}, {Start: randomModel(1, 4, 4, 3, 5)}} {
		if !planted.Identical(fit(t, planted.Tensor(), 4, o).Model, fit(t, planted.Tensor(), 4, o).Model) {
			t.Errorf("two runs with %+v differ", o)
		}
	}
}

func TestFixedModes(t *testing.T) {
	start := &model.Model{Factors: []*mat.Dense{nil, nil, planted.Model().Factors[2]}}
	r := fit(t, planted.Tensor(), 2, cp.Options{Start: start, Fix: []int{2}})
	exact(t, planted.Tensor(), r)
	if !mat.Equal(r.Model.Factors[2], start.Factors[2]) {
		t.Errorf("the fixed factor became %v", mat.Formatted(r.Model.Factors[2]))
	}
	start = randomModel(1, 2, 4, 3, 5)
	start.Weights = []float64{2, -3}
	r = fit(t, planted.Tensor(), 2, cp.Options{Start: start, Fix: []int{0, 1, 2}})
	sameValues(t, r.Model, start, 1e-14)
	testkit.Near(t, "second weight", r.Model.Weights[1], -3, 1e-14)
	testkit.Near(t, "error", r.Error, planted.Error(planted.Tensor(), start), 1e-12)
}

func TestProject(t *testing.T) {
	m, sample := planted.Model(), planted.Model()
	sample.Factors[0] = mat.NewDense(1, 2, []float64{2, 5})
	x := testkit.Must(sample.Dense())
	for _, x := range []tensor.Tensor{x, testkit.Must(tensor.Slice(x, 0, 0))} {
		scores := testkit.Must(cp.Project(t.Context(), m, x, 0, cp.Options{})).Model.Factors[0]
		if !mat.EqualApprox(scores, sample.Factors[0], 1e-12) || !planted.Identical(m, planted.Model()) {
			t.Errorf("scores = %v", mat.Formatted(scores))
		}
	}
	if _, err := cp.Project(t.Context(), m, testkit.Must(tensor.NewDense([]int{3, 4}, nil)), 0,
		cp.Options{}); err == nil ||
		!strings.Contains(err.Error(), "3×4") {
		t.Errorf("for the wrong shape, the error is %v", err)
	}
}

func TestAModeOfSizeOne(t *testing.T) {
	x := testkit.Must(tensor.Select(planted.Tensor(), 1, []int{0}))
	r := fit(t, x, 2, cp.Options{})
	exact(t, x, r)
	if !slices.Equal(r.Model.Shape(), []int{4, 1, 5}) {
		t.Errorf("shape = %v", r.Model.Shape())
	}
}

func TestAMatrixAtRankOneIsItsTruncatedSVD(t *testing.T) {
	r := fit(t, testkit.Must(tensor.NewDense([]int{3, 2}, []float64{3, 0, 0, 4, 0, 0})), 1, cp.Options{})
	testkit.Near(t, "weight", r.Model.Weights[0], 4, 1e-6)
	testkit.Near(t, "error", r.Error, 0.6, 1e-7)
}

func TestHolesAreFilledIn(t *testing.T) {
	x, holes := planted.Tensor(), tensor.Cells{
		Index:  [][]int32{{1, 2, 3}, {0, 2, 0}, {1, 3, 4}},
		Values: []float64{4, 9, 6},
	}
	hidden := testkit.Must(tensor.Hide(x, holes))
	for _, x := range []tensor.Tensor{
		hidden,
		testkit.Must(tensor.ToSparse(hidden)),
		testkit.Must(tensor.ToObserved(hidden)),
	} {
		for _, c := range []cp.Constraint{0, cp.NonNegative} {
			r := fit(t, x, 2, cp.Options{Constraint: c})
			exact(t, x, r)
			testkit.Near(t, "missing", r.Missing, 3, 0)
			for k, v := range testkit.Must(r.Model.Predict(holes)) {
				testkit.Near(t, "a hole", v, holes.Values[k], 1e-4)
			}
		}
	}
}

func TestWhatAMaskedCellHoldsDoesNotMatter(t *testing.T) {
	weights := testkit.Must(tensor.NewDense([]int{4, 3, 5}, slices.Repeat([]float64{1}, 60)))
	weights.Set(0, 2, 2, 3)
	o := cp.Options{Weights: weights, Init: cp.SVD, Preprocess: model.Steps{Scale: []int{0}}}
	zero, huge := planted.Tensor(), planted.Tensor()
	zero.Set(0, 2, 2, 3)
	huge.Set(1e6, 2, 2, 3)
	if !planted.Identical(fit(t, zero, 2, o).Model, fit(t, huge, 2, o).Model) {
		t.Error("the models differ")
	}
}

func TestAnUnobservedSliceGetsTheBaseline(t *testing.T) {
	x := planted.Tensor()
	copy(x.Values()[30:45], slices.Repeat([]float64{math.NaN()}, 15))
	for _, x := range []tensor.Tensor{x, testkit.Must(tensor.ToSparse(x)), testkit.Must(tensor.ToObserved(x))} {
		for _, c := range []cp.Constraint{0, cp.NonNegative} {
			r := fit(t, x, 2, cp.Options{Constraint: c})
			exact(t, x, r)
			if !testkit.Mentions(r.Warnings, `mode 1 has no observation for "3"`) {
				t.Errorf("warnings = %q", r.Warnings)
			}
			testkit.Near(
				t,
				"a cell",
				testkit.Must(r.Model.Dense()).At(2, 0, 3),
				(x.At(0, 0, 3)+x.At(1, 0, 3)+x.At(3, 0, 3))/3,
				1e-5,
			)
		}
	}
}
