package complete

import (
	"math"
	"math/rand/v2"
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

// So few hidden cells cannot tell the ranks from 2 to 16 apart, and the highest errs by about the noise.
func TestHolesAreFilledAlikeOnAnyLevel(t *testing.T) {
	const noise = 0.02
	for _, level := range []float64{-10, 288, 1e6} {
		truth, x := planted(noise)
		floats.AddConst(level, truth.Values())
		floats.AddConst(level, x.Values())
		r := testkit.Must(Fit(t.Context(), x, Options{Fit: cp.Options{Starts: 1, MaxIter: 200}}))
		if rmse := holesRMSE(r, x, truth); rmse > 1.25*noise {
			t.Errorf("on a level of %v, the RMSE is %v", level, rmse)
		}
	}
}

func TestNonnegativeComponentsAreFoundOnALevel(t *testing.T) {
	const noise = 0.02
	random := rand.New(rand.NewPCG(3, 0))
	truth := testkit.Must(tensor.NewDense([]int{24, 20}, nil))
	x := testkit.Must(tensor.NewDense([]int{24, 20}, nil))
	for index := range truth.All() {
		i, j := float64(index[0]), float64(index[1])
		v := 1000 + math.Abs(math.Sin(i*i)*math.Cos(3*j*j)) + math.Abs(math.Cos(2*i*i)*math.Sin(5*j*j))
		truth.Set(v, index...)
		if random.Float64() < 0.3 {
			v = math.NaN()
		}
		x.Set(v+noise*random.NormFloat64(), index...)
	}
	r := testkit.Must(Fit(t.Context(), x, Options{Fit: cp.Options{Constraint: cp.NonNegative}}))
	if rmse := holesRMSE(r, x, truth); rmse > 1.5*noise || r.Baseline != "" {
		t.Errorf("the RMSE is %v, with the baseline %q", rmse, r.Baseline)
	}
}
