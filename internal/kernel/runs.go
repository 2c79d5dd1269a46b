package kernel

// The routines here take cells in runs, at least one. The cells of a run share a row of
// a matrix a, and each names a row by one or two lookups, from cell first on. All rows
// have n columns and no gaps.

// DotRuns sets m[e] to the sum of the elementwise product of its run's row and cell e's.
// If ahead is not 0, it fetches the first lookup's rows that many cells early, and the
// caller vouches that its index has that many to spare.
func (t *Table) DotRuns(m, a []float64, runs []Run, lookups []Lookup, first, n, ahead int) {
	_ = a[int(runs[len(runs)-1].Row)*n+n-1]
	one, other := lookups[0], lookups[len(lookups)-1]
	for j, width := 0, t.evenPanel(n); j < n; j += width {
		t.dotRuns(&m[0], &a[j], element(one.Rows, j), element(other.Rows, j),
			element(one.Index, first), element(other.Index, first),
			&runs[0], len(runs), min(width, n-j), n, ahead, len(lookups) == 2, j > 0)
	}
}

// SumRuns adds y[e] times cell e's row to its run's row of out.
func (t *Table) SumRuns(out, y []float64, runs []Run, lookup Lookup, first, n int) {
	_ = out[int(runs[len(runs)-1].Row)*n+n-1]
	for j, width := 0, t.evenPanel(n); j < n; j += width {
		t.sumRuns(&out[j], &y[0], element(lookup.Rows, j), element(lookup.Index, first),
			&runs[0], len(runs), min(width, n-j), n)
	}
}

// SpreadRuns finds the gradient of Σ y[e]·m[e], for the m of DotRuns. It sets each run's row
// of sums to the gradient by that of a, and adds the gradient by each lookup's factor to its
// one of grads. No two runs have the same row, and n is Padded. The caller vouches that
// grads have their factors' rows, and that each index has a cell to spare.
func (t *Table) SpreadRuns(
	sums []float64, grads [][]float64, y, a []float64, runs []Run, lookups []Lookup, first, n int,
) {
	end := int(runs[len(runs)-1].Row)*n + n - 1
	_, _ = sums[end], a[end]
	last := len(lookups) - 1
	one, other := lookups[0], lookups[last]
	for j := 0; j < n; {
		width := t.panel
		if n-j <= t.panel+t.vector {
			width = n - j
		}
		t.spreadRuns(&sums[j], &grads[0][j], &grads[last][j], &y[0], &a[j],
			element(one.Rows, j), element(other.Rows, j), element(one.Index, first), element(other.Index, first),
			&runs[0], len(runs), width, n, last == 1)
		j += width
	}
}

// evenPanel returns the width, in whole cache lines, of the fewest panels that cover n columns.
func (t *Table) evenPanel(n int) int {
	const line = 8
	if n <= t.recordPanel {
		return n
	}
	panels := (n + t.recordPanel - 1) / t.recordPanel
	return ((n+panels-1)/panels + line - 1) / line * line
}

// indexed returns n columns of the row of z that cell e names.
func indexed(z *float64, index *int32, e, ld, n int) []float64 {
	return span(z, int(*element(index, e))*ld, n)
}

func dotRunsGo(out, a, z, z2 *float64, index, index2 *int32, runs *Run, m, n, ld, _ int, pair, add bool) {
	e := 0
	for _, run := range span(runs, 0, m) {
		own := span(a, int(run.Row)*ld, n)
		for range run.Count {
			sum, row := 0.0, indexed(z, index, e, ld, n)
			if add {
				sum = *element(out, e)
			}
			if pair {
				for j, v := range indexed(z2, index2, e, ld, n) {
					sum += v * row[j] * own[j]
				}
			} else {
				for j, v := range row {
					sum += v * own[j]
				}
			}
			*element(out, e) = sum
			e++
		}
	}
}

func sumRunsGo(out, y, z *float64, index *int32, runs *Run, m, n, ld int) {
	e := 0
	for _, run := range span(runs, 0, m) {
		own := span(out, int(run.Row)*ld, n)
		for range run.Count {
			weight := *element(y, e)
			for j, v := range indexed(z, index, e, ld, n) {
				own[j] += weight * v
			}
			e++
		}
	}
}

func spreadRunsGo(sums, grad, grad2, y, a, z, z2 *float64, index, index2 *int32, runs *Run, m, n, ld int, pair bool) {
	e := 0
	for _, run := range span(runs, 0, m) {
		own, sum := span(a, int(run.Row)*ld, n), span(sums, int(run.Row)*ld, n)
		clear(sum)
		for range run.Count {
			weight := *element(y, e)
			row, slopes := indexed(z, index, e, ld, n), indexed(grad, index, e, ld, n)
			if pair {
				row2, slopes2 := indexed(z2, index2, e, ld, n), indexed(grad2, index2, e, ld, n)
				for j, v := range row {
					sum[j] += weight * v * row2[j]
					slopes[j] += weight * own[j] * row2[j]
					slopes2[j] += weight * v * own[j]
				}
			} else {
				for j, v := range row {
					sum[j] += weight * v
					slopes[j] += weight * own[j]
				}
			}
			e++
		}
	}
}
