package model_test

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

var units = rapid.SampledFrom([]float64{1, 1e-150, 1e150})

func drawRand(t *rapid.T) *rand.Rand { return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)) }

func normals(rng *rand.Rand, n int, unit float64) []float64 {
	values := make([]float64, n)
	for k := range values {
		values[k] = unit * rng.NormFloat64()
	}
	return values
}

// drawModel returns a model of that kind, whose first factor carries the unit.
func drawModel(t *rapid.T, kind model.Kind, unit float64) *model.Model {
	rng := drawRand(t)
	shape := rapid.SliceOfN(rapid.IntRange(2, 6), 2, 4).Draw(t, "shape")
	ranks := rapid.SliceOfN(rapid.IntRange(1, 3), len(shape), len(shape)).Draw(t, "ranks")
	var factors []*mat.Dense
	for mode, size := range shape {
		if kind == model.CP {
			ranks[mode] = ranks[0]
		}
		factors, unit = append(factors, mat.NewDense(size, ranks[mode], normals(rng, size*ranks[mode], unit))), 1
	}
	if kind == model.CP {
		return testkit.Must(model.NewCP(normals(rng, ranks[0], 1), factors...))
	}
	return testkit.Must(
		model.NewTucker(testkit.Must(tensor.NewDense(ranks, normals(rng, int(tensor.Size(ranks)), 1))), factors...),
	)
}

var kinds = rapid.SampledFrom([]model.Kind{model.CP, model.Tucker})

// multilinear is the textbook formula for one cell.
func multilinear(m *model.Model, index []int) (sum float64) {
	term := func(components []int, v float64) {
		for mode, f := range m.Factors {
			v *= f.At(index[mode], components[mode])
		}
		sum += v
	}
	for r, w := range m.Weights {
		term(slices.Repeat([]int{r}, len(index)), w)
	}
	if m.Core != nil {
		for components, v := range m.Core.All() {
			term(components, v)
		}
	}
	return sum
}

func checkNear(t rapid.TB, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool {
		return math.Abs(a-b) <= tolerance || math.IsNaN(a) && math.IsNaN(b)
	}) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}
