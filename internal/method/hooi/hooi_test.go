package hooi_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/gaussian"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/method/hooi"
)

var (
	shape = []int{9, 7, 8}
	ranks = []int{3, 2, 4}
	modes = []int{0, 1, 2}
)

// A cube is a row-major tensor of three modes, with the textbook's operations.
type cube struct {
	shape  []int
	values []float64
}

func (x cube) index(e int) [3]int {
	return [3]int{e / x.shape[2] / x.shape[1], e / x.shape[2] % x.shape[1], e % x.shape[2]}
}

// times multiplies a mode by a matrix.
func (x cube) times(mode int, m mat.Matrix) cube {
	y := cube{shape: []int{x.shape[0], x.shape[1], x.shape[2]}}
	y.shape[mode], _ = m.Dims()
	y.values = make([]float64, y.shape[0]*y.shape[1]*y.shape[2])
	for e, v := range x.values {
		from := x.index(e)
		to := from
		for to[mode] = range y.shape[mode] {
			y.values[(to[0]*y.shape[1]+to[1])*y.shape[2]+to[2]] += m.At(to[mode], from[mode]) * v
		}
	}
	return y
}

// leading returns the first left singular vectors of a mode's unfolding.
func (x cube) leading(mode, k int) mat.Matrix {
	rows := make([][]float64, x.shape[mode])
	for e, v := range x.values {
		i := x.index(e)[mode]
		rows[i] = append(rows[i], v)
	}
	unfolding := mat.NewDense(len(rows), len(rows[0]), nil)
	for i, row := range rows {
		unfolding.SetRow(i, row)
	}
	var svd mat.SVD
	var u mat.Dense
	svd.Factorize(unfolding, mat.SVDThin)
	svd.UTo(&u)
	return u.Slice(0, len(rows), 0, k)
}

// planted returns a tensor of norm 1 with those ranks, but for a share of noise.
func planted(noise float64) cube {
	rng := rand.New(rand.NewPCG(1, 2))
	x := cube{ranks, gaussian.Values(rng, ranks[0]*ranks[1]*ranks[2])}
	for mode, size := range shape {
		x = x.times(mode, mat.NewDense(size, ranks[mode], gaussian.Values(rng, size*ranks[mode])))
	}
	extra := gaussian.Values(rng, len(x.values))
	floats.AddScaled(x.values, noise*floats.Norm(x.values, 2)/floats.Norm(extra, 2), extra)
	floats.Scale(1/floats.Norm(x.values, 2), x.values)
	return x
}

func distance(x cube, core []float64, factors []linalg.Matrix) float64 {
	y := cube{[]int{factors[0].Cols, factors[1].Cols, factors[2].Cols}, core}
	for mode := range modes {
		y = y.times(mode, linalg.Gonum(factors[mode]))
	}
	return floats.Distance(x.values, y.values, 2)
}

// mustSpan checks that got has orthonormal columns with the span of want's.
func mustSpan(t *testing.T, got linalg.Matrix, want mat.Matrix) {
	t.Helper()
	var a, b mat.Dense
	a.Mul(linalg.Gonum(got), linalg.Gonum(got).T())
	b.Mul(want, want.T())
	if !mat.EqualApprox(&a, &b, 1e-6) {
		t.Errorf("the projector is\n%.3f\nnot\n%.3f", mat.Formatted(&a), mat.Formatted(&b))
	}
}

func truncate(t *testing.T, x cube, how hooi.Truncation) (factors []linalg.Matrix, core []float64) {
	how.Order = modes
	factors = make([]linalg.Matrix, 3)
	array := testkit.Must(how.Dense(t.Context(), nil, layout.NewArray(shape, x.values), 1, factors))
	return factors, array.RowMajor().Values
}

func TestHOSVDTakesEachUnfoldingsLeadingVectors(t *testing.T) {
	for _, sequential := range []bool{false, true} {
		x := planted(0.3)
		factors, _ := truncate(t, x, hooi.Truncation{Ranks: ranks, Sequential: sequential})
		for mode, u := range factors {
			want := x.leading(mode, ranks[mode])
			mustSpan(t, u, want)
			if sequential {
				x = x.times(mode, want.T())
			}
		}
	}
}

func TestSparseHOSVDTakesThemToo(t *testing.T) {
	x := planted(0.3)
	entries := layout.Entries{Shape: shape, Index: make([][]int32, 3), Values: x.values}
	for e := range x.values {
		for mode, i := range x.index(e) {
			entries.Index[mode] = append(entries.Index[mode], int32(i))
		}
	}
	factors := make([]linalg.Matrix, 3)
	testkit.NoError(t, hooi.Truncation{Ranks: ranks, Order: modes}.Sparse(t.Context(), nil, entries, factors))
	for mode, u := range factors {
		mustSpan(t, u, x.leading(mode, ranks[mode]))
	}
}

func TestTruncationToAnErrorFindsThePlantedRanks(t *testing.T) {
	for _, noise := range []float64{1e-3, 1e-10} {
		x := planted(noise)
		factors, core := truncate(t, x, hooi.Truncation{Error: 3 * noise, Sequential: true})
		for mode, u := range factors {
			if u.Cols != ranks[mode] {
				t.Errorf("noise %g: mode %d has rank %d, not %d", noise, mode, u.Cols, ranks[mode])
			}
		}
		if got := distance(x, core, factors); got > 3*noise {
			t.Errorf("noise %g: the error is %g", noise, got)
		}
	}
}

func TestSweepsFollowTheTextbookIteration(t *testing.T) {
	x := planted(0.8)
	factors, _ := truncate(t, x, hooi.Truncation{Ranks: ranks})
	var want [3]mat.Matrix
	for mode := range want {
		want[mode] = x.leading(mode, ranks[mode])
	}
	data := hooi.Data{Own: layout.NewDenseProjector(nil, layout.NewArray(shape, x.values), 1)}
	it := hooi.New(nil, data, factors, modes)
	for range 3 {
		report := it.Step()
		model := it.Model()
		for mode := range want {
			y := x
			for other, u := range want {
				if other != mode {
					y = y.times(other, u.T())
				}
			}
			want[mode] = y.leading(mode, ranks[mode])
			mustSpan(t, model[mode], want[mode])
		}
		testkit.Near(t, "the error", report.Error, distance(x, model[3].Data, model), 1e-12)
	}
}

func TestSketchRecoversAnExactTensorOnAnyNumberOfProcesses(t *testing.T) {
	x, slice := planted(0), shape[1]*shape[2]
	for processes := 1; processes <= 3; processes++ {
		group.Simulate(processes, func(g *group.Group) {
			first, end := shape[0]*g.Rank()/processes, shape[0]*(g.Rank()+1)/processes
			var split *group.Split
			if processes > 1 {
				split = &group.Split{Group: g, Shape: shape, First: first}
			}
			rng := rand.New(rand.NewPCG(3, 4))
			var factors []linalg.Matrix
			for mode, size := range shape {
				factors = append(factors, linalg.Wrap(size, ranks[mode], gaussian.Values(rng, size*ranks[mode])))
			}
			own := layout.NewDenseProjector(
				nil, layout.NewArray(
					[]int{end - first, shape[1], shape[2]}, x.values[first*slice:end*slice]),
				1)

			core := hooi.Sketch(t.Context(), nil, own, split, factors)
			if got := distance(x, core, factors); got > 1e-9 || math.IsNaN(got) {
				t.Errorf("process %d of %d has the error %g", g.Rank(), processes, got)
			}
		})
	}
}
