package cp_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func mapped(x *tensor.Dense, f func(float64) float64) *tensor.Dense {
	values := slices.Clone(x.Values())
	for k, v := range values {
		values[k] = f(v)
	}
	return testkit.Must(tensor.NewDense(x.Shape(), values))
}

// counts draws from Poisson distributions whose means are a multiple of a model.
func counts(m *model.Model, scale float64) *tensor.Dense {
	source := rand.NewPCG(11, 0)
	return mapped(
		testkit.Must(m.Dense()),
		func(v float64) float64 { return distuv.Poisson{Lambda: scale * v, Src: source}.Rand() },
	)
}

func withHoles(x *tensor.Dense, share float64) *tensor.Dense {
	rng := rand.New(rand.NewPCG(12, 0))
	return mapped(x, func(v float64) float64 { return []float64{v, math.NaN()}[int(rng.Float64()+share)] })
}

func kinds(x *tensor.Dense) map[string]tensor.Tensor {
	return map[string]tensor.Tensor{
		"dense":    x,
		"sparse":   testkit.Must(tensor.ToSparse(x)),
		"observed": testkit.Must(tensor.ToObserved(x)),
	}
}

// suited returns a model for a loss, and the data that it fits best.
func suited(loss cp.Loss) (*model.Model, *tensor.Dense) {
	m := randomModel(2, 2, 9, 8, 7)
	for _, f := range m.Factors {
		f.Apply(func(_, _ int, v float64) float64 { return 0.1 + 1.5*v*v }, f)
	}
	m.Link = loss.Domain().Link
	if loss == cp.Rayleigh {
		return m, mapped(testkit.Must(m.Dense()), func(v float64) float64 { return v * 2 / math.SqrtPi })
	}
	return m, testkit.Must(m.Dense())
}

func TestEveryMethodRecoversPlantedFactorsUnderEveryLoss(t *testing.T) {
	for name := range formulas {
		loss := testkit.Must(cp.ParseLoss(name))
		want, x := suited(loss)
		for _, method := range []cp.Method{cp.Auto, cp.LBFGS, cp.NCG, cp.SGD, cp.Adam} {
			t.Run(name+"/"+string(method), func(t *testing.T) {
				t.Parallel()
				o, tol := cp.Options{Loss: loss, Method: method, Starts: 2, Threads: 1}, 1e-5
				if method == cp.SGD || method == cp.Adam {
					o.Starts, o.MaxIter, tol = 1, 40, map[cp.Method]float64{cp.SGD: 0.2, cp.Adam: 0.01}[method]
				}
				sameValues(t, fit(t, withHoles(x, 0.1), 2, o).Model, want, tol)
			})
		}
	}
}

// naiveObjective sums a loss over the known cells.
func naiveObjective(name string, x *tensor.Dense, m *model.Model, weight func(cell int) float64) (sum float64) {
	linear := m.Clone()
	linear.Link = model.Identity
	for k, v := range testkit.Must(linear.Dense()).Values() {
		if !math.IsNaN(x.Values()[k]) {
			sum += weight(k) * formulas[name](x.Values()[k], v)
		}
	}
	if name == "gaussian" {
		return sum / 2
	}
	return sum
}

// sample returns data with zeros, where a loss allows them.
func sample(loss cp.Loss) *tensor.Dense {
	return mapped(counts(randomModel(6, 2, 7, 6, 5), 4), map[cp.Range]func(float64) float64{
		cp.AnyValue:   math.Sqrt,
		cp.ZeroOrMore: math.Abs,
		cp.AboveZero:  math.Exp2,
		cp.ZeroToOne:  func(v float64) float64 { return min(v, 1) },
	}[loss.Domain().Data])
}

func TestObjectiveAndErrorAreThoseOfTheModel(t *testing.T) {
	for name := range formulas {
		loss := testkit.Must(cp.ParseLoss(name))
		for _, holes := range []float64{0, 0.2, 0.9} {
			x := withHoles(sample(loss), holes)
			for kind, data := range kinds(x) {
				for _, method := range []cp.Method{cp.Auto, cp.NCG, cp.Adam} {
					r := fit(t, data, 2, cp.Options{Loss: loss, Method: method, Starts: 1, MaxIter: 2})
					what := strings.Join([]string{name, kind, string(method), "objective"}, " ")
					testkit.Near(
						t,
						what,
						r.Objective,
						naiveObjective(name, x, r.Model, unweighted),
						1e-9*(1+math.Abs(r.Objective)),
					)
					testkit.Near(t, what+"'s error", r.Error, planted.Error(x, r.Model), 1e-7)
				}
			}
		}
	}
}

func TestLossesTakeWeights(t *testing.T) {
	for _, name := range []string{"poisson", "poisson-log", "huber:0.25"} {
		loss := testkit.Must(cp.ParseLoss(name))
		x := withHoles(sample(loss), 0.1)
		weights := mapped(
			testkit.Must(randomModel(8, 1, 7, 6, 5).Dense()), func(v float64) float64 { return math.Round(20 * v) },
		)
		for kind, data := range kinds(x) {
			r := fit(t, data, 2, cp.Options{Loss: loss, Weights: weights, MaxIter: 5})
			testkit.Near(
				t,
				name+" "+kind,
				r.Objective,
				naiveObjective(name, x, r.Model, func(k int) float64 { return weights.Values()[k] }),
				1e-8,
			)
		}
		r := fit(t, x, 2, cp.Options{Loss: loss, ZeroWeight: 0.25, MaxIter: 5})
		testkit.Near(
			t,
			name+" with lighter zeros",
			r.Objective,
			naiveObjective(name, x, r.Model, func(k int) float64 { return 0.25 + 0.75*min(1, x.Values()[k]) }),
			1e-8,
		)
	}
}

func TestAnEmptySliceDoesNotStallAPenalisedFit(t *testing.T) {
	x := planted.Tensor()
	for k := range 15 {
		x.Values()[30+k] = math.NaN()
	}
	if r := fit(t, x, 2, cp.Options{Loss: cp.Poisson, L2: 1e-4}); r.Error > 0.01 || r.Stop != model.Converged {
		t.Errorf("the error is %v, and the fit ended as %s", r.Error, r.Stop)
	}
}

func TestFitsDoNotDependOnTheUnit(t *testing.T) {
	for _, loss := range []cp.Loss{cp.Gaussian, cp.Poisson, cp.Gamma, cp.Rayleigh, cp.Beta(0.5)} {
		for _, method := range []cp.Method{cp.Auto, cp.LBFGS, cp.SGD, cp.Adam} {
			o := cp.Options{Loss: loss, Method: method, Starts: 1, MaxIter: 4}
			want := fit(t, sample(loss), 2, o)
			for _, unit := range []float64{0x1p-600, 0x1p600} {
				got := fit(t, mapped(sample(loss), func(v float64) float64 { return unit * v }), 2, o)
				floats.Scale(1/unit, got.Model.Weights)
				sameValues(t, got.Model, want.Model, 1e-9)
				testkit.Near(t, "error", got.Error, want.Error, 1e-9)
			}
		}
	}
}

func TestGradientMethodsReachTheLeastSquaresOptimum(t *testing.T) {
	m := randomModel(9, 2, 12, 10, 8)
	side := tensor.Side{
		Modes: []int{0},
		Data:  planted.Noisy(testkit.Must(model.NewCP(nil, m.Factors[0], m.Factors[2])), 0.1, 0),
	}
	for name, o := range map[string]cp.Options{
		"plain": {}, "l2": {L2: 0.01}, "nonneg": {Constraint: cp.NonNegative}, "side": {Sides: []tensor.Side{side}},
		"fixed": {Start: m, Fix: []int{1}}, "all fixed": {Start: m, Fix: []int{0, 1, 2}},
	} {
		for _, holes := range []float64{0, 0.4} {
			x := planted.Noisy(m, 0.2, holes)
			o.Method, o.Tol, o.MaxIter = cp.Auto, 1e-10, 0
			want := fit(t, x, 2, o).Objective
			for _, o.Method = range []cp.Method{cp.LBFGS, cp.NCG} {
				r := fit(t, x, 2, o)
				testkit.Near(t, name+" "+string(o.Method), r.Objective/want, 1, 1e-7)
				testkit.NeverRises(t, r.History)
			}
			for _, o.Method = range []cp.Method{cp.SGD, cp.Adam} {
				o.Starts, o.MaxIter = 1, 60
				if o.Sides == nil {
					testkit.Near(
						t,
						name+" "+string(o.Method),
						fit(t, testkit.Must(tensor.ToObserved(x)), 2, o).Objective/want,
						1,
						5e-3,
					)
				}
			}
		}
	}
}

// ownPoisson is Poisson's loss as a user might write it, with a negative least value.
type ownPoisson struct{}

func (ownPoisson) Domain() cp.Domain { return cp.Domain{Data: cp.ZeroOrMore, Link: model.Log} }

func (ownPoisson) Value(dst, x, m []float64) {
	for k := range dst {
		dst[k] = math.Exp(m[k]) - x[k]*m[k] - 5
	}
}

func (ownPoisson) Derivative(dst, x, m []float64) {
	for k := range dst {
		dst[k] = math.Exp(m[k]) - x[k]
	}
}

func TestAUsersOwnLoss(t *testing.T) {
	x := sample(cp.PoissonLog)
	want, got := fit(t, x, 1, cp.Options{Loss: cp.PoissonLog}), fit(t, x, 1, cp.Options{Loss: ownPoisson{}})
	testkit.Near(t, "objective", got.Objective, want.Objective-5*float64(len(x.Values())), 1e-6)
	testkit.Near(t, "relative deviance", slices.Min(got.History), slices.Min(want.History), 1e-6)
	rank, o, _ := cp.Replay(got.Model)
	if _, err := cp.Fit(t.Context(), x, rank, o); err == nil {
		t.Error("the fit was replayed without its loss")
	}
}

func TestLossesWorkThroughTheDriver(t *testing.T) {
	for _, o := range []cp.Options{
		{Loss: cp.Poisson}, {Loss: cp.Poisson, Method: cp.Newton}, {Loss: cp.Poisson, L2: 0.01}, {Loss: cp.Huber(0.5)},
		{Loss: cp.NegativeBinomial(2), Method: cp.Adam, Step: 0.1, Batch: 16, MaxIter: 40},
	} {
		x := counts(randomModel(6, 2, 9, 8, 7), 20)
		o.Starts = 1
		whole := fit(t, x, 2, o)
		rank, again, _ := cp.Replay(whole.Model)
		if !planted.Identical(fit(t, x, rank, again).Model, whole.Model) {
			t.Errorf("%v: the replay differs", o.Loss)
		}
		scores := testkit.Must(cp.Project(t.Context(), whole.Model, x, 0, cp.Options{})).Model.Factors[0]
		if !mat.EqualApprox(scores, whole.Model.Factors[0], 0.05) {
			t.Errorf("%v: the data's own scores differ from its factor", o.Loss)
		}
		testkit.Near(
			t,
			"objective of FitRanks",
			testkit.Must(cp.FitRanks(t.Context(), x, []int{1, 2}, o))[1][0].Objective,
			whole.Objective,
			2,
		)

		short := o
		short.TargetObjective = new(whole.Objective + 20)
		begun := fit(t, x, 2, short)
		o.Resume = begun.Model
		if begun.Objective > *short.TargetObjective || begun.Sweeps >= whole.Sweeps {
			t.Errorf("%v: stopped at %v after %d sweeps", o.Loss, begun.Objective, begun.Sweeps)
		}
		testkit.Near(t, "objective once resumed", fit(t, x, 2, o).Objective, whole.Objective, 2)
		o.Resume, o.TargetError = nil, 1.05*whole.Error
		if r := fit(t, x, 2, o); r.Error > o.TargetError || r.Sweeps >= whole.Sweeps {
			t.Errorf("%v: stopped at error %v after %d sweeps", o.Loss, r.Error, r.Sweeps)
		}
	}
}

// A block of ones among 8·10⁹ cells, which no method can visit.
func TestLargeSparseDataIsSampled(t *testing.T) {
	ones := tensor.Cells{Index: make([][]int32, 3)}
	for k := range 1000 {
		ones.Append([]int{k % 10, k / 10 % 10, k / 100}, 1)
	}
	x := testkit.Must(tensor.NewSparse([]int{2000, 2000, 2000}, ones))
	r := fit(t, x, 1, cp.Options{Loss: cp.NegativeBinomial(10), Starts: 1, MaxIter: 25})
	if r.Method != string(cp.Adam) || !testkit.Mentions(r.Warnings, "sample") {
		t.Errorf("the method is %s, with warnings %q", r.Method, r.Warnings)
	}
	exact := fit(t, x, 1, cp.Options{Loss: cp.Poisson, Start: r.Model, Fix: []int{0, 1, 2}})
	testkit.Near(t, "error", r.Error, exact.Error, 1e-6)
	testkit.Near(t, "error", r.Error, 0, 0.15)
	// Near m = x, the two losses differ by a constant for each entry.
	testkit.Near(t, "objective", r.Objective, exact.Objective+1000*(11*math.Log(1.1)+math.Log(10)-1), 10)
	if _, err := cp.Fit(t.Context(), testkit.Must(tensor.NewSparse([]int{1e4, 1e4, 1e4}, ones)), 2,
		cp.Options{Loss: cp.PoissonLog, Method: cp.LBFGS}); err == nil {
		t.Error("lbfgs took on 10¹² cells")
	}
}

func TestGammaFitsDataOfAWideRange(t *testing.T) {
	m, rng := randomModel(1, 3, 40, 30), rand.New(rand.NewPCG(1, 0))
	for _, f := range m.Factors {
		f.Apply(func(int, int, float64) float64 { return math.Exp(2.5 * rng.NormFloat64()) }, f)
	}
	x := testkit.Must(m.Dense())
	r := fit(t, x, 3, cp.Options{Loss: cp.Gamma, Starts: 1, MaxIter: 300})
	for k, v := range testkit.Must(r.Model.Dense()).Values() {
		if ratio := v / x.Values()[k]; !(math.Abs(ratio-1) < 1e-3) {
			t.Fatalf("cell %d is off by a factor of %v after %d sweeps", k, ratio, r.Sweeps)
		}
	}
}

func TestStochasticFitsEndAtTheOptimum(t *testing.T) {
	x := counts(randomModel(3, 3, 12, 10, 8, 6), 50)
	want := fit(t, x, 3, cp.Options{}).Objective
	for _, method := range []cp.Method{cp.SGD, cp.Adam} {
		testkit.Near(t, string(method), fit(t, x, 3, cp.Options{Method: method, Starts: 1}).Objective/want, 1, 2e-5)
	}
}
