package linalg

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"
)

// Gonum spreads a product of four or more blocks of this side over every CPU, whatever
// the caller's limit. The factorisations here keep its products below that.
const gonumBlock = 64

// ThinSVD returns the factors of a = u·diag(values)·vᵀ, or false if they did not converge.
// Up to 128 columns, it runs on the calling goroutine alone.
func ThinSVD(a *mat.Dense) (u *mat.Dense, values []float64, v *mat.Dense, ok bool) {
	rows, cols := a.Dims()
	var q *mat.Dense
	if rows > max(gonumBlock, 2*cols) {
		q, a = thinQR(a)
	}
	var svd mat.SVD
	if !svd.Factorize(a, mat.SVDThin) {
		return nil, nil, nil, false
	}
	u, v = new(mat.Dense), new(mat.Dense)
	svd.UTo(u)
	svd.VTo(v)
	if q == nil {
		return u, svd.Values(nil), v, true
	}
	for lo := 0; lo < rows; lo += gonumBlock {
		block := q.Slice(lo, min(lo+gonumBlock, rows), 0, cols).(*mat.Dense)
		block.Mul(block, u)
	}
	return q, svd.Values(nil), v, true
}

// thinQR returns the factors of a = q·r, for a matrix with more rows than columns.
func thinQR(a *mat.Dense) (q, r *mat.Dense) {
	rows, cols := a.Dims()
	q = mat.DenseCopyOf(a)
	r = mat.NewDense(cols, cols, nil)
	tau, work := make([]float64, cols), make([]float64, cols)
	gonum.Implementation{}.Dgeqr2(rows, cols, q.RawMatrix().Data, cols, tau, work)
	for i := range cols {
		copy(r.RawRowView(i)[i:], q.RawRowView(i)[i:])
	}
	gonum.Implementation{}.Dorg2r(rows, cols, cols, q.RawMatrix().Data, cols, tau, work)
	return q, r
}

// SolveSquare returns a⁻¹b by elimination, on the calling goroutine. It returns zeros if a is singular.
func SolveSquare(a *mat.Dense, b *mat.VecDense) *mat.VecDense {
	n := b.Len()
	lu := mat.DenseCopyOf(a).RawMatrix().Data
	pivots := make([]int, n)
	var lapack gonum.Implementation
	if !lapack.Dgetf2(n, n, lu, n, pivots) {
		return mat.NewVecDense(n, nil)
	}
	x := mat.VecDenseCopyOf(b)
	lapack.Dgetrs(blas.NoTrans, n, 1, lu, n, pivots, x.RawVector().Data, 1)
	return x
}
