package linalg

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/polyad-go/polyad/internal/base/pool"
)

// random returns a view, with gaps between its rows, of normal numbers.
func random(rng *rand.Rand, rows, cols int) Matrix {
	m := New(rows, cols+rng.IntN(2))
	for i := range m.Data {
		m.Data[i] = rng.NormFloat64()
	}
	return m.ColRange(0, cols)
}

func TestProductMatchesGonum(t *testing.T) {
	p := pool.New(3)
	defer p.Close()
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		sizes := []int{1 + rng.IntN(40), 1 + rng.IntN(300), 1 + rng.IntN(1200)}
		rng.Shuffle(3, func(i, j int) { sizes[i], sizes[j] = sizes[j], sizes[i] })
		m, n, k := sizes[0], sizes[1], sizes[2]
		form := Form{rng.IntN(2) == 0, rng.IntN(2) == 0, rng.IntN(2) == 0}
		operand := func(rows, cols int, transposed bool) (Matrix, mat.Matrix) {
			if transposed {
				x := random(rng, cols, rows)
				return x, Gonum(x).T()
			}
			x := random(rng, rows, cols)
			return x, Gonum(x)
		}
		a, wantA := operand(m, k, form.TransA)
		b, wantB := operand(k, n, form.TransB)
		c := random(rng, m, n)
		var want mat.Dense
		want.Mul(wantA, wantB)
		want.Scale(-3, &want)
		if form.Add {
			want.Add(&want, Gonum(c))
		}
		Product(p, form, c, -3, a, b)
		if !mat.EqualApprox(Gonum(c), &want, 1e-11) {
			t.Fatalf("%d×%d×%d, %+v: wrong product", m, k, n, form)
		}
	})
}

func TestGramAndDeepProductsMatchGonum(t *testing.T) {
	p, rng := pool.New(3), rand.New(rand.NewPCG(1, 0))
	defer p.Close()
	for _, shape := range [][2]int{{1, 1}, {5, 13}, {700, 33}, {90, 70}, {15000, 17}, {4100, 140}} {
		a, got := random(rng, shape[0], shape[1]), random(rng, shape[1], shape[1])
		var want mat.Dense
		want.Mul(Gonum(a).T(), Gonum(a))
		Gram(p, got, a)
		if !mat.EqualApprox(Gonum(got), &want, 1e-10) {
			t.Errorf("%v: wrong Gram matrix", shape)
		}
		want.Scale(-2, &want)
		Product(nil, Form{TransA: true}, got, -2, a, a)
		if !mat.EqualApprox(Gonum(got), &want, 1e-10) {
			t.Errorf("%v: wrong product", shape)
		}
	}
}

func TestInverseRootGivesThePseudoInverse(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for _, rows := range []int{3, 20} {
		g, w := New(7, 7), New(7, 7)
		Gram(nil, g, random(rng, rows, 7))
		if regular := InverseRoot(w, g); regular != (rows >= 7) {
			t.Errorf("%d rows: regular = %v", rows, regular)
		}
		var inverse, same, back mat.Dense
		inverse.Mul(Gonum(w), Gonum(w).T())
		same.Product(Gonum(g), &inverse, Gonum(g))
		back.Product(&inverse, Gonum(g), &inverse)
		if !mat.EqualApprox(&same, Gonum(g), 1e-10) || !mat.EqualApprox(&back, &inverse, 1e-10) {
			t.Errorf("%d rows: the Penrose conditions fail", rows)
		}
	}
}

func TestCholeskySolves(t *testing.T) {
	g, x := Wrap(2, 2, []float64{4, 2, 2, 10}), []float64{8, 22}
	if !Cholesky(g) {
		t.Fatal("called singular")
	}
	SolveLower(g, x)
	SolveUpper(g, x)
	if math.Abs(x[0]-1) > 1e-15 || math.Abs(x[1]-2) > 1e-15 {
		t.Errorf("got %v, want [1 2]", x)
	}
}

func TestNormInAnyUnit(t *testing.T) {
	for _, unit := range []float64{0, 1e-300, 1e-160, 1, 1e160, 1e300} {
		if got := Norm(nil, []float64{3 * unit, -4 * unit}); math.Abs(got-5*unit) > 1e-15*unit {
			t.Errorf("got %g, want %g", got, 5*unit)
		}
	}
}

func BenchmarkProduct(b *testing.B) {
	p := pool.New(0)
	defer p.Close()
	for _, s := range [][3]int{
		{160000, 400, 16}, {400, 160000, 16}, {160000, 400, 32}, {400, 160000, 32},
		{500000, 45, 6}, {2000, 11250, 6}, {3200, 12000, 10}, {1000, 1000, 1000},
	} {
		a := New(s[0], s[1])
		a.Fill(1)
		for _, form := range []Form{{}, {TransA: true}} {
			m, k := dims(a, form.TransA)
			if max(m, k) > 50000 && m < k {
				continue
			}
			c, factor := New(m, s[2]), New(k, s[2])
			factor.Fill(1)
			b.Run(fmt.Sprintf("%dx%dx%d/transposed=%v", m, k, s[2], form.TransA), func(b *testing.B) {
				b.SetBytes(int64(8 * m * k))
				for b.Loop() {
					Product(p, form, c, 1, a, factor)
				}
				b.ReportMetric(2*float64(m*k*s[2]*b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
	}
}
