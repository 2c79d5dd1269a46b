package model_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// These models and tensors are large enough to be cut into parts and tiles.

func wavy(rows, cols int, phase float64) *mat.Dense {
	f := mat.NewDense(rows, cols, nil)
	f.Apply(func(i, r int, _ float64) float64 { return math.Sin(float64(i*(r+1)) + phase) }, f)
	return f
}

func TestTilesAgreeWithSingleCells(t *testing.T) {
	m := testkit.Must(model.NewCP(nil, wavy(10, 3, 1), wavy(11, 3, 2), wavy(9000, 3, 3)))
	m.Offsets = [][]float64{nil, wavy(1, 11, 4).RawRowView(0), wavy(9000, 1, 5).RawMatrix().Data}
	x := testkit.Must(m.Dense())
	if !floats.EqualApprox(x.Values(), testkit.Must(m.Predict(testkit.Must(tensor.ToObserved(x)).Cells())), 1e-12) {
		t.Error("Dense and Predict differ")
	}
	m.Offsets = nil
	testkit.Near(t, "the norm", m.Norm(), testkit.Must(m.Dense()).Norm(), 1e-9)
	testkit.Near(t, "the sum of the leverages", floats.Sum(testkit.Must(m.Leverage(2))), 3, 1e-9)
}

func TestDenseAndListedDataArePreprocessedAlike(t *testing.T) {
	x := testkit.Must(tensor.NewDense([]int{7, 70, 300}, wavy(7*70, 300, 1).RawMatrix().Data))
	x.Set(math.NaN(), 3, 2, 1)
	listed := testkit.Must(tensor.ToObserved(x))
	for mode := range 3 {
		steps := model.Steps{Center: []int{mode}, Scale: []int{mode, (mode + 1) % 3}}
		y, _, err := model.Preprocess(x, steps)
		testkit.NoError(t, err)
		z, _, err := model.Preprocess(listed, steps)
		testkit.NoError(t, err)
		if !slices.Equal(testkit.Must(tensor.ToObserved(y)).Values(), z.Values()) {
			t.Errorf("they differ across mode %d", mode+1)
		}
	}
}

func TestMeasuresLeaveSharedFactorsAlone(t *testing.T) {
	m := testkit.Must(model.NewCP(nil, wavy(5, 2, 1), wavy(4, 2, 2)))
	m.Axes[0].Labels = []string{"a", "b", "c", "d", "e"}
	m.Arrange(nil)
	before, other := m.Clone(), m.Clone()
	other.Axes[0].Labels = []string{"e", "b", "c", "d", "a"}
	testkit.Must(model.Compare(other, m, model.CompareOptions{}))
	testkit.Must(m.Scores(0)).Zero()
	testkit.Must(m.Shares(0))
	if !mat.Equal(m.Factors[0], before.Factors[0]) || !slices.Equal(m.Weights, before.Weights) {
		t.Error("the model changed")
	}
}
