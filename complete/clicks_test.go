package complete

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/recommend"
	"github.com/polyad-go/polyad/tensor"
)

// appLog returns the events of users who each have two of four tastes: one by day and one by
// night. The weather sways nothing, and a few events repeat hundreds of times.
func appLog(seed uint64, users, events int) *tensor.Sparse {
	rng := rand.New(rand.NewPCG(seed, 0))
	cells := tensor.Cells{Index: make([][]int32, 4)}
	for range events {
		user, night := rng.IntN(users), rng.IntN(2)
		taste := 2*night + user%2
		repeats := 1.0
		if rng.IntN(20) == 0 {
			repeats = 300
		}
		cells.Append([]int{user, 4*rng.IntN(25) + taste, rng.IntN(9), night}, repeats)
	}
	return withLabels(testkit.Must(tensor.NewSparse([]int{users, 100, 9, 2}, cells)))
}

// withLabels labels the users, so that they can be matched.
func withLabels[T tensor.Tensor](x T) T {
	users := x.Shape()[0]
	for i := range users {
		x.Axes()[0].Labels = append(x.Axes()[0].Labels, "user"+strconv.Itoa(i))
	}
	return x
}

func listsOf(t *testing.T, m *model.Model, test recommend.Test) recommend.Metrics {
	t.Helper()
	return testkit.Must(testkit.Must(recommend.New(m, recommend.Options{})).Evaluate(t.Context(), test))
}

func TestOnlyContextsThatHelpAreKeptAndRepeatsDoNoHarm(t *testing.T) {
	r := testkit.Must(Fit(t.Context(), appLog(1, 120, 1500), Options{}))
	if slices.Contains(r.Chosen.Clicks.Ignored, 3) {
		t.Errorf("the time of day is ignored: %+v", r.Chosen.Clicks)
	}
	later := appLog(2, 120, 1500).Cells()
	averaged := listsOf(t, r.Model, recommend.Test{Cells: later})
	inContext := listsOf(t, r.Model, recommend.Test{Cells: later, InContext: true})
	// A perfect model would do twice as well as popularity, and in context four times.
	if averaged.NDCG < 1.5*averaged.Popularity.NDCG || inContext.NDCG < 3*inContext.Popularity.NDCG {
		t.Errorf("got %+v, and in context %+v", averaged, inContext)
	}
}

func TestListsAreNeverWorseThanPopularity(t *testing.T) {
	for seed := range uint64(4) {
		rng := rand.New(rand.NewPCG(seed, 0))
		cells := tensor.Cells{Index: make([][]int32, 2)}
		for range 500 { // no user has a taste
			cells.Append([]int{rng.IntN(100), rng.IntN(1 + rng.IntN(60))}, 1)
		}
		r := testkit.Must(Fit(t.Context(), testkit.Must(tensor.NewSparse([]int{100, 60}, cells)), Options{}))
		if lists := r.Chosen.Lists; lists.NDCG < lists.Popularity.NDCG {
			t.Errorf("seed %d: got %+v", seed, lists)
		}
	}
}

func TestAViewIsUndoneInTheModel(t *testing.T) {
	// Summed over the last mode, this is the matrix of rank 1 with the rows (1, 2, 0) and (3, 6, 0).
	cells := tensor.Cells{
		Index:  [][]int32{{0, 0, 1, 1, 1}, {0, 1, 0, 1, 1}, {0, 1, 1, 0, 1}},
		Values: []float64{1, 2, 3, 2, 4},
	}
	x := testkit.Must(tensor.NewSparse([]int{2, 3, 2}, cells))
	clicks := Clicks{Ignored: []int{2}, Damping: [2]float64{0.5, 0.5}}
	m := testkit.Must(Fit(t.Context(), x, Options{Rank: 1, Keep: Everything, Clicks: &clicks})).Model
	for index, v := range testkit.Must(m.Dense()).All() {
		testkit.Near(t, "the value", v, []float64{1, 3}[index[0]]*[]float64{1, 2, 0}[index[1]], 1e-6)
	}
	if got := testkit.Must(ClicksOf(m)); !slices.Equal(got.Ignored, clicks.Ignored) || got.Damping != clicks.Damping {
		t.Errorf("the model records %+v", got)
	}
}

func TestAFitOfAViewCanBeResumed(t *testing.T) {
	x := appLog(1, 40, 400)
	o := Options{Rank: 3, Keep: Everything, Clicks: &Clicks{Ignored: []int{2}, Damping: [2]float64{0.3, 0.3}}}
	o.Fit = cp.Options{L2: 0.1, MaxIter: 200, Tol: 1e-10, Preprocess: model.Steps{Transform: "binary"}}
	whole := testkit.Must(Fit(t.Context(), x, o))

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	interrupted := o
	interrupted.Fit.Progress = func(p model.Progress) {
		if p.MaxIter == 200 && p.Sweep == 12 {
			cancel()
		}
	}
	partial, err := Fit(ctx, x, interrupted)
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("the interrupted fit gives %v", err)
	}
	o.Fit.Resume = partial.Model
	resumed := testkit.Must(Fit(t.Context(), x, o))
	testkit.Near(t, "the error", resumed.Error, whole.Error, 1e-5)
}

func TestAnUpdateKeepsTheChoicesAndTakesInNewUsers(t *testing.T) {
	all := appLog(1, 120, 1800)
	old := testkit.Must(tensor.Select(all, 0, numbers.Below(120)[20:]))
	earlier := testkit.Must(Fit(t.Context(), old, Options{}))
	r := testkit.Must(Fit(t.Context(), all, Options{Fit: cp.Options{Start: earlier.Model}}))
	if len(r.Trials) > 0 || r.Run.Start != nil || r.Model.Rank() != earlier.Model.Rank() ||
		r.Loss != earlier.Loss || !slices.Equal(r.Tuning, earlier.Tuning) {
		t.Errorf("%d trials gave %+v, after %+v", len(r.Trials), r.Chosen, earlier.Chosen)
	}
	newcomers := appLog(2, 20, 400).Cells()
	if lists := listsOf(t, r.Model, recommend.Test{Cells: newcomers}); lists.NDCG < 1.5*lists.Popularity.NDCG {
		t.Errorf("the new users get %+v", lists)
	}
}
