package cp_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// formulas holds each named loss as it is published.
var formulas = map[string]func(x, m float64) float64{
	"gaussian":            func(x, m float64) float64 { return (x - m) * (x - m) },
	"poisson":             func(x, m float64) float64 { return m - xLog(x, m) },
	"poisson-log":         func(x, m float64) float64 { return math.Exp(m) - x*m },
	"bernoulli-odds":      func(x, m float64) float64 { return math.Log1p(m) - xLog(x, m) },
	"bernoulli-logit":     func(x, m float64) float64 { return math.Log1p(math.Exp(m)) - x*m },
	"gamma":               func(x, m float64) float64 { return x/m + math.Log(m) },
	"rayleigh":            func(x, m float64) float64 { return 2*math.Log(m) + math.Pi/4*x*x/(m*m) },
	"negative-binomial:3": func(x, m float64) float64 { return (3+x)*math.Log1p(m/3) - xLog(x, m/3) },
	"beta:1.5":            func(x, m float64) float64 { return math.Pow(m, 1.5)/1.5 - x*math.Sqrt(m)/0.5 },
	"beta:-0.5":           func(x, m float64) float64 { return math.Pow(m, -0.5)/-0.5 + x*math.Pow(m, -1.5)/1.5 },
	"huber:0.25": func(x, m float64) float64 {
		if d := math.Abs(x - m); d > 0.25 {
			return 0.5*d - 0.0625
		}
		return (x - m) * (x - m)
	},
}

func xLog(x, m float64) float64 {
	if x == 0 {
		return 0
	}
	return x * math.Log(m)
}

func TestLossesMatchTheirFormulasAndFiniteDifferences(t *testing.T) {
	x, m := []float64{1, 0.3, 0.9, 0.5, 0.05}, []float64{0.2, 0.4, 3, 0.45, 1.5}
	for name, f := range formulas {
		loss, values, slopes := testkit.Must(cp.ParseLoss(name)), make([]float64, len(x)), make([]float64, len(x))
		if fmt.Sprint(loss) != name {
			t.Errorf("%s prints as %v", name, loss)
		}
		loss.Value(values, x, m)
		loss.Derivative(slopes, x, m)
		for k := range x {
			const h = 1e-6
			testkit.Near(t, name, values[k], f(x[k], m[k]), 1e-13)
			testkit.Near(t, name+"'s derivative", slopes[k], (f(x[k], m[k]+h)-f(x[k], m[k]-h))/(2*h), 1e-7)
		}
	}
}

func TestParseLoss(t *testing.T) {
	for text, want := range map[string]cp.Loss{
		" KL ": cp.Poisson, "Bernoulli": cp.BernoulliLogit, "poisson_log": cp.PoissonLog,
		"beta:1": cp.Poisson, "beta:0": cp.Gamma, "huber: 2": cp.Huber(2),
	} {
		if got, err := cp.ParseLoss(text); got != want || err != nil {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for _, text := range []string{
		"", "cauchy", "huber", "huber:0", "huber:inf", "beta:nan", "poisson:1", "negative-binomial:-1",
	} {
		if _, err := cp.ParseLoss(text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

func FuzzParseLoss(f *testing.F) {
	for name := range formulas {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if loss, err := cp.ParseLoss(text); err == nil && testkit.Must(cp.ParseLoss(fmt.Sprint(loss))) != loss {
			t.Errorf("%q does not survive printing as %v", text, loss)
		}
	})
}

func TestDataOutsideTheDomainIsRefusedWithItsPosition(t *testing.T) {
	for name, bad := range map[string]float64{
		"poisson": -1, "poisson-log": -1, "bernoulli": 2, "gamma": 0, "rayleigh": 0, "beta:-1": 0,
	} {
		x := testkit.Must(tensor.NewDense([]int{2, 2}, []float64{1, math.NaN(), bad, 1}))
		_, err := cp.Fit(t.Context(), x, 1, cp.Options{Loss: testkit.Must(cp.ParseLoss(name))})
		if err == nil || !strings.Contains(err.Error(), tensor.FormatIndex([]int{1, 0})) {
			t.Errorf("%s: %v", name, err)
		}
	}
	_, err := cp.Fit(t.Context(), testkit.Must(tensor.ToSparse(planted.Tensor())), 1, cp.Options{Loss: cp.Gamma})
	if err == nil || !strings.Contains(err.Error(), "not listed") {
		t.Errorf("unlisted zeros: %v", err)
	}
}

func TestWhatALossOrMethodCannotHonourIsRefused(t *testing.T) {
	negative := planted.Model()
	negative.Factors[0].Set(0, 0, -1)
	side := tensor.Side{Modes: []int{0}, Data: testkit.Must(tensor.NewDense([]int{4, 1}, []float64{1, 2, 3, 4}))}
	for _, c := range []struct {
		option string
		o      cp.Options
	}{
		{"method", cp.Options{Loss: cp.Poisson, Method: cp.ALS}},
		{"method", cp.Options{Loss: cp.PoissonLog, Method: cp.Multiplicative}},
		{"method", cp.Options{Method: cp.Newton}},
		{"method", cp.Options{Loss: cp.Poisson, Method: cp.Newton, L2: 1}},
		{"loss", cp.Options{Loss: cp.Huber(-1)}},
		{"l1", cp.Options{Loss: cp.PoissonLog, L1: 1}},
		{"constraint", cp.Options{Method: cp.LBFGS, Constraint: cp.Unimodal}},
		{"constraint", cp.Options{Method: cp.SGD, Constraint: cp.Smooth}},
		{"side", cp.Options{Loss: cp.Poisson, Sides: []tensor.Side{side}}},
		{"center", cp.Options{Loss: cp.Poisson, Preprocess: model.Steps{Center: []int{0}}}},
		{"fix", cp.Options{Loss: cp.Poisson, Start: negative, Fix: []int{0}}},
		{"step", cp.Options{Step: 0.1}},
		{"step", cp.Options{Method: cp.Adam, Step: math.NaN()}},
		{"batch", cp.Options{Method: cp.LBFGS, Batch: 10}},
	} {
		_, err := cp.Fit(t.Context(), planted.Tensor(), 2, c.o)
		if refusal := new(cp.OptionError); !errors.As(err, &refusal) || refusal.Option != c.option {
			t.Errorf("want a refusal of %s, got %v", c.option, err)
		}
	}
}

func TestAwkwardDataGivesAFiniteModelOrARefusal(t *testing.T) {
	rng, names := rand.New(rand.NewPCG(1, 0)), slices.Sorted(maps.Keys(formulas))
	methods := []cp.Method{cp.Auto, cp.Multiplicative, cp.Newton, cp.LBFGS, cp.NCG, cp.SGD, cp.Adam}
	palettes := [][]float64{
		{1},
		{0, 1},
		{0, 0, 0, 0, 1},
		{1, math.NaN()},
		{1e-300, 1},
		{1, 1e12, math.NaN()},
		{0, 1e100},
		{1e-100, 3e-100},
	}
	for range 1000 {
		x, palette := testkit.Must(
			tensor.NewDense([]int{1 + rng.IntN(4), 1 + rng.IntN(4), 1 + rng.IntN(3)}, nil),
		), palettes[rng.IntN(len(palettes))]
		for k := range x.Values() {
			x.Values()[k] = palette[rng.IntN(len(palette))]
		}
		o := cp.Options{
			Loss:    testkit.Must(cp.ParseLoss(names[rng.IntN(len(names))])),
			Method:  methods[rng.IntN(len(methods))],
			Starts:  1,
			MaxIter: 50,
			Threads: 1,
		}
		if o.Method == cp.SGD || o.Method == cp.Adam {
			o.MaxIter = 3
		}
		kind := []string{"dense", "sparse", "observed"}[rng.IntN(3)]
		r, err := cp.Fit(t.Context(), kinds(x)[kind], 1+rng.IntN(3), o)
		if errors.Is(err, driver.ErrDiverged) ||
			err == nil && (math.IsNaN(r.Error+r.Objective) || r.Model.Validate() != nil) {
			t.Errorf("%v by %s on %s %v %v: %v", o.Loss, o.Method, kind, x.Shape(), x.Values(), err)
		}
	}
}
