package normal_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/gaussian"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// A regression is a matrix's row problems, with rows that list no cell, few, many and all.
type regression struct {
	listed normal.Listed
	// gram is zᵀz over all cells, and everyCell their weight in the shared G.
	gram             linalg.Matrix
	everyCell, ridge float64
	start            linalg.Matrix
}

func newRegression(rank int, weighted bool) regression {
	const cells = 3000
	lengths, rng := []int{3, 0, cells, 1, 150, 60}, rand.New(rand.NewPCG(1, 0))
	e := layout.Entries{Shape: []int{len(lengths), cells}, Index: make([][]int32, 2)}
	var weights []float64
	for i, length := range lengths {
		for j := range length {
			e.Index[0] = append(e.Index[0], int32(i))
			e.Index[1] = append(e.Index[1], int32(j*(cells/length)))
			e.Values = append(e.Values, rng.NormFloat64())
			if weighted {
				weights = append(weights, rng.Float64())
			}
		}
	}
	rows, z := layout.NewSlices(nil, e, weights, []int{0}).Mode(0), gaussian.Matrix(rng, cells, rank)
	for i := range z.Rows { // columns of unlike sizes that are far from orthogonal
		floats.CumSum(z.Row(i), z.Row(i))
	}
	return regression{
		listed: normal.Listed{Rows: rows, Gather: rows.Gatherer([]linalg.Matrix{{}, z}), Weight: 2, Scale: 3, Other: z},
		gram:   linalg.NewProduct(linalg.Form{TransA: true}, z, z),
		start:  gaussian.Matrix(rng, len(lengths), rank),
	}
}

func (r regression) equations() *normal.Equations {
	var eq normal.Equations
	eq.Reset(r.start.Rows, r.start.Cols)
	linalg.AddScaled(eq.G, r.everyCell, r.gram)
	for j := range eq.G.Rows {
		eq.G.Row(j)[j] += r.ridge
	}
	if r.ridge > 0 {
		eq.AddB(func(b linalg.Matrix) { b.Fill(1) })
	}
	eq.AddOwn(r.listed)
	return &eq
}

func (r regression) iterate(steps int, learnt []int) (a linalg.Matrix, value float64) {
	it := normal.Iteration{Steps: steps, Typical: r.gram.Clone(), Learnt: learnt, Origin: make([]float64, len(learnt))}
	linalg.Scale(it.Typical, 1/float64(r.listed.Other.Rows))
	a = r.start.Clone()
	return a, r.equations().Iterate(nil, it, a)
}

// unchanged is the solver that does nothing.
type unchanged struct{}

func (unchanged) Solve(*pool.Pool, rowsolve.Block) {}

// valueOf returns the value of a by each row's own G.
func (r regression) valueOf(a linalg.Matrix) float64 {
	return r.equations().Solve(nil, unchanged{}, a, rowsolve.Block.Value)
}

func TestIterationsDescendToTheSolution(t *testing.T) {
	for k, c := range []struct {
		rank                     int
		weight, everyCell, ridge float64
		weighted, indexed        bool
	}{
		{rank: 5, weight: 2, ridge: 1},
		{rank: 37, weight: 2, ridge: 50, weighted: true, indexed: true},
		{rank: 70, weight: 2, everyCell: 0.1, indexed: true},
		{rank: 37, weight: -1, everyCell: 1, ridge: 1}, // holes
	} {
		t.Run(fmt.Sprint(k), func(t *testing.T) {
			r := newRegression(c.rank, c.weighted)
			r.listed.Weight, r.everyCell, r.ridge = c.weight, c.everyCell, c.ridge
			if c.indexed {
				r.listed.Index = normal.OtherIndex(nil, r.listed.Rows, 1)
			}
			want := r.start.Clone()
			least := r.equations().Solve(nil, new(rowsolve.LeastSquares), want, rowsolve.Block.Value)
			var values []float64
			var a linalg.Matrix
			for _, steps := range []int{1, 2, 3, 3 * c.rank} {
				var value float64
				a, value = r.iterate(steps, numbers.Below(c.rank))
				testkit.Near(t, "the value", value/r.valueOf(a), 1, 1e-6)
				values = append(values, value)
			}
			for k, value := range values[1:] {
				testkit.Near(t, "the rise", max(0, value-values[k]), 0, -1e-9*least)
			}
			testkit.Near(t, "the distance", floats.Distance(a.Data, want.Data, 2), 0, 1e-5*floats.Norm(want.Data, 2))
		})
	}
}

func TestIterationsKeepSingularRowsBoundedAndHeldColumnsAsTheyAre(t *testing.T) {
	r := newRegression(20, false)
	a, value := r.iterate(100, numbers.Below(19))
	testkit.Near(t, "the value", value/r.valueOf(a), 1, 1e-9)
	testkit.Near(t, "the largest element", max(floats.Max(a.Data), -floats.Min(a.Data)), 0, 10)
	testkit.Near(t, "the row with no cells", floats.Norm(a.Row(1)[:19], 2), 0, 0)
	for i := range a.Rows {
		testkit.Near(t, "a held element", a.At(i, 19), r.start.At(i, 19), 0)
	}
}
