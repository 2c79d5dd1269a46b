package model_test

import (
	"math"
	"math/cmplx"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func TestComplExIsTheRealPartOfItsProducts(t *testing.T) {
	row := func(values ...float64) *mat.Dense { return mat.NewDense(1, len(values), values) }
	m := &model.Model{
		Kind: model.ComplEx, Weights: []float64{2, 3}, Axes: make([]tensor.Axis, 3),
		Factors: []*mat.Dense{row(1, 2, -3, 4), row(5, -6, 7, 8), row(9, 10, 11, -12)},
	}
	want := real(2*(1+2i)*(5-6i)*cmplx.Conj(9+10i) + 3*(-3+4i)*(7+8i)*cmplx.Conj(11-12i))
	if err := m.Validate(); err != nil || m.Rank() != 2 || math.Abs(m.Norm()-math.Abs(want)) > 1e-9 {
		t.Errorf("rank %d and norm %v, with error %v", m.Rank(), m.Norm(), err)
	}
	for range 2 {
		if got := testkit.Must(m.Dense()).At(0, 0, 0); math.Abs(got-want) > 1e-9 {
			t.Errorf("as %s, the value is %v, want %v", m.Kind, got, want)
		}
		m.Arrange(nil)
	}
}

func TestTNTComplExAddsATimedRelation(t *testing.T) {
	row := func(values ...float64) *mat.Dense { return mat.NewDense(1, len(values), values) }
	m := &model.Model{
		Kind: model.TNTComplEx, Weights: []float64{2, 3}, Axes: make([]tensor.Axis, 4),
		Factors: []*mat.Dense{row(1, 2, -3, 4), row(5, -6, 7, 8, 2, 3, -5, 1), row(9, 10, 11, -12), row(4, -7, 6, 2)},
	}
	want := real(2*(1+2i)*(5-6i+(2+3i)*(4-7i))*cmplx.Conj(9+10i) + 3*(-3+4i)*(7+8i+(-5+1i)*(6+2i))*cmplx.Conj(11-12i))
	testkit.NoError(t, m.Validate())
	if got := testkit.Must(m.Dense()).At(0, 0, 0, 0); m.Rank() != 2 || math.Abs(got-want) > 1e-9 {
		t.Errorf("rank %d and the value %v, want %v", m.Rank(), got, want)
	}
	m.Factors[1] = m.Factors[0]
	testkit.WantError(t, m.Validate(), "[4 8 4 4] columns")
}
