package rowsolve

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// ScaledSimplex solves for rows on a simplex, and for the scales of its columns too. A
// model can trade those with another factor, but alternation would take thousands of
// sweeps to do so, since neither factor can move alone.
//
// It leaves rows a that are nonnegative, with a·Scales = 1. The caller must then multiply
// the columns by Scales, and divide another factor's by them.
type ScaledSimplex struct{ Scales []float64 }

// NeedsWholeFactor implements WholeSolver.
func (*ScaledSimplex) NeedsWholeFactor() {}

// Solve implements Solver.
func (s *ScaledSimplex) Solve(p *pool.Pool, b Block) {
	const mostChange, tries = 0.5, 3
	simplex{}.Solve(p, b)
	s.Scales = slices.Repeat([]float64{1}, b.A.Cols)
	change := scalesStep(p, b)
	if fall := -slices.Min(change); fall > mostChange {
		floats.Scale(mostChange/fall, change)
	}
	before := valueWithL1(b)
	for range tries {
		scales := floats.AddTo(slices.Clone(change), s.Scales, change)
		if trial := solveAtScales(p, b, scales); valueWithL1(trial) < before {
			b.A.CopyFrom(trial.A)
			s.Scales = scales
			return
		}
		floats.Scale(0.25, change)
	}
}

// scalesStep returns the Gauss-Newton step δ of the scales from 1. A row's sum then has
// to give way by a·δ, which adds μ·(a·δ) + (a·δ)²/2h to its objective, where μ is its
// multiplier and h its compliance.
func scalesStep(p *pool.Pool, b Block) []float64 {
	rank := b.A.Cols
	sums := linalg.New(rank+1, rank) // the curvature, and then minus the slope
	cost := float64(b.A.Rows) * float64(rank*rank*rank)
	linalg.SumInParts(p, sums, b.A.Rows, cost, func(sums linalg.Matrix, lo, hi int) {
		sums.Zero()
		face := newFace(rank)
		for i := lo; i < hi; i++ {
			if !face.solve(b, i) {
				continue
			}
			a := b.A.Row(i)
			for _, r := range face.support {
				floats.AddScaled(sums.Row(r), a[r]/face.compliance, a)
			}
			floats.AddScaled(sums.Row(rank), -face.multiplier, a)
		}
	})
	holdVanishing(sums, b.A)
	root := linalg.New(rank, rank)
	linalg.InverseRoot(root, sums.RowRange(0, rank))
	half := linalg.NewProduct(linalg.Form{}, sums.RowRange(rank, rank+1), root)
	return linalg.NewProduct(linalg.Form{TransB: true}, half, root).Data
}

// holdVanishing takes out of the step's system the columns that are tiny and would shrink.
// Where the data is no mixture, they would do so for ever while their weights grew, since
// the rows' sums then bind them less and less.
func holdVanishing(system, a linalg.Matrix) {
	const leastMean = 1e-4
	for r, sum := range linalg.ColumnSums(nil, a) {
		if sum < leastMean*float64(a.Rows) && system.At(a.Cols, r) < 0 {
			clear(system.Row(r))
			system.ColRange(r, r+1).Zero()
		}
	}
}

// solveAtScales returns the block with a copy of its rows, solved under a·scales = 1.
func solveAtScales(p *pool.Pool, b Block, scales []float64) Block {
	inverse := linalg.Reciprocals(make([]float64, len(scales)), scales)
	scaled := b
	scaled.A, scaled.B, scaled.G = b.A.Clone(), b.B.Clone(), b.G.Clone()
	linalg.ScaleColumns(p, scaled.A, scaled.A, scales)
	linalg.ScaleColumns(p, scaled.B, scaled.B, inverse)
	linalg.ScaleColumns(p, scaled.G, scaled.G, inverse)
	for k := range scaled.G.Rows {
		floats.Scale(inverse[k%len(inverse)], scaled.G.Row(k))
	}
	if b.L1 != nil {
		scaled.L1 = floats.MulTo(slices.Clone(b.L1), b.L1, inverse)
	}
	for i := range scaled.A.Rows { // a projection would lose the row's zeros
		floats.Scale(1/floats.Sum(scaled.A.Row(i)), scaled.A.Row(i))
	}
	simplex{}.Solve(p, scaled)
	linalg.ScaleColumns(p, scaled.A, scaled.A, inverse)
	b.A = scaled.A
	return b
}

// valueWithL1 returns twice the objective of rows that are nonnegative.
func valueWithL1(b Block) float64 {
	if b.L1 == nil {
		return b.Value()
	}
	return b.Value() + 2*floats.Dot(b.L1, linalg.ColumnSums(nil, b.A))
}
