package kernel

import "math"

// LeastExponent is where ExpColumns cuts its argument off. What is lost is far
// below the rounding of the sum, and products of the results stay clear of
// subnormal numbers, on which some CPUs are a hundred times slower.
const LeastExponent = -30

// ExpColumns is the first half of a softmax down the n columns of x, which has
// no gaps and is finite. It raises peak[j] to the largest of column j, and sets
// x[i,j] to exp(x[i,j] − peak[j]) and sum[j] to the column's new sum.
func (t *Table) ExpColumns(x, peak, sum []float32, n int) {
	_, _, _ = x[n-1], peak[n-1], sum[n-1]
	for j := 0; j < n; j += 2 * t.panel {
		t.expColumns(&x[j], &peak[j], &sum[j], len(x)/n, min(2*t.panel, n-j), n)
	}
}

func expColumnsGo(x, peak, sum *float32, m, n, ld int) {
	peaks, sums := span(peak, 0, n), span(sum, 0, n)
	clear(sums)
	for i := range m {
		for j, v := range span(x, i*ld, n) {
			peaks[j] = max(peaks[j], v)
		}
	}
	for i := range m {
		row := span(x, i*ld, n)
		for j, v := range row {
			row[j] = float32(math.Exp(float64(max(v-peaks[j], LeastExponent))))
			sums[j] += row[j]
		}
	}
}

// ScaleColumns sets dst, which may be x, to x·diag(scale). Neither has gaps.
func (t *Table) ScaleColumns(dst, x, scale []float32) {
	n := len(scale)
	_, _ = x[n-1], dst[len(x)-1]
	for j := 0; j < n; j += 2 * t.panel {
		t.scaleColumns(&dst[j], &x[j], &scale[j], len(x)/n, min(2*t.panel, n-j), n)
	}
}

func scaleColumnsGo(dst, x, scale *float32, m, n, ld int) {
	for i := range m {
		out, row := span(dst, i*ld, n), span(x, i*ld, n)
		for j, s := range span(scale, 0, n) {
			out[j] = row[j] * s
		}
	}
}

// Adagrad takes one step from x against the gradient g, which is not empty:
// h += g², x −= step·g/√h. The history h must start above zero.
func (t *Table) Adagrad(x, h, g []float32, step float32) {
	_, _ = x[len(g)-1], h[len(g)-1]
	t.adagrad(&x[0], &h[0], &g[0], len(g), step)
}

func adagradGo(x, h, g *float32, n int, step float32) {
	values, history := span(x, 0, n), span(h, 0, n)
	for i, v := range span(g, 0, n) {
		history[i] += v * v
		values[i] -= step * v / float32(math.Sqrt(float64(history[i])))
	}
}
