package kernel

// A Stack is a stack of rows: term t of output row i starts at
// Data[i·Row + t·Term].
type Stack[T Float] struct {
	Data      []T
	Row, Term int
}

// Terms is the usual Stack.
type Terms = Stack[float64]

// A contraction is the routine of [Contract], with the most columns that it takes at once.
type contraction[T Float] struct {
	panel   int
	routine func(out, p, w *T, m, n, terms, ldout, rowStep, termStep, ldw int, add bool)
}

// pick returns whichever of a routine's two forms has type R.
func pick[R any](double, single any) *R {
	if r, ok := double.(*R); ok {
		return r
	}
	return single.(*R)
}

// Contract is the function [Contract] in float64.
func (t *Table) Contract(out []float64, ldout int, p Terms, w []float64, ldw, m, n, terms int, add bool) {
	Contract(t, out, ldout, p, w, ldw, m, n, terms, add)
}

// Contract sets out[i] to Σₜ p[i,t] ∘ w[t] for m rows of n columns, or adds
// that to it. The sizes are positive. With one term, out may be p.
func Contract[T Float](t *Table, out []T, ldout int, p Stack[T], w []T, ldw, m, n, terms int, add bool) {
	_, _, _ = out[(m-1)*ldout+n-1], p.Data[(m-1)*p.Row+(terms-1)*p.Term+n-1], w[(terms-1)*ldw+n-1]
	c := pick[contraction[T]](&t.contract64, &t.contract32)
	rows := m
	if n > c.panel { // all panels take a few rows in turn, so that p is read in order
		rows = max(1, 4096/(terms*n))
	}
	for i := 0; i < m; i += rows {
		for j := 0; j < n; j += c.panel {
			c.routine(&out[i*ldout+j], &p.Data[i*p.Row+j], &w[j],
				min(rows, m-i), min(c.panel, n-j), terms, ldout, p.Row, p.Term, ldw, add)
		}
	}
}

func contractGo[T Float](out, p, w *T, m, n, terms, ldout, rowStep, termStep, ldw int, add bool) {
	for i := range m {
		row := span(out, i*ldout, n)
		for t := range terms {
			x, weight := span(p, i*rowStep+t*termStep, n), span(w, t*ldw, n)
			if t == 0 && !add {
				for j := range row {
					row[j] = x[j] * weight[j]
				}
				continue
			}
			for j := range row {
				row[j] += x[j] * weight[j]
			}
		}
	}
}

// SumSquares returns Σ (scale·x[i])². It sums by halves, so that the rounding
// error grows only as the logarithm of the length.
func (t *Table) SumSquares(x []float64, scale float64) float64 {
	const block = 4096
	switch n := len(x); {
	case n == 0:
		return 0
	case n <= block:
		return t.sumSquares(&x[0], n, scale)
	default:
		half := (n/2 + block - 1) / block * block
		return t.SumSquares(x[:half], scale) + t.SumSquares(x[half:], scale)
	}
}

func sumSquaresGo(p *float64, n int, scale float64) float64 {
	var s0, s1, s2, s3 float64
	x := span(p, 0, n)
	for ; len(x) >= 4; x = x[4:] {
		a, b, c, d := scale*x[0], scale*x[1], scale*x[2], scale*x[3]
		s0, s1, s2, s3 = s0+a*a, s1+b*b, s2+c*c, s3+d*d
	}
	for _, v := range x {
		s0 += (scale * v) * (scale * v)
	}
	return (s0 + s1) + (s2 + s3)
}
