package kernel

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func indices(t *rapid.T, count, rows int) []int32 {
	rng, index := source(t), make([]int32, count)
	for e := range index {
		index[e] = rng.Int32N(int32(rows))
	}
	return guarded(t, index)
}

func TestEvaluateAndScatter(t *testing.T) {
	onEveryTable(t, func(t *rapid.T, table *Table) {
		const rows = 3
		n, cells := size(t, 1, 70), size(t, 1, 6)+cellsAtOnce*(size(t, 0, 8)/8)
		lookups, lo, ld := make([]Lookup, size(t, 1, 5)), size(t, 0, cells-1), table.Padded(n)
		products := slices.Repeat([]float64{1}, cells*n)
		for k := range lookups {
			factor, index := numbers[float64](t, rows*n), indices(t, cells, rows)
			lookups[k] = Lookup{&factor[0], &index[0]}
			for at := range products {
				products[at] *= factor[int(index[at/n])*n+at%n]
			}
		}
		m := numbers[float64](t, cells)
		y := numbers[float64](t, cells)
		out := numbers[float64](t, rows*ld)
		index := indices(t, cells, rows)
		wantM, wantOut := slices.Clone(m), slices.Clone(out)
		clear(wantM[lo:])
		for at := lo * n; at < len(products); at++ {
			wantM[at/n] += products[at]
			wantOut[int(index[at/n])*ld+at%n] += y[at/n] * products[at]
		}
		table.Evaluate(m, lookups, lo, cells, n)
		mustEqual(t, m, wantM)
		table.Scatter(out, y, index, lookups, lo, cells, n)
		mustEqual(t, out, wantOut)
	})
}

func mustAllBeNear(t *rapid.T, got, want []float64) {
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-13*(1+math.Abs(b)) }) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestAdam(t *testing.T) {
	onEveryTable(t, func(t *rapid.T, table *Table) {
		n := size(t, 1, 20)
		ld := table.Padded(n)
		g := numbers[float64](t, 3*ld)
		mean := numbers[float64](t, 3*ld)
		square := guarded(t, slices.Repeat([]float64{2}, 3*ld))
		wantG, wantMean, wantSquare := slices.Clone(g), slices.Clone(mean), slices.Clone(square)
		for at, v := range g {
			if at/ld != 1 {
				wantMean[at], wantSquare[at] = 0.9*mean[at]+0.1*v, 0.999*square[at]+0.001*v*v
				wantG[at] = wantMean[at] / math.Sqrt(wantSquare[at])
			}
		}
		table.Adam(g, mean, square, guarded(t, []int32{2, 0}), n)
		mustAllBeNear(t, slices.Concat(g, mean, square), slices.Concat(wantG, wantMean, wantSquare))
	})
}

// The tests of the package cp check the formulas themselves.
func TestLossMatchesItsFormulas(t *testing.T) {
	onEveryTable(t, func(t *rapid.T, table *Table) {
		n, l := size(t, 1, 20), Loss{Family: Family(size(t, 0, int(Huber))), P: 1.5, Scale: 0.25, Weight: 3}
		x := numbers[float64](t, n)
		m := numbers[float64](t, n)
		values := numbers[float64](t, n)
		zeros := size(t, 0, 3) == 0
		want := make([]float64, 2*n)
		if zeros {
			clear(x)
		}
		for i := range m {
			if !slices.Contains([]Family{Gaussian, PoissonLog, BernoulliLogit, Huber}, l.Family) {
				m[i] = math.Abs(m[i]) * 0.7
			}
			f, slope := l.Family.at(l.Scale*x[i], m[i], l.P)
			want[i], want[n+i] = l.Weight*f, l.Weight*slope
		}
		if zeros {
			x = nil
		}
		table.Loss(values, m, x, m, l)
		mustAllBeNear(t, slices.Concat(values, m), want)
	})
}

func TestLossIsNaNOutsideItsDomain(t *testing.T) {
	for _, table := range Supported() {
		for family := range Huber + 1 {
			m, values := []float64{math.NaN(), -2}, make([]float64, 2)
			table.Loss(values, m, []float64{1, 1}, m, Loss{family, 1.5, 1, 1})
			if signed := slices.Contains([]Family{Gaussian, PoissonLog, BernoulliLogit, Huber},
				family); !math.IsNaN(values[0]) ||
				math.IsNaN(values[1]) == signed {
				t.Errorf("%s, family %d: got %v", table.Name, family, values)
			}
		}
	}
}
