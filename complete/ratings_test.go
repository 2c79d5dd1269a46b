package complete

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

func TestABaselineThatBeatsEveryTrialIsTheModel(t *testing.T) {
	baselines := 0
	for seed := range uint64(3) {
		rng := rand.New(rand.NewPCG(seed, 0))
		cells := tensor.Cells{Index: make([][]int32, 2)}
		for user := range 60 { // one rating each, at random
			cells.Append([]int{user, rng.IntN(20)}, float64(1+rng.IntN(5)))
		}
		x := testkit.Must(tensor.NewObserved([]int{60, 20}, cells))
		r := testkit.Must(Fit(t.Context(), x, Options{}))
		testkit.NoError(t, r.Model.Validate())
		for _, b := range r.Baselines {
			if b.RMSE < r.Chosen.RMSE {
				t.Errorf("seed %d: the %s has %v, and the model %v", seed, b.Name, b.RMSE, r.Chosen.RMSE)
			}
			if b.Name != r.Baseline {
				continue
			}
			baselines++
			if !slices.Equal(testkit.Must(r.Model.Predict(cells)), testkit.Must(b.Model.Predict(cells))) {
				t.Errorf("seed %d: the model is not the %s", seed, b.Name)
			}
		}
	}
	if baselines == 0 {
		t.Error("no baseline won")
	}
}

func TestStarsAreFilledWithinTheirScale(t *testing.T) {
	_, x := planted(0.1)
	for k, v := range x.Values() {
		x.Values()[k] = max(1, min(math.Round(3*(v-10)+3), 5))
	}
	m := testkit.Must(Fit(t.Context(), x, Options{Rank: 2, Fit: cp.Options{MaxIter: 50}})).Model
	if filled := testkit.Must(Filled(m, x)).Values(); slices.Min(filled) != 1 || slices.Max(filled) != 5 {
		t.Errorf("the ratings run from %v to %v", slices.Min(filled), slices.Max(filled))
	}
	m.Bounds = nil
	if filled := testkit.Must(Filled(m, x)).Values(); slices.Max(filled) <= 5 {
		t.Error("no rating needed to be clipped")
	}
}

func TestAnUpdateOfRatingsTakesInNewRows(t *testing.T) {
	truth, x := planted(0.1)
	old := testkit.Must(tensor.Select(withLabels(x), 0, numbers.Below(30)[4:]))
	earlier := testkit.Must(Fit(t.Context(), old, Options{Rank: 2, Fit: cp.Options{MaxIter: 60}}))
	r := testkit.Must(Fit(t.Context(), x, Options{Fit: cp.Options{Start: earlier.Model}}))
	newRows := testkit.Must(tensor.ToObserved(testkit.Must(tensor.Select(truth, 0, numbers.Below(4))))).Cells()
	if score := testkit.Must(r.Model.Score(newRows)); score.RMSE > 0.1 || r.Method != earlier.Method {
		t.Errorf("by %s, the new rows have %+v", r.Method, score)
	}
}
