package cpsolve

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit/gaussian"
	"github.com/polyad-go/polyad/internal/engine/descent"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	rng, shape, modes := rand.New(rand.NewPCG(1, 0)), []int{3, 2, 2}, []int{0, 1, 2}
	values := gaussian.Matrix(rng, 1, 12).Data
	complete := &Complete{
		Layout:      layout.NewDense(nil, layout.NewArray(shape, values), 1/linalg.Norm(nil, values), modes),
		Weight:      1,
		SquaredNorm: 1,
	}
	entries := layout.Entries{
		Shape:  shape,
		Index:  [][]int32{{0, 1, 2}, {0, 1, 1}, {1, 0, 1}},
		Values: []float64{0.5, 0.5, 0.5},
	}
	listed := &Listed{Slices: layout.NewSlices(nil, entries, []float64{1, 2, 1}, modes), Weight: 1, Scale: 1}
	for name, terms := range map[string][]Term{
		"complete": {{complete, modes}}, "listed": {{listed, modes}}, "both": {{complete, modes}, {listed, modes}},
	} {
		pr := &Problem{Terms: terms, Modes: make([]Mode, 3), Order: modes, L2: 0.2}
		factors := []linalg.Matrix{gaussian.Matrix(rng, 3, 2), gaussian.Matrix(rng, 2, 2), gaussian.Matrix(rng, 2, 2)}
		grads := linalg.CloneAll(factors)
		d := &differentiable{
			Problem: pr,
			pass:    Direct,
			metrics: make([]descent.Metric, 3),
		}
		got, want := d.Gradient(grads, factors).Objective, pr.Measure(factors).Objective
		if math.Abs(got-want) > 1e-12*want {
			t.Errorf("%s: the objective is %v, not %v", name, got, want)
		}
		for n, a := range factors {
			for k, v := range a.Data {
				const h = 1e-6
				at := func(x float64) float64 {
					moved := linalg.CloneAll(factors)
					moved[n].Data[k] = x
					return pr.Measure(moved).Objective
				}
				if want := (at(v+h) - at(v-h)) / (2 * h); !(math.Abs(grads[n].Data[k]-want) < 1e-6) {
					t.Errorf("%s: element %d of factor %d has slope %v, not %v", name, k, n, grads[n].Data[k], want)
				}
			}
		}
	}
}
