package cpsolve

import (
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// KnownShares returns each column's weighted sum of squares over the known cells, as a
// share of that over all cells: about 1, unless the component lies mostly where data
// is missing. It returns nil for complete data.
func (pr *Problem) KnownShares(factors []linalg.Matrix) []float64 {
	if _, complete := pr.Terms[0].Data.(*Complete); complete {
		return nil
	}
	at := pr.newPoint(factors, Direct)
	mode := pr.Order[len(pr.Order)-1]
	a := factors[mode]
	var eq normal.Equations
	pr.collect(&eq, at, mode, pr.Terms[:1])
	squares := linalg.New(a.Rows, a.Cols)
	eq.Solve(pr.Pool, unsolved{}, a, func(block rowsolve.Block) float64 {
		for i := range block.A.Rows {
			for r, v := range block.A.Row(i) {
				squares.Row(block.First + i)[r] = v * v * block.Gram(i).At(r, r)
			}
		}
		return 0
	})
	shares := pr.Split.OverRows(mode).Sum(linalg.ColumnSums(pr.Pool, squares))
	for r, whole := range pr.normProducts(at, 2) {
		if whole > 0 {
			shares[r] = max(shares[r]/whole, 0)
		}
	}
	return shares
}
