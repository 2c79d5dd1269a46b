package tensor_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

func TestStackPadsShorterMatricesWithMissingCells(t *testing.T) {
	short := testkit.Must(tensor.NewDense([]int{1, 2}, []float64{1, 2}))
	long := testkit.Must(tensor.NewDense([]int{2, 2}, []float64{3, 4, 5, 6}))
	want := []float64{1, 2, math.NaN(), math.NaN(), 3, 4, 5, 6}
	if got := testkit.Must(tensor.Stack(short, long)).Values(); !floats.Same(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	narrow := testkit.Must(tensor.NewDense([]int{2, 1}, nil))
	testkit.WantError(t, testkit.ErrorOf(tensor.Stack(short, narrow)), "slice 2 is 2×1")
	testkit.WantError(t, testkit.ErrorOf(tensor.Stack()), "no matrices")
}
