package complete

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

// planted returns a matrix of rank 2 with a mean, and a noisy copy with holes.
func planted(noise float64) (truth, x *tensor.Dense) {
	rng := rand.New(rand.NewPCG(1, 0))
	truth, x = testkit.Must(tensor.NewDense([]int{30, 24}, nil)), testkit.Must(tensor.NewDense([]int{30, 24}, nil))
	for index := range truth.All() {
		i, j := float64(index[0]), float64(index[1])
		v := 10 + math.Sin(i*i)*math.Cos(3*j*j) + math.Cos(2*i*i)*math.Sin(5*j*j)
		truth.Set(v, index...)
		if rng.Float64() < 0.3 {
			v = math.NaN()
		}
		x.Set(v+noise*rng.NormFloat64(), index...)
	}
	return truth, x
}

func TestHolesAreFilledAndKnownCellsKept(t *testing.T) {
	truth, x := planted(0.1)
	for name, o := range map[string]Options{"tuned": {}, "als": {Fit: cp.Options{Method: cp.ALS}}} {
		r := testkit.Must(Fit(t.Context(), x, o))
		filled := testkit.Must(Filled(r.Model, x)).Values()
		for k, v := range x.Values() {
			if !math.IsNaN(v) && filled[k] != v {
				t.Fatalf("%s: a known cell changed from %v to %v", name, v, filled[k])
			}
		}
		rmse := floats.Distance(filled, truth.Values(), 2) / math.Sqrt(float64(len(filled)))
		if rmse > 0.1 || r.Chosen.RMSE > r.Baselines[1].RMSE/3 {
			t.Errorf("%s: the RMSE is %v, and %v at the hidden cells", name, rmse, r.Chosen.RMSE)
		}
	}
}

func TestGivenChoicesAreKept(t *testing.T) {
	_, x := planted(0.1)
	r := testkit.Must(Fit(t.Context(), x, Options{Rank: 3, Keep: L2 | Offsets}))
	if len(r.Trials) != 1 || r.Model.Rank() != 3 || r.Options.L2 != 0 || r.Model.Offsets != nil ||
		r.Model.Draws != nil {
		t.Errorf("%d trials gave rank %d and %+v", len(r.Trials), r.Model.Rank(), r.Options)
	}
}

func TestMirrorCellsAreHiddenTogether(t *testing.T) {
	x := testkit.Must(tensor.NewDense([]int{12, 3, 12}, slices.Repeat([]float64{1}, 432)))
	h := testkit.Must(newHoldOut(x, Options{}))
	for index := range h.hidden.All() {
		if !math.IsNaN(h.train.At(index[2], index[1], index[0])) {
			t.Fatalf("the mirror of %v is left in", index)
		}
	}
	if n := h.hidden.Len(); n < 50 || n > 130 {
		t.Errorf("%d of 432 cells are hidden, want about a fifth", n)
	}
}

func TestTinyDataIsFittedWithAWarning(t *testing.T) {
	r := testkit.Must(
		Fit(t.Context(), testkit.Must(tensor.NewDense([]int{2, 2}, []float64{1, 2, 3, math.NaN()})), Options{}),
	)
	if len(r.Trials) != 0 || len(r.Warnings) == 0 {
		t.Errorf("got %d trials and the warnings %q", len(r.Trials), r.Warnings)
	}
}

func TestTinyExactDataIsFilledExactly(t *testing.T) {
	x := testkit.Must(tensor.NewDense([]int{3, 3}, []float64{1, 2, 3, 2, 4, math.NaN(), 3, 6, 9}))
	m := testkit.Must(Fit(t.Context(), x, Options{})).Model
	if got := testkit.Must(Filled(m, x)).At(1, 2); math.Abs(got-6) > 1e-4 {
		t.Errorf("filled in %v, want 6", got)
	}
}

func TestALowRankIsFoundWithoutTheSampler(t *testing.T) {
	_, x := planted(0.1)
	r := testkit.Must(Fit(t.Context(), x, Options{Fit: cp.Options{Constraint: cp.NonNegative}}))
	if r.Chosen.RMSE > 0.2 {
		t.Errorf("rank %d has an RMSE of %v under noise of 0.1", r.Chosen.Rank, r.Chosen.RMSE)
	}
}

func TestClicksBeatPopularity(t *testing.T) {
	rng, cells := rand.New(rand.NewPCG(1, 0)), tensor.Cells{Index: make([][]int32, 2)}
	for range 1500 {
		user := rng.IntN(100)
		cells.Append([]int{user, 4*rng.IntN(20) + user%4}, 1) // four crowds
	}
	lists := testkit.Must(
		Fit(t.Context(), testkit.Must(tensor.NewSparse([]int{100, 80}, cells)), Options{}),
	).Chosen.Lists
	if lists.NDCG < 3*lists.Popularity.NDCG {
		t.Errorf("got %+v", lists)
	}
}
