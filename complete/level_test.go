package complete

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// holesRMSE returns the error of a model's predictions at the cells that x lacks.
func holesRMSE(r *Result, x, truth tensor.Tensor) float64 {
	filled := testkit.Must(Filled(r.Model, x)).Values()
	squares := 0.0
	for k, v := range x.Values() {
		if math.IsNaN(v) {
			squares += math.Pow(filled[k]-truth.Values()[k], 2)
		}
	}
	return math.Sqrt(squares / x.Missing())
}

// The files hold three components and noise of 0.05, on a level of 10,000.
func TestALevelDoesNotHideTheRank(t *testing.T) {
	x := testkit.Must(tensorio.Read("testdata/lv10000.npy", tensorio.Options{}))
	whole := testkit.Must(tensorio.Read("testdata/lv10000t.npy", tensorio.Options{}))
	r := testkit.Must(Fit(t.Context(), x, Options{}))
	if rmse := holesRMSE(r, x, whole); r.Chosen.Rank != 3 || rmse > 0.058 {
		t.Errorf("rank %d, with an RMSE of %v", r.Chosen.Rank, rmse)
	}
}

func TestHolesAreFilledAlikeOnAnyLevel(t *testing.T) {
	for _, level := range []float64{-10, 288, 1e6} {
		truth, x := planted(0.02)
		floats.AddConst(level, truth.Values())
		floats.AddConst(level, x.Values())
		r := testkit.Must(Fit(t.Context(), x, Options{Fit: cp.Options{Starts: 1, MaxIter: 200}}))
		if rmse := holesRMSE(r, x, truth); rmse > 0.02 {
			t.Errorf("on a level of %v, the RMSE is %v", level, rmse)
		}
	}
}
