package tensor

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// KhatriRao returns A⊙B⊙…, the Kronecker product column by column: row i·J+j of
// A⊙B is row i of A times row j of B.
func KhatriRao(matrices ...mat.Matrix) (*mat.Dense, error) {
	return chain(matrices, func(a, b *mat.Dense) (*mat.Dense, error) {
		m, rank := a.Dims()
		n, cols := b.Dims()
		if cols != rank {
			return nil, fmt.Errorf("a Khatri-Rao product needs equal numbers of columns, not %d and %d", rank, cols)
		}
		c, err := newMatrix(float64(m)*float64(n), float64(rank))
		if err != nil {
			return nil, err
		}
		for row := range m * n {
			floats.MulTo(c.RawRowView(row), a.RawRowView(row/n), b.RawRowView(row%n))
		}
		return c, nil
	})
}

// Kronecker returns A⊗B⊗…: block (i, j) of A⊗B is A[i,j]·B.
func Kronecker(matrices ...mat.Matrix) (*mat.Dense, error) {
	return chain(matrices, func(a, b *mat.Dense) (*mat.Dense, error) {
		m, p := a.Dims()
		n, q := b.Dims()
		c, err := newMatrix(float64(m)*float64(n), float64(p)*float64(q))
		if err != nil {
			return nil, err
		}
		c.Kronecker(a, b)
		return c, nil
	})
}

// chain joins the matrices from left to right.
func chain(matrices []mat.Matrix, join func(a, b *mat.Dense) (*mat.Dense, error)) (result *mat.Dense, err error) {
	if len(matrices) == 0 {
		return nil, errors.New("a product needs at least one matrix")
	}
	for k, a := range matrices {
		if rows, cols := a.Dims(); rows == 0 || cols == 0 {
			return nil, fmt.Errorf("matrix %d is empty", k+1)
		}
		if k == 0 {
			result = mat.DenseCopyOf(a)
		} else {
			result, err = join(result, mat.DenseCopyOf(a))
			if err != nil {
				return nil, err
			}
		}
	}
	return result, nil
}
