package tucker_test

import (
	"testing"

	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tucker"
)

// BenchmarkFit times ten sweeps with their setup.
func BenchmarkFit(b *testing.B) {
	truth := planted([]int{200, 200, 200}, []int{8, 8, 8}, normal(1))
	for name, x := range map[string]tensor.Tensor{
		"dense":    noisy(truth, 0.1, 0),
		"sparse":   must(synth.RandomSparse([]int{2000, 1500, 300}, 1e6, 1)),
		"observed": must(tensor.ToObserved(noisy(truth, 0.1, 0.9))),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(tucker.Fit(b.Context(), x, []int{8}, tucker.Options{Starts: 1, MaxIter: 10, Tol: tucker.NoTol}))
			}
		})
	}
}
