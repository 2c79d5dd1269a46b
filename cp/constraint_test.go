package cp_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

var nonnegativeMethods = []cp.Method{
	cp.Auto,
	cp.ALS,
	cp.LineSearch,
	cp.HALS,
	cp.ActiveSet,
	cp.ProjectedGradient,
	cp.Multiplicative,
}

func eachNonnegativeMethod(t *testing.T, check func(t *testing.T, o cp.Options)) {
	for _, method := range nonnegativeMethods {
		t.Run(string(method), func(t *testing.T) { check(t, cp.Options{Constraint: cp.NonNegative, Method: method}) })
	}
}

// sparseModel has nonnegative factors with many zeros, and components of like size.
func sparseModel(seed uint64, rank int, shape ...int) *model.Model {
	m := randomModel(seed, rank, shape...)
	for _, f := range m.Factors {
		f.Apply(func(i, r int, v float64) float64 {
			if i%rank == r {
				return 0.5 + v
			}
			return max(v-0.4, 0)
		}, f)
	}
	return m
}

// kktViolation returns the largest |min(a, ∂/∂a)|, for data of norm 1.
func kktViolation(x *tensor.Dense, m *model.Model) (worst float64) {
	predicted, norm := testkit.Must(m.Dense()), x.Norm()
	for mode, f := range m.Factors {
		gradient := mat.NewDense(x.Shape()[mode], m.Rank(), nil)
		for index, v := range x.All() {
			for r := 0; r < m.Rank() && !math.IsNaN(v); r++ {
				term := (predicted.At(index...) - v) / norm
				for other, i := range index {
					if other != mode {
						term *= m.Factors[other].At(i, r)
					}
				}
				gradient.RawRowView(index[mode])[r] += term
			}
		}
		gradient.Apply(func(i, r int, g float64) float64 { return math.Abs(min(f.At(i, r), g)) }, gradient)
		worst = max(worst, mat.Max(gradient))
	}
	return worst
}

func TestNonnegativeMethodsAgreeAndMeetKKT(t *testing.T) {
	for _, missing := range []float64{0, 0.3} {
		truth := sparseModel(1, 3, 12, 10, 9)
		x := planted.Noisy(truth, 0.1, missing)
		best := fit(t, x, 3, cp.Options{Constraint: cp.NonNegative, Tol: 1e-12})
		eachNonnegativeMethod(t, func(t *testing.T, o cp.Options) {
			o.Tol, o.MaxIter, o.Starts = 1e-12, 5000, 1
			r := fit(t, x, 3, o)
			testkit.NeverRises(t, r.History)
			testkit.Near(t, "error", r.Error, best.Error, 1e-8)
			testkit.Near(t, "KKT violation", kktViolation(x, r.Model), 0, 1e-5)
			testkit.Near(
				t,
				"match with the truth",
				testkit.Must(model.Compare(truth, r.Model, model.CompareOptions{})).Score,
				1,
				0.05,
			)
		})
	}
}

func TestNegativeDataGivesTheZeroModel(t *testing.T) {
	x := planted.Tensor()
	floats.Scale(-1, x.Values())
	eachNonnegativeMethod(t, func(t *testing.T, o cp.Options) {
		if r := fit(t, x, 2, o); math.Abs(r.Error-1) > 1e-12 || slices.Max(r.Model.Weights) != 0 ||
			!testkit.Mentions(r.Warnings, "zero") {
			t.Errorf("error %v, weights %v, warnings %q", r.Error, r.Model.Weights, r.Warnings)
		}
	})
}

func TestTwoCellsOfVeryDifferentSize(t *testing.T) {
	x := testkit.Must(tensor.NewDense([]int{6, 6, 6}, nil))
	x.Set(0.001, 0, 0, 0)
	x.Set(5000, 5, 5, 5)
	eachNonnegativeMethod(t, func(t *testing.T, o cp.Options) {
		for _, x := range []tensor.Tensor{x, testkit.Must(tensor.ToSparse(x))} {
			r := fit(t, x, 3, o)
			testkit.Near(t, "error", planted.Error(x, r.Model), 0, 1e-3)
			if slices.ContainsFunc(r.Model.Factors, func(f *mat.Dense) bool { return mat.Min(f) < 0 }) {
				t.Error("a factor is negative")
			}
		}
	})
}

func TestNonnegativeMethodsOnAnExactModel(t *testing.T) {
	eachNonnegativeMethod(t, func(t *testing.T, o cp.Options) {
		o.Tol = 1e-12
		r := fit(t, planted.Tensor(), 2, o)
		const exact = 1e-6
		testkit.Near(t, "error", r.Error, 0, exact)
		testkit.Near(t, "first weight", r.Model.Weights[0], 36.331804, 50*exact)
		testkit.Near(t, "second weight", r.Model.Weights[1], 31.464265, 50*exact)
		o.MaxIter = 2
		if r := fit(t, planted.Tensor(), 2, o); r.Stop != model.MaxIter ||
			!testkit.Mentions(r.Warnings, "did not converge") {
			t.Errorf("two sweeps ended as %s, with warnings %q", r.Stop, r.Warnings)
		}
		o.MaxIter, o.Start = 1, planted.Model()
		o.Start.Arrange(nil)
		testkit.Near(t, "error after a sweep from the truth", fit(t, planted.Tensor(), 2, o).Error, 0, 1e-12)
	})
}

// plant gives a model's first factor the form that a constraint asks for.
func plant(m *model.Model, c cp.Constraint) {
	f := m.Factors[0]
	rows, rank := f.Dims()
	switch {
	case c&cp.Orthogonal != 0:
		f.Apply(func(i, r int, _ float64) float64 {
			return math.Cos(math.Pi * (float64(i) + 0.5) * float64(r+1) / float64(rows))
		}, f)
	case c&(cp.Unimodal|cp.Smooth) != 0:
		f.Apply(func(i, r int, _ float64) float64 {
			return math.Exp(-20 * math.Pow(float64(i)/float64(rows)-float64(r+1)/float64(rank+1), 2))
		}, f)
	}
	for i := 0; i < rows && c&cp.Simplex != 0; i++ {
		f.Set(i, i%rank, f.At(i, i%rank)+1e-3) // no row is all zero
		floats.Scale(1/floats.Sum(f.RawRowView(i)), f.RawRowView(i))
	}
}

// holds reports whether a factor meets a constraint.
func holds(f *mat.Dense, c cp.Constraint) bool {
	rows, rank := f.Dims()
	ok := c&(cp.NonNegative|cp.Unimodal|cp.Simplex) == 0 || mat.Min(f) >= 0
	ok = ok && (c&cp.L1 == 0 || slices.Contains(f.RawMatrix().Data, 0))
	for i := 0; i < rows && c&cp.Simplex != 0; i++ {
		ok = ok && math.Abs(floats.Sum(f.RawRowView(i))-1) < 1e-12
	}
	for r := range rank {
		column := mat.Col(nil, r, f)
		peak := floats.MaxIdx(column)
		slices.Reverse(column[peak:])
		ok = ok && (c&cp.Unimodal == 0 || slices.IsSorted(column[:peak]) && slices.IsSorted(column[peak:]))
		ok = ok && (c&cp.Orthogonal == 0 || math.Abs(mat.Dot(f.ColView(r), f.ColView((r+1)%rank))) < 1e-12)
	}
	return ok
}

func TestEveryConstraintRecoversPlantedFactors(t *testing.T) {
	for _, c := range []cp.Constraint{
		cp.NonNegative, cp.L1, cp.Unimodal, cp.Orthogonal, cp.Simplex, cp.Smooth, cp.NonNegative | cp.L1,
		cp.NonNegative | cp.Smooth,
		cp.Unimodal | cp.Smooth, cp.Orthogonal | cp.Smooth, cp.Simplex | cp.Smooth,
	} {
		truth := sparseModel(2, 3, 40, 12, 10)
		plant(truth, c)
		complete := planted.Noisy(truth, 0.05, 0)
		for kind, x := range []tensor.Tensor{
			complete,
			testkit.Must(tensor.ToSparse(complete)),
			planted.Noisy(truth, 0.05, 0.3),
		} {
			t.Run(fmt.Sprint(c, kind), func(t *testing.T) {
				o := cp.Options{Constraints: map[int]cp.Constraint{0: c}, Starts: 3, Tol: 1e-4}
				if c&cp.L1 != 0 {
					o.L1 = 0.01
				}
				r := fit(t, x, 3, o)
				testkit.Near(
					t,
					"match with the truth",
					testkit.Must(model.Compare(truth, r.Model, model.CompareOptions{})).Score,
					1,
					0.05,
				)
				if !holds(r.Model.Factors[0], c) || r.Stop != model.Converged {
					t.Errorf("%s after %d sweeps; the constraint holds: %v",
						r.Stop, r.Sweeps, holds(r.Model.Factors[0], c))
				}
			})
		}
	}
}

func TestAminoScoresFollowTheConcentrations(t *testing.T) {
	x := testkit.Must(tensorio.Read(testkit.Data(t, "amino/amino.npy"), tensorio.Options{}))
	table := testkit.Must(
		tensorio.Read(testkit.Data(t, "amino/concentrations.csv"), tensorio.Options{RowLabels: tensorio.Yes}),
	)
	concentrations := testkit.Must(table.(*tensor.Dense).Matrix())
	scores := fit(t, x, 3, cp.Options{Constraint: cp.NonNegative}).Model.Factors[0]
	for acid := range 3 {
		best := 0.0
		for r := range 3 {
			best = max(best, stat.Correlation(mat.Col(nil, acid, concentrations), mat.Col(nil, r, scores), nil))
		}
		testkit.Near(t, "correlation", best, 1, 0.01)
	}
}

// The start points away from the data, so the nonnegative mode drops its only
// component, and it takes a mode of free sign to turn that round.
func TestADroppedComponentComesBack(t *testing.T) {
	for _, method := range []cp.Method{cp.Auto, cp.ALS, cp.HALS} {
		start := randomModel(1, 1, 4, 3, 5)
		start.Factors[1].Scale(-1, start.Factors[1])
		r := fit(
			t,
			planted.Tensor(),
			1,
			cp.Options{Constraints: map[int]cp.Constraint{0: cp.NonNegative}, Start: start, Method: method},
		)
		testkit.Near(t, string(method)+" error", r.Error, 0.5063473, 1e-5)
	}
}
