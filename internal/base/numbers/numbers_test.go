package numbers

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestAllFiniteFindsABadValueAnywhere(t *testing.T) {
	for n := range 70 {
		values := slices.Repeat([]float64{-math.MaxFloat64}, n)
		if !AllFinite(nil, values) {
			t.Errorf("%d large values are not finite", n)
		}
		for k := range values {
			for _, values[k] = range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 5e-324} {
				if AllFinite([]float64{1}, values) != (values[k] == 5e-324) {
					t.Errorf("wrong with %g at %d of %d", values[k], k, n)
				}
			}
		}
	}
}

func TestLeadingKeepsTiesInOrderAndLeavesOutZeros(t *testing.T) {
	f := mat.NewDense(5, 3, []float64{1, 0, 9, -3, 0, 9, 2, 7, 9, 3, 0, 9, 2, 0, 9})
	if got := fmt.Sprint(Leading(f, 2, 3)); got != "[[1 3 2] [2]]" {
		t.Error(got)
	}
}
