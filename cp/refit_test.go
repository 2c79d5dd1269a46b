package cp_test

import (
	"math/rand/v2"
	"testing"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
)

func TestRefitsAreFitsToCopiesOfTheResamples(t *testing.T) {
	planted := synth.Options{Shape: []int{9, 14, 7}, Ranks: []int{2}, Factors: synth.Uniform}
	dense := testkit.Must(synth.Create(planted)).Data
	random := rand.New(rand.NewPCG(1, 1))
	resamples := make([][]int, 3)
	for k := range resamples {
		for range 14 {
			resamples[k] = append(resamples[k], random.IntN(14))
		}
	}
	for name, o := range map[string]cp.Options{
		"plain":   {},
		"ridge":   {L2: 0.05, Constraint: cp.NonNegative},
		"smooth":  {Constraints: map[int]cp.Constraint{0: cp.Smooth}},
		"offsets": {Offsets: true, L2: 0.01},
	} {
		o.Tol = 1e-11
		for _, x := range []tensor.Tensor{dense, testkit.Must(tensor.ToSparse(dense))} {
			m := testkit.Must(cp.Fit(t.Context(), x, 2, o)).Model
			for k, refit := range testkit.Must(cp.Refit(t.Context(), x, m, 1, resamples, o)) {
				want := testkit.Must(cp.Fit(t.Context(), testkit.Must(tensor.Select(x, 1, resamples[k])), 2, o))
				match := testkit.Must(model.Compare(refit, want.Model, model.CompareOptions{}))
				testkit.Near(t, name+": the match", match.Score, 1, 1e-3)
				testkit.Near(t, name+": the error", refit.Run.Error, want.Error, 1e-5)
			}
		}
	}
}
