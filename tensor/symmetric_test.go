package tensor_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/polyad-go/polyad/tensor"
)

func TestSymmetrize(t *testing.T) {
	nan := math.NaN()
	for _, c := range []struct {
		values                  []float64
		dense, sparse, observed string
	}{
		{[]float64{1, 2, 0, 0}, "[2 2 2 0] false", "[2 2 2 0] false", "[1 1 1 0] false"},
		{[]float64{1, 2, 2, 0}, "[1 2 2 0] true", "[1 2 2 0] true", "[1 2 2 0] true"},
		{[]float64{1, 2, nan, 0}, "[1 2 2 0] true", "[1 NaN NaN 0] true", "[1 2 2 0] true"},
	} {
		x, _ := tensor.NewDense([]int{2, 2}, c.values)
		sparse, _ := tensor.ToSparse(x)
		observed, _ := tensor.ToObserved(x)
		for k, kind := range []tensor.Tensor{x, sparse, observed} {
			y, already, err := tensor.Symmetrize(kind, []int{0, 1})
			if err != nil {
				t.Fatal(err)
			}
			dense, _ := tensor.ToDense(y)
			got, want := fmt.Sprint(dense.Values(), already), []string{c.dense, c.sparse, c.observed}[k]
			if got != want {
				t.Errorf("%T of %v: got %s, want %s", kind, c.values, got, want)
			}
		}
	}
}
