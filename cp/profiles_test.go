package cp_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// plantedCounts draws Poisson counts from three components, whose first mode is given.
func plantedCounts(rows int, loading func(i, r int) float64) (*tensor.Dense, *mat.Dense) {
	rng := rand.New(rand.NewPCG(4, 0))
	m := &model.Model{Kind: model.CP, Weights: []float64{1, 1, 1}, Axes: make([]tensor.Axis, 3)}
	for _, size := range []int{rows, 10, 8} {
		factor := mat.NewDense(size, 3, nil)
		factor.Apply(func(_, _ int, _ float64) float64 { return rng.ExpFloat64() }, factor)
		m.Factors = append(m.Factors, factor)
	}
	m.Factors[0].Apply(func(i, r int, _ float64) float64 { return loading(i, r) }, m.Factors[0])
	x := testkit.Must(m.Dense())
	for k, mean := range x.Values() {
		x.Values()[k] = distuv.Poisson{Lambda: mean, Src: rng}.Rand()
	}
	return x, m.Factors[0]
}

// nearestColumn returns the column of a unit factor that is nearest to a planted one, and their distance.
func nearestColumn(fitted, planted *mat.Dense, r int) (column []float64, distance float64) {
	want := mat.Col(nil, r, planted)
	floats.Scale(1/floats.Norm(want, 2), want)
	distance = math.Inf(1)
	for s := range fitted.RawMatrix().Cols {
		got := mat.Col(nil, s, fitted)
		if d := floats.Distance(got, want, 2); d < distance {
			column, distance = got, d
		}
	}
	return column, distance
}

func TestSmoothnessRecoversPeaksFromFewCounts(t *testing.T) {
	x, peaks := plantedCounts(60, func(i, r int) float64 { return 0.3 * math.Exp(-math.Pow(float64(i-15-15*r)/9, 2)) })
	for _, loss := range []cp.Loss{cp.Poisson, cp.NegativeBinomial(20)} {
		miss := func(o cp.Options) (sum float64) {
			o.Loss, o.Starts = loss, 2
			result := fit(t, x, 3, o)
			total := testkit.Must(result.Model.Dense()).Sum()
			if loss == cp.Poisson && math.Abs(total/x.Sum()-1) > 2e-3 {
				t.Errorf("the model has %g counts of %g", total, x.Sum())
			}
			for r := range 3 {
				_, distance := nearestColumn(result.Model.Factors[0], peaks, r)
				sum += distance
			}
			return sum
		}
		plain := miss(cp.Options{})
		smooth := miss(cp.Options{Constraints: map[int]cp.Constraint{0: cp.Smooth}, Smoothness: 10})
		if smooth > plain/2 {
			t.Errorf("%v: smooth peaks are off by %.3f, and plain ones by %.3f", loss, smooth, plain)
		}
	}
}

func TestL1FindsThePlantedZerosOfCounts(t *testing.T) {
	x, planted := plantedCounts(60, func(i, r int) float64 {
		if i%3 == r {
			return 2
		}
		return 0
	})
	// strays counts the planted zeros that are not negligible, and zeros those that are exact.
	count := func(o cp.Options) (strays, zeros int) {
		o.Loss, o.Starts = cp.Poisson, 2
		fitted := fit(t, x, 3, o).Model.Factors[0]
		for r := range 3 {
			column, _ := nearestColumn(fitted, planted, r)
			for i, v := range column {
				switch {
				case planted.At(i, r) > 0 && v < 0.1:
					t.Errorf("a planted loading is %g", v)
				case v == 0:
					zeros++
				case planted.At(i, r) == 0 && v > 1e-4:
					strays++
				}
			}
		}
		return strays, zeros
	}
	plain, _ := count(cp.Options{})
	strays, zeros := count(cp.Options{Constraints: map[int]cp.Constraint{0: cp.L1}, L1: 1})
	if strays > plain/2 || zeros < 100 {
		t.Errorf("of 120 zeros, %d are exact and %d stray, against %d with no penalty", zeros, strays, plain)
	}
}

func TestPenaltiesOnAmountsAreRefusedWhereTheyCannotAct(t *testing.T) {
	x, _ := plantedCounts(4, func(int, int) float64 { return 1 })
	for want, o := range map[string]cp.Options{
		"lbfgs":       {Loss: cp.Poisson, Method: cp.Newton, L1: 0.1},
		"poisson-log": {Loss: cp.PoissonLog, L1: 0.1},
	} {
		if _, err := cp.Fit(t.Context(), x, 2, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal that names %s", err, want)
		}
	}
}
