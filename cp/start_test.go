package cp_test

import (
	"testing"

	"github.com/polyad-go/polyad/cp"
)

func TestAStartPaddedWithZerosGrows(t *testing.T) {
	for _, o := range []cp.Options{{}, {Method: cp.ALS}, {Constraint: cp.NonNegative}} {
		o.Start = modelT()
		for mode, f := range o.Start.Factors {
			f.SetCol(1, make([]float64, o.Start.Shape()[mode]))
		}
		near(t, "error", fit(t, tensorT(), 2, o).Error, 0, 1e-6)
	}
}
