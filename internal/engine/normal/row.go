package normal

import (
	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// A Row is the problem of one row, ½aGaᵀ − a·b, for a regression that is built a
// value at a time.
type Row struct {
	// sums holds G, with b as a last row.
	sums linalg.Matrix
}

// NewRow returns the problem of that many unknowns, with nothing in it.
func NewRow(unknowns int) Row { return Row{linalg.New(unknowns+1, unknowns)} }

// G returns the problem's own matrix.
func (r Row) G() linalg.Matrix { return r.sums.RowRange(0, r.sums.Cols) }

// B returns the problem's own right side, as a matrix of one row.
func (r Row) B() linalg.Matrix { return r.sums.RowRange(r.sums.Cols, r.sums.Rows) }

// Add adds ½·weight·(x − a·z)².
func (r Row) Add(z []float64, x, weight float64) {
	for k, v := range z {
		floats.AddScaled(r.sums.Row(k), weight*v, z)
	}
	floats.AddScaled(r.sums.Row(len(z)), weight*x, z)
}

// Scaled returns a copy in which everything so far has that much weight.
func (r Row) Scaled(weight float64) Row {
	sums := r.sums.Clone()
	linalg.Scale(sums, weight)
	return Row{sums}
}

// SolveRidge adds the ridge ½·Σ d[k]·a[k]², and returns the best row with no constraint.
func (r Row) SolveRidge(d []float64) []float64 {
	for k, v := range d {
		r.sums.Row(k)[k] += v
	}
	return r.Solve(new(rowsolve.LeastSquares))
}

// Solve returns the row that a solver reaches from zero.
func (r Row) Solve(solver rowsolve.Solver) []float64 {
	a := linalg.New(1, r.sums.Cols)
	solver.Solve(nil, rowsolve.Block{A: a, B: r.B(), G: r.G()})
	return a.Data
}
