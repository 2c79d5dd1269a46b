package kernel

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// exactExp returns eˣ to 100 bits, by the series at x/2²⁰ and twenty squarings.
func exactExp(x float64) *big.Float {
	number := func(v float64) *big.Float { return big.NewFloat(v).SetPrec(128) }
	r, sum := new(big.Float).SetMantExp(number(x), -20), number(1)
	for i := 10.0; i > 0; i-- {
		sum.Mul(sum, r).Quo(sum, number(i)).Add(sum, number(1))
	}
	for range 20 {
		sum.Mul(sum, sum)
	}
	return sum
}

func ulp(x float64) float64 { return math.Nextafter(math.Abs(x), math.Inf(1)) - math.Abs(x) }

// allowedUlps is wider for the Go table, whose functions are the standard library's.
func allowedUlps(table *Table) float64 {
	if table == goTable {
		return 3
	}
	return 1
}

func TestExpIsAccurate(t *testing.T) {
	onEveryTable(t, func(t *rapid.T, table *Table) {
		rng, n := source(t), size(t, 1, 20)
		x, y := numbers[float64](t, n), numbers[float64](t, n)
		for i := range x {
			x[i] = math.Ldexp(rng.Float64()*1455-745.3, -rng.IntN(3)*rng.IntN(20))
		}
		table.Exp(y, x)
		for i := range x {
			miss, _ := new(big.Float).Sub(exactExp(x[i]), big.NewFloat(y[i])).Float64()
			if !(math.Abs(miss) <= allowedUlps(table)*ulp(y[i])) {
				t.Fatalf("exp(%v) = %v is off by %g ulp", x[i], y[i], miss/ulp(y[i]))
			}
		}
	})
}

func TestLogIsAccurate(t *testing.T) {
	onEveryTable(t, func(t *rapid.T, table *Table) {
		rng, x := source(t), numbers[float64](t, size(t, 1, 20))
		for i := range x {
			x[i] = []float64{
				math.Ldexp(1+rng.Float64(), rng.IntN(2098)-1074), 0.5 + 2*rng.Float64(), 1 + rng.NormFloat64()*1e-6,
			}[rng.IntN(3)]
		}
		y := guarded(t, x)
		table.Log(y, y)
		for i := range x {
			ratio := exactExp(-y[i]) // log x − y = log(x·e⁻ʸ) ≈ x·e⁻ʸ − 1
			miss, _ := ratio.Mul(ratio, big.NewFloat(x[i])).Sub(ratio, big.NewFloat(1)).Float64()
			if !(math.Abs(miss) <= allowedUlps(table)*ulp(y[i])) {
				t.Fatalf("log(%v) = %v is off by %g ulp", x[i], y[i], miss/ulp(y[i]))
			}
		}
	})
}

func TestSpecialValues(t *testing.T) {
	inf, nan, minusZero := math.Inf(1), math.NaN(), math.Copysign(0, -1)
	for _, table := range Supported() {
		check := func(name string, f func(dst, src []float64), x, want []float64) {
			x, want = slices.Repeat(x, 3000), slices.Repeat(want, 3000) // longer than one call
			got := make([]float64, len(x))
			f(got, x)
			f(nil, nil)
			for i := range x {
				if got[i] != want[i] && !(math.IsNaN(got[i]) && math.IsNaN(want[i])) {
					t.Fatalf("%s: %s(%v) = %v, want %v", table.Name, name, x[i], got[i], want[i])
				}
			}
		}
		check("exp", table.Exp,
			[]float64{0, minusZero, 5e-324, inf, -inf, nan, 709.79, 1e300, -744.4, -745.2, -1e300},
			[]float64{1, 1, 1, inf, 0, nan, inf, inf, 5e-324, 0, 0})
		check("log", table.Log,
			[]float64{1, 0, minusZero, -1, -5e-324, inf, -inf, nan, 5e-324, math.MaxFloat64},
			[]float64{0, -inf, -inf, nan, nan, inf, nan, nan, -1074 * math.Ln2, 1024 * math.Ln2})
	}
}

func mustBeNear(t *rapid.T, got float32, want float64) {
	if !(math.Abs(float64(got)-want) <= 1e-6*math.Abs(want)) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestSoftmaxColumns(t *testing.T) {
	onEveryTable(t, func(t *rapid.T, table *Table) {
		m, n := size(t, 1, 5), size(t, 1, 140)
		x, peak, sum := numbers[float32](t, m*n), numbers[float32](t, n), numbers[float32](t, n)
		for i := range x {
			x[i] = 6.25*x[i] - 100
		}
		for j := range peak {
			peak[j] -= 100
		}
		earlier := slices.Clone(peak)
		before, scale, scaled := slices.Clone(x), numbers[float32](t, n), numbers[float32](t, m*n)
		table.ExpColumns(x, peak, sum, n)
		table.ScaleColumns(scaled, x, scale)
		for j := range n {
			top, total := earlier[j], 0.0
			for i := j; i < m*n; i += n {
				top = max(top, before[i])
			}
			for i := j; i < m*n; i += n {
				want := math.Exp(max(float64(before[i]-top), LeastExponent))
				mustBeNear(t, x[i], want)
				mustBeNear(t, scaled[i], want*float64(scale[j]))
				total += want
			}
			mustBeNear(t, peak[j], float64(top))
			mustBeNear(t, sum[j], total)
		}
	})
}

func TestAdagrad(t *testing.T) {
	onEveryTable(t, func(t *rapid.T, table *Table) {
		n := size(t, 1, 50)
		x, h, g := numbers[float32](t, n), numbers[float32](t, n), numbers[float32](t, n)
		for i := range h {
			h[i] += 4
		}
		oldX, oldH := slices.Clone(x), slices.Clone(h)
		table.Adagrad(x, h, g, 0.25)
		for i := range x {
			history := float64(oldH[i] + g[i]*g[i])
			mustBeNear(t, h[i], history)
			mustBeNear(t, x[i], float64(oldX[i])-0.25*float64(g[i])/math.Sqrt(history))
		}
	})
}
