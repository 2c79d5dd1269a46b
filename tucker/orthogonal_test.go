package tucker_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
	"github.com/polyad-go/polyad/tucker"
)

// zeroFilled reads real data, with zeros for its gaps.
func zeroFilled(t *testing.T, name string) tensor.Tensor {
	x := testkit.Must(tensorio.Read(testkit.Data(t, name), tensorio.Options{}))
	for k, v := range x.Values() {
		if math.IsNaN(v) {
			x.Values()[k] = 0
		}
	}
	return x
}

// The HOOI errors are those of both TensorLy 0.9 and pyttb, run to a tolerance of
// 1e-13. The others are pyttb's.
func TestErrorsMatchTheToolboxes(t *testing.T) {
	const amino, metro, parking = "amino/amino.npy", "hangzhou-metro/tensor.npy", "birmingham-parking/tensor.npy"
	for _, c := range []struct {
		name                    string
		ranks                   []int
		hooi, sequential, hosvd float64
	}{
		{amino, []int{3, 3, 3}, 0.024462893, 0.024463758, 0.024466548},
		{amino, []int{2, 5, 4}, 0.329805208, 0.329805734, 0.329831203},
		{amino, []int{5, 10, 10}, 0.009886131, 0.009902942, 0.009952906},
		{metro, []int{10, 5, 10}, 0.120858041, 0.121908461, 0.122569069},
		{metro, []int{20, 10, 20}, 0.095381855, 0.096212333, 0.097023872},
		{parking, []int{4, 4, 4}, 0.107565664, 0.108078762, 0.109592512},
		{parking, []int{8, 6, 2}, 0.104777254, 0.109398076, 0.109611815},
	} {
		x := zeroFilled(t, c.name)
		for method, want := range map[tucker.Method]float64{
			tucker.Auto: c.hooi, tucker.STHOSVD: c.sequential, tucker.HOSVD: c.hosvd,
		} {
			testkit.Near(
				t,
				fmt.Sprint(c.name, c.ranks, method),
				fit(t, x, c.ranks, tucker.Options{Method: method}).Error,
				want,
				2e-7,
			)
		}
	}
	r := fit(t, zeroFilled(t, metro), nil, tucker.Options{Error: 0.1, Method: tucker.STHOSVD})
	testkit.Near(t, "error", r.Error, 0.098472981, 1e-9)
	if !slices.Equal(r.Model.Ranks(), []int{29, 10, 16}) {
		t.Errorf("ranks %v", r.Model.Ranks())
	}
}

// hilbert has singular values that fall through every scale.
func hilbert(shape ...int) *tensor.Dense {
	x := testkit.Must(tensor.NewDense(shape, nil))
	for index := range x.All() {
		x.Set(1/float64(1+index[0]+index[1]+index[2]), index...)
	}
	return x
}

func TestErrorIsNeverExceeded(t *testing.T) {
	for _, x := range []*tensor.Dense{
		hilbert(40, 30, 20),
		hilbert(5, 200, 6),
		planted.Noisy(randomModel([]int{20, 9, 8}, []int{3, 2, 2}, normal(1)), 1e-9, 0),
	} {
		for limit := 0.1; limit > 0.5e-10; limit /= 10 {
			for _, method := range []tucker.Method{tucker.Auto, tucker.HOSVD, tucker.HOOI} {
				r := fit(t, x, nil, tucker.Options{Error: limit, Method: method})
				if r.Error > limit || x.Shape()[0] == 40 && r.Model.Rank() > 16 {
					t.Errorf("%v by %s: error %g for %g, at ranks %v",
						x.Shape(), method, r.Error, limit, r.Model.Ranks())
				}
			}
		}
	}
}

func TestRanksResolveTinyErrors(t *testing.T) {
	for _, method := range []tucker.Method{tucker.HOOI, tucker.HOSVD, tucker.STHOSVD} {
		testkit.Near(
			t, string(method), fit(t, hilbert(40, 30, 20), []int{17}, tucker.Options{Method: method}).Error, 0, 1e-11,
		)
	}
}

func TestFullHOSVD(t *testing.T) {
	x := planted.Noisy(randomModel([]int{30, 3, 4}, []int{2, 2, 2}, normal(2)), 1, 0)
	r := fit(t, x, nil, tucker.Options{Method: tucker.HOSVD})
	testkit.Near(t, "error", r.Error, 0, 1e-14)
	if !slices.Equal(r.Model.Ranks(), []int{12, 3, 4}) {
		t.Fatalf("ranks %v", r.Model.Ranks())
	}
	for mode := range x.Shape() { // the core's slices are orthogonal, with the singular values as norms
		var svd mat.SVD
		var gram mat.Dense
		svd.Factorize(testkit.Must(testkit.Must(tensor.Unfold(x, mode)).Matrix()), mat.SVDNone)
		core := testkit.Must(testkit.Must(tensor.Unfold(r.Model.Core, mode)).Matrix())
		gram.Mul(core, core.T())
		want := svd.Values(nil)
		for k := range want {
			want[k] *= want[k]
		}
		if !mat.EqualApprox(&gram, mat.NewDiagDense(len(want), want), 1e-9) {
			t.Errorf("mode %d of the core is not all-orthogonal", mode+1)
		}
	}
}

func TestSparseAgreesWithDense(t *testing.T) {
	for _, shape := range [][]int{{700, 40, 40}, {12, 400, 15, 15}, {3000, 360}} {
		sparse := testkit.Must(synth.RandomSparse(shape, 300, 3))
		dense := testkit.Must(tensor.ToDense(sparse))
		start := fit(t, dense, []int{3}, tucker.Options{Method: tucker.HOSVD})
		testkit.Near(
			t, "HOSVD", fit(t, sparse, []int{3}, tucker.Options{Method: tucker.HOSVD}).Error, start.Error, 1e-7,
		)
		o := tucker.Options{Start: start.Model, MaxIter: 3, Tol: tucker.NoTol}
		r := fit(t, sparse, []int{3}, o)
		testkit.Near(t, "HOOI", r.Error, fit(t, dense, []int{3}, o).Error, 1e-7)
		testkit.NeverRises(t, r.History)
		if r := fit(t, sparse, nil, tucker.Options{Error: 0.9}); planted.Error(sparse, r.Model) > 0.9 {
			t.Errorf("%v: error %g", shape, r.Error)
		}
	}
}

func TestImpossibleRanksAreReduced(t *testing.T) {
	for _, c := range []struct {
		asked, got []int
		error      float64
	}{
		{[]int{6, 2, 2}, []int{4, 2, 2}, 0},
		{[]int{3, 1, 2}, []int{2, 1, 2}, 0.3624866},
		{[]int{1 << 40}, []int{4, 3, 5}, 0},
		{[]int{3, 3, 3}, []int{3, 3, 3}, 0}, // merely above the data's own
	} {
		r := fit(t, planted.Tensor(), c.asked, tucker.Options{})
		testkit.Near(t, "error", r.Error, c.error, max(1e-14, c.error*1e-6))
		if !slices.Equal(r.Model.Ranks(), c.got) ||
			testkit.Mentions(r.Warnings, "reduced") == slices.Equal(c.asked, c.got) {
			t.Errorf("%v became %v, with warnings %q", c.asked, r.Model.Ranks(), r.Warnings)
		}
	}
	wide := testkit.Must(synth.RandomSparse([]int{1000, 1000, 5}, 100, 1))
	r := fit(t, wide, []int{10, 10, 6}, tucker.Options{MaxIter: 2})
	if !slices.Equal(r.Model.Ranks(), []int{10, 10, 5}) {
		t.Errorf("ranks %v", r.Model.Ranks())
	}
}

func TestMatrixGivesTheTruncatedSVD(t *testing.T) {
	r := fit(t, testkit.Must(tensor.NewDense([]int{3, 2}, []float64{3, 0, 0, 4, 0, 0})), []int{1, 1}, tucker.Options{})
	testkit.Near(t, "core", r.Model.Core.At(0, 0), 4, 1e-12)
	testkit.Near(t, "error", r.Error, 0.6, 1e-12)
}

func allocated(run func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func TestMemoryFollowsTheInput(t *testing.T) {
	o := tucker.Options{Starts: 1, MaxIter: 2}
	sparse := testkit.Must(synth.RandomSparse([]int{20000, 20000, 10000}, 1000, 1))
	if bytes := allocated(func() { fit(t, sparse, []int{4}, o) }); bytes > 100e6 {
		t.Errorf("the sparse fit allocated %g bytes", bytes)
	}
	dense := planted.Noisy(randomModel([]int{2000, 2000, 2}, []int{5, 5, 2}, normal(3)), 0.1, 0)
	bytes := allocated(func() { testkit.Near(t, "error", fit(t, dense, []int{5}, o).Error, 0.1, 2e-3) })
	if bytes > 8*float64(len(dense.Values())) {
		t.Errorf("the dense fit allocated %g bytes", bytes)
	}
	if _, err := tucker.Fit(t.Context(), sparse, []int{4000}, o); err == nil {
		t.Error("a core of 512 GB was not refused")
	}
	vast := testkit.Must(synth.RandomSparse([]int{2e9, 2e9, 2e9}, 3, 1))
	if _, err := tucker.Fit(t.Context(), vast, []int{100}, o); err == nil {
		t.Error("factors of 4.8 TB were not refused")
	}
}

func TestFixedModeComesBackUnchanged(t *testing.T) {
	truth := randomModel([]int{12, 10, 8}, []int{3, 2, 3}, normal(4))
	start := &model.Model{Factors: []*mat.Dense{nil, truth.Factors[1], nil}}
	for _, missing := range []float64{0, 0.2} {
		r := fit(
			t,
			planted.Noisy(truth, 0, missing),
			truth.Ranks(),
			tucker.Options{Start: start, Fix: []int{1}, Order: []int{2, 0}},
		)
		testkit.Near(t, "error", r.Error, 0, 1e-6)
		if !mat.Equal(r.Model.Factors[1], truth.Factors[1]) {
			t.Error("the fixed factor changed")
		}
		all := tucker.Options{Start: truth, Fix: []int{0, 1, 2}}
		testkit.Near(
			t,
			"error with every mode fixed",
			fit(t, planted.Noisy(truth, 0, missing), truth.Ranks(), all).Error,
			0,
			1e-6,
		)
	}
}
