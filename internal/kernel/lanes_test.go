package kernel

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestDescend(t *testing.T) {
	onEveryTable(t, func(t *rapid.T, table *Table) {
		rank := size(t, 1, 5)
		a, b, h := numbers[float64](t, rank*Lanes), numbers[float64](t, rank*Lanes), numbers[float64](t, rank*rank)
		coordinates := guarded(t, make([]Coordinate, rank))
		for r := range coordinates {
			low := rapid.SampledFrom([]float64{math.Inf(-1), -2, 0}).Draw(t, "low")
			coordinates[r] = Coordinate{
				Scale:  float64(size(t, 1, 3)),
				Low:    low,
				High:   float64(size(t, 0, 2)),
				Weight: float64(r),
			}
		}
		out, want, from := a, slices.Clone(a), a
		if rapid.Bool().Draw(t, "in place") {
			from = want
		} else {
			out = numbers[float64](t, len(a))
		}
		change := 0.0
		for i := range want {
			c := coordinates[i/Lanes]
			sum := c.Scale * b[i]
			for s := range rank {
				sum += h[i/Lanes*rank+s] * from[s*Lanes+i%Lanes]
			}
			want[i] = sum - min(max(sum, c.Low), c.High)
			change += c.Weight * (want[i] - a[i]) * (want[i] - a[i])
		}
		mustEqual(t, []float64{table.Descend(out, a, b, h, coordinates)}, []float64{change})
		mustEqual(t, out, want)
	})
}

func TestElementwiseSteps(t *testing.T) {
	onEveryTable(t, func(t *rapid.T, table *Table) {
		n := size(t, 1, 40)
		x := numbers[float64](t, n)
		y := numbers[float64](t, n)
		out := numbers[float64](t, n)
		eights := guarded(t, slices.Repeat([]float64{8}, n))
		expect := func(formula func(x, y float64) float64) {
			for i, got := range out {
				mustEqual(t, []float64{got}, []float64{formula(x[i], y[i])})
			}
		}
		table.Extrapolate(out, x, y, 0.5, -1)
		expect(func(x, y float64) float64 { return max(-1, x+(x-y)/2) })
		table.Lift(out, x, y, 0.25)
		expect(func(x, y float64) float64 { return max(x, math.Abs(y)/4) })
		copy(out, x)
		table.Rescale(out, y, x, eights)
		expect(func(x, y float64) float64 { return max(0, x+y*x/8) })
	})
}

func TestTranspose(t *testing.T) {
	onEveryTable(t, func(t *rapid.T, table *Table) {
		m, n, gap := size(t, 1, 13), size(t, 1, 13), size(t, 0, 2)
		src, dst := numbers[float64](t, (m-1)*(n+gap)+n), numbers[float64](t, (n-1)*(m+gap)+m)
		want := slices.Clone(dst)
		for k := range m * n {
			want[k%n*(m+gap)+k/n] = src[k/n*(n+gap)+k%n]
		}
		table.Transpose(dst, m+gap, src, n+gap, m, n)
		mustEqual(t, dst, want)
	})
}

// With twos on L's diagonal, every step is exact.
func TestBatchCholesky(t *testing.T) {
	onEveryTable(t, func(t *rapid.T, table *Table) {
		n := size(t, 1, 6)
		l, want := numbers[float64](t, n*n*Batch), numbers[float64](t, n*Batch)
		g, x := guarded(t, make([]float64, len(l))), guarded(t, make([]float64, len(want)))
		const singular = 5 // the lane whose last pivot is zero
		want[(n-1)*Batch+singular] = 0
		factor := func(i, k, lane int) float64 {
			switch {
			case k < i:
				return l[(i*n+k)*Batch+lane]
			case k > i || lane == singular && i == n-1:
				return 0
			}
			return 2
		}
		for at := range g {
			i, j, lane := at/Batch/n, at/Batch%n, at%Batch
			for k := range n {
				g[at] += factor(i, k, lane) * factor(j, k, lane)
			}
			x[i*Batch+lane] += g[at] * want[j*Batch+lane]
		}
		table.Cholesky(g, n, 1e-13)
		table.SolveLower(g, x, n)
		table.SolveUpper(g, x, n)
		mustEqual(t, x, want)
	})
}
