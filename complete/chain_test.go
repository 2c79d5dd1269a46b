package complete

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/tensor"
)

func TestTheLastDrawPredictsAsTheSamplerDid(t *testing.T) {
	_, x := planted(0.1)
	for _, offsets := range []bool{false, true} {
		o := cp.Options{Method: cp.Gibbs, Offsets: offsets, MaxIter: 20, Draws: 1}
		m := testkit.Must(cp.Fit(t.Context(), x, 3, o)).Model
		want, got := testkit.Must(m.Dense()).Values(), testkit.Must(lastDraw(m).Dense()).Values()
		testkit.Near(t, "the distance", floats.Distance(got, want, 2), 0, 1e-5*floats.Norm(want, 2))
	}
}

func TestChainedTrialsFindTheRankAndReachTheNoise(t *testing.T) {
	const rank, noise = 10, 0.3
	rng, shape := rand.New(rand.NewPCG(1, 0)), []int{60, 50, 40}
	x := testkit.Must(tensor.NewDense(shape, nil))
	key := fitting.Key(1)
	for index := range x.All() {
		v := 5 + noise*rng.NormFloat64()
		for r := range rank {
			term := 1.0
			for mode, i := range index {
				term *= 3*key.With(mode).With(i).With(r).Uniform() - 1.5
			}
			v += term
		}
		if rng.IntN(3) > 0 {
			v = math.NaN()
		}
		x.Set(v, index...)
	}
	search := testkit.Must(newTuner(t.Context(), x, Options{Keep: Smooth}))
	search.large = true
	testkit.NoError(t, search.search())
	best, last := search.best, search.finalOptions()
	if best.Rank < rank || best.Rank > 12 || best.RMSE > 1.1*noise || last.Start == nil {
		t.Errorf("chose rank %d, with an RMSE of %v, among %d trials", best.Rank, best.RMSE, len(search.trials))
	}
}
