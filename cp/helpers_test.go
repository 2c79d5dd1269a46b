package cp_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func fit(t *testing.T, x tensor.Tensor, rank int, o cp.Options) *cp.Result {
	t.Helper()
	r, err := cp.Fit(t.Context(), x, rank, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func randomModel(seed uint64, rank int, shape ...int) *model.Model {
	rng := rand.New(rand.NewPCG(seed, 0))
	factors := make([]*mat.Dense, len(shape))
	for mode, size := range shape {
		factors[mode] = mat.NewDense(size, rank, nil)
		factors[mode].Apply(func(int, int, float64) float64 { return rng.Float64() }, factors[mode])
	}
	return testkit.Must(model.NewCP(nil, factors...))
}

func sameValues(t *testing.T, got, want *model.Model, tol float64) {
	t.Helper()
	testkit.Near(t, "distance between the models", planted.Error(testkit.Must(want.Dense()), got), 0, tol)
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
			w, i := weight(cell), index[mode]
			if !math.IsNaN(v) {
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
