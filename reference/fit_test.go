package reference_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/reference"
	"github.com/polyad-go/polyad/tensor"
)

func targetOf(x tensor.Tensor) reference.Target {
	return reference.Target{Axes: x.Axes(), Shape: x.Shape()}
}

// randomProfiles returns uneven columns that sum to 1.
func randomProfiles(random *rand.Rand, cells, count int) *mat.Dense {
	profiles := mat.NewDense(cells, count, nil)
	for r := range count {
		column := make([]float64, cells)
		for i := range column {
			column[i] = math.Pow(random.ExpFloat64(), 2)
		}
		floats.Scale(1/floats.Sum(column), column)
		profiles.SetCol(r, column)
	}
	return profiles
}

// libraryOf returns a library for the first mode of data of that order.
func libraryOf(profiles mat.Matrix, order int) *reference.Library {
	l := &reference.Library{Profiles: make([]*mat.Dense, order), Axes: make([]tensor.Axis, order)}
	l.Profiles[0] = mat.DenseCopyOf(profiles)
	for r := range l.Profiles[0].RawMatrix().Cols {
		l.Names = append(l.Names, fmt.Sprint("R", r))
	}
	return l
}

// mixtures returns amounts of a few references in each sample, about equal in size, with that total.
func mixtures(random *rand.Rand, samples, references, each int, total float64, always ...int) *mat.Dense {
	amounts := mat.NewDense(samples, references, nil)
	for i := range samples {
		row := amounts.RawRowView(i)
		others := slices.DeleteFunc(random.Perm(references), func(r int) bool { return slices.Contains(always, r) })
		for _, r := range slices.Concat(always, others)[:each] {
			row[r] = 0.3 + random.ExpFloat64()
		}
		floats.Scale(total/floats.Sum(row), row)
	}
	return amounts
}

// observe returns cells × samples, with noise about each mean.
func observe(profiles, amounts *mat.Dense, noise func(mean float64) float64) *tensor.Dense {
	var means mat.Dense
	means.Mul(profiles, amounts.T())
	means.Apply(func(_, _ int, mean float64) float64 { return noise(mean) }, &means)
	return testkit.Must(tensor.FromMatrix(&means))
}

func poisson(random *rand.Rand) func(float64) float64 {
	return func(mean float64) float64 { return distuv.Poisson{Lambda: mean, Src: random}.Rand() }
}

func exactly(mean float64) float64 { return mean }

func TestAmountsMeetTheConditionsOfAMinimum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, total := range []float64{5, 200, 1e6} {
		for _, loss := range []cp.Loss{cp.Gaussian, cp.Poisson} {
			profiles := randomProfiles(random, 40, 25)
			x := observe(profiles, mixtures(random, 4, 25, 4, total), poisson(random))
			x.Values()[9] = math.NaN()
			weights := testkit.Must(tensor.NewDense(x.Shape(), nil))
			for k := range weights.Values() {
				weights.Values()[k] = float64(random.IntN(4))
			}
			o := reference.Options{Loss: loss, All: true, Weights: weights}
			r := testkit.Must(reference.Fit(t.Context(), x, libraryOf(profiles, 2), 1, o))
			var slopes, gradient mat.Dense
			slopes.Mul(profiles, r.Amounts.T())
			slopes.Apply(func(i, j int, mean float64) float64 {
				v, w := x.Values()[4*i+j], weights.Values()[4*i+j]
				switch {
				case math.IsNaN(v) || w == 0:
					return 0
				case loss == cp.Gaussian:
					return w * (mean - v) / total
				case v == 0:
					return w
				}
				return w * (1 - v/mean)
			}, &slopes)
			gradient.Mul(slopes.T(), profiles)
			for k, slope := range gradient.RawMatrix().Data {
				amount := r.Amounts.RawMatrix().Data[k]
				if amount < 0 || slope < -1e-5 || math.Abs(amount*slope) > 1e-5*total {
					t.Errorf("%v, total %g: the amount %g has the slope %g", loss, total, amount, slope)
				}
			}
		}
	}
}

func TestALargeLibraryKeepsThePlantedReferences(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 1))
	profiles := randomProfiles(random, 120, 30)
	amounts := mixtures(random, 6, 30, 3, 5000.5)
	normal := func(mean float64) float64 { return mean + 3*random.NormFloat64() }
	for name, noise := range map[string]func(float64) float64{"counts": poisson(rand.New(rand.NewPCG(2, 2))),
		"normal": normal, "exact": exactly} {
		r := testkit.Must(reference.Fit(t.Context(), observe(profiles, amounts, noise), libraryOf(profiles, 2), 1,
			reference.Options{}))
		if (r.Model.Run.Loss == "poisson") != (name == "counts") {
			t.Errorf("%s were fitted under %s", name, r.Model.Run.Loss)
		}
		for k, want := range amounts.RawMatrix().Data {
			if got := r.Amounts.RawMatrix().Data[k]; (got == 0) != (want == 0) || math.Abs(got-want) > 250 {
				t.Errorf("%s: an amount of %g was planted, and %g found", name, want, got)
			}
		}
	}
}

func TestASampleHasTheSameAmountsAloneAndSparse(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 1))
	profiles := randomProfiles(random, 50, 20)
	x := observe(profiles, mixtures(random, 3, 20, 4, 90), poisson(random))
	batch := testkit.Must(reference.Fit(t.Context(), x, libraryOf(profiles, 2), 1, reference.Options{}))
	last := testkit.Must(tensor.ToSparse(testkit.Must(tensor.Select(x, 1, []int{2}))))
	alone := testkit.Must(reference.Fit(t.Context(), last, libraryOf(profiles, 2), 1, reference.Options{}))
	if got, want := alone.Amounts.RawRowView(0), batch.Amounts.RawRowView(2); !slices.Equal(got, want) {
		t.Errorf("alone %v, in the batch %v", got, want)
	}
}

func TestAFreeComponentFindsWhatTheLibraryLacks(t *testing.T) {
	for _, references := range []int{4, 20} {
		random := rand.New(rand.NewPCG(4, 1))
		profiles := randomProfiles(random, 60, references+1)
		amounts := mixtures(random, 20, references+1, 3, 5000, references)
		x := observe(profiles, amounts, poisson(random))
		l := libraryOf(profiles.Slice(0, 60, 0, references), 2)
		r := testkit.Must(reference.Fit(t.Context(), x, l, 1, reference.Options{Free: 1, Starts: 1}))
		found := r.Model.Factors[0]
		if !mat.Equal(found.Slice(0, 60, 0, references), l.Profiles[0]) {
			t.Error("the references changed")
		}
		distance := floats.Distance(mat.Col(nil, references, found), mat.Col(nil, references, profiles), 1)
		miss := floats.Distance(r.Amounts.RawMatrix().Data, amounts.RawMatrix().Data, 1) / mat.Sum(amounts)
		if distance > 0.1 || miss > 0.1 {
			t.Errorf("%d references: the free profile is %g off, and the amounts %g", references, distance, miss)
		}
	}
}

func TestAnInterruptedFitGoesOnToTheSameResult(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 1))
	const references = 12
	profiles := randomProfiles(random, 30, references+2)
	x := observe(profiles, mixtures(random, 8, references+2, 2, 5000, references, references+1), poisson(random))
	l := libraryOf(profiles.Slice(0, 30, 0, references), 2)
	o := reference.Options{Free: 2, Starts: 2, MaxIter: 10}

	var checkpoints []*model.Model
	saving := o
	saving.CheckpointEvery = time.Nanosecond
	saving.Checkpoint = func(m *model.Model) error {
		checkpoints = append(checkpoints, m)
		return nil
	}
	want := testkit.Must(reference.Fit(t.Context(), x, l, 1, saving))

	ctx, cancel := context.WithCancel(t.Context())
	saving.Checkpoint = func(*model.Model) error {
		cancel()
		return nil
	}
	stopped, err := reference.Fit(ctx, x, l, 1, saving)
	if !errors.Is(err, context.Canceled) || stopped.Model.Run.Stop != model.Interrupted {
		t.Fatalf("got %v and %v", stopped, err)
	}
	last := len(checkpoints) - 1
	for k, saved := range []*model.Model{stopped.Model, checkpoints[last/3], checkpoints[2*last/3], checkpoints[last]} {
		o.Resume = saved
		got := testkit.Must(reference.Fit(t.Context(), x, l, 1, o))
		if !mat.EqualApprox(got.Amounts, want.Amounts, 1e-4) || reference.Unfinished(got.Model) {
			t.Errorf("from model %d the amounts are\n%v", k, mat.Formatted(got.Amounts))
		}
	}
	other := libraryOf(profiles.Slice(0, 30, 1, references+1), 2)
	testkit.WantError(t, testkit.ErrorOf(reference.Fit(t.Context(), x, other, 1, o)), "other references")
}

func TestAModeThatTheLibraryLacksIsFitted(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 1))
	spectra, elution := randomProfiles(random, 20, 3), randomProfiles(random, 8, 3)
	cells := testkit.Must(tensor.KhatriRao(spectra, elution))
	x := testkit.Must(tensor.Reshape(observe(cells, mixtures(random, 6, 3, 3, 1), exactly), 20, 8, 6))
	l := libraryOf(spectra.Slice(0, 20, 0, 2), 3)
	r := testkit.Must(reference.Fit(t.Context(), x, l, 2, reference.Options{Free: 1}))
	testkit.Near(t, "the error", r.Model.Run.Error, 0, 1e-5)
	for k := range 3 {
		want := mat.Col(nil, k, elution)
		floats.Scale(1/floats.Max(want), want)
		testkit.Near(t, "an elution", floats.Distance(mat.Col(nil, k, r.Model.Factors[1]), want, 2), 0, 1e-3)
	}
}

func TestZerosAndCountsThatNothingExplains(t *testing.T) {
	profiles := mat.NewDense(3, 2, []float64{1, 0, 0, 1, 0, 0})
	x := testkit.Must(tensor.NewDense([]int{3, 2}, []float64{0, 4, 0, 6, 0, 7}))
	r := testkit.Must(reference.Fit(t.Context(), x, libraryOf(profiles, 2), 1, reference.Options{}))
	if got := r.Amounts.RawMatrix().Data; !floats.EqualApprox(got, []float64{0, 0, 4, 6}, 1e-6) {
		t.Errorf("the amounts are %v", got)
	}
	if !testkit.Mentions(r.Warnings, "7 of the counts") {
		t.Errorf("the warnings are %q", r.Warnings)
	}
}

func TestFitRefusesWhatItCannotDo(t *testing.T) {
	l := libraryOf(mat.NewDense(2, 1, []float64{1, 2}), 2)
	x := testkit.Must(tensor.NewDense([]int{2, 1}, []float64{1, -2}))
	fit := func(ctx context.Context, samples int, o reference.Options) error {
		return testkit.ErrorOf(reference.Fit(ctx, x, l, samples, o))
	}
	testkit.WantError(t, fit(t.Context(), 0, reference.Options{}), "does not hold the samples")
	testkit.WantError(t, fit(t.Context(), 1, reference.Options{Loss: cp.Poisson}), "not -2")
	testkit.WantError(t, fit(t.Context(), 1, reference.Options{Weights: x}), "weights")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	testkit.WantError(t, fit(ended, 1, reference.Options{}), "canceled")
}
