package cp_test

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func newTrial(seed uint64) *trial { return &trial{Rand: rand.New(rand.NewPCG(seed, 0))} }

// withoutBestFit returns noisy data that is a limit of models of rank 2, but has rank 3.
func withoutBestFit(seed uint64) *tensor.Dense {
	t := newTrial(seed)
	var factors []*mat.Dense
	for mode, size := range []int{12, 15, 10} {
		factor := mat.NewDense(size, 3, nil)
		for i := range size {
			floats.AddConst(t.signed(), factor.RawRowView(i))
			factor.Set(i, mode, t.signed())
		}
		factors = append(factors, factor)
	}
	return planted.Noisy(testkit.Must(model.NewCP(nil, factors...)), 0.5, 0)
}

// withMissedVisits returns noisy data of a high rank, most of whose fibres are missing.
func withMissedVisits(seed uint64) *tensor.Dense {
	const subjects, features, visits = 80, 20, 4
	t := newTrial(seed)
	for t.truth == nil || t.truth.Rank() < 6 {
		t.plant([]int{subjects, features, visits}, 1, t.signed)
	}
	x := planted.Noisy(t.truth, 1, 0)
	for subject := range subjects {
		for visit := range visits {
			if visit == subject%visits || t.Float64() > 0.6 {
				continue
			}
			for feature := range features {
				x.Values()[(subject*features+feature)*visits+visit] = math.NaN()
			}
		}
	}
	return x
}

// withLostComponent returns a problem whose first start loses a component.
func withLostComponent(t *testing.T) (tensor.Tensor, int) {
	t.Helper()
	for seed := range uint64(20) {
		problem := newTrial(seed)
		weak(false, 0.1, nil)(problem)
		r := fit(t, problem.x, problem.truth.Rank(), cp.Options{Init: cp.Random, Starts: 1, MaxIter: 100})
		if r.Stop == model.Converged && r.Error > 2*planted.Error(problem.x, problem.truth) {
			return problem.x, problem.truth.Rank()
		}
	}
	t.Fatal("no start lost a component")
	return nil, 0
}

func leastCongruence(m *model.Model) float64 {
	least, _ := m.Degeneracy()
	return least
}

func largest(values []float64) float64 {
	return floats.Norm(slices.DeleteFunc(slices.Clone(values), math.IsNaN), math.Inf(1))
}

func TestCancellingComponentsAreCuredAtLittleCost(t *testing.T) {
	cured := 0
	for seed := range uint64(4) {
		x := withoutBestFit(seed)
		plain, r := fit(t, x, 2, cp.Options{L2: option.Zero}), fit(t, x, 2, cp.Options{})
		if leastCongruence(r.Model) <= model.Degenerate || r.Error > 1.01*plain.Error || plain.AddedL2() != 0 {
			t.Errorf("seed %d: congruence %g at error %g, from %g",
				seed, leastCongruence(r.Model), r.Error, plain.Error)
		}
		if r.AddedL2() == 0 {
			continue
		}
		cured++
		cure := r.Repairs[slices.Index(flaws(r.Run), model.Cancelling)]
		testkit.Near(t, "error before", cure.ErrorBefore, plain.Error, 1e-12)
		testkit.Near(t, "congruence before", cure.CongruenceBefore, leastCongruence(plain.Model), 1e-9)
		testkit.Near(t, "error", r.Error, planted.Error(x, r.Model), 1e-12)
		// The recorded penalty is the option's: under it, the model is a minimum.
		sameValues(t, fit(t, x, 2, cp.Options{L2: r.AddedL2(), Start: r.Model}).Model, r.Model, 5e-3)
	}
	if cured == 0 {
		t.Error("no problem needed the cure")
	}
}

func TestTheCureServesOtherLosses(t *testing.T) {
	x, o := withoutBestFit(0), cp.Options{Loss: cp.Huber(5), Starts: 1}
	r := fit(t, x, 2, o)
	o.L2 = option.Zero
	before, after := leastCongruence(fit(t, x, 2, o).Model), leastCongruence(r.Model)
	if before > model.Degenerate || after <= model.Degenerate {
		t.Errorf("the congruence went from %g to %g", before, after)
	}
}

func TestNoModelRunsAwayIntoMissingCells(t *testing.T) {
	ranAway := 0
	for seed := range uint64(4) {
		x := withMissedVisits(seed)
		growth := func(o cp.Options) float64 {
			return largest(testkit.Must(fit(t, x, 3, o).Model.Dense()).Values()) / largest(x.Values())
		}
		if got := growth(cp.Options{}); got > 3 {
			t.Errorf("seed %d: the model reaches %g times the data's largest value", seed, got)
		}
		if growth(cp.Options{L2: option.Zero}) > 3 {
			ranAway++
		}
	}
	if ranAway == 0 {
		t.Error("no problem needed the cure")
	}
}

func TestAPlainFitThatRunsAwaySaysSo(t *testing.T) {
	const warning = "has grown where cells are missing"
	x := testkit.Must(tensorio.Read(testkit.Shared(t, "faults/answers/missed_visits.npy"), tensorio.Options{}))
	if r := fit(t, x, 3, cp.Options{L2: option.Zero}); !testkit.Mentions(r.Warnings, warning) {
		t.Errorf("weights %v, warnings %q", r.Model.Weights, r.Warnings)
	}
	if r := fit(t, x, 3, cp.Options{}); len(r.Warnings) > 0 {
		t.Errorf("the cured model has the warnings %q", r.Warnings)
	}
}

func TestComponentsThatTheDataHoldsMayCancel(t *testing.T) {
	truth := randomModel(3, 2, 12, 10, 8)
	for _, factor := range truth.Factors {
		for i := range factor.RawMatrix().Rows {
			factor.Set(i, 1, -factor.At(i, 0)-0.6*(factor.At(i, 1)-0.5))
		}
	}
	if c := leastCongruence(truth); c > model.Degenerate || c < -0.97 {
		t.Fatalf("the planted congruence is %g", c)
	}
	for _, noise := range []float64{0, 0.01} {
		r := fit(t, planted.Noisy(truth, noise, 0), 2, cp.Options{})
		testkit.Near(t, "added penalty", r.AddedL2(), 0, 0)
		testkit.Near(t, "congruence", leastCongruence(r.Model), leastCongruence(truth), 0.02)
	}
}

func TestAMatrixNeedsNoPenalty(t *testing.T) {
	for seed := range uint64(10) {
		x := planted.Noisy(randomModel(seed, 4, 20, 15), 0.1, 0.1*float64(seed%2))
		r := fit(t, x, 4, cp.Options{Seed: seed + 1})
		if leastCongruence(r.Model) <= -0.5 || r.AddedL2() != 0 {
			t.Errorf("seed %d: congruence %g after %v", seed, leastCongruence(r.Model), r.Repairs)
		}
	}
}

func TestNamedChoicesAreObeyed(t *testing.T) {
	x := withoutBestFit(0)
	for _, o := range []cp.Options{
		{Method: cp.ALS}, {Init: cp.Random}, {Init: cp.SVD}, {Tol: cp.NoTol}, {L2: 1e-9}, {L1: 1e-9},
		{Start: randomModel(1, 2, x.Shape()...)}, {TargetError: 0.9}, {MaxIter: 5},
	} {
		o.Starts = 1
		if r := fit(t, x, 2, o); r.AddedL2() != 0 {
			t.Errorf("%+v: %v", o, r.Repairs)
		}
	}
}

func TestAMendedFitReplaysResumesAndIsShared(t *testing.T) {
	lost, lostRank := withLostComponent(t)
	for flaw, problem := range map[model.Flaw]struct {
		x    tensor.Tensor
		rank int
	}{
		model.LostComponent: {lost, lostRank},
		model.Cancelling:    {withoutBestFit(0), 2},
		model.Runaway:       {withMissedVisits(1), 3},
	} {
		t.Run(string(flaw), func(t *testing.T) {
			x, rank, o := problem.x, problem.rank, cp.Options{Starts: 1, Threads: 1}
			whole := fit(t, x, rank, o)
			if !slices.Contains(flaws(whole.Run), flaw) {
				t.Fatalf("the repairs are %v", whole.Repairs)
			}
			_, replayed, err := cp.Replay(whole.Model)
			testkit.NoError(t, err)
			again := fit(t, x, rank, replayed)
			if !planted.Identical(again.Model, whole.Model) || !reflect.DeepEqual(again.Repairs, whole.Repairs) {
				t.Error("the replay differs")
			}
			shared := testkit.Must(fitShared(t, 3, x, rank, o))
			testkit.Near(t, "error on three processes", shared.Error/whole.Error, 1, 1e-3)

			// The first checkpoint that follows the start's last sweep is the mending's own.
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			o.CheckpointEvery = 1
			sweeps := fit(t, x, rank, cp.Options{Starts: 1, Threads: 1, L2: option.Zero}).Sweeps
			o.Checkpoint = func(m *model.Model) error {
				if m.Run.Sweeps >= sweeps || m.Run.Repairs != nil {
					cancel()
				}
				return nil
			}
			partial, err := cp.Fit(ctx, x, rank, o)
			if err == nil || partial.Stop != model.Interrupted {
				t.Fatalf("the fit ended as %s, with the error %v", partial.Stop, err)
			}
			resumed := fit(t, x, rank, cp.Options{Resume: partial.Model, Threads: 1})
			testkit.Near(t, "resumed error", resumed.Error/whole.Error, 1, 2e-3)
			testkit.Near(t, "resumed congruence", leastCongruence(resumed.Model), leastCongruence(whole.Model), 0.1)
		})
	}
}

func TestStartsThatHadAllEndedAreMendedOnResuming(t *testing.T) {
	x, o := withoutBestFit(0), cp.Options{Starts: 3, Threads: 1}
	whole := fit(t, x, 2, o)
	var last *model.Model
	o.CheckpointEvery = 1
	o.Checkpoint = func(m *model.Model) error {
		last = m
		return nil
	}
	fit(t, x, 2, o)
	resumed := fit(t, x, 2, cp.Options{Resume: last, Threads: 1})
	testkit.Near(t, "penalty", resumed.AddedL2(), whole.AddedL2(), 0)
	testkit.Near(t, "error", resumed.Error, whole.Error, 1e-4)
}

func TestASimplexFitArrives(t *testing.T) {
	for seed := range uint64(3) {
		x := planted.Noisy(randomModel(seed, 3, 20, 15, 10), 0.05, 0.1*float64(seed%2))
		o := cp.Options{Constraint: cp.NonNegative, Constraints: map[int]cp.Constraint{0: cp.Simplex}}
		r := fit(t, x, 3, o)
		if r.Stop != model.Converged || !testkit.Mentions(r.Warnings, "not mixtures") {
			t.Errorf("the fit ended as %s, with the warnings %q", r.Stop, r.Warnings)
		}
		o.Start, o.Method, o.Tol, o.MaxIter = r.Model, cp.HALS, cp.NoTol, 500
		testkit.Near(t, "error beside that of many more sweeps", r.Error/fit(t, x, 3, o).Error, 1, 1e-5)
	}
}

func TestDefaultsOnDataThatMisledThem(t *testing.T) {
	for _, c := range []struct {
		path              string
		rank              int
		steps             model.Steps
		mostError, weight float64
	}{
		{"faults/answers/weak10-one-nan.npy", 3, model.Steps{}, 0.0099, math.Inf(1)},
		{"faults/answers/missed_visits.npy", 3, model.Steps{}, 0.805, 300},
		{"data/shao-microbiome/shao_clr.npy", 3, model.Steps{Center: []int{0}, Scale: []int{1}}, 0.923, 300},
		{"data/college-grades/grades.csv", 4, model.Steps{}, 0.0979, 300},
		{"data/hangzhou-metro/tensor.npy", 6, model.Steps{}, 0.1507, 2e5},
		{"data/los-loop-speed/tensor.npy", 5, model.Steps{}, 0.1125, 6e4},
		{"data/enron-email/emails.tns.gz", 10, model.Steps{}, 0.555, 2e3},
	} {
		t.Run(c.path, func(t *testing.T) {
			x := testkit.Must(tensorio.Load(testkit.Shared(t, c.path), tensorio.Options{})).Tensor
			r := fit(t, x, c.rank, cp.Options{Preprocess: c.steps})
			if r.Error > c.mostError || r.Model.Weights[0] > c.weight || leastCongruence(r.Model) <= model.Degenerate {
				t.Errorf("error %g, weights %v, congruence %g", r.Error, r.Model.Weights, leastCongruence(r.Model))
			}
		})
	}
}
