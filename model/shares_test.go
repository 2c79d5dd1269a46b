package model_test

import (
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
)

func TestSharesFollowTheLoss(t *testing.T) {
	// The first component puts 12 counts in one cell, and the second 2 in each of 9 others.
	m := testkit.Must(model.NewCP([]float64{6, 2},
		mat.NewDense(4, 2, []float64{2, 0, 0, 1, 0, 1, 0, 1}),
		mat.NewDense(3, 2, []float64{1, 1, 0, 1, 0, 1}),
	))
	for loss, want := range map[string]float64{
		"gaussian":            144.0 / 180,
		"huber:1":             144.0 / 180,
		"poisson":             12.0 / 30,
		"negative-binomial:2": 12.0 / 30,
	} {
		m.Run = &model.Run{Loss: loss}
		if got := testkit.Must(m.Shares(0)); !floats.EqualApprox(got, []float64{want, 1 - want}, 1e-14) {
			t.Errorf("%s: the shares are %v, want %v first", loss, got, want)
		}
	}
	want := mat.NewDense(3, 2, []float64{12, 6, 0, 6, 0, 6})
	if got := testkit.Must(m.Amounts(1)); !mat.EqualApprox(got, want, 1e-13) {
		t.Errorf("the amounts are\n%v", mat.Formatted(got))
	}
}
