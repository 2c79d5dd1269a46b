package parafac2solve

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/gaussian"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

func TestPolarFactorAgreesWithTheSVD(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, shape := range [][2]int{{1, 1}, {3, 3}, {9, 6}, {200, 5}} {
		guess := linalg.New(shape[1], shape[1]) // cold at first, and then that of another matrix
		for range 3 {
			g := gaussian.Matrix(rng, shape[0], shape[1])
			for i := range g.Rows {
				g.Row(i)[0] *= 1e-6
			}
			u, values, v, _ := linalg.ThinSVD(linalg.Gonum(g.Clone()))
			var want mat.Dense
			want.Mul(u, v.T())
			testkit.Near(t, "nuclear norm", polar(g, guess), floats.Sum(values), 1e-10)
			if !mat.EqualApprox(linalg.Gonum(g), &want, 1e-6) {
				t.Errorf("the polar factor of a %v matrix differs from UVᵀ", shape)
			}
		}
	}
}

func TestCoreHasTheErrorAndGradientOfTheData(t *testing.T) {
	const rank, channels, step = 3, 5, 1e-6
	rng := rand.New(rand.NewPCG(2, 2))
	samples := gaussian.Factors(rng, []int{4, 9, 7}, channels)
	squares := 0.0
	for _, x := range samples {
		squares += linalg.Inner(nil, x, x)
	}
	data := NewData(nil, samples, 1, false)
	factors := gaussian.Factors(rng, []int{len(samples), rank, channels}, rank)
	onData := func() float64 { return data.Refine(linalg.CloneAll(factors), Constraints{}, 0).Step().Objective }

	grads := linalg.CloneAll(factors)
	core := data.Compress(linalg.Diagonal([]float64{1, 1, 1, 1, 1}))
	testkit.Near(t, "total", core.total, squares, 1e-10)
	testkit.Near(t, "objective", core.newObjective(rank).Gradient(grads, factors).Objective, onData(), 1e-8)
	for k, factor := range factors {
		for e := range factor.Data {
			factor.Data[e] += step
			above := onData()
			factor.Data[e] -= 2 * step
			below := onData()
			factor.Data[e] += step
			testkit.Near(t, "gradient", grads[k].Data[e], (above-below)/(2*step), 1e-4)
		}
	}
}
