package cpsolve

import (
	"sync"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/normal"
)

// Listed is data of which only the listed entries count.
type Listed struct {
	Pool          *pool.Pool
	Slices        *layout.Slices
	Weight, Scale float64

	// others holds, for each mode of a matrix, its normal.OtherIndex once that is needed.
	others [2]struct {
		once  sync.Once
		index []int32
	}
}

func (x *Listed) rows(at Point, mode int) normal.Listed {
	rows := x.Slices.Mode(mode)
	return normal.Listed{Rows: rows, Gather: rows.Gatherer(at.Factors), Weight: x.Weight, Scale: x.Scale}
}

// AddRows implements Data.
func (x *Listed) AddRows(eq *normal.Equations, at Point, mode int) {
	rows := x.rows(at, mode)
	if eq.Implicit && len(at.Factors) == 2 {
		other := &x.others[mode]
		other.once.Do(func() { other.index = normal.OtherIndex(x.Pool, rows.Rows, 1-mode) })
		rows.Other, rows.Index = at.Factors[1-mode], other.index
	}
	eq.AddOwn(rows)
}

// Exact implements Data.
func (x *Listed) Exact() bool { return true }

// SquaredError implements Data.
func (x *Listed) SquaredError(at Point) (float64, bool) {
	mode := x.Slices.AnyMode()
	return x.rows(at, mode).SquaredError(x.Pool, at.Factors[mode]), true
}

// Cost implements Data.
func (x *Listed) Cost(mode, rank int) float64 {
	return float64(x.Slices.Mode(mode).Len()) * normal.EntryCost(rank)
}

// Amended is complete data in which some cells have another weight, such as 0
// for a hole. They are listed with the difference, so that a few holes cost little.
type Amended struct {
	Whole   *Complete
	Changes *Listed
	// Cells, if not nil, holds the same data for an exact error.
	Cells *Incomplete
}

// AddRows implements Data.
func (x *Amended) AddRows(eq *normal.Equations, at Point, mode int) {
	x.Whole.AddRows(eq, at, mode)
	x.Changes.AddRows(eq, at, mode)
}

// Exact implements Data.
func (x *Amended) Exact() bool { return x.Cells != nil }

// SquaredError implements Data.
func (x *Amended) SquaredError(at Point) (float64, bool) {
	if x.Cells != nil {
		return x.Cells.SquaredError(at)
	}
	whole, _ := x.Whole.SquaredError(at)
	changes, _ := x.Changes.SquaredError(at)
	return whole + changes, false
}

// Cost implements Data.
func (x *Amended) Cost(mode, rank int) float64 {
	return x.Whole.Cost(mode, rank) + x.Changes.Cost(mode, rank)
}

// WeightedZeros is sparse data whose zeros have a Weight of their own, as in Hu, Koren and
// Volinsky (ICDM 2008). All cells count as such zeros, and Changes lists the others with the
// difference in weight. Its values are scaled so that it gives the whole of b.
type WeightedZeros struct {
	Weight  float64
	Changes *Listed
	// SquaredNorm is the error of the zero model, shared out as for Complete.
	SquaredNorm float64
}

// AddRows implements Data.
func (x *WeightedZeros) AddRows(eq *normal.Equations, at Point, mode int) {
	addEveryCell(eq, at, mode, x.Weight)
	x.Changes.AddRows(eq, at, mode)
}

// Exact implements Data.
func (x *WeightedZeros) Exact() bool { return false }

// SquaredError implements Data.
func (x *WeightedZeros) SquaredError(at Point) (float64, bool) {
	mode := x.Changes.Slices.AnyMode()
	norm, _ := at.squaredNorm()
	return x.SquaredNorm + x.Weight*norm + x.Changes.rows(at, mode).Value(x.Changes.Pool, at.Factors[mode]), false
}

// Cost implements Data.
func (x *WeightedZeros) Cost(mode, rank int) float64 { return x.Changes.Cost(mode, rank) }
