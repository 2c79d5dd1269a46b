package diagnose

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func amino(t testing.TB) tensor.Tensor {
	return testkit.Must(tensorio.Read(testkit.Data(t, "amino/amino.npy"), tensorio.Options{}))
}

func upTo(n int) (ranks []int) {
	for r := range n {
		ranks = append(ranks, r+1)
	}
	return ranks
}

// The N-way Toolbox gives 99.8686, wherever the components' sizes are kept.
func TestCoreConsistencyOfAmino(t *testing.T) {
	x := amino(t)
	m := testkit.Must(cp.Fit(t.Context(), x, 3, cp.Options{Starts: 1})).Model
	for range 2 {
		if got := testkit.Must(CoreConsistency(t.Context(), x, m)); math.Abs(got-99.8686) > 1e-3 {
			t.Errorf("got %v", got)
		}
		m.Factors[0].Scale(1000, m.Factors[0])
		m.Factors[2].Scale(0.001, m.Factors[2])
	}
}

func TestCoreConsistencyFollowsScaling(t *testing.T) {
	x := testkit.Must(planted.Model().Dense())
	m := testkit.Must(cp.Fit(t.Context(), x, 2, cp.Options{Preprocess: model.Steps{Scale: []int{0}}})).Model
	if got := testkit.Must(CoreConsistency(t.Context(), x, m)); math.Abs(got-100) > 1e-6 {
		t.Errorf("got %v", got)
	}
}

// The core is solved for from the Kronecker product's rows of known cells.
func TestCoreConsistencyWithMissingCells(t *testing.T) {
	p := testkit.Must(
		synth.Create(synth.Options{Shape: []int{5, 4, 6, 3}, Ranks: []int{2}, Noise: 0.5, Missing: 0.4, Seed: 3}),
	)
	m := p.Truth.Clone()
	var factors []mat.Matrix
	for _, f := range m.Factors {
		f.Apply(func(_, r int, v float64) float64 { return v * math.Pow(m.Weights[r], 0.25) }, f)
		factors = append(factors, f)
	}
	design, values := testkit.Must(tensor.Kronecker(factors...)), slices.Clone(p.Data.Values())
	for k, v := range values {
		if math.IsNaN(v) {
			values[k] = 0
			clear(design.RawRowView(k))
		}
	}
	var core mat.VecDense
	if err := core.SolveVec(design, mat.NewVecDense(len(values), values)); err != nil {
		t.Fatal(err)
	}
	size := mat.Dot(&core, &core)
	want := 100 * (1 - (size-2*(core.AtVec(0)+core.AtVec(15))+2)/size)
	for _, x := range []tensor.Tensor{
		p.Data,
		testkit.Must(tensor.ToSparse(p.Data)),
		testkit.Must(tensor.ToObserved(p.Data)),
	} {
		if got := testkit.Must(CoreConsistency(t.Context(), x, p.Truth)); math.Abs(got-want) > 1e-6 {
			t.Errorf("%T: got %v, want %v", x, got, want)
		}
	}
}

func TestDeadComponentScoresZero(t *testing.T) {
	whole, dead := planted.Model(), planted.Model()
	for _, f := range dead.Factors {
		f.SetCol(1, make([]float64, f.RawMatrix().Rows))
	}
	if match := testkit.Must(model.Compare(whole, dead, model.CompareOptions{})); match.Pairs[1].Score != 0 ||
		math.Abs(match.Score-0.5) > 1e-12 {
		t.Errorf("got %+v", match)
	}
	dead.Normalize(nil)
	if got := congruence(whole, testkit.Must(align(dead, whole, 0)), 1, 0); got != 0 {
		t.Errorf("congruence is %v", got)
	}
	if got := testkit.Must(CoreConsistency(t.Context(), testkit.Must(whole.Dense()), dead)); !(got < 90) {
		t.Errorf("core consistency is %v", got)
	}
}

func TestAminoHasThreeComponents(t *testing.T) {
	x := amino(t)
	for k, ranks := range [][]int{nil, upTo(4), {2, 3, 5}} {
		e := testkit.Must(Ranks(t.Context(), x, ranks, Options{Options: cp.Options{Seed: uint64(k + 1)}}))
		c := e.Candidates[slices.IndexFunc(e.Candidates, func(c Candidate) bool { return c.Rank == 3 })]
		if e.Suggested != 3 || math.Abs(c.CoreConsistency-99.87) > 0.005 || math.Abs(c.Fit-0.9749515) > 1e-6 {
			t.Errorf("ranks %v: suggested %d, with %+v", ranks, e.Suggested, c)
		}
	}
}

// The weights lie within a factor of three, so that no component drowns in the noise.
func TestPlantedRanksAreFound(t *testing.T) {
	var right atomic.Int32
	var wait sync.WaitGroup
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 7))
		rank := 2 + int(seed%7)
		truth := testkit.Must(
			synth.Create(
				synth.Options{
					Shape: []int{7 + random.IntN(14), 10 + random.IntN(10), 10 + random.IntN(8)},
					Ranks: []int{rank},
					Seed:  seed + 1,
				},
			),
		).Truth
		for r := range truth.Weights {
			truth.Weights[r] = 1 + 2*random.Float64()
		}
		p := testkit.Must(
			synth.Create(
				synth.Options{
					Truth:   truth,
					Noise:   0.01 + 0.29*random.Float64(),
					Missing: float64(seed%2) * 0.4 * random.Float64(),
					Seed:    seed + 1,
				},
			),
		)
		wait.Go(func() {
			if e := testkit.Must(
				Ranks(t.Context(), p.Data, upTo(rank+2), Options{Options: cp.Options{Starts: 3, Threads: 1}}),
			); e.Suggested == rank {
				right.Add(1)
			}
		})
	}
	wait.Wait()
	t.Logf("%d of 50 are right", right.Load())
	if right.Load() < 45 {
		t.Fail()
	}
}

func TestEveryKindOfProblem(t *testing.T) {
	cube, positive := []int{20, 15, 10}, Options{Options: cp.Options{Constraint: cp.NonNegative}}
	for name, c := range map[string]struct {
		problem synth.Options
		options Options
		omitted string
	}{
		"exact":    {problem: synth.Options{Shape: cube, Noise: synth.NoNoise}},
		"observed": {problem: synth.Options{Shape: cube, Missing: 0.7, Observed: true}},
		"scaled": {
			synth.Options{Shape: cube},
			Options{Options: cp.Options{Preprocess: model.Steps{Center: []int{0}, Scale: []int{1}}}},
			"",
		},
		"counts": {
			synth.Options{Shape: cube, Events: 20000},
			Options{Options: cp.Options{Loss: cp.Poisson, Starts: 2}},
			"least squares",
		},
		"matrix": {problem: synth.Options{Shape: []int{40, 30}}, omitted: "rotated"},
		"nmf":    {synth.Options{Shape: []int{40, 30}, Factors: synth.Uniform, Noise: 0.03}, positive, "three modes"},
	} {
		c.problem.Ranks, c.problem.Weights, c.problem.Seed = []int{3}, synth.Ones, 5
		e := testkit.Must(Ranks(t.Context(), testkit.Must(synth.Create(c.problem)).Data, upTo(5), c.options))
		if e.Suggested != 3 || !strings.Contains(strings.Join(e.Omitted, ""), c.omitted) ||
			math.IsNaN(e.Candidates[2].Cophenetic) == (name == "nmf") {
			t.Errorf("%s: %s %v\n%v", name, e.Reason, e.Omitted, e.Table())
		}
	}
}

func TestSearchGoesOnWhileItPays(t *testing.T) {
	p := testkit.Must(synth.Create(synth.Options{Shape: []int{20, 20, 20}, Ranks: []int{11}, Weights: synth.Ones}))
	if e := testkit.Must(Ranks(t.Context(), p.Data, nil, Options{Options: cp.Options{Starts: 3}})); e.Suggested != 11 {
		t.Errorf("%s\n%v", e.Reason, e.Table())
	}
}

func TestSplitHalfAcceptsOnlyTheTrueRank(t *testing.T) {
	p := testkit.Must(synth.Create(synth.Options{Shape: []int{12, 30, 14}, Ranks: []int{3}, Weights: synth.Ones}))
	for rank, want := range map[int]bool{3: true, 4: false} {
		m := testkit.Must(cp.Fit(t.Context(), p.Data, rank, cp.Options{MaxIter: 50})).Model
		if v := testkit.Must(SplitHalf(t.Context(), p.Data, m, 1, cp.Options{})); v.Valid != want ||
			len(v.Splits) != 3 {
			t.Errorf("rank %d: least congruence %v", rank, v.Least)
		}
	}
	_, err := SplitHalf(t.Context(), testkit.Must(planted.Model().Dense()), planted.Model(), 0, cp.Options{})
	if !errors.Is(err, ErrNotApplicable) {
		t.Errorf("four samples gave %v", err)
	}
}

func TestMirrorCellsAreHiddenTogether(t *testing.T) {
	x, _, _ := tensor.Symmetrize(testkit.Must(synth.Example("contacts")).Data, []int{0, 1})
	h := testkit.Must(newHoldOut(x, cp.Options{Symmetric: []int{0, 1}}))
	for at := range h.cells.All() {
		if !math.IsNaN(h.train.At(at...)) || !math.IsNaN(h.train.At(at[1], at[0], at[2])) {
			t.Fatalf("%v or its mirror is not hidden", at)
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	o := Options{Options: cp.Options{Progress: func(cp.Progress) { cancel() }}}
	if _, err := Ranks(ctx, testkit.Must(planted.Model().Dense()), nil, o); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkAmino(b *testing.B) {
	x := amino(b)
	for b.Loop() {
		testkit.Must(Ranks(b.Context(), x, upTo(8), Options{}))
	}
}

func TestRanksOfALongModeGoOneByOne(t *testing.T) {
	cells := tensor.Cells{Index: make([][]int32, 3)}
	for k := range 2 * 5 * 4 * 3 { // two blocks
		block, at := k/60, k%60
		cells.Append([]int{100_000*block + at/12, 4*block + at/3%4, 3*block + at%3}, float64(1+block))
	}
	x := testkit.Must(tensor.NewSparse([]int{300_000, 8, 6}, cells))
	e := testkit.Must(Ranks(t.Context(), x, []int{2, 1}, Options{}))
	if len(e.Candidates) != 2 || e.Candidates[0].Rank != 1 || e.Suggested != 2 {
		t.Errorf("suggested %d of %d candidates: %s", e.Suggested, len(e.Candidates), e.Reason)
	}
}
