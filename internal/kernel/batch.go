package kernel

import "math"

// Batch is the number of matrices that are factored side by side. The elements
// of their matrices and vectors are Batch numbers each, one from every problem.
const Batch = 16

// Cholesky overwrites the lower triangles of a batch of n × n matrices with
// their factors, the diagonal holding reciprocals. Where a pivot is not above
// floor times its diagonal element, that reciprocal is zero, which leaves the
// unknown out.
func (t *Table) Cholesky(l []float64, n int, floor float64) {
	_ = l[n*n*Batch-1]
	for i := range n {
		row := &l[i*n*Batch]
		if i > 0 {
			t.substitute(row, &l[0], i, Batch, n*Batch, Batch)
		}
		t.pivot(row, i, floor)
	}
}

// SolveLower overwrites x with L⁻¹x, for l as Cholesky left it.
func (t *Table) SolveLower(l, x []float64, n int) {
	_, _ = l[n*n*Batch-1], x[n*Batch-1]
	t.substitute(&x[0], &l[0], n, Batch, n*Batch, Batch)
}

// SolveUpper overwrites x with L⁻ᵀx: the same steps, from the far corner.
func (t *Table) SolveUpper(l, x []float64, n int) {
	_, _ = l[n*n*Batch-1], x[n*Batch-1]
	t.substitute(&x[(n-1)*Batch], &l[(n*n-1)*Batch], n, -Batch, -Batch, -n*Batch)
}

func substituteGo(x, l *float64, n, step, rowStep, colStep int) {
	for i := range n {
		for lane := 0; lane < Batch; lane += 4 {
			to := span(x, i*step+lane, 4)
			s0, s1, s2, s3 := to[0], to[1], to[2], to[3]
			for k := range i {
				u, v := span(x, k*step+lane, 4), span(l, i*rowStep+k*colStep+lane, 4)
				s0, s1, s2, s3 = s0-u[0]*v[0], s1-u[1]*v[1], s2-u[2]*v[2], s3-u[3]*v[3]
			}
			d := span(l, i*(rowStep+colStep)+lane, 4)
			to[0], to[1], to[2], to[3] = s0*d[0], s1*d[1], s2*d[2], s3*d[3]
		}
	}
}

func pivotGo(row *float64, n int, floor float64) {
	diagonal := span(row, n*Batch, Batch)
	left := [Batch]float64(diagonal)
	for k := range n {
		for lane, v := range span(row, k*Batch, Batch) {
			left[lane] -= v * v
		}
	}
	for lane, v := range left {
		if v > max(floor*diagonal[lane], 0) {
			diagonal[lane] = 1 / math.Sqrt(v)
		} else {
			diagonal[lane] = 0
		}
	}
}

// Transpose sets dst to the transpose of the m × n matrix src, which it must not
// overlap. The sizes are positive.
func (t *Table) Transpose(dst []float64, ldd int, src []float64, lds, m, n int) {
	_, _ = dst[(n-1)*ldd+m-1], src[(m-1)*lds+n-1]
	if min(m, n) < 4 {
		transposeGo(&dst[0], &src[0], m, n, ldd, lds)
		return
	}
	t.transpose(&dst[0], &src[0], m, n, ldd, lds)
}

// transposeGo runs along the longer side.
func transposeGo(dst, src *float64, m, n, ldd, lds int) {
	if m < n {
		for i := range m {
			for j, v := range span(src, i*lds, n) {
				*element(dst, j*ldd+i) = v
			}
		}
		return
	}
	for j := range n {
		row := span(dst, j*ldd, m)
		for i := range row {
			row[i] = *element(src, i*lds+j)
		}
	}
}
