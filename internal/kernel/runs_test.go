package kernel

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// A runsCase is some cells in runs, from cell first on, with their factors.
type runsCase struct {
	n, first, ahead int
	runs            []Run
	rowOf           []int // each cell's row of a
	a, y            []float64
	factors         [][]float64
	indices         [][]int32
	lookups         []Lookup
}

const runsCaseRows = 4

func newRunsCase(t *rapid.T, n, lookups int) runsCase {
	c := runsCase{n: n, first: size(t, 0, 2), ahead: size(t, 0, 2), a: numbers[float64](t, runsCaseRows*n)}
	for row := size(t, 0, 2); row < runsCaseRows; row += size(t, 1, 2) {
		count := size(t, 1, 4)
		c.runs = append(c.runs, Run{Row: uint32(row), Count: uint32(count)})
		c.rowOf = append(c.rowOf, slices.Repeat([]int{row}, count)...)
	}
	c.runs = guarded(t, c.runs)
	c.y = numbers[float64](t, len(c.rowOf))
	for range lookups {
		factor := numbers[float64](t, runsCaseRows*n)
		index := indices(t, c.first+len(c.rowOf)+max(1, c.ahead), runsCaseRows)
		c.factors = append(c.factors, factor)
		c.indices = append(c.indices, index)
		c.lookups = append(c.lookups, Lookup{&factor[0], &index[0]})
	}
	return c
}

// place returns where column j of cell e's row lies in factor k.
func (c runsCase) place(k, e, j int) int { return int(c.indices[k][c.first+e])*c.n + j }

// product returns column j of the product of cell e's rows, but for one factor's.
func (c runsCase) product(e, j, skip int) float64 {
	product := 1.0
	for k, factor := range c.factors {
		if k != skip {
			product *= factor[c.place(k, e, j)]
		}
	}
	return product
}

func TestDotRuns(t *testing.T) {
	onEveryTable(t, func(t *rapid.T, table *Table) {
		c := newRunsCase(t, size(t, 1, 140), size(t, 1, 2))
		m, want := numbers[float64](t, len(c.y)), make([]float64, len(c.y))
		for e, row := range c.rowOf {
			for j := range c.n {
				want[e] += c.a[row*c.n+j] * c.product(e, j, -1)
			}
		}
		table.DotRuns(m, c.a, c.runs, c.lookups, c.first, c.n, c.ahead)
		mustEqual(t, m, want)
	})
}

func TestSumRuns(t *testing.T) {
	onEveryTable(t, func(t *rapid.T, table *Table) {
		c := newRunsCase(t, size(t, 1, 140), 1)
		want := slices.Clone(c.a)
		for e, row := range c.rowOf {
			for j := range c.n {
				want[row*c.n+j] += c.y[e] * c.product(e, j, -1)
			}
		}
		table.SumRuns(c.a, c.y, c.runs, c.lookups[0], c.first, c.n)
		mustEqual(t, c.a, want)
	})
}

func TestSpreadRuns(t *testing.T) {
	onEveryTable(t, func(t *rapid.T, table *Table) {
		c := newRunsCase(t, table.Padded(size(t, 1, 70)), size(t, 1, 2))
		sums := numbers[float64](t, len(c.a))
		wantSums := slices.Clone(sums)
		for _, run := range c.runs {
			clear(wantSums[int(run.Row)*c.n:][:c.n])
		}
		var grads, wantGrads [][]float64
		for k := range c.factors {
			grads = append(grads, numbers[float64](t, len(c.a)))
			wantGrads = append(wantGrads, slices.Clone(grads[k]))
		}
		for e, row := range c.rowOf {
			for j := range c.n {
				wantSums[row*c.n+j] += c.y[e] * c.product(e, j, -1)
				for k, want := range wantGrads {
					want[c.place(k, e, j)] += c.y[e] * c.a[row*c.n+j] * c.product(e, j, k)
				}
			}
		}
		table.SpreadRuns(sums, grads, c.y, c.a, c.runs, c.lookups, c.first, c.n)
		mustEqual(t, sums, wantSums)
		mustEqual(t, slices.Concat(grads...), slices.Concat(wantGrads...))
	})
}
