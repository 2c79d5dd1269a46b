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
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fit(t *testing.T, x tensor.Tensor, rank int, o cp.Options) *cp.Result {
	t.Helper()
	r, err := cp.Fit(t.Context(), x, rank, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// modelT is a 4×3×5 model of rank 2 with weights 36.331804 and 31.464265.
func modelT() *model.Model {
	return must(model.NewCP(nil,
		mat.NewDense(4, 2, []float64{1, 0, 2, 1, 0, 3, 1, 1}),
		mat.NewDense(3, 2, []float64{1, 2, 0, 1, 3, 1}),
		mat.NewDense(5, 2, []float64{2, 0, 1, 1, 0, 2, 1, 3, 4, 1})))
}

func tensorT() *tensor.Dense { return must(modelT().Dense()) }

func randomModel(seed uint64, rank int, shape ...int) *model.Model {
	rng := rand.New(rand.NewPCG(seed, 0))
	factors := make([]*mat.Dense, len(shape))
	for mode, size := range shape {
		factors[mode] = mat.NewDense(size, rank, nil)
		factors[mode].Apply(func(int, int, float64) float64 { return rng.Float64() }, factors[mode])
	}
	return must(model.NewCP(nil, factors...))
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

// trueError returns ‖X−M‖/‖X‖ over the known cells, one by one.
func trueError(x tensor.Tensor, m *model.Model) float64 {
	predicted, squares := must(m.Dense()).Values(), 0.0
	for k, v := range must(tensor.ToDense(x)).Values() {
		if e := (v - predicted[k]) / x.Norm(); !math.IsNaN(v) {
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

func sameValues(t *testing.T, got, want *model.Model, tol float64) {
	t.Helper()
	near(t, "distance between the models", trueError(must(want.Dense()), got), 0, tol)
}

func identical(a, b *model.Model) bool {
	return slices.Equal(a.Weights, b.Weights) && slices.EqualFunc(a.Factors, b.Factors, func(f, g *mat.Dense) bool { return mat.Equal(f, g) })
}

func warns(r *cp.Result, words string) bool {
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

// naiveSweep solves each row's weighted normal equations, built cell by cell.
func naiveSweep(x *tensor.Dense, weight func(cell int) float64, factors []*mat.Dense, order []int, l2 float64) {
	for _, mode := range order {
		size, rank := factors[mode].Dims()
		g, b := make([]*mat.Dense, size), mat.NewDense(size, rank, nil)
		ridge := slices.Repeat([]float64{l2}, rank)
		for i := range g {
			g[i] = mat.NewDense(rank, rank, nil)
		}
		cell := 0
		for index, v := range x.All() {
			z := slices.Repeat([]float64{1}, rank)
			for other, i := range index {
				if other != mode {
					floats.Mul(z, factors[other].RawRowView(i))
				}
			}
			if w, i := weight(cell), index[mode]; !math.IsNaN(v) {
				floats.AddScaled(b.RawRowView(i), w*v, z)
				for r := range rank {
					floats.AddScaled(g[i].RawRowView(r), w*z[r], z)
				}
			}
			cell++
		}
		for other, f := range factors {
			for r := 0; r < rank && other != mode; r++ {
				ridge[r] *= mat.Dot(f.ColView(r), f.ColView(r))
			}
		}
		for i := range size {
			g[i].Add(g[i], mat.NewDiagDense(rank, ridge))
			var row mat.VecDense
			if err := row.SolveVec(g[i], b.RowView(i)); err != nil {
				panic(err)
			}
			factors[mode].SetRow(i, row.RawVector().Data)
		}
	}
}

func unweighted(int) float64 { return 1 }
