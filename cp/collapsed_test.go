package cp_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func TestCVBOfRankOneIsTheProductOfSmoothedMargins(t *testing.T) {
	x := testkit.Must(tensor.NewDense([]int{2, 3}, []float64{3, 0, 0, 1, 6, 0}))
	rows, columns := []float64{3, 7}, []float64{4, 6, 0}
	for _, data := range []tensor.Tensor{x, testkit.Must(tensor.ToSparse(x))} {
		r := testkit.Must(cp.Fit(t.Context(), data, 1, cp.Options{Loss: cp.Poisson, Method: cp.CVB}))
		for index, got := range testkit.Must(r.Model.Dense()).All() {
			want := 10 * (rows[index[0]] + 0.2) / 10.4 * (columns[index[1]] + 0.2) / 10.6
			testkit.Near(t, "the mean", got, want, 1e-12)
		}
	}
}

func TestCVBForeseesThinCountsBetterThanMaximumLikelihood(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	draw := func() tensor.Cells { // events of three crowds, a tenth of them astray
		cells := tensor.Cells{Index: make([][]int32, 2)}
		for range 900 {
			user := rng.IntN(90)
			item := 3*rng.IntN(30) + user%3
			if rng.IntN(10) == 0 {
				item = rng.IntN(90)
			}
			cells.Append([]int{user, item}, 1)
		}
		return cells
	}
	x, later := testkit.Must(tensor.NewSparse([]int{90, 90}, draw())), draw()
	logLikelihood := func(m *model.Model) (sum float64) {
		for _, mean := range testkit.Must(m.Predict(later)) {
			sum += math.Log(max(mean, 1e-4))
		}
		return sum
	}
	fit := func(rank int, method cp.Method) float64 {
		o := cp.Options{Loss: cp.Poisson, Method: method, MaxIter: 100, Starts: 2}
		return logLikelihood(testkit.Must(cp.Fit(t.Context(), x, rank, o)).Model)
	}
	if bayes, margins, most := fit(3, cp.CVB), fit(1, cp.CVB), fit(3, cp.Auto); bayes <= max(margins, most) {
		t.Errorf("the log-likelihood is %v, beside %v at rank 1 and %v at its maximum", bayes, margins, most)
	}
}
