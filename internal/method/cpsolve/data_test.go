package cpsolve

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/dev/testkit/gaussian"
	"github.com/polyad-go/polyad/internal/engine/layout"
)

func TestAmendedErrorIsTheWeightedSumOverCells(t *testing.T) {
	const rank, weight, scale = 2, 0.7, 0.25
	shape, modes := []int{4, 3, 5}, []int{0, 1, 2}
	rng := rand.New(rand.NewPCG(1, 0))
	factors := gaussian.Factors(rng, shape, rank)

	// Every seventh cell is a hole, and the one after it counts three times.
	filled, holed, weights := make([]float64, 60), make([]float64, 60), make([]float64, 60)
	all := layout.Entries{Shape: shape, Index: make([][]int32, 3)}
	changed := layout.Entries{Shape: shape, Index: make([][]int32, 3)}
	var changes []float64
	want := 0.0
	for e := range filled {
		index := []int{e / 15, e / 5 % 3, e % 5}
		list := func(in *layout.Entries) {
			for mode, i := range index {
				in.Index[mode] = append(in.Index[mode], int32(i))
			}
			in.Values = append(in.Values, filled[e])
		}
		weights[e] = []float64{0, 3, 1, 1, 1, 1, 1}[e%7]
		holed[e] = math.NaN()
		if weights[e] > 0 {
			filled[e] = rng.NormFloat64()
			holed[e] = filled[e]
			list(&all)
		}
		if weights[e] != 1 {
			list(&changed)
			changes = append(changes, weights[e]-1)
		}
		residual := scale * filled[e]
		for r := range rank {
			residual -= factors[0].At(index[0], r) * factors[1].At(index[1], r) * factors[2].At(index[2], r)
		}
		want += weight * weights[e] * residual * residual
	}

	dense := layout.NewDense(nil, layout.NewArray(shape, filled), scale, modes)
	squaredNorm := scale * scale * floats.Dot(filled, filled)
	withHoles := layout.NewDense(nil, layout.NewArray(shape, holed), scale, modes)
	cells := &Incomplete{Layout: withHoles, Weights: weights, Weight: weight, Scale: scale}
	for name, c := range map[string]struct {
		whole layout.Complete
		cells *Incomplete
	}{
		"dense":        {dense, nil},
		"sparse":       {layout.NewSparse(nil, all, scale, modes, rank), nil},
		"cell by cell": {dense, cells},
	} {
		x := &Amended{
			Whole:   &Complete{Layout: c.whole, Weight: weight, SquaredNorm: squaredNorm},
			Changes: &Listed{Slices: layout.NewSlices(nil, changed, changes, modes), Weight: weight, Scale: scale},
			Cells:   c.cells,
		}
		pr := &Problem{Terms: []Term{{x, modes}}, Modes: make([]Mode, 3), Order: modes}
		got, exact := x.SquaredError(pr.newPoint(factors, Direct))
		if !(math.Abs(got-want) <= 1e-12*want) || exact != (c.cells != nil) || exact != x.Exact() {
			t.Errorf("%s: the error is %v (exact: %v), not %v", name, got, exact, want)
		}
	}
}
