package tucker_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tucker"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fit checks what holds for every fit of a small tensor: that the error is the
// model's, and that free factors are orthonormal.
func fit(t *testing.T, x tensor.Tensor, ranks []int, o tucker.Options) *tucker.Result {
	t.Helper()
	r, err := tucker.Fit(t.Context(), x, ranks, o)
	if err != nil {
		t.Fatal(err)
	}
	if o.Weights == nil && o.Preprocess.IsZero() && tensor.Size(x.Shape()) < 1e6 {
		tol := 1e-12
		if _, sparse := x.(*tensor.Sparse); sparse {
			tol = 1e-7
		}
		near(t, "reported error", r.Error, distance(x, r.Model), tol)
	}
	for mode, f := range r.Model.Factors {
		if o.NonNegative || slices.Contains(o.NonNegativeModes, mode) || slices.Contains(o.Fix, mode) {
			continue
		}
		var gram mat.Dense
		gram.Mul(f.T(), f)
		rank, _ := gram.Dims()
		if !mat.EqualApprox(&gram, mat.NewDiagDense(rank, slices.Repeat([]float64{1}, rank)), 1e-13) {
			t.Errorf("the factor of mode %d is not orthonormal", mode+1)
		}
	}
	return r
}

func refused(t *testing.T, option string, x tensor.Tensor, ranks []int, o tucker.Options) {
	t.Helper()
	_, err := tucker.Fit(t.Context(), x, ranks, o)
	if e := new(tucker.OptionError); !errors.As(err, &e) || e.Option != option {
		t.Errorf("got %v, want a refusal of %s", err, option)
	}
}

// tensorT is 4×3×5, of rank 2.
func tensorT() *tensor.Dense {
	return must(must(model.NewCP(nil,
		mat.NewDense(4, 2, []float64{1, 0, 2, 1, 0, 3, 1, 1}),
		mat.NewDense(3, 2, []float64{1, 2, 0, 1, 3, 1}),
		mat.NewDense(5, 2, []float64{2, 0, 1, 1, 0, 2, 1, 3, 4, 1}))).Dense())
}

func randomMatrix(rows, cols int, draw func() float64) *mat.Dense {
	m := mat.NewDense(rows, cols, nil)
	m.Apply(func(int, int, float64) float64 { return draw() }, m)
	return m
}

func normal(seed uint64) func() float64 { return rand.New(rand.NewPCG(seed, 1)).NormFloat64 }

func planted(shape, ranks []int, draw func() float64) *model.Model {
	core := must(tensor.NewDense(ranks, nil))
	for k := range core.Values() {
		core.Values()[k] = draw()
	}
	var factors []*mat.Dense
	for mode, size := range shape {
		factors = append(factors, randomMatrix(size, ranks[mode], draw))
	}
	return must(model.NewTucker(core, factors...))
}

// noisy returns a model's cells with relative noise, and that share of them NaN.
func noisy(m *model.Model, noise, missing float64) *tensor.Dense {
	rng, x := rand.New(rand.NewPCG(7, 0)), must(m.Dense())
	size := noise * x.Norm() / math.Sqrt(float64(len(x.Values())))
	for k := range x.Values() {
		if x.Values()[k] += size * rng.NormFloat64(); rng.Float64() < missing {
			x.Values()[k] = math.NaN()
		}
	}
	return x
}

// distance returns ‖X−M‖/‖X‖ over the known cells, one by one.
func distance(x tensor.Tensor, m *model.Model) float64 {
	predicted, squares, norm := must(m.Dense()).Values(), 0.0, x.Norm()
	for k, v := range must(tensor.ToDense(x)).Values() {
		if e := (v - predicted[k]) / norm; !math.IsNaN(v) {
			squares += e * e
		}
	}
	return math.Sqrt(squares)
}

func near(t *testing.T, what string, got, want, tol float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tol) {
		t.Errorf("%s = %.15g, want %.15g within %g", what, got, want, tol)
	}
}

func warns(r *tucker.Result, words string) bool {
	return slices.ContainsFunc(r.Warnings, func(w string) bool { return strings.Contains(w, words) })
}

func neverRises(t *testing.T, history []float64) {
	t.Helper()
	for k := 1; k < len(history); k++ {
		if history[k] > history[k-1]*(1+1e-9)+1e-14 {
			t.Fatalf("the objective rose from %g to %g in sweep %d", history[k-1], history[k], k+1)
		}
	}
}

func identical(a, b *model.Model) bool {
	return slices.Equal(a.Core.Values(), b.Core.Values()) && slices.EqualFunc(a.Factors, b.Factors, func(f, g *mat.Dense) bool { return mat.Equal(f, g) })
}
