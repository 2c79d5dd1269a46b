package diagnose

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func TestAWeakComponentCounts(t *testing.T) {
	x := testkit.Must(tensorio.Read("testdata/weak10-dense.npy", tensorio.Options{}))
	for _, init := range []cp.Init{"", cp.SVD} {
		e := testkit.Must(Ranks(t.Context(), x, upTo(5), Options{Options: cp.Options{Init: init}}))
		if e.Suggested != 3 || e.Candidates[2].Fit < 0.99 {
			t.Errorf("%s\n%v", e.Reason, e.Table())
		}
	}
}

// unequal returns data whose components' weights span a hundredfold, with noise a tenth of the weakest.
func unequal(rank int, missing float64, seed uint64) tensor.Tensor {
	truth := testkit.Must(synth.Create(synth.Options{Shape: []int{16, 14, 12}, Ranks: []int{rank}, Seed: seed})).Truth
	for r := range truth.Weights {
		truth.Weights[r] = math.Pow(100, -float64(r)/float64(rank-1))
	}
	return testkit.Must(synth.Create(synth.Options{Truth: truth, Noise: 1e-3, Missing: missing, Seed: seed})).Data
}

func TestRanksOfUnequalComponentsAreFound(t *testing.T) {
	for seed := range uint64(6) {
		rank := 3 + int(seed%3)
		x := unequal(rank, 0.2*float64(seed%2), seed+1)
		if e := testkit.Must(Ranks(t.Context(), x, upTo(rank+2), Options{})); e.Suggested != rank {
			t.Errorf("seed %d, rank %d: %s\n%v", seed, rank, e.Reason, e.Table())
		}
	}
}

func TestARankThatSkipsAComponentIsRefitted(t *testing.T) {
	x := unequal(3, 0, 1)
	s := &study{surveyor: newSurveyor(x, cp.Options{}), x: x}
	testkit.NoError(t, s.add(t.Context(), upTo(4)))
	right := s.Candidates[2].Fit
	s.Candidates[2].Fit = s.Candidates[1].Fit // as if the fit had lost its third component
	s.Candidates[2].refitted = false
	testkit.NoError(t, s.refitContradictions(t.Context()))
	testkit.Near(t, "fit", s.Candidates[2].Fit, right, 1e-6)
}

func TestCoreConsistencyAloneDoesNotVeto(t *testing.T) {
	losses := func(mean float64) []float64 { return []float64{mean, 1.1 * mean, 0.9 * mean, mean} }
	s := &study{x: testkit.Must(tensor.NewDense([]int{30, 30, 30}, nil))}
	s.Candidates = []Candidate{
		{Rank: 1, Fit: 0.5, CoreConsistency: 100, Similarity: 1, SplitHalf: 1, losses: losses(8)},
		{Rank: 2, Fit: 0.7, CoreConsistency: 95, Similarity: 1, SplitHalf: 1, losses: losses(4)},
		{Rank: 3, Fit: 0.8, CoreConsistency: 20, Similarity: 1, SplitHalf: 0.99, losses: losses(2)},
		{Rank: 4, Fit: 0.85, CoreConsistency: 10, Similarity: 1, SplitHalf: 0.5, losses: losses(1)},
	}
	s.suggest()
	if s.Suggested != 3 || !testkit.Mentions(s.Conflicts, "core consistency is only 20") {
		t.Errorf("%s %q", s.Reason, s.Conflicts)
	}
}

// spoiled returns three nonnegative components on axes with coordinates, and noise whose
// deviation, as a share of the data's RMS, depends on the cell.
func spoiled(deviation func(index []int) float64) tensor.Tensor {
	o := synth.Options{Shape: []int{16, 24, 20}, Ranks: []int{3}, Factors: synth.Uniform, Noise: synth.NoNoise}
	x := testkit.Must(tensor.ToDense(testkit.Must(synth.Create(o)).Data))
	random, rms := rand.New(rand.NewPCG(1, 2)), x.Norm()/math.Sqrt(tensor.Size(x.Shape()))
	for index, v := range x.All() {
		x.Set(v+rms*deviation(index)*random.NormFloat64(), index...)
	}
	for nm := range x.Shape()[1] {
		x.Axes()[1].Coords = append(x.Axes()[1].Coords, float64(300+nm))
	}
	return x
}

func TestOutliersAreNamedAndLookedPast(t *testing.T) {
	for _, want := range []Outliers{{0, []int{5}, Misfit}, {1, []int{0, 1}, NoisyEdge}} {
		x := spoiled(func(index []int) float64 {
			if slices.Contains(want.Indices, index[want.Mode]) {
				return 3
			}
			return 0.01
		})
		e := testkit.Must(Ranks(t.Context(), x, upTo(5), Options{}))
		named := slices.ContainsFunc(e.Outliers, func(o Outliers) bool {
			return o.Mode == want.Mode && o.Kind == want.Kind && slices.Equal(o.Indices, want.Indices)
		})
		if e.Suggested != 3 || !named || !testkit.Mentions(e.Conflicts, "`exclude`") {
			t.Errorf("rank %d: %s %v\n%v", e.Suggested, e.Reason, e.Outliers, e.Table())
		}
		if page := fmt.Sprint(e.Section().Blocks); !strings.Contains(page, "--exclude") {
			t.Error("the report does not spell the option as a flag")
		}
	}
}

func TestASecondComponentIsNoScrapBesideALevel(t *testing.T) {
	o := synth.Options{Shape: []int{7, 15, 12}, Ranks: []int{2}, Weights: synth.Ones, Noise: 0.05}
	x := testkit.Must(synth.Create(o)).Data
	level := 300 * x.Norm() / math.Sqrt(tensor.Size(x.Shape()))
	for k := range x.Values() {
		x.Values()[k] += level
	}
	if e := testkit.Must(Ranks(t.Context(), x, upTo(5), Options{})); e.Suggested != 3 {
		t.Errorf("%s\n%v", e.Reason, e.Table())
	}
}

func TestOneComponentIsNotValidatedByItsHalves(t *testing.T) {
	x := spoiled(func([]int) float64 { return 0.01 })
	m := testkit.Must(cp.Fit(t.Context(), x, 1, cp.Options{})).Model
	if v := testkit.Must(SplitHalf(t.Context(), x, m, 0, cp.Options{})); v.Valid || !v.Trivial {
		t.Errorf("%+v", v)
	}
}

func TestBreadHasTwoComponents(t *testing.T) {
	x := testkit.Must(tensorio.Read(testkit.Data(t, "bread/brod.mat"), tensorio.Options{Var: "X"}))
	if e := testkit.Must(Ranks(t.Context(), x, nil, Options{})); e.Suggested != 2 {
		t.Errorf("%s\n%v", e.Reason, strings.Join(e.Conflicts, "\n"))
	}
}
