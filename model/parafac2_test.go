package model_test

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/gaussian"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func TestPARAFAC2AlgebraAgreesWithItsFormula(t *testing.T) {
	const samples, length, channels, rank = 4, 5, 6, 3
	rng := rand.New(rand.NewPCG(1, 1))
	draw := func(n int) []float64 { return gaussian.Values(rng, n) }
	weights := []float64{0.5, -3, 2}
	a, c := mat.NewDense(samples, rank, draw(samples*rank)), mat.NewDense(channels, rank, draw(channels*rank))
	b := testkit.Must(tensor.NewDense([]int{samples, length, rank}, draw(samples*length*rank)))
	want := testkit.Must(tensor.NewDense([]int{samples, length, channels}, nil))
	for index := range want.All() {
		i, j, k := index[0], index[1], index[2]
		for r, weight := range weights {
			want.Set(want.At(i, j, k)+weight*a.At(i, r)*b.At(i, j, r)*c.At(k, r), i, j, k)
		}
	}
	m := testkit.Must(model.NewPARAFAC2(weights, a, b, c))
	arranged := m.Clone()
	arranged.Arrange(nil)
	arranged.FixSigns(nil)
	for _, m := range []*model.Model{m, arranged} {
		if !floats.EqualApprox(testkit.Must(m.Dense()).Values(), want.Values(), 1e-12) {
			t.Error("the values differ from the formula's")
		}
		testkit.Near(t, "norm", m.Norm(), want.Norm(), 1e-12)
		for _, fit := range testkit.Must(m.SliceFits(t.Context(), testkit.Must(tensor.ToSparse(want)))) {
			testkit.Near(t, "residuals of sparse data", floats.Max(fit.Residual), 0, 1e-6)
		}
	}
	testkit.Near(t, "score", testkit.Must(model.Compare(m, arranged, model.CompareOptions{})).Score, 1, 1e-12)

	arranged.Profile(0).Zero() // which the mean profiles do not show
	if score := testkit.Must(model.Compare(m, arranged, model.CompareOptions{})).Score; score > 0.99 {
		t.Errorf("models with other profiles score %g", score)
	}
}
