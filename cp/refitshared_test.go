package cp

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
)

func BenchmarkRefits(b *testing.B) {
	const samples, rank = 200, 4
	planted := synth.Options{Shape: []int{samples, 150, 100}, Ranks: []int{rank}, Factors: synth.Uniform, Noise: 0.3}
	x := testkit.Must(synth.Create(planted)).Data
	o := refitOptions(testkit.Must(Fit(b.Context(), x, rank, Options{})).Model, Options{})
	random := rand.New(rand.NewPCG(1, 1))
	resamples := make([][]int, 48)
	for k := range resamples {
		for range samples {
			resamples[k] = append(resamples[k], random.IntN(samples))
		}
	}
	type refitter func(context.Context, tensor.Tensor, int, [][]int, Options) ([]*model.Model, error)
	for name, refit := range map[string]refitter{"together": refitTogether, "apart": refitApart} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				testkit.Must(refit(b.Context(), x, 0, resamples, o))
			}
		})
	}
}
