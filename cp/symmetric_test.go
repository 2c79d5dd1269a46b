package cp_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/synth"
)

func TestSymmetricModesShareOneFactor(t *testing.T) {
	for name, o := range map[string]cp.Options{
		"free":    {},
		"nonneg":  {Constraints: map[int]cp.Constraint{2: cp.NonNegative}},
		"poisson": {Loss: cp.Poisson},
	} {
		for _, missing := range []float64{0, 0.3} {
			truth := testkit.Must(
				synth.Create(
					synth.Options{Shape: []int{9, 6, 9}, Ranks: []int{2}, Factors: synth.Uniform, Weights: synth.Ones},
				),
			).Truth
			truth.Factors[2] = truth.Factors[0]
			x := testkit.Must(synth.Create(synth.Options{Truth: truth, Noise: synth.NoNoise, Missing: missing})).Data
			o.Symmetric, o.Starts = []int{2, 0}, 2
			r := testkit.Must(cp.Fit(t.Context(), x, 2, o))
			score := testkit.Must(model.Compare(truth, r.Model, model.CompareOptions{})).Score
			if !mat.Equal(r.Model.Factors[0], r.Model.Factors[2]) || r.Error > 1e-4 || math.Abs(score-1) > 1e-2 {
				t.Errorf("%s, %v missing: error %v, score %v, or the factors differ", name, missing, r.Error, score)
			}
		}
	}
}

func TestSymmetricRefusals(t *testing.T) {
	x := testkit.Must(synth.Create(synth.Options{Shape: []int{5, 5, 4}})).Data
	for want, o := range map[string]cp.Options{
		"has size":      {Symmetric: []int{0, 2}},
		"als cannot":    {Symmetric: []int{0, 1}, Method: cp.ALS},
		"no constraint": {Symmetric: []int{0, 1}, Constraint: cp.Unimodal},
	} {
		if _, err := cp.Fit(t.Context(), x, 2, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
