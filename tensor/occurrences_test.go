package tensor_test

import (
	"math"
	"slices"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

func TestOccurrencesAreTheSameInEveryStorage(t *testing.T) {
	missing := math.NaN()
	dense := testkit.Must(tensor.NewDense([]int{2, 2}, []float64{3, 0, missing, 5}))
	sparse := tensor.Cells{Index: [][]int32{{0, 1, 1}, {0, 0, 1}}, Values: []float64{3, missing, 5}}
	observed := tensor.Cells{Index: [][]int32{{0, 0, 1}, {0, 1, 1}}, Values: []float64{3, 0, 5}}
	for _, x := range []tensor.Tensor{
		dense,
		testkit.Must(tensor.NewSparse(dense.Shape(), sparse)),
		testkit.Must(tensor.NewObserved(dense.Shape(), observed)),
	} {
		nonzero, known := tensor.Occurrences(x, 0)
		if !slices.Equal(nonzero, []float64{1, 1}) || !slices.Equal(known, []float64{2, 1}) {
			t.Errorf("%T: the rows have %v of %v", x, nonzero, known)
		}
		nonzero, known = tensor.Occurrences(x, 0, 1)
		if !slices.Equal(nonzero, []float64{2, 2}) || !slices.Equal(known, []float64{3, 3}) {
			t.Errorf("%T: both ends have %v of %v", x, nonzero, known)
		}
	}
}
