package cpsolve

import (
	"slices"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// InferRows sets some rows of factor n, on which only side matrices bear, to their most
// probable values, given the sides' noise and the mean and scatter of the other rows.
// Least squares alone inverts the sides' loadings, and where those are nearly singular
// it turns noise into rows far larger than any that were observed. Of the sides' known
// cells, freedom is how many are left to tell the noise.
func (pr *Problem) InferRows(factors []linalg.Matrix, n int, rows []int, freedom float64) error {
	const leastError = 1e-10 // or rounding would lose the prior beside an exact side

	solver, err := rowsolve.New(pr.Modes[n].Constraint, rowsolve.Auto, 1e6) // it has one call to converge in
	if err != nil {
		return err
	}
	at := pr.newPoint(factors, Direct)
	a := factors[n].Clone()
	noise := 0.0
	var eq normal.Equations
	eq.Reset(a.Rows, a.Cols)
	for _, t := range pr.Terms[1:] {
		if mode := slices.Index(t.Factors, n); mode >= 0 {
			t.AddRows(&eq, at.of(t), mode)
			squared, _ := t.SquaredError(at.of(t))
			noise += max(squared, leastError) / freedom
		}
	}
	mean, precision := rowPrior(a, rows)
	linalg.Scale(precision, noise)
	linalg.AddScaled(eq.G, 1, precision)
	pull := linalg.NewProduct(linalg.Form{}, mean, precision).Data
	eq.AddB(func(b linalg.Matrix) { b.CopyFrom(linalg.Repeated(pull, b.Rows)) })
	for _, i := range rows {
		copy(a.Row(i), mean.Data)
	}
	eq.Solve(pr.Pool, solver, a, nil)
	for _, i := range rows {
		copy(factors[n].Row(i), a.Row(i))
	}
	return nil
}

// rowPrior returns the mean and the precision of a's rows, but for some, which it
// clears. One more row of their typical size keeps the scatter of a few regular.
func rowPrior(a linalg.Matrix, unknown []int) (mean, precision linalg.Matrix) {
	for _, i := range unknown {
		clear(a.Row(i))
	}
	count, mean := float64(a.Rows-len(unknown)), linalg.Wrap(1, a.Cols, linalg.ColumnSums(nil, a))
	linalg.Scale(mean, 1/count)
	scatter := linalg.NewProduct(linalg.Form{TransA: true}, a, a)
	root := linalg.New(a.Cols, a.Cols)
	for r := range a.Cols {
		scatter.Row(r)[r] *= 1 + 1/count
	}
	linalg.Product(nil, linalg.Form{TransA: true, Add: true}, scatter, -count, mean, mean)
	linalg.Scale(scatter, 1/count)
	linalg.InverseRoot(root, scatter)
	return mean, linalg.NewProduct(linalg.Form{TransB: true}, root, root)
}
