package kernel

import "math"

// Quotient sets dst, which is not empty and may be m, to scale·x/(m + floor).
func (t *Table) Quotient(dst, x, m []float64, scale, floor float64) {
	_, _ = x[len(dst)-1], m[len(dst)-1]
	t.quotient(&dst[0], &x[0], &m[0], len(dst), scale, floor)
}

// SumLogs returns Σ x·log(m + floor), where x is not empty and each m + floor is
// a positive normal number.
func (t *Table) SumLogs(x, m []float64, floor float64) float64 {
	_ = m[len(x)-1]
	return t.sumLogs(&x[0], &m[0], len(x), floor)
}

// Dots sets m[e] to the inner product of row e of z with its run's row of a. The
// runs, at least one, cover m. The rows have n columns and no gaps.
func (t *Table) Dots(m, z, a []float64, runs []Run, n int) {
	_, _ = z[len(m)*n-1], a[int(runs[len(runs)-1].Row)*n+n-1]
	for j := 0; j < n; j += t.panel {
		t.dots(&m[0], &z[j], &a[j], &runs[0], len(runs), min(t.panel, n-j), n, j > 0)
	}
}

// Combine adds y[e] times row e of z to its run's row of out. It is the
// transpose of Dots.
func (t *Table) Combine(out, z, y []float64, runs []Run, n int) {
	_, _ = z[len(y)*n-1], out[int(runs[len(runs)-1].Row)*n+n-1]
	for j := 0; j < n; j += t.panel {
		t.combine(&out[j], &z[j], &y[0], &runs[0], len(runs), min(t.panel, n-j), n)
	}
}

func quotientGo(dst, x, m *float64, n int, scale, floor float64) {
	out, divisors := span(dst, 0, n), span(m, 0, n)
	for i, v := range span(x, 0, n) {
		out[i] = scale * v / (divisors[i] + floor)
	}
}

func sumLogsGo(x, m *float64, n int, floor float64) (sum float64) {
	arguments := span(m, 0, n)
	for i, v := range span(x, 0, n) {
		sum += v * math.Log(arguments[i]+floor)
	}
	return sum
}

func dotsGo(out, z, a *float64, runs *Run, m, n, ld int, add bool) {
	e := 0
	for _, run := range span(runs, 0, m) {
		row := span(a, int(run.Row)*ld, n)
		for range run.Count {
			sum := 0.0
			if add {
				sum = *element(out, e)
			}
			for j, v := range span(z, e*ld, n) {
				sum += v * row[j]
			}
			*element(out, e) = sum
			e++
		}
	}
}

func combineGo(out, z, y *float64, runs *Run, m, n, ld int) {
	e := 0
	for _, run := range span(runs, 0, m) {
		row := span(out, int(run.Row)*ld, n)
		for range run.Count {
			weight := *element(y, e)
			for j, v := range span(z, e*ld, n) {
				row[j] += weight * v
			}
			e++
		}
	}
}
