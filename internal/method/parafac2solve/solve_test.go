package parafac2solve

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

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

func TestDriftCostHasItsFormulaAndGradient(t *testing.T) {
	const rank, samples, step = 3, 6, 1e-6
	rng := rand.New(rand.NewPCG(3, 3))
	var grams []linalg.Matrix
	for range samples {
		grams = append(grams, gramOf(gaussian.Matrix(rng, 5, rank)))
	}
	unmixing, gradient := gaussian.Matrix(rng, rank, rank), linalg.New(rank, rank)
	formula := func() (cost float64) {
		cosines := make(map[[2]int][]float64)
		for _, gram := range grams {
			cross := congruent(unmixing, gram)
			var phi mat.Dense
			phi.Apply(func(r, s int, v float64) float64 {
				cosine := v / math.Sqrt(cross.At(r, r)*cross.At(s, s))
				if r < s {
					cosines[[2]int{r, s}] = append(cosines[[2]int{r, s}], cosine)
				}
				return cosine
			}, linalg.Gonum(cross))
			cost -= (rank + 1.0) / 2 * math.Log(mat.Det(&phi)) / samples
		}
		for _, pair := range cosines {
			cost += math.Log(stat.PopVariance(pair, nil)+leastVariance) / 2
		}
		return cost
	}
	driftCost(gradient, unmixing, grams)
	for k := range unmixing.Data {
		unmixing.Data[k] += step
		above, wantAbove := driftCost(linalg.Matrix{}, unmixing, grams), formula()
		unmixing.Data[k] -= 2 * step
		below, wantBelow := driftCost(linalg.Matrix{}, unmixing, grams), formula()
		unmixing.Data[k] += step
		want := (wantAbove - wantBelow) / (2 * step)
		testkit.Near(t, "the cost's slope", (above-below)/(2*step), want, 1e-5)
		testkit.Near(t, "gradient", gradient.Data[k], want, 1e-5)
	}
}

func TestEstimatesOfMissingCellsDoNotCountInTheLean(t *testing.T) {
	x := linalg.Wrap(2, 2, []float64{3, math.NaN(), -1, 2})
	data := NewData(nil, []linalg.Matrix{x}, 1, false)
	x.Data[1] = -100
	testkit.Near(t, "lean", data.Lean(), (9.0-1+4)/(9+1+4), 1e-12)
}
