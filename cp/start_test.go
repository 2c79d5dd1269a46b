package cp_test

import (
	"testing"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
)

func TestAStartPaddedWithZerosGrows(t *testing.T) {
	for _, o := range []cp.Options{{}, {Method: cp.ALS}, {Constraint: cp.NonNegative}} {
		o.Start = planted.Model()
		for mode, f := range o.Start.Factors {
			f.SetCol(1, make([]float64, o.Start.Shape()[mode]))
		}
		testkit.Near(t, "error", fit(t, planted.Tensor(), 2, o).Error, 0, 1e-6)
	}
}
