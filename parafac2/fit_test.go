package parafac2_test

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/diagnose"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/parafac2"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

const samples, length, channels, rank = 12, 70, 15, 3

// A plant describes simulated peaks, three points wide, that shift together.
type plant struct {
	// apart is the distance between the peaks, and jitter how far each also moves alone.
	apart, jitter  float64
	noise, missing float64
	unequal        bool
	signed         bool
	// baseline makes the last component flat and large, and gives the first a spectrum of both signs.
	baseline bool
}

func (p plant) draw() (*tensor.Dense, *model.Model) {
	rng := rand.New(rand.NewPCG(1, 2))
	amounts, spectra := mat.NewDense(samples, rank, nil), mat.NewDense(channels, rank, nil)
	amounts.Apply(func(_, _ int, _ float64) float64 {
		if p.signed {
			return rng.NormFloat64()
		}
		return 0.1 + rng.Float64()
	}, amounts)
	spectra.Apply(func(_, _ int, _ float64) float64 { return math.Pow(rng.Float64(), 3) }, spectra)
	profiles := testkit.Must(tensor.NewDense([]int{samples, length, rank}, nil))
	for i := range samples {
		shift := 15 + 10*rng.Float64()
		for r := range rank {
			centre := shift + float64(r)*p.apart + p.jitter*rng.NormFloat64()
			for j := range length {
				z := (float64(j) - centre) / 3
				profiles.Set(math.Exp(-z*z)/math.Sqrt(3*math.Sqrt(math.Pi/2)), i, j, r)
			}
		}
	}
	if p.baseline {
		for k := range channels {
			spectra.Set(k, 0, spectra.At(k, 0)-math.Pow(rng.Float64(), 3))
			spectra.Set(k, rank-1, 0.5+rng.Float64()/2)
		}
		for i := range samples {
			amounts.Set(i, rank-1, 6+6*rng.Float64())
			for j := range length {
				profiles.Set(1/math.Sqrt(length), i, j, rank-1)
			}
		}
	}
	truth := testkit.Must(model.NewPARAFAC2(nil, amounts, profiles, spectra))
	x := testkit.Must(truth.Dense())
	values := x.Values()
	deviation := p.noise * x.Norm() / math.Sqrt(float64(len(values)))
	for k := range values {
		values[k] += deviation * rng.NormFloat64()
		i, j := k/channels/length, k/channels%length
		if rng.Float64() < p.missing || p.unequal && j >= length-i {
			values[k] = math.NaN()
		}
	}
	return x, truth
}

// errorOf works out a model's relative error from its predictions.
func errorOf(m *model.Model, x *tensor.Dense) float64 {
	squares := 0.0
	for k, v := range testkit.Must(m.Dense()).Values() {
		if residual := v - x.Values()[k]; !math.IsNaN(residual) {
			squares += residual * residual
		}
	}
	return math.Sqrt(squares) / x.Norm()
}

func fit(t *testing.T, x tensor.Tensor, o parafac2.Options) *parafac2.Result {
	t.Helper()
	r, err := parafac2.Fit(t.Context(), x, rank, o)
	testkit.NoError(t, err)
	return r
}

func TestPlantedPeaksAreFound(t *testing.T) {
	nonneg := parafac2.Options{NonNegative: true}
	for name, c := range map[string]struct {
		plant
		parafac2.Options
	}{
		"exact":                  {plant: plant{apart: 4}},
		"noisy":                  {plant: plant{apart: 4, noise: 0.05}},
		"overlapping":            {plant: plant{apart: 2, noise: 0.01}},
		"separate":               {plant: plant{apart: 12, noise: 0.05}},
		"unequal":                {plant: plant{apart: 4, noise: 0.05, unequal: true}},
		"missing":                {plant: plant{apart: 4, noise: 0.02, missing: 0.2, unequal: true}},
		"random starts":          {plant{apart: 4, noise: 0.05}, parafac2.Options{Init: parafac2.Random}},
		"nonnegative channels":   {plant{apart: 4, noise: 0.05}, parafac2.Options{NonNegativeModes: []int{2}}},
		"nonnegative profiles":   {plant{apart: 4, noise: 0.05}, parafac2.Options{NonNegativeModes: []int{1}}},
		"nonnegative, missing":   {plant{apart: 4, noise: 0.05, missing: 0.2}, nonneg},
		"peaks that drift apart": {plant{apart: 4, jitter: 0.4, noise: 0.05}, nonneg},
	} {
		t.Run(name, func(t *testing.T) {
			x, truth := c.draw()
			before := slices.Clone(x.Values())
			r := fit(t, x, c.Options)
			if !floats.Same(x.Values(), before) {
				t.Error("the fit changed its data")
			}
			testkit.Near(t, "the error that is reported", r.Error, errorOf(r.Model, x), 1e-9)
			if r.Error > errorOf(truth, x)+1e-6 || r.Stop != model.Converged || r.Warnings != nil {
				t.Errorf("error %g, against the truth's %g: %s, %q", r.Error, errorOf(truth, x), r.Stop, r.Warnings)
			}
			if score := testkit.Must(model.Compare(truth, r.Model, model.CompareOptions{})).Score; score < 0.96 {
				t.Errorf("the factor match score is %g", score)
			}
			signs := []float64{
				mat.Min(r.Model.Factors[0]), floats.Min(r.Model.Profiles.Values()), mat.Min(r.Model.Factors[2]),
			}
			for mode, least := range signs {
				if least < -0.7 || least < 0 && (mode == 0 || c.ConstraintOf(mode) != 0) {
					t.Errorf("mode %d falls to %g", mode+1, least)
				}
			}
		})
	}
}

func TestProfilesHaveOneCrossProduct(t *testing.T) {
	x, _ := plant{apart: 4, jitter: 1, noise: 0.1, unequal: true}.draw()
	r := fit(t, x, parafac2.Options{NonNegativeModes: []int{0}})
	var first, cross mat.Dense
	first.Mul(r.Model.Profile(0).T(), r.Model.Profile(0))
	testkit.Near(t, "the squared norms", first.Trace(), rank, 1e-9)
	for i := range samples {
		cross.Mul(r.Model.Profile(i).T(), r.Model.Profile(i))
		if !mat.EqualApprox(&cross, &first, 1e-7) || r.Lengths[i] != length-i {
			t.Errorf("sample %d, of length %d, has the cross product %v", i, r.Lengths[i], mat.Formatted(&cross))
		}
	}
	if r.Missing != 0 {
		t.Errorf("%g cells past the samples' ends count as missing", r.Missing)
	}
}

func TestPeaksThatDriftApartAreRefittedAsNonNegative(t *testing.T) {
	for _, noise := range []float64{0.02, 0.2} {
		x, truth := plant{apart: 4, jitter: 0.7, noise: noise}.draw()
		r := fit(t, x, parafac2.Options{})
		if !testkit.Mentions(r.Warnings, "made nonnegative") {
			t.Errorf("with noise %g the warnings are %q", noise, r.Warnings)
		}
		for _, pair := range testkit.Must(model.Compare(truth, r.Model, model.CompareOptions{})).Pairs {
			planted, found := mat.Col(nil, pair.A, truth.Factors[0]), mat.Col(nil, pair.B, r.Model.Factors[0])
			testkit.Near(t, "the amounts' correlation", stat.Correlation(planted, found, nil), 1, 0.01)
		}
	}
}

func TestASignedSpectrumOnABaselineKeepsItsSigns(t *testing.T) {
	for _, missing := range []float64{0, 0.05} {
		x, truth := plant{apart: 4, jitter: 0.7, noise: 0.003, missing: missing, baseline: true}.draw()
		r := fit(t, x, parafac2.Options{Starts: 2, MaxIter: 200})
		if !testkit.Mentions(r.Warnings, "of either sign") {
			t.Errorf("the warnings are %q", r.Warnings)
		}
		testkit.Near(t, "the error that is reported", r.Error, errorOf(r.Model, x), 1e-9)
		for _, pair := range testkit.Must(model.Compare(truth, r.Model, model.CompareOptions{})).Pairs {
			testkit.Near(t, "a component's score", pair.Score, 1, 0.03)
		}
		projected := testkit.Must(parafac2.Project(t.Context(), r.Model, x, parafac2.Options{}))
		if !mat.EqualApprox(projected.Model.Factors[0], r.Model.Factors[0], 0.003) {
			t.Errorf("the projected amounts are\n%v", mat.Formatted(projected.Model.Factors[0]))
		}
	}
}

func TestAnInterruptedRefitIsMadeAgain(t *testing.T) {
	x, _ := plant{apart: 4, jitter: 0.7, noise: 0.003, baseline: true}.draw()
	steps := 0
	o := parafac2.Options{Starts: 2, MaxIter: 200, Progress: func(model.Progress) { steps++ }}
	want := fit(t, x, o)
	ctx, cancel := context.WithCancel(t.Context())
	o.Progress = func(model.Progress) {
		steps--
		if steps == 2 {
			cancel()
		}
	}
	stopped, err := parafac2.Fit(ctx, x, rank, o)
	if stopped == nil || err == nil || stopped.Stop != model.Interrupted {
		t.Fatalf("got %v and %v", stopped, err)
	}
	o.Progress, o.Resume = nil, stopped.Model
	match := testkit.Must(model.Compare(want.Model, fit(t, x, o).Model, model.CompareOptions{}))
	testkit.Near(t, "score", match.Score, 1, 1e-3)
}

func TestAFailedRefitIsNoInterruption(t *testing.T) {
	x, _ := plant{apart: 4, jitter: 0.7, noise: 0.003, baseline: true}.draw()
	steps := 0
	o := parafac2.Options{Starts: 2, MaxIter: 200, Progress: func(model.Progress) { steps++ }}
	fit(t, x, o)
	o.Progress = func(model.Progress) {
		steps--
		if steps == 2 {
			panic("a fault in the refit")
		}
	}
	r, err := parafac2.Fit(t.Context(), x, rank, o)
	if r != nil || err == nil || !strings.Contains(err.Error(), "a refit failed") {
		t.Errorf("got %v and %v", r, err)
	}
}

func TestTheRankIsJudgedOnTheRefit(t *testing.T) {
	x, _ := plant{apart: 3, jitter: 1, noise: 0.1}.draw()
	var o diagnose.Options
	o.Starts = 2
	evidence := testkit.Must(diagnose.PARAFAC2Ranks(t.Context(), x, []int{2, 3, 4}, o))
	if evidence.Suggested != rank {
		t.Errorf("the rank is %d: %s", evidence.Suggested, evidence.Reason)
	}
	testkit.Near(t, "fit", evidence.Candidates[1].Fit, fit(t, x, parafac2.Options{}).Fit, 1e-4)
}

func TestSignedPeaksThatDriftApartKeepTheirSigns(t *testing.T) {
	x, _ := plant{apart: 3, jitter: 1, noise: 0.05, signed: true}.draw()
	if r := fit(t, x, parafac2.Options{}); testkit.Mentions(r.Warnings, "made nonnegative") || r.Error > 0.2 {
		t.Errorf("the error is %g, with the warnings %q", r.Error, r.Warnings)
	}
}

func TestAmountsOfBothSignsAreFoundUnlessForbidden(t *testing.T) {
	x, _ := plant{apart: 3, signed: true}.draw()
	r := fit(t, x, parafac2.Options{})
	testkit.Near(t, "error", errorOf(r.Model, x), 0, 1e-5)
	if again := testkit.Must(parafac2.Project(t.Context(), r.Model, x, parafac2.Options{})); again.Error > 1e-4 {
		t.Errorf("the projection's error is %g", again.Error)
	}
	if m := fit(t, x, parafac2.Options{NonNegativeModes: []int{0}}).Model; mat.Min(m.Factors[0]) < 0 {
		t.Error("some amounts are negative")
	}
}

func TestEveryFormAndScaleOfTheDataGivesOneModel(t *testing.T) {
	x, _ := plant{apart: 4, noise: 0.05, missing: 0.05, unequal: true}.draw()
	want := fit(t, x, parafac2.Options{Threads: 2})
	if again := fit(t, x, parafac2.Options{Threads: 2}); !reflect.DeepEqual(again.Model, want.Model) {
		t.Error("the fit does not repeat")
	}
	forms := []tensor.Tensor{testkit.Must(tensor.ToObserved(x))}
	for _, scale := range []float64{1e-200, 1e200} {
		scaled := floats.ScaleTo(make([]float64, tensor.Len(x)), scale, x.Values())
		forms = append(forms, testkit.Must(tensor.WithValues(x, scaled)))
	}
	for _, form := range forms {
		got := fit(t, form, parafac2.Options{})
		match := testkit.Must(model.Compare(want.Model, got.Model, model.CompareOptions{IgnoreWeights: true}))
		testkit.Near(t, "score", match.Score, 1, 1e-6)
	}
}

func TestABlankSampleHasNoAmounts(t *testing.T) {
	x, _ := plant{apart: 4, noise: 0.02}.draw()
	clear(x.Values()[:length*channels])
	for _, o := range []parafac2.Options{{}, {NonNegative: true}} {
		r := fit(t, x, o)
		testkit.Near(t, "the blank's amounts", floats.Norm(r.Model.Factors[0].RawRowView(0), 2), 0, 1e-9)
		testkit.Near(t, "error", r.Error, errorOf(r.Model, x), 1e-9)
	}
}

func TestNewSamplesThatAreBlankScoreZero(t *testing.T) {
	x, _ := plant{apart: 4, noise: 0.02}.draw()
	blank := testkit.Must(tensor.NewDense([]int{20, channels}, nil))
	fitted := fit(t, x, parafac2.Options{}).Model
	m := testkit.Must(parafac2.Project(t.Context(), fitted, blank, parafac2.Options{})).Model
	testkit.NoError(t, m.Validate())
	testkit.Near(t, "scores", mat.Norm(m.Factors[0], 2), 0, 0)
}

func TestComponentsOfNonNegativeDataDoNotCancel(t *testing.T) {
	x := testkit.Must(tensorio.Read(testkit.Data(t, "dorrit/dorrit_trimmed.npy"), tensorio.Options{}))
	r := testkit.Must(parafac2.Fit(t.Context(), x, 4, parafac2.Options{MaxIter: 200, Starts: 2}))
	if least, _ := r.Model.Degeneracy(); least < 0 || !testkit.Mentions(r.Warnings, "made nonnegative") {
		t.Errorf("the least congruence is %g, with the warnings %q", least, r.Warnings)
	}
}

func TestNewSamplesOfAnotherLengthGetTheirAmounts(t *testing.T) {
	x, _ := plant{apart: 4, noise: 0.01}.draw()
	shorter := make([]int, length-10)
	for j := range shorter {
		shorter[j] = j + 2
	}
	fresh := testkit.Must(tensor.Select(testkit.Must(tensor.Select(x, 0, []int{3, 7})), 1, shorter))
	for _, o := range []parafac2.Options{
		{}, {NonNegative: true}, {Preprocess: model.Steps{Scale: []int{2}}},
	} {
		m := fit(t, x, o).Model
		r := testkit.Must(parafac2.Project(t.Context(), m, fresh, parafac2.Options{}))
		testkit.NoError(t, r.Model.Validate())
		for k, i := range []int{3, 7} {
			got, want := r.Model.Factors[0].RawRowView(k), m.Factors[0].RawRowView(i)
			if !floats.EqualApprox(got, want, 0.003) {
				t.Errorf("sample %d has the amounts %v, want %v", i, got, want)
			}
		}
		testkit.Near(t, "error", errorOf(r.Model, fresh), 0.01, 0.003)
	}
}

func TestKnownLoadingsAreKeptInTheirOrder(t *testing.T) {
	x, truth := plant{apart: 4, noise: 0.05}.draw()
	truth.Normalize(nil)
	m := fit(t, x, parafac2.Options{Start: truth, Fix: []int{2}}).Model
	if !mat.EqualApprox(m.Factors[2], truth.Factors[2], 1e-12) ||
		!mat.EqualApprox(m.Factors[0], truth.Factors[0], 0.02) {
		t.Errorf("the amounts are\n%v", mat.Formatted(m.Factors[0]))
	}
}

func TestAnInterruptedFitGoesOn(t *testing.T) {
	x, _ := plant{apart: 3, noise: 0.05}.draw()
	ctx, cancel := context.WithCancel(t.Context())
	stopped, err := parafac2.Fit(ctx, x, rank, parafac2.Options{Progress: func(model.Progress) { cancel() }})
	if stopped == nil || err == nil || stopped.Stop != model.Interrupted {
		t.Fatalf("got %v and %v", stopped, err)
	}
	resumed := fit(t, x, parafac2.Options{Resume: stopped.Model})
	testkit.Near(t, "error", resumed.Error, fit(t, x, parafac2.Options{}).Error, 1e-6)
}

func TestWhatCannotBeFittedIsRefused(t *testing.T) {
	x, _ := plant{apart: 4}.draw()
	refuses := func(x tensor.Tensor, rank int, o parafac2.Options, words string) {
		t.Helper()
		testkit.WantError(t, testkit.ErrorOf(parafac2.Fit(t.Context(), x, rank, o)), words)
	}
	refuses(testkit.Must(tensor.Reshape(x, samples, length*channels)), 2, parafac2.Options{}, "three modes")
	refuses(x, 0, parafac2.Options{}, "rank")
	refuses(x, channels+1, parafac2.Options{}, "at most the size of mode 3")
	refuses(x, 2, parafac2.Options{L2: 0.1}, "l2")
	refuses(x, 2, parafac2.Options{Weights: x}, "weights")
	for k := channels; k < length*channels; k++ {
		x.Values()[k] = math.NaN()
	}
	refuses(x, 2, parafac2.Options{}, `there is less for "1"`)
}
