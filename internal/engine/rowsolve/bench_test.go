package rowsolve

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit/gaussian"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// nearlySolved returns problems as they are late in a fit: correlated columns,
// a third of the solution zero, and a start close to it.
func nearlySolved(rows, rank int, shared bool) Block {
	rng := rand.New(rand.NewPCG(1, 1))
	z, g := gaussian.Matrix(rng, 4*rank, rank), linalg.New(rank, rank)
	for i, v := range z.Data {
		z.Data[i] = math.Abs(v)
	}
	linalg.Gram(nil, g, z)
	b := Block{A: gaussian.Matrix(rng, rows, rank), B: linalg.New(rows, rank), G: g}
	for i, v := range b.A.Data {
		b.A.Data[i] = max(v+0.4, 0)
	}
	linalg.Mul(nil, b.B, b.A, g)
	linalg.AddScaled(b.B, 0.1, gaussian.Matrix(rng, rows, rank))
	if !shared {
		b.G = linalg.New(rows*rank, rank)
		for i := range rows {
			b.Gram(i).CopyFrom(g)
		}
	}
	return b
}

func BenchmarkSolve(b *testing.B) {
	for _, size := range []struct {
		rows, rank int
		shared     bool
		budget     float64
	}{
		{201, 3, true, 30}, {10_000, 32, true, 2500}, {1_000_000, 16, true, 50}, {1000, 200, true, 20_000},
		{50_000, 10, false, 600}, {450, 30, false, 50_000},
	} {
		for _, m := range []Method{"free", HALS, ActiveSet, ProjectedGradient, Multiplicative} {
			b.Run(fmt.Sprintf("%dx%d/shared=%v/%s", size.rows, size.rank, size.shared, m), func(b *testing.B) {
				solver, _ := New(Constraint{NonNegative: m != "free"}, m, size.budget)
				block := nearlySolved(size.rows, size.rank, size.shared)
				start := block.A.Clone()
				for b.Loop() {
					block.A.CopyFrom(start)
					solver.Solve(nil, block)
				}
			})
		}
	}
}
