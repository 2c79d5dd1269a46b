package recommend

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/model"
)

// The gradient of the posterior is zero where a row is free, and positive where it
// is held at zero.
func TestANewRowMeetsTheConditionsOfAMinimum(t *testing.T) {
	const users, size, noise = 30, 4, 0.1
	rng := rand.New(rand.NewPCG(2, 0))
	rows := mat.NewDense(users, size, nil)
	rows.Apply(func(int, int, float64) float64 { return rng.Float64() }, rows)
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, rows, nil)
	var precision mat.Dense
	testkit.NoError(t, precision.Inverse(&covariance))

	p := newPrior(linalg.View(rows))
	evidence := normal.NewRow(size)
	evidence.Add([]float64{3, 0, 1, 1}, -9, 1)
	evidence.Add([]float64{0, 2, 1, 1}, 1, 0.5)
	free := p.mostProbable(evidence, noise)
	held := p.nearestNonNegative(free, evidence, noise)
	if free[0] >= 0 || slices.Min(held[:size-1]) != 0 {
		t.Fatalf("the rows are %v and %v", free, held)
	}
	for _, row := range [][]float64{free, held} {
		for r := range size {
			gradient := -evidence.B().Row(0)[r]
			for s := range size {
				gradient += (evidence.G().Row(r)[s] + noise*precision.At(r, s)*users/(users-1)) * (row[s] - p.mean[s])
			}
			if row[r] == 0 {
				gradient = min(gradient, 0)
			}
			testkit.Near(t, "the gradient", gradient, 0, 1e-9)
		}
	}
}

func TestANewUserOfANonNegativeModelGetsNoNegativeScore(t *testing.T) {
	users := mat.NewDense(4, 2, []float64{1, 0, 0, 1, 2, 1, 0, 3})
	m := testkit.Must(model.NewNMF(nil, users, mat.NewDense(3, 2, []float64{1, 1, 1, 0, 0, 1})))
	list := testkit.Must(Top(m, Query{Mode: 1, Rated: map[int]float64{0: 1, 1: 4}}))
	if got := list.Suggestions[0].Score; got != 0 {
		t.Errorf("the score is %v, where least squares would give about -3", got)
	}
}
