package cpsolve

import (
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
)

// Data is a tensor under a squared error, Σ w·(x − m)² over its cells.
type Data interface {
	// AddRows adds the row problems of a mode.
	AddRows(eq *normal.Equations, at Point, mode int)
	// SquaredError returns the sum, and Exact().
	SquaredError(at Point) (sum float64, exact bool)
	// Exact reports whether that sum is taken cell by cell, free of cancellation.
	Exact() bool
	// Cost is about how many nanoseconds one thread takes to build a mode's rows.
	Cost(mode, rank int) float64
}

// Complete is data with one weight for all cells, so that all rows share one G.
type Complete struct {
	Pool   *pool.Pool
	Layout layout.Complete
	Weight float64
	// SquaredNorm is that of the layout, without the weight. Of layouts that
	// several processes hold, only the sum need be right.
	SquaredNorm float64
}

// AddRows implements Data: b is the MTTKRP, and G the product of the other Grams.
func (x *Complete) AddRows(eq *normal.Equations, at Point, mode int) {
	eq.AddB(func(b linalg.Matrix) {
		at.Pass(x.layoutAt(at), b, mode, at.Factors)
		if x.Weight != 1 {
			linalg.Scale(b, x.Weight)
		}
	})
	addEveryCell(eq, at, mode, x.Weight)
}

// addEveryCell adds the G of all cells, each with that weight.
func addEveryCell(eq *normal.Equations, at Point, mode int, weight float64) {
	gamma := linalg.Borrow[float64](eq.G.Rows, eq.G.Cols)
	defer linalg.Return(gamma)
	at.gamma(*gamma, mode)
	linalg.AddScaled(eq.G, weight, *gamma)
}

// Exact implements Data.
func (x *Complete) Exact() bool {
	_, exact := x.Layout.(layout.Exact)
	return exact
}

// SquaredError implements Data.
func (x *Complete) SquaredError(at Point) (float64, bool) {
	if exact, ok := x.Layout.(layout.Exact); ok {
		return x.Weight * exact.SquaredError(at.Factors), true
	}
	return x.expandedError(at), false
}

// expandedError returns the sum as ‖X‖² − 2⟨X,M⟩ + ‖M‖², from one MTTKRP in float64.
func (x *Complete) expandedError(at Point) float64 {
	mode := x.Layout.AnyMode()
	b := linalg.Borrow[float64](at.Factors[mode].Rows, at.Factors[mode].Cols)
	defer linalg.Return(b)
	at.Pass(x.Layout, *b, mode, at.Factors)
	norm, _ := at.squaredNorm()
	return x.Weight * (x.SquaredNorm - 2*linalg.Inner(x.Pool, *b, at.Factors[mode]) + norm)
}

// Cost implements Data.
func (x *Complete) Cost(_, rank int) float64 { return x.Layout.Cost(rank) }
