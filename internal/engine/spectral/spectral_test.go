package spectral

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// randomArray returns an array with that share of nonzeros, and its entries.
func randomArray(shape []int, density float64) ([]float64, layout.Entries) {
	random := rand.New(rand.NewPCG(1, 2))
	values := make([]float64, shape[0]*shape[1]*shape[2])
	e := layout.Entries{Shape: shape, Index: make([][]int32, 3)}
	for at := range values {
		if random.Float64() < density {
			values[at] = random.NormFloat64() + 1
			e.Values = append(e.Values, values[at])
			for n, i := range []int{at / shape[2] / shape[1], at / shape[2] % shape[1], at % shape[2]} {
				e.Index[n] = append(e.Index[n], int32(i))
			}
		}
	}
	return values, e
}

func unfolded(shape []int, values []float64, mode int) *mat.Dense {
	run := []int{shape[1] * shape[2], shape[2], 1}[mode]
	y := mat.NewDense(shape[mode], len(values)/shape[mode], nil)
	for at, v := range values {
		y.Set(at/run%shape[mode], at/run/shape[mode]*run+at%run, v)
	}
	return y
}

// check compares singular pairs with gonum's decomposition of y.
func check(t *testing.T, y *mat.Dense, k int, vectors linalg.Matrix, singular []float64) {
	t.Helper()
	var svd mat.SVD
	svd.Factorize(y, mat.SVDNone)
	want := svd.Values(nil)[:min(k, svd.Rank(1e-10))]
	if len(singular) != len(want) || vectors.Cols != len(want) {
		t.Fatalf("got %v, want %v", singular, want)
	}
	var w, image, gram mat.Dense
	u := linalg.Gonum(vectors)
	w.Mul(y.T(), u)
	image.Mul(y, &w)
	gram.Mul(u.T(), u)
	for j, s := range want {
		gram.Set(j, j, gram.At(j, j)-1)
		var r mat.VecDense
		r.AddScaledVec(image.ColView(j), -s*s, u.ColView(j))
		if !(math.Abs(singular[j]-s) < 1e-10*want[0] && r.Norm(2) < 1e-8*want[0]*want[0]) {
			t.Errorf("pair %d: value %g, want %g; residual %g", j, singular[j], s, r.Norm(2))
		}
	}
	if gap := mat.Norm(&gram, 2); !(gap < 1e-13) {
		t.Errorf("not orthonormal: %g", gap)
	}
}

func TestAgreesWithTheSVD(t *testing.T) {
	p := pool.New(2)
	defer p.Close()
	for _, shape := range [][]int{{4, 3, 5}, {1, 7, 1}, {3, 200, 4}, {40, 30, 20}, {300, 2, 150}, {2500, 6, 5}} {
		for _, density := range []float64{1, 0.2} {
			values, e := randomArray(shape, density)
			for mode := range shape {
				for _, k := range []int{1, 6} {
					t.Run(fmt.Sprint(shape, density, mode, k), func(t *testing.T) {
						if len(e.Values) == 0 {
							return
						}
						y := unfolded(shape, values, mode)
						vectors, singular := Unfold(p, layout.NewArray(shape, values), 1, mode).Leading(k, Effort{})
						check(t, y, k, vectors, singular)
						vectors, singular = SparseLeading(p, e, mode, k, Effort{})
						check(t, y, k, vectors, singular)
					})
				}
			}
		}
	}
}

func TestIterationOnEveryUnfolding(t *testing.T) {
	shape := []int{60, 50, 40}
	values, _ := randomArray(shape, 1)
	for mode := range shape {
		unfolding := Unfold(nil, layout.NewArray(shape, values), 1, mode)
		vectors, squares, _ := iterate(nil, unfolding.gramTimes, shape[mode], 4, Effort{})
		vectors, singular := singularPairs(vectors, squares)
		check(t, unfolded(shape, values, mode), 4, vectors, singular)
	}
}

func TestFewerVectorsThanAsked(t *testing.T) {
	for _, n := range []int{5, 900} {
		for _, unit := range []float64{1, 1e200, 1e-200} {
			values := make([]float64, n*n)
			vectors, _ := Unfold(nil, layout.NewArray([]int{n, n}, values), 1, 0).Leading(3, Effort{})
			if vectors.Cols != 0 || vectors.Rows != n {
				t.Errorf("zeros give %d×%d", vectors.Rows, vectors.Cols)
			}
			for i := range values {
				values[i] = -unit
			}
			vectors, singular := Unfold(nil, layout.NewArray([]int{n, n}, values), 1/unit, 0).Leading(3, Effort{})
			if len(singular) != 1 || math.Abs(singular[0]-float64(n)) > 1e-9 || vectors.At(0, 0) <= 0 {
				t.Errorf("%d×%d of %g: singular values %v", n, n, unit, singular)
			}
		}
	}
}

func TestBasisCompletes(t *testing.T) {
	q := Basis(nil, linalg.Wrap(3, 2, []float64{1, 2, 1, 2, 0, 0}), 3)
	gram := linalg.New(3, 3)
	linalg.Gram(nil, gram, q)
	if !mat.EqualApprox(linalg.Gonum(gram), mat.NewDiagDense(3, []float64{1, 1, 1}), 1e-14) ||
		math.Abs(math.Abs(q.At(0, 0))-math.Sqrt(0.5)) > 1e-14 {
		t.Errorf("got %v", q.Data)
	}
}
