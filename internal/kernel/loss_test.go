package kernel

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestQuotientAndSumLogs(t *testing.T) {
	onEveryTable(t, func(t *rapid.T, table *Table) {
		n := size(t, 1, 40)
		x, m, got := numbers[float64](t, n), numbers[float64](t, n), numbers[float64](t, n)
		want, logs := make([]float64, n), 0.0
		for i := range want {
			want[i] = -2 * x[i] / (m[i] + 3.25)
			logs += x[i] * math.Log(m[i]+3.25)
		}
		table.Quotient(got, x, m, -2, 3.25)
		mustEqual(t, got, want)
		if sum := table.SumLogs(x, m, 3.25); !(math.Abs(sum-logs) < 1e-13) {
			t.Fatalf("got %v, want %v", sum, logs)
		}
	})
}

func TestDotsAndCombine(t *testing.T) {
	onEveryTable(t, func(t *rapid.T, table *Table) {
		const rows = 3
		n, runs, rowOf := size(t, 1, 70), make([]Run, size(t, 1, 4)), []int(nil)
		for k := range runs {
			runs[k] = Run{Row: uint32(size(t, 0, rows-1)), Count: uint32(size(t, 1, 3))}
			rowOf = append(rowOf, slices.Repeat([]int{int(runs[k].Row)}, int(runs[k].Count))...)
		}
		z, a, m := numbers[float64](t, len(rowOf)*n), numbers[float64](t, rows*n), numbers[float64](t, len(rowOf))
		dots, combined := make([]float64, len(m)), slices.Clone(a)
		for e, row := range rowOf {
			for j := range n {
				dots[e] += z[e*n+j] * a[row*n+j]
			}
			for j := range n {
				combined[row*n+j] += dots[e] * z[e*n+j]
			}
		}
		table.Dots(m, z, a, guarded(t, runs), n)
		mustEqual(t, m, dots)
		table.Combine(a, z, m, guarded(t, runs), n)
		mustEqual(t, a, combined)
	})
}
