package tucker_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tucker"
)

func TestRefusals(t *testing.T) {
	two, holed := []int{2}, planted.Tensor()
	holed.Set(math.NaN(), 0, 0, 0)
	large := testkit.Must(synth.RandomSparse([]int{200, 200, 200}, 50, 1))
	refused(t, "rank", planted.Tensor(), nil, tucker.Options{})
	refused(t, "rank", planted.Tensor(), []int{2, 2}, tucker.Options{})
	refused(t, "rank", planted.Tensor(), []int{2, 0, 2}, tucker.Options{})
	refused(t, "error", planted.Tensor(), two, tucker.Options{Error: 0.1})
	refused(t, "error", planted.Tensor(), nil, tucker.Options{Error: math.NaN()})
	refused(t, "error", holed, nil, tucker.Options{Error: 0.1})
	refused(t, "error", large, nil, tucker.Options{Error: 1e-9})
	refused(t, "method", holed, two, tucker.Options{Method: tucker.HOOI})
	refused(t, "method", large, two, tucker.Options{Method: tucker.STHOSVD})
	refused(t, "method", large, two, tucker.Options{Method: tucker.SGD})
	refused(t, "method", holed, two, tucker.Options{Method: "newton"})
	refused(t, "max-iter", planted.Tensor(), two, tucker.Options{Method: tucker.HOSVD, MaxIter: 3})
	refused(t, "init", planted.Tensor(), nil, tucker.Options{Method: tucker.HOOI, Error: 0.1, Init: tucker.Random})
	refused(
		t, "init", planted.Tensor(), two, tucker.Options{Start: randomModel([]int{4, 3, 5}, []int{1, 1, 1}, normal(1))},
	)
	refused(t, "fix", planted.Tensor(), two, tucker.Options{Fix: []int{0}})
	twins := &model.Model{Factors: []*mat.Dense{nil, mat.NewDense(3, 2, []float64{1, 1, 2, 2, 3, 3}), nil}}
	refused(t, "fix", planted.Tensor(), two, tucker.Options{Fix: []int{1}, Start: twins})
	refused(t, "step", planted.Tensor(), two, tucker.Options{Step: 1})
	refused(t, "l2", planted.Tensor(), two, tucker.Options{L2: -2})
	refused(t, "nonneg", planted.Tensor(), two, tucker.Options{NonNegativeModes: []int{3}})
	refused(
		t,
		"side",
		planted.Tensor(),
		two,
		tucker.Options{Sides: []tensor.Side{{Modes: []int{0}, Data: testkit.Must(tensor.NewDense([]int{3, 2}, nil))}}},
	)
}

func TestRepeatsReplaysAndIgnoresTheUnit(t *testing.T) {
	truth := randomModel([]int{14, 12, 10}, []int{3, 2, 3}, normal(10))
	for _, missing := range []float64{0, 0.3, 0.7} {
		x := planted.Noisy(truth, 0.2, missing)
		before := slices.Clone(x.Values())
		r := fit(t, x, truth.Ranks(), tucker.Options{Seed: 4, Threads: 3, Starts: 1})
		ranks, o, err := tucker.Replay(r.Model)
		if err != nil || !planted.Identical(fit(t, x, ranks, o).Model, r.Model) || !floats.Same(before, x.Values()) {
			t.Errorf("the replay differs, or the data changed: %v", err)
		}
		for _, unit := range []float64{1e-200, 1e200} {
			floats.ScaleTo(x.Values(), unit, before)
			testkit.Near(t, "error in another unit", fit(t, x, ranks, o).Error, r.Error, 1e-7)
		}
	}
}

func TestResumesAfterCancellation(t *testing.T) {
	truth := randomModel([]int{14, 12, 10}, []int{3, 3, 3}, normal(11))
	for _, missing := range []float64{0, 0.4} {
		x := planted.Noisy(truth, 0.5, missing)
		ctx, cancel := context.WithCancel(t.Context())
		o := tucker.Options{Starts: 1, Progress: func(tucker.Progress) { cancel() }}
		r, err := tucker.Fit(ctx, x, []int{3}, o)
		if !errors.Is(err, context.Canceled) || r.Stop != model.Interrupted || r.Sweeps != 1 {
			t.Fatalf("got %v", err)
		}
		resumed := fit(t, x, []int{3}, tucker.Options{Resume: r.Model})
		testkit.Near(t, "error", resumed.Error, fit(t, x, []int{3}, tucker.Options{}).Error, 1e-4)
		refused(t, "resume", planted.Noisy(truth, 0.4, missing), []int{3}, tucker.Options{Resume: r.Model})
	}
}

func TestPreprocessingIsUndone(t *testing.T) {
	r := fit(
		t,
		planted.Tensor(),
		nil,
		tucker.Options{Error: 1e-10, Preprocess: model.Steps{Center: []int{0}, Scale: []int{1}}},
	)
	testkit.Near(t, "distance", planted.Error(planted.Tensor(), r.Model), 0, 1e-10)
}

func TestProjectFindsTheScores(t *testing.T) {
	truth := randomModel([]int{20, 12, 10}, []int{3, 2, 4}, func() func() float64 {
		draw := normal(12)
		return func() float64 { return math.Abs(draw()) }
	}())
	for _, o := range []tucker.Options{{}, {NonNegative: true, Starts: 1, MaxIter: 50}} {
		m := fit(t, planted.Noisy(truth, 0.1, 0), truth.Ranks(), o).Model
		fresh := m.Clone()
		fresh.Factors[0] = product(mat.NewDense(2, 3, []float64{1, 2, 0, 0, 0.5, 3}), m.Factors[0].Slice(0, 3, 0, 3))
		for _, x := range []tensor.Tensor{
			planted.Noisy(fresh, 0, 0),
			planted.Noisy(fresh, 0, 0.6),
			testkit.Must(tensor.ToSparse(planted.Noisy(fresh, 0, 0))),
		} {
			r := testkit.Must(tucker.Project(t.Context(), m, x, 0, tucker.Options{}))
			if !mat.EqualApprox(r.Model.Factors[0], fresh.Factors[0], 1e-7) ||
				!mat.Equal(r.Model.Factors[1], m.Factors[1]) {
				t.Errorf("%T: scores\n%v\nwant\n%v",
					x, mat.Formatted(r.Model.Factors[0]), mat.Formatted(fresh.Factors[0]))
			}
			testkit.Near(t, "error", r.Error, 0, 1e-7)
		}
		one := testkit.Must(
			tucker.Project(
				t.Context(), m, testkit.Must(tensor.Slice(planted.Noisy(fresh, 0, 0), 0, 1)), 0, tucker.Options{},
			),
		)
		if !floats.EqualApprox(one.Model.Factors[0].RawRowView(0), fresh.Factors[0].RawRowView(1), 1e-9) {
			t.Error("one sample has other scores")
		}
		if _, err := tucker.Project(t.Context(), m, planted.Tensor(), 0, tucker.Options{}); err == nil {
			t.Error("the wrong shape was accepted")
		}
	}
}
