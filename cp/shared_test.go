package cp_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/internal/fitting/shard"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// saved writes a tensor in the format that processes read in parts.
func saved(t *testing.T, x tensor.Tensor) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "x.tns")
	if _, dense := x.(*tensor.Dense); dense {
		path = filepath.Join(t.TempDir(), "x.npy")
	}
	if err := tensorio.Write(path, x, tensorio.WriteOptions{}); err != nil {
		t.Fatal(err)
	}
	return path
}

// fitShared returns the first result of n simulated processes, and its error.
func fitShared(t *testing.T, n int, x tensor.Tensor, rank int, o cp.Options) (first *cp.Result, failure error) {
	t.Helper()
	path, weights := saved(t, x), ""
	if o.Weights != nil {
		weights = saved(t, o.Weights)
	}
	group.Simulate(n, func(g *group.Group) {
		o, read, plan := o, tensorio.Options{Threads: 1}, &shard.Plan{Group: g}
		in, err := tensorio.LoadShare([]string{path}, read, plan)
		if errors.Is(err, shard.ErrIdle) {
			return
		}
		o.Threads = 1
		if weights != "" {
			o.Weights = testkit.Must(tensorio.LoadShare([]string{weights}, read, plan)).Tensor
		}
		r, err := cp.Fit(context.Background(), testkit.Must(in, err).Tensor, rank, o)
		if g.Rank() == 0 {
			first, failure = r, err
		}
	})
	return first, failure
}

func roundedData(missing float64, shape ...int) *tensor.Dense {
	x := planted.Noisy(randomModel(1, 3, shape...), 0.3, missing)
	for k, v := range x.Values() {
		x.Values()[k] = max(0, math.Round(6*v-1))
	}
	return x
}

func TestProcessesGiveTheModelOfOne(t *testing.T) {
	full, holed, spaced := roundedData(0, 6, 11, 5), roundedData(0.3, 7, 6, 9), tensor.Cells{Index: make([][]int32, 3)}
	for index, v := range full.All() {
		spaced.Append([]int{100 * index[0], 100 * index[1], index[2]}, v)
	}
	data := map[string]tensor.Tensor{
		"dense":     full,
		"sparse":    testkit.Must(tensor.ToSparse(full)),
		"matrix":    roundedData(0, 9, 20),
		"short":     roundedData(0, 3, 3, 3, 3),
		"holed":     holed,
		"few holes": roundedData(0.01, 9, 8, 7),
		"observed":  testkit.Must(tensor.ToObserved(holed)),
		"spaced":    testkit.Must(tensor.NewSparse([]int{600, 1100, 5}, spaced)),
	}
	for name, x := range data {
		for k, o := range []cp.Options{
			{},
			{Method: cp.ALS, L2: 0.01, Order: []int{3, 2, 1, 0}[4-len(x.Shape()):]},
			{Method: cp.LBFGS, Constraint: cp.NonNegative},
			{Constraint: cp.NonNegative}, {Constraint: cp.NonNegative, Method: cp.ProjectedGradient}, {L1: 0.01},
			{Constraints: map[int]cp.Constraint{1: cp.Smooth}}, {Constraints: map[int]cp.Constraint{1: cp.Unimodal}},
			{Loss: cp.Poisson}, {Loss: cp.Poisson, Method: cp.Multiplicative}, {Loss: cp.PoissonLog},
			{Weights: testkit.Must(randomModel(5, 1, x.Shape()...).Dense())},
			{Start: randomModel(5, 2, x.Shape()...), Fix: []int{1}},
		} {
			if name == "spaced" && (k > 9 || o.Constraints != nil) {
				continue // these visit every cell, or leave most rows to rounding
			}
			o.Tol, o.MaxIter, o.Starts, o.Threads = cp.NoTol, 15, 1+k%2, 1
			want := fit(t, x, 2, o)
			t.Run(fmt.Sprint(name, "/", k), func(t *testing.T) {
				got := testkit.Must(fitShared(t, 2+k%3, x, 2, o))
				testkit.Near(t, "objective", got.Objective/want.Objective, 1, 1e-9)
				testkit.Near(t, "error", got.Error, want.Error, 1e-9)
				testkit.Near(t, "missing", got.Missing, want.Missing, 0)
				if name != "spaced" {
					sameValues(t, got.Model, want.Model, 1e-9)
				}
			})
		}
	}
}

// scattered returns counts at skewed places of a tensor with two long modes.
func scattered(entries int, shape ...int) tensor.Cells {
	cells, seen := tensor.Cells{Index: make([][]int32, len(shape))}, map[string]bool{}
	random := rand.New(rand.NewPCG(1, 2))
	for range entries {
		index := make([]int, len(shape))
		for mode, size := range shape {
			index[mode] = int(float64(size) * random.Float64() * random.Float64())
		}
		if !seen[fmt.Sprint(index)] {
			seen[fmt.Sprint(index)] = true
			cells.Append(index, float64(1+random.IntN(5)))
		}
	}
	for mode, size := range shape { // a file's shape is that of its last slices
		cells.Index[mode][0] = int32(size - 1)
	}
	return cells
}

func TestOwnersOfRowsGiveTheModelOfOneProcess(t *testing.T) {
	three, two := []int{700, 500, 450}, []int{600, 450}
	sparse := testkit.Must(tensor.NewSparse(three, scattered(9000, three...)))
	thin := testkit.Must(tensor.NewSparse([]int{3000, 2500, 4}, scattered(1500, 3000, 2500, 4)))
	ratings := testkit.Must(tensor.NewObserved(two, scattered(40000, two...)))
	clicks := testkit.Must(tensor.NewSparse(two, scattered(40000, two...)))
	for k, c := range []struct {
		x    tensor.Tensor
		rank int
		o    cp.Options
	}{
		{sparse, 3, cp.Options{}},
		{sparse, 3, cp.Options{Method: cp.GaussNewton}},
		{sparse, 3, cp.Options{Constraint: cp.NonNegative, L1: 0.01}},
		{sparse, 3, cp.Options{Method: cp.LBFGS}},
		{sparse, 2, cp.Options{Start: randomModel(5, 2, three...), Fix: []int{1}}},
		{sparse, 2, cp.Options{Constraints: map[int]cp.Constraint{1: cp.Smooth}}},
		{thin, 2, cp.Options{Method: cp.ALS}},
		{ratings, 3, cp.Options{L2: 0.1}},
		{ratings, 64, cp.Options{L2: 0.1, Method: cp.ALS}}, // its rows are improved, not solved
		{clicks, 3, cp.Options{ZeroWeight: 0.1}},
		{clicks, 64, cp.Options{ZeroWeight: 0.1, Constraint: cp.NonNegative}},
	} {
		t.Run(fmt.Sprint(k), func(t *testing.T) {
			o := c.o
			o.Tol, o.MaxIter, o.Starts, o.Threads = cp.NoTol, 5, 1+k%2, 1
			o.Precision = option.Float64
			want := fit(t, c.x, c.rank, o)
			got := testkit.Must(fitShared(t, 2+k%3, c.x, c.rank, o))
			testkit.Near(t, "objective", got.Objective/want.Objective, 1, 1e-9)
			for mode, factor := range want.Model.Factors {
				if !mat.EqualApprox(got.Model.Factors[mode], factor, 1e-7) {
					t.Errorf("the factors of mode %d differ", mode+1)
				}
			}
		})
	}
}

func TestProcessesRegroupAlike(t *testing.T) {
	x, o := roundedData(0, 6, 11, 5), cp.Options{Loss: cp.Poisson, Starts: 1, Tol: 1e-3, Threads: 1}
	sameValues(t, testkit.Must(fitShared(t, 3, x, 3, o)).Model, fit(t, x, 3, o).Model, 1e-9)
}

func TestSharedSGDIsAsGood(t *testing.T) {
	x := testkit.Must(tensor.ToObserved(planted.Noisy(randomModel(1, 2, 30, 20, 10), 0.1, 0.3)))
	best := fit(t, x, 2, cp.Options{}).Error
	for _, method := range []cp.Method{cp.SGD, cp.Adam} {
		testkit.Near(
			t,
			"error",
			testkit.Must(fitShared(t, 3, x, 2, cp.Options{Method: method, MaxIter: 40, Starts: 1})).Error,
			best,
			0.03*best,
		)
	}
}

func TestWhatProcessesCannotShareIsRefused(t *testing.T) {
	for option, o := range map[string]cp.Options{
		"method": {Method: cp.LineSearch}, "side": {Sides: []tensor.Side{{}}},
	} {
		_, err := fitShared(t, 2, planted.Tensor(), 2, o)
		if refusal, ok := errors.AsType[*cp.OptionError](err); !ok || refusal.Option != option {
			t.Errorf("got %v, want a refusal of %s", err, option)
		}
	}
}
