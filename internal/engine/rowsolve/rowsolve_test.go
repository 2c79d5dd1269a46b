package rowsolve

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/dev/testkit/gaussian"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

type setting struct {
	Constraint
	method Method
}

// settings lists every pair of constraint and method that New accepts.
func settings() (all []setting) {
	for _, shape := range []Shape{Free, Unimodal, Orthogonal, Simplex} {
		for bits := range 16 {
			c := Constraint{NonNegative: bits&1 > 0, L1: bits&2 > 0, Smooth: bits&4 > 0, Shape: shape, Free: bits >> 3}
			for _, m := range []Method{Auto, HALS, ActiveSet, ProjectedGradient, Multiplicative} {
				if _, err := New(c, m, 0); err == nil && (m == Auto || !c.TiesRows() && (c.NonNegative || c.L1)) {
					all = append(all, setting{c, m})
				}
			}
		}
	}
	return all
}

func eachSetting(t *testing.T, check func(t *testing.T, s setting, solver Solver, shared bool, rng *rand.Rand)) {
	for _, s := range settings() {
		for _, shared := range []bool{true, false} {
			t.Run(fmt.Sprint(s, shared), func(t *testing.T) {
				solver, _ := New(s.Constraint, s.method, 1000)
				if _, whole := solver.(WholeSolver); whole != s.TiesRows() {
					t.Fatalf("TiesRows is %v", !whole)
				}
				check(t, s, solver, shared, rand.New(rand.NewPCG(1, 2)))
			})
		}
	}
}

// problem regresses each row on that many random observations, whose columns
// have the given scales.
func problem(rng *rand.Rand, c Constraint, rows, observations int, scales []float64, shared bool) Block {
	rank := len(scales)
	b := Block{A: gaussian.Matrix(rng, rows, rank), B: linalg.New(rows, rank), G: linalg.New(rows*rank, rank)}
	if shared {
		b.G = linalg.New(rank, rank)
	}
	var z linalg.Matrix
	for i := range rows {
		if i == 0 || !shared {
			z = gaussian.Matrix(rng, observations, rank)
			linalg.ScaleColumns(nil, z, z, scales)
			linalg.Gram(nil, b.Gram(i), z)
		}
		linalg.Mul(nil, b.B.RowRange(i, i+1), gaussian.Matrix(rng, 1, observations), z)
	}
	for _, scale := range scales {
		if c.L1 {
			b.L1 = append(b.L1, scale*rng.Float64())
		}
		if c.Smooth {
			b.Rough = append(b.Rough, 3*scale*scale*rng.Float64())
		}
	}
	c.Project(b.A)
	return b
}

func objective(b Block) float64 {
	sum := b.Value() / 2
	for r, rough := range Roughness(b.A) {
		sum += strength(b.Rough, r) * rough / 2
		for i := range b.A.Rows {
			sum += strength(b.L1, r) * math.Abs(b.A.At(i, r))
		}
	}
	return sum
}

func gradient(b Block) linalg.Matrix {
	g := linalg.New(b.A.Rows, b.A.Cols)
	for i := range g.Rows {
		for r := range g.Cols {
			g.Row(i)[r] += linalg.Dot(b.A.Row(i), b.Gram(i).Row(r)) - b.B.At(i, r)
			if i+2 < g.Rows {
				for k, w := range []float64{1, -2, 1} {
					g.Row(i + k)[r] += w * strength(b.Rough, r) * (b.A.At(i, r) - 2*b.A.At(i+1, r) + b.A.At(i+2, r))
				}
			}
		}
	}
	return g
}

func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }

func TestDescendsAndStaysFeasible(t *testing.T) {
	p := pool.New(2)
	defer p.Close()
	eachSetting(t, func(t *testing.T, s setting, solver Solver, shared bool, rng *rand.Rand) {
		for _, scales := range [][]float64{ones(2), ones(7), {1, 0, 1}, {0, 0}, {1e-3, 1, 1e3}} {
			for _, observations := range []int{1, 3, 12} {
				b := problem(rng, s.Constraint, 7+rng.IntN(40), observations, scales, shared)
				g, side := b.G.Clone(), b.B.Clone()
				for range 3 {
					before := objective(b)
					solver.Solve(p, b)
					if after := objective(b); !(after <= before+1e-7*(1+math.Abs(before))) {
						t.Fatalf("scales %v, %d observations: rose from %v to %v", scales, observations, before, after)
					}
				}
				projected := b.A.Clone()
				s.Project(projected)
				if distance(projected, b.A) > 1e-20*(1+linalg.Inner(nil, b.A, b.A)) {
					t.Fatalf("scales %v: infeasible by %v", scales, distance(projected, b.A))
				}
				if distance(g, b.G)+distance(side, b.B) != 0 {
					t.Fatal("G or B changed")
				}
			}
		}
	})
}

// At the optimum of a convex problem, a proximal gradient step goes nowhere.
func TestMeetsKKT(t *testing.T) {
	eachSetting(t, func(t *testing.T, s setting, solver Solver, shared bool, rng *rand.Rand) {
		const step = 0.005
		b := problem(rng, s.Constraint, 35, 12, ones(5), shared)
		calls := 150
		switch s.method {
		case Multiplicative:
			calls = 2000
		case ActiveSet:
			calls = 1
		}
		for range calls {
			solver.Solve(nil, b)
		}
		next := b.A.Clone()
		linalg.AddScaled(next, -step, gradient(b))
		for i, v := range next.Data {
			r := i % next.Cols
			shift := step * strength(b.L1, r)
			if s.Shape == Free || r >= next.Cols-s.Free {
				shift = math.Copysign(min(shift, math.Abs(v)), v)
			}
			next.Data[i] -= shift
		}
		s.Project(next)
		if math.Sqrt(distance(next, b.A))/step > 1e-3 {
			t.Errorf("the projected gradient is %v", math.Sqrt(distance(next, b.A))/step)
		}
	})
}

func TestIgnoresTheScaleOfColumns(t *testing.T) {
	eachSetting(t, func(t *testing.T, s setting, solver Solver, shared bool, _ *rand.Rand) {
		if s.Shape == Orthogonal || s.Shape == Simplex || s.Shape == Unimodal && s.Smooth {
			return // these measure the factor in its own units
		}
		scales, inverses := []float64{0x1p-100, 1, 0x1p80}, []float64{0x1p100, 1, 0x1p-80}
		plain := problem(rand.New(rand.NewPCG(3, 4)), s.Constraint, 40, 9, ones(3), shared)
		scaled := problem(rand.New(rand.NewPCG(3, 4)), s.Constraint, 40, 9, scales, shared)
		linalg.ScaleColumns(nil, scaled.A, plain.A, inverses)
		solver.Solve(nil, plain)
		solver.Solve(nil, scaled)
		linalg.ScaleColumns(nil, scaled.A, scaled.A, scales)
		if !(distance(plain.A, scaled.A) < 1e-18) {
			t.Errorf("the solutions differ by %v", distance(plain.A, scaled.A))
		}
	})
}

func TestZeros(t *testing.T) {
	eachSetting(t, func(t *testing.T, s setting, solver Solver, shared bool, rng *rand.Rand) {
		if !s.NonNegative || s.L1 || s.Smooth || s.Free > 0 || s.Shape != Free {
			return
		}
		b := problem(rng, s.Constraint, 40, 9, []float64{1, 0, 1}, shared)
		b.A.Fill(1)
		solver.Solve(nil, b)
		if math.Abs(b.A.At(0, 1)-1) > 1e-9 {
			t.Errorf("a column that nothing depends on became %v", b.A.At(0, 1))
		}
		b = problem(rng, s.Constraint, 40, 9, ones(3), shared)
		b.B.Fill(-1e-3)
		solver.Solve(nil, b)
		if linalg.Norm(nil, b.A.Data) != 0 {
			t.Errorf("a negative right side gave %v", b.A.Data)
		}
		b.B.Fill(1)
		solver.Solve(nil, b)
		if b.Value() >= 0 {
			t.Error("the rows did not leave zero")
		}
	})
}

// Every unimodal fit is constant on some runs, at their means or zero.
func TestUnimodalAgainstEveryPartition(t *testing.T) {
	const n = 8
	rng := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		y, best := gaussian.Matrix(rng, n, 1), math.Inf(1)
		for cuts := 1 << (n - 1); cuts < 1<<n; cuts++ {
			fit, sum, start := linalg.New(n, 1), 0.0, 0
			for i, v := range y.Data {
				sum += v
				if cuts>>i&1 == 1 {
					fit.RowRange(start, i+1).Fill(max(0, sum/float64(i+1-start)))
					sum, start = 0, i+1
				}
			}
			peak := slices.Index(fit.Data, slices.Max(fit.Data))
			tail := slices.Clone(fit.Data[peak:])
			slices.Reverse(tail)
			if slices.IsSorted(fit.Data[:peak]) && slices.IsSorted(tail) {
				best = min(best, distance(fit, y))
			}
		}
		got := y.Clone()
		(Constraint{Shape: Unimodal}).Project(got)
		if math.Abs(distance(got, y)-best) > 1e-12 {
			t.Fatalf("%v: error %v, want %v", y.Data, distance(got, y), best)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, s := range []setting{
		{Constraint{Shape: Unimodal}, Multiplicative},
		{Constraint{Smooth: true}, ActiveSet},
		{Constraint{L1: true}, Multiplicative},
		{Constraint{Shape: Orthogonal, NonNegative: true}, Auto},
		{Constraint{Shape: "round"}, Auto},
		{Constraint{NonNegative: true}, "newton"},
	} {
		if _, err := New(s.Constraint, s.method, 0); err == nil {
			t.Errorf("%v was accepted", s)
		}
	}
}
