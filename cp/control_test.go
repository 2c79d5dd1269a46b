package cp_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func TestAnInterruptedFitResumes(t *testing.T) {
	x := planted.Noisy(randomModel(1, 3, 9, 8, 7), 0.1, 0)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var saved *model.Model
	o := cp.Options{Method: cp.ALS, Starts: 1, Tol: cp.NoTol, MaxIter: 12}
	want := fit(t, x, 3, o)
	o.Checkpoint, o.CheckpointEvery = func(m *model.Model) error { saved = m; return nil }, 1
	o.Progress = func(p cp.Progress) {
		if p.Sweep == 5 {
			cancel()
		}
	}
	r, err := cp.Fit(ctx, x, 3, o)
	if !errors.Is(err, context.Canceled) || r.Stop != model.Interrupted || r.Sweeps != 5 || saved.Run.Sweeps != 4 {
		t.Fatalf("got %+v and %v", r, err)
	}
	for _, from := range []*model.Model{r.Model, saved} {
		rank, o, err := cp.Replay(from)
		if err != nil {
			t.Fatal(err)
		}
		o.Resume = from
		resumed := fit(t, x, rank, o)
		sameValues(t, resumed.Model, want.Model, 1e-11)
		testkit.Near(t, "sweeps", float64(resumed.Sweeps), 12, 0)
		if _, err := cp.Fit(t.Context(), planted.Noisy(randomModel(2, 3, 9, 8, 7), 0.1, 0), rank, o); err == nil {
			t.Error("it resumed on other data")
		}
	}
}

func TestReplayGivesTheSameBytes(t *testing.T) {
	x := planted.Noisy(randomModel(1, 3, 9, 8, 7), 0.1, 0.1)
	r := fit(
		t,
		x,
		2,
		cp.Options{
			Seed:        9,
			L2:          0.01,
			Constraints: map[int]cp.Constraint{1: cp.NonNegative | cp.Smooth},
			Order:       []int{2, 0, 1},
		},
	)
	rank, o, err := cp.Replay(r.Model)
	if err != nil || !planted.Identical(fit(t, x, rank, o).Model, r.Model) {
		t.Errorf("the replay with %+v differs (%v)", o, err)
	}
}

func TestATargetEndsTheFit(t *testing.T) {
	_, x := swamp()
	r := fit(t, x, 4, cp.Options{TargetError: 1e-3})
	if r.Stop != model.Converged || r.Error > 1e-3 || r.Error < 1e-5 {
		t.Errorf("stopped as %q at %g", r.Stop, r.Error)
	}
	testkit.Near(t, "objective", r.Objective/math.Pow(r.Error*x.Norm(), 2), 0.5, 1e-9)
}

func TestBadOptionsAreRefusedByName(t *testing.T) {
	for option, all := range map[string][]cp.Options{
		"method": {{Method: "best"}, {Method: cp.HALS}, {Method: cp.GaussNewton, L2: 1}},
		"init": {
			{Init: "zeros"}, {Start: randomModel(1, 3, 4, 3, 5)}, {Start: randomModel(1, 2, 4, 3, 6)},
			{Start: randomModel(1, 2, 4, 3)},
		},
		"fix":   {{Fix: []int{0}}, {Fix: []int{3}, Start: planted.Model()}},
		"order": {{Order: []int{0, 1}}, {Order: []int{0, 1, 1}}},
		"constraint": {
			{Constraint: cp.Unimodal | cp.Simplex},
			{Constraints: map[int]cp.Constraint{3: cp.NonNegative}},
		},
		"l2":     {{L2: -2}, {L2: math.NaN()}},
		"tol":    {{Tol: -2}},
		"starts": {{Starts: -1}},
		"weights": {
			{Weights: testkit.Must(tensor.NewDense([]int{4, 3}, nil))},
			{Weights: testkit.Must(tensor.NewDense([]int{4, 3, 5}, slices.Repeat([]float64{-1}, 60)))},
		},
		"zero-weight": {{ZeroWeight: 2}},
	} {
		for _, o := range all {
			var refusal *cp.OptionError
			if _, err := cp.Fit(t.Context(), planted.Tensor(), 2, o); !errors.As(err, &refusal) ||
				refusal.Option != option {
				t.Errorf("%+v gave %v, want a refusal of %s", o, err, option)
			}
		}
	}
}

func TestBadDataIsRefused(t *testing.T) {
	infinite := planted.Tensor()
	infinite.Set(math.Inf(1), 1, 0, 1)
	zeros := testkit.Must(tensor.NewSparse([]int{2, 3, 4}, tensor.Cells{Index: make([][]int32, 3)}))
	for words, x := range map[string]tensor.Tensor{
		"(2, 1, 2) is infinite": infinite,
		"all zeros":             zeros,
		"is missing":            testkit.Must(tensor.NewDense([]int{1, 1}, []float64{math.NaN()})),
		"available": testkit.Must(tensor.NewSparse(
			slices.Repeat([]int{tensor.MaxSize}, 2),
			tensor.Cells{Index: [][]int32{{0}, {0}}, Values: []float64{1}},
		)),
	} {
		if _, err := cp.Fit(t.Context(), x, 4096, cp.Options{}); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}
