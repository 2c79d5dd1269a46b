package cp_test

import (
	"math/rand/v2"
	"testing"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

// BenchmarkGibbs samples a model of ratings, most of whose items have few.
func BenchmarkGibbs(b *testing.B) {
	rng, cells := rand.New(rand.NewPCG(1, 0)), tensor.Cells{Index: make([][]int32, 2)}
	for range 80_000 {
		cells.Append([]int{rng.IntN(600), rng.IntN(9000)}, 3+rng.NormFloat64())
	}
	x := testkit.Must(tensor.NewObserved([]int{600, 9000}, cells))
	for b.Loop() {
		testkit.Must(cp.Fit(b.Context(), x, 8, cp.Options{Method: cp.Gibbs, Offsets: true, MaxIter: 100, Threads: 1}))
	}
}
