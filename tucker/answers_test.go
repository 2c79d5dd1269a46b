package tucker_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
	"github.com/polyad-go/polyad/tucker"
)

// observe returns a copy of x with noise of that deviation, and that share of its cells missing.
func observe(x *tensor.Dense, deviation, missing float64, seed uint64) tensor.Tensor {
	random := rand.New(rand.NewPCG(seed, 2))
	values := make([]float64, len(x.Values()))
	for k, v := range x.Values() {
		values[k] = v + deviation*random.NormFloat64()
		if random.Float64() < missing {
			values[k] = math.NaN()
		}
	}
	return testkit.Must(tensor.WithValues(x, values))
}

func rms(x tensor.Tensor) float64 { return x.Norm() / math.Sqrt(tensor.Size(x.Shape())-x.Missing()) }

// rmse returns a model's error at the known cells of x.
func rmse(x tensor.Tensor, m *model.Model) float64 { return planted.Error(x, m) * rms(x) }

func TestOneHoleDoesNotHideASignalOnALevel(t *testing.T) {
	x := testkit.Must(tensorio.Read("testdata/kelvin-one-nan.npy", tensorio.Options{}))
	testkit.Near(t, "RMSE", rmse(x, fit(t, x, []int{3}, tucker.Options{}).Model), 0.0098, 1e-4)
}

func TestFewCellsToSpareAreNotTakenForNoise(t *testing.T) {
	x := testkit.Must(tensorio.Read("testdata/tucker-17x13-missing.npy", tensorio.Options{}))
	testkit.Near(t, "error", fit(t, x, []int{5}, tucker.Options{}).Error, 0, 0.009)
}

func TestAModelThatCouldFitAnythingStillFindsTheNoise(t *testing.T) {
	for seed := range uint64(4) {
		truth := testkit.Must(randomModel([]int{12, 11}, []int{2, 2}, normal(seed)).Dense())
		x := observe(truth, 0.4*rms(truth), 0.5, seed)
		if r := fit(t, x, []int{6}, tucker.Options{Starts: 1}); r.Error < 0.1 {
			t.Errorf("seed %d: the noise is fitted, to an error of %v", seed, r.Error)
		}
	}
}

func TestSignalIsFoundOnAnyLevel(t *testing.T) {
	const noise = 0.02
	shapes := [][]int{{18, 14, 12}, {9, 10, 8, 9}, {40, 30}}
	for seed, level := range []float64{0, 5, 288, -288, 1e4, 1e5} {
		shape := shapes[seed%len(shapes)]
		truth := testkit.Must(randomModel(shape, []int{2, 2, 2, 2}[:len(shape)], normal(uint64(seed))).Dense())
		floats.Scale(1/rms(truth), truth.Values())
		floats.AddConst(level, truth.Values())
		x := observe(truth, noise, 0.3, uint64(seed))
		options := []tucker.Options{{}, {L2: tucker.NoL2, MaxIter: 100}}
		if level >= 288 && len(shape) > 2 {
			options = append(options, tucker.Options{Starts: 1, NonNegative: true})
		}
		for k, o := range options {
			r := testkit.Must(tucker.Fit(t.Context(), x, []int{3}, o))
			if got := rmse(truth, r.Model); got > noise {
				t.Errorf("level %v, options %d: the RMSE is %v", level, k, got)
			}
		}
	}
}

// unequalModel returns a model of rank 3 whose components' sizes fall tenfold from each to the next.
func unequalModel(draw func() float64) *model.Model {
	m := randomModel([]int{20, 16, 14}, []int{3, 3, 3}, draw)
	for index, v := range m.Core.All() {
		if index[0] == index[1] && index[1] == index[2] {
			v = 10
		}
		m.Core.Set(v*math.Pow(10, -float64(index[0]+index[1]+index[2])/3), index...)
	}
	return m
}

func TestWeakComponentsAreFound(t *testing.T) {
	for seed := range uint64(4) {
		draw := normal(seed)
		o := tucker.Options{Starts: 1, NonNegative: seed%2 == 1}
		if o.NonNegative {
			signed := draw
			draw = func() float64 { return math.Pow(signed(), 2) }
		}
		truth := testkit.Must(unequalModel(draw).Dense())
		noise := 1e-3 * rms(truth)
		r := fit(t, observe(truth, noise, 0.3, seed), []int{3}, o)
		if got := rmse(truth, r.Model); got > noise/2 {
			t.Errorf("seed %d: the RMSE is %v times the noise", seed, got/noise)
		}
	}
}

func TestProjectGivesBackTheFittedRows(t *testing.T) {
	draw := normal(3)
	truth := randomModel([]int{14, 12, 10}, []int{2, 2, 2}, func() float64 { return math.Pow(draw(), 2) })
	for _, missing := range []float64{0, 0.4} {
		x := planted.Noisy(truth, 0.2, missing)
		for k, o := range []tucker.Options{
			{},
			{L2: tucker.NoL2},
			{L2: 0.005},
			{NonNegative: true},
			{NonNegative: true, L2: 0.005},
			{NonNegativeModes: []int{0}, L2: 0.005},
			{NonNegativeModes: []int{1}, L2: 0.005},
		} {
			o.Starts = 1
			m := testkit.Must(tucker.Fit(t.Context(), x, []int{2}, o)).Model
			// Some of the samples get the same scores as among all.
			some := testkit.Must(tensor.Select(x, 0, []int{0, 1, 2, 3, 4}))
			scores := testkit.Must(tucker.Project(t.Context(), m, some, 0, tucker.Options{})).Model.Factors[0]
			want := m.Factors[0].Slice(0, 5, 0, 2)
			scores.Sub(scores, want)
			if off := scores.Norm(2) / mat.Norm(want, 2); off > 0.01 {
				t.Errorf("%v missing, options %d: the scores are off by %v", missing, k, off)
			}
		}
	}
}
