package normal_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/dev/testkit/gaussian"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// With G = 2I + zᵀz, a row's solution satisfies 2a + (a·z)z = b.
func TestPartsAddUp(t *testing.T) {
	const rank = 3
	rng, p := rand.New(rand.NewPCG(1, 0)), pool.New(3)
	defer p.Close()
	var eq normal.Equations
	for _, rows := range []int{1000, 1, 70} { // the storage is reused
		z, b, a := gaussian.Matrix(rng, rows, rank), gaussian.Matrix(rng, rows, rank), linalg.New(rows, rank)
		eq.Reset(rows, rank)
		for range 2 {
			eq.AddDiagonal([]float64{1, 1, 1})
			eq.AddB(func(out linalg.Matrix) { floats.ScaleTo(out.Data, 0.5, b.Data) })
		}
		packed := eq.AddTriangles()
		for i := range rows {
			for r, v := range z.Row(i) {
				floats.ScaleTo(packed.Row(i)[r*(r+1)/2:][:r+1], v, z.Row(i)[:r+1])
			}
		}
		value := eq.Solve(p, new(rowsolve.LeastSquares), a, rowsolve.Block.Value)
		for i := range rows {
			left := floats.ScaleTo(make([]float64, rank), 2, a.Row(i))
			floats.AddScaled(left, floats.Dot(a.Row(i), z.Row(i)), z.Row(i))
			if !floats.EqualApprox(left, b.Row(i), 1e-10) {
				t.Fatalf("row %d of %d: aG = %v, but b = %v", i, rows, left, b.Row(i))
			}
		}
		if want := -floats.Dot(a.Data, b.Data); math.Abs(value-want) > 1e-9 {
			t.Errorf("%d rows: the value is %v, want %v", rows, value, want)
		}
	}
}

// ‖a − (0, 8)‖² + 1.5(a₀ − a₁)² is least at (3, 5).
func TestPullLeadsToTheOptimum(t *testing.T) {
	graph := &normal.Graph{Starts: []int{0, 1, 2}, To: []int32{1, 0}, Weights: []float64{3, 3}}
	a := linalg.New(2, 1)
	var eq normal.Equations
	for range 200 {
		eq.Reset(2, 1)
		eq.AddDiagonal([]float64{1})
		eq.AddB(func(b linalg.Matrix) { copy(b.Data, []float64{0, 8}) })
		eq.AddOwn(graph.Pull(a, []float64{0.5}))
		eq.Solve(nil, new(rowsolve.LeastSquares), a, nil)
	}
	if roughness := graph.Roughness(a)[0]; !floats.EqualApprox(a.Data, []float64{3, 5}, 1e-10) ||
		math.Abs(roughness-12) > 1e-9 {
		t.Errorf("a = %v, with roughness %v", a.Data, roughness)
	}
}
