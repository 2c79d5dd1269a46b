package tucker_test

import (
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tucker"
)

// BenchmarkFit times ten sweeps with their setup.
func BenchmarkFit(b *testing.B) {
	truth := randomModel([]int{200, 200, 200}, []int{8, 8, 8}, normal(1))
	for name, x := range map[string]tensor.Tensor{
		"dense":    planted.Noisy(truth, 0.1, 0),
		"sparse":   testkit.Must(synth.RandomSparse([]int{2000, 1500, 300}, 1e6, 1)),
		"observed": testkit.Must(tensor.ToObserved(planted.Noisy(truth, 0.1, 0.9))),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				testkit.Must(
					tucker.Fit(b.Context(), x, []int{8}, tucker.Options{Starts: 1, MaxIter: 10, Tol: tucker.NoTol}),
				)
			}
		})
	}
}
