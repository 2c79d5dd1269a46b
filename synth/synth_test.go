package synth_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
)

// relativeNoise returns ‖X−M‖/‖M‖ over the known cells.
func relativeNoise(p *synth.Problem) float64 {
	cells := testkit.Must(tensor.ToObserved(p.Data)).Cells()
	truth := testkit.Must(p.Truth.Predict(cells))
	return floats.Distance(cells.Values, truth, 2) / floats.Norm(truth, 2)
}

func TestNoiseAndMissingShareAreExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		percent := rapid.IntRange(0, 60).Draw(t, "missing")
		o := synth.Options{
			Kind:  rapid.SampledFrom([]model.Kind{"", model.Tucker}).Draw(t, "kind"),
			Shape: []int{5, 4, 5},
			Ranks: []int{rapid.IntRange(1, 4).Draw(t, "rank")},
			Factors: rapid.SampledFrom([]synth.Generator{"", synth.Uniform, synth.Orthogonal, synth.Stochastic}).
				Draw(t, "factors"),
			Noise:    rapid.SampledFrom([]float64{0, synth.NoNoise, 0.3}).Draw(t, "noise"),
			Missing:  float64(percent) / 100,
			Observed: rapid.Bool().Draw(t, "observed"),
			Seed:     rapid.Uint64().Draw(t, "seed"),
		}
		p := testkit.Must(synth.Create(o))
		want := map[float64]float64{0: 0.1, synth.NoNoise: 0, 0.3: 0.3}[o.Noise]
		_, observed := p.Data.(*tensor.Observed)
		if got := relativeNoise(p); math.Abs(got-want) > 1e-12 || p.Data.Missing() != float64(percent) ||
			observed != o.Observed {
			t.Fatalf("%T with noise %g and %g missing", p.Data, got, p.Data.Missing())
		}
		if !floats.Same(p.Data.Values(), testkit.Must(synth.Create(o)).Data.Values()) {
			t.Fatal("the same seed gave other data")
		}
		o.Seed++
		if floats.Same(p.Data.Values(), testkit.Must(synth.Create(o)).Data.Values()) {
			t.Fatal("another seed gave the same data")
		}
	})
}

func TestColumnsHaveTheChosenCosine(t *testing.T) {
	for _, c := range []float64{0, 0.5, 0.999} {
		p := testkit.Must(
			synth.Create(
				synth.Options{Shape: []int{3, 9, 20}, Ranks: []int{3}, Factors: synth.Orthogonal, Collinearity: c},
			),
		)
		for _, f := range p.Truth.Factors {
			var gram mat.Dense
			gram.Mul(f.T(), f)
			if !floats.EqualApprox(gram.RawMatrix().Data, []float64{1, c, c, c, 1, c, c, c, 1}, 1e-13) {
				t.Errorf("collinearity %g gives %v", c, gram.RawMatrix().Data)
			}
		}
	}
}

func TestEventsFollowTheModel(t *testing.T) {
	const events = 100_000
	p := testkit.Must(synth.Create(synth.Options{Shape: []int{4, 5, 6}, Ranks: []int{3}, Events: events}))
	expected, chiSquare := testkit.Must(p.Truth.Dense()), 0.0
	for index, m := range expected.All() {
		chiSquare += math.Pow(p.Data.At(index...)-m, 2) / m
	}
	// With 119 degrees of freedom, χ² has a standard deviation of 15.
	if p.Data.Sum() != events || math.Abs(expected.Sum()-events) > 1e-6 || math.Abs(chiSquare-119) > 50 {
		t.Errorf("%g events, %g expected, χ² = %g", p.Data.Sum(), expected.Sum(), chiSquare)
	}
}

func TestRandomSparseHasExactlyThatManyEntries(t *testing.T) {
	for _, c := range []struct {
		shape []int
		n     float64
		want  int
	}{
		{[]int{10, 10}, 0, 0}, {[]int{10, 10}, 0.07, 7}, {[]int{10, 10}, 0.071, 8}, {[]int{10, 10}, 100, 100},
		{[]int{50, 40, 30}, 3000, 3000}, {slices.Repeat([]int{tensor.MaxSize}, 4), 500, 500},
	} {
		x := testkit.Must(synth.RandomSparse(c.shape, c.n, 1))
		if v := x.Values(); len(v) != c.want ||
			slices.ContainsFunc(v, func(v float64) bool { return v <= 0 || v > 1 }) {
			t.Errorf("%v, %g: %d entries, or a value outside (0, 1]", c.shape, c.n, len(v))
		}
	}
}

func TestRandomSparseIsUniform(t *testing.T) {
	for _, n := range []float64{5000, 50_000} {
		halves := testkit.Must(tensor.Reshape(testkit.Must(synth.RandomSparse([]int{100, 1000}, n, 1)), 2, 50_000))
		first := float64(len(testkit.Must(tensor.Slice(halves, 0, 0)).Values()))
		if math.Abs(first-n/2) > 2*math.Sqrt(n) {
			t.Errorf("%g of %g entries are in the first half", first, n)
		}
	}
}

func TestGuesses(t *testing.T) {
	shape, ranks := []int{30, 20}, []int{3}
	truth := testkit.Must(synth.Create(synth.Options{Shape: shape, Ranks: ranks, Factors: synth.Uniform})).Truth
	guess := testkit.Must(synth.Guess(shape, ranks, synth.GuessOptions{Factors: synth.Stochastic}))
	if sum := mat.Sum(guess.Factors[1].ColView(2)); math.Abs(sum-1) > 1e-14 || mat.Min(guess.Factors[1]) <= 0 {
		t.Errorf("a stochastic column sums to %g", sum)
	}
	match := testkit.Must(model.Compare(truth, guess, model.CompareOptions{IgnoreWeights: true}))
	if match.Score > 0.9 {
		t.Errorf("the guess gives the truth away: %g", match.Score)
	}
	var change mat.Dense
	change.Sub(testkit.Must(synth.Perturb(truth, 0.1, 1)).Factors[0], truth.Factors[0])
	if got := change.Norm(2) / truth.Factors[0].Norm(2); math.Abs(got-0.1) > 1e-14 {
		t.Errorf("perturbed by %g", got)
	}
}

func TestExamplesAreNamedAndRepeat(t *testing.T) {
	for _, info := range synth.Examples() {
		p := testkit.Must(synth.Example(strings.ToUpper(info.Name)))
		if !strings.Contains(p.Description, "simulated") || p.Data.Axes()[1].Name == "" || p.Truth.Validate() != nil {
			t.Errorf("%s: %q with axes %v", info.Name, p.Description, p.Data.Axes())
		}
		// A few events stray far from their expected counts.
		if noise := relativeNoise(p); noise < 0.01 || noise > 0.5 && info.Name != "contacts" ||
			!slices.Equal(p.Data.Values(), testkit.Must(synth.Example(info.Name)).Data.Values()) {
			t.Errorf("%s has noise %g, or does not repeat", info.Name, noise)
		}
	}
	grades := testkit.Must(tensor.ToSparse(testkit.Must(synth.Example("grades")).Data))
	zeros := 1 - float64(len(grades.Values()))/(264*319)
	if math.Abs(zeros-0.159) > 1e-4 || floats.Max(grades.Values()) > 10 {
		t.Errorf("%g of the grades are zero, or one is above 10", zeros)
	}
}

func TestImpossibleProblemsAreRefused(t *testing.T) {
	for want, o := range map[string]synth.Options{
		"noise must be":         {Noise: math.NaN()},
		"missing share must be": {Missing: 1},
		"collinearity must be":  {Collinearity: 1},
		"also be nonnegative":   {Collinearity: 0.5, Factors: synth.Uniform},
		"at least 3, not 2":     {Shape: []int{5, 2}, Ranks: []int{3}, Collinearity: 0.5},
		"rank must be":          {Ranks: []int{0}},
		"one rank, not 3":       {Ranks: []int{2, 2, 2}},
		"2 ranks for 3 modes":   {Kind: model.Tucker, Ranks: []int{2, 2}},
		"no generator":          {Factors: "cauchy"},
		"slice of a 9×9":        {Shape: []int{9, 9}, Missing: 0.95},
		"of memory":             {Shape: []int{1e5, 1e5, 1e5}},
		"need nonnegative":      {Events: 10, Factors: synth.Normal},
		"plain CP":              {Events: 10, Kind: model.Tucker},
		"modes, not 1":          {Shape: []int{5}},
	} {
		if _, err := synth.Create(o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := synth.RandomSparse([]int{2, 2}, 5, 1); err == nil {
		t.Error("5 entries fit in 4 cells")
	}
	if _, err := synth.Example("city lights"); err == nil || !strings.Contains(err.Error(), "fluorescence, grades") {
		t.Errorf("an unknown example gives %v", err)
	}
}
