package cpsolve

import (
	"slices"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
)

// SweepCost is about how many nanoseconds a sweep takes on one thread.
func (pr *Problem) SweepCost(rank int) float64 {
	cost := pr.SolveCost(rank)
	for _, n := range pr.Order {
		cost += pr.buildCost(n, rank)
	}
	return cost
}

// SolveCost is the part of SweepCost that does not read the data.
func (pr *Problem) SolveCost(rank int) float64 {
	cost, row := 0.0, normal.RowCost(rank)
	if _, shared := pr.Terms[0].Data.(*Complete); shared {
		row = 3 * float64(rank) * linalg.ElementCost(rank)
	}
	for _, n := range pr.Order {
		cost += 1500 + float64(pr.Modes[n].Rows)*row
	}
	return cost
}

func (pr *Problem) buildCost(n, rank int) float64 {
	cost := 0.0
	for _, t := range pr.Terms {
		if mode := slices.Index(t.Factors, n); mode >= 0 {
			cost += t.Cost(mode, rank)
		}
	}
	return pr.Split.All().Total(cost)
}
