package kernel

import "math"

// A Lookup gives cell e the row Index[e] of a factor that has no gaps. The caller
// vouches that both are long enough.
type Lookup = struct {
	Rows  *float64
	Index *int32
}

// Padded returns the row stride that Scatter and Adam need for n columns.
func (t *Table) Padded(n int) int { return (n + t.vector - 1) / t.vector * t.vector }

// cellsAtOnce keeps a call short, and the cells' rows in cache from panel to panel.
const cellsAtOnce = 256

// Evaluate sets m[e], for lo ≤ e < hi, to the sum of the elementwise product of
// cell e's rows, which have n columns: the value of a CP model.
func (t *Table) Evaluate(m []float64, lookups []Lookup, lo, hi, n int) {
	for _ = m[:hi]; lo < hi; lo += cellsAtOnce {
		for j := 0; j < n; j += t.panel {
			t.evaluate(&m[0], &lookups[0], len(lookups), lo, min(lo+cellsAtOnce, hi), min(t.panel, n-j), n, j, j > 0)
		}
	}
}

// Scatter adds y[e] times the elementwise product of cell e's rows to row index[e]
// of out, for lo ≤ e < hi. The caller vouches that out has those rows, Padded(n)
// apart, and may find anything in their padding.
func (t *Table) Scatter(out, y []float64, index []int32, lookups []Lookup, lo, hi, n int) {
	for _, _ = y[:hi], index[:hi]; lo < hi; lo += cellsAtOnce {
		for j := 0; j < n; j += t.panel {
			t.scatter(&out[j], &y[0], &index[0], &lookups[0], len(lookups), lo,
				min(lo+cellsAtOnce, hi), min(t.panel, n-j), n, j, 8*t.Padded(n))
		}
	}
}

// The shares of each new gradient in Adam's running mean and mean square.
const (
	AdamMean   = 0.1
	AdamSquare = 0.001
)

// Adam takes some rows of g, at least one, into their running mean and mean square,
// and overwrites them with mean/√square. The caller vouches that the three matrices
// have those rows, Padded(n) apart.
func (t *Table) Adam(g, mean, square []float64, rows []int32, n int) {
	t.adam(&g[0], &mean[0], &square[0], &rows[0], len(rows), t.Padded(n))
}

// cellProduct returns the product of a cell's rows: in z, unless there is only one.
func cellProduct(z []float64, lookups []Lookup, e, ld, column int) []float64 {
	product := cellRow(&lookups[0], e, ld, column, len(z))
	for k := 1; k < len(lookups); k++ {
		for j, v := range cellRow(&lookups[k], e, ld, column, len(z)) {
			z[j] = product[j] * v
		}
		product = z
	}
	return product
}

func cellRow(l *Lookup, e, ld, column, n int) []float64 {
	return span(l.Rows, int(*element(l.Index, e))*ld+column, n)
}

// ones stands in for the product of no rows.
var ones = func() (row [goPanel]float64) {
	for j := range row {
		row[j] = 1
	}
	return row
}()

// halves returns two rows whose product is that of a cell's rows.
func halves(z []float64, lookups []Lookup, e, ld, column int) (a, b []float64) {
	last := len(lookups) - 1
	b = cellRow(&lookups[last], e, ld, column, len(z))
	switch last {
	case 0:
		return ones[:len(z)], b
	case 1:
		return cellRow(&lookups[0], e, ld, column, len(z)), b
	}
	return cellProduct(z, lookups[:last], e, ld, column), b
}

func evaluateGo(m *float64, lookups *Lookup, count, first, end, n, ld, column int, add bool) {
	var z [goPanel]float64
	for e := first; e < end; e++ {
		sum := 0.0
		if add {
			sum = *element(m, e)
		}
		a, b := halves(z[:n], span(lookups, 0, count), e, ld, column)
		for j, v := range a[:len(b)] {
			sum += v * b[j]
		}
		*element(m, e) = sum
	}
}

func scatterGo(out, y *float64, index *int32, lookups *Lookup, count, first, end, n, ld, column, outBytes int) {
	var z [goPanel]float64
	for e := first; e < end; e++ {
		a, b := halves(z[:n], span(lookups, 0, count), e, ld, column)
		row, weight := span(out, int(*element(index, e))*(outBytes/8), len(b)), *element(y, e)
		for j, v := range a[:len(b)] {
			row[j] += weight * v * b[j]
		}
	}
}

func adamGo(g, mean, square *float64, rows *int32, m, n int) {
	for _, i := range span(rows, 0, m) {
		slopes, means, squares := span(g, int(i)*n, n), span(mean, int(i)*n, n), span(square, int(i)*n, n)
		for j, v := range slopes {
			means[j] += AdamMean * (v - means[j])
			squares[j] += AdamSquare * (v*v - squares[j])
			slopes[j] = means[j] / math.Sqrt(squares[j]+0x1p-1000)
		}
	}
}
