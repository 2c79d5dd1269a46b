package reference_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/reference"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

var manyMixtures = flag.Bool("many-mixtures", false, "plant as many mixtures as the manual's table has")

func cosmic(t *testing.T) (counts tensor.Tensor, signatures *reference.Library) {
	read := func(name string) tensor.Tensor {
		return testkit.Must(tensorio.Read(testkit.Data(t, "breast-mutations/"+name), tensorio.Options{}))
	}
	counts = read("Samples_SBS.txt")
	return counts, testkit.Must(reference.FromTable(read("cosmic32.txt"), targetOf(counts)))
}

func TestBreastCancersHaveTheKnownDivergenceFromAllOfCOSMIC(t *testing.T) {
	counts, signatures := cosmic(t)
	r := testkit.Must(reference.Fit(t.Context(), counts, signatures, 1, reference.Options{All: true}))
	testkit.Near(t, "the divergence", r.Model.Run.Objective, 1762.75, 0.005)
}

func TestMixturesOfFiveSignaturesGetFewFalseOnes(t *testing.T) {
	_, signatures := cosmic(t)
	flat := []int{slices.Index(signatures.Names, "SBS5"), slices.Index(signatures.Names, "SBS40")}
	samples, totals := 4, []float64{3000, 30000}
	if *manyMixtures {
		samples, totals = 100, []float64{300, 1000, 3000, 30000}
	}
	random := rand.New(rand.NewPCG(7, 7))
	for _, total := range totals {
		for _, always := range [][]int{nil, flat} {
			planted := mixtures(random, samples, len(signatures.Names), 5, total, always...)
			x := observe(signatures.Profiles[0], planted, poisson(random))
			r := testkit.Must(reference.Fit(t.Context(), x, signatures, 1, reference.Options{}))
			var clean, large, kept int
			for i := range samples {
				invented := 0
				for k, want := range planted.RawRowView(i) {
					switch got := r.Amounts.At(i, k); {
					case want == 0 && got > 0.02*total:
						invented++
					case want > 0.15*total && got > 0:
						kept++
						large++
					case want > 0.15*total:
						large++
					}
				}
				if invented <= 1 {
					clean++
				}
			}
			t.Logf("total %g, %d flat: %d of %d have at most one false; %d of %d large ones are kept",
				total, len(always), clean, samples, kept, large)
			if total >= 3000 && (clean < samples*98/100 || kept < large*95/100) {
				t.Fail()
			}
		}
	}
}
