// Package planted makes test data from known models. It is apart from testkit
// so that the packages below model can use that one.
package planted

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Model returns a 4×3×5 CP model of rank 2. Its squared norm is 2550, and its
// weights, once arranged, are 36.331804 and 31.464265.
func Model() *model.Model {
	return testkit.Must(model.NewCP(nil,
		mat.NewDense(4, 2, []float64{1, 0, 2, 1, 0, 3, 1, 1}),
		mat.NewDense(3, 2, []float64{1, 2, 0, 1, 3, 1}),
		mat.NewDense(5, 2, []float64{2, 0, 1, 1, 0, 2, 1, 3, 4, 1})))
}

// Tensor returns the cells of Model.
func Tensor() *tensor.Dense { return testkit.Must(Model().Dense()) }

// Noisy returns a model's cells with relative noise, and that share of them NaN.
func Noisy(m *model.Model, noise, missing float64) *tensor.Dense {
	rng := rand.New(rand.NewPCG(7, 0))
	x := testkit.Must(m.Dense())
	size := noise * x.Norm() / math.Sqrt(float64(len(x.Values())))
	for k := range x.Values() {
		x.Values()[k] += size * rng.NormFloat64()
		if rng.Float64() < missing {
			x.Values()[k] = math.NaN()
		}
	}
	return x
}

// Error returns ‖X−M‖/‖X‖ over the known cells, summed one by one.
func Error(x tensor.Tensor, m *model.Model) float64 {
	predicted := testkit.Must(m.Dense()).Values()
	squares := 0.0
	norm := x.Norm()
	for k, v := range testkit.Must(tensor.ToDense(x)).Values() {
		e := (v - predicted[k]) / norm
		if !math.IsNaN(v) {
			squares += e * e
		}
	}
	return math.Sqrt(squares)
}

// Identical reports whether two models have the same weights or core, and factors, to the bit.
func Identical(a, b *model.Model) bool {
	if a.Kind.HasCore() && !slices.Equal(a.Core.Values(), b.Core.Values()) {
		return false
	}
	sameFactor := func(f, g *mat.Dense) bool { return mat.Equal(f, g) }
	return slices.Equal(a.Weights, b.Weights) && slices.EqualFunc(a.Factors, b.Factors, sameFactor)
}
