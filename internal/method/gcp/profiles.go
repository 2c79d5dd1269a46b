package gcp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/descent"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// A ProfilePenalty weighs how spread and how rough the columns of a nonnegative factor
// are. A column a costs L1·‖a‖₁/‖a‖₂ + Smooth·‖second differences of a‖²/‖a‖₂², times its
// component's share of the model's sum.
//
// Poisson's loss already holds Σ m, which is the product of the columns' L1 norms, so
// a plain L1 penalty would shrink the model and leave its zeros as they were. The ratio
// of norms (Hoyer, JMLR 5, 2004) is lowered only by a sparser column. No rescaling
// changes these costs, so the model keeps the data's total.
type ProfilePenalty struct{ L1, Smooth float64 }

// profiles holds what the profile penalties need to know of some factors, by mode and column.
type profiles struct {
	sums, squares, roughness [][]float64
	// shares holds each component's share of total, which is the model's sum.
	shares []float64
	total  float64
	// costs holds each component's cost before its share, and value is the whole penalty.
	costs []float64
	value float64
}

func (pr *Problem) measureProfiles(factors []linalg.Matrix) *profiles {
	p := &profiles{
		sums:      pr.overRows(linalg.ColumnSums, factors),
		squares:   pr.overRows(linalg.ColumnSquares, factors),
		roughness: make([][]float64, len(pr.Factors)),
		costs:     make([]float64, factors[0].Cols),
	}
	for mode, penalty := range pr.Profiles {
		p.roughness[mode] = make([]float64, len(p.costs))
		if penalty.Smooth > 0 {
			p.roughness[mode] = rowsolve.Roughness(linalg.Whole(pr.Split, mode, factors[pr.Factors[mode]], 1))
		}
		for r, square := range p.squares[mode] {
			if square > 0 {
				p.costs[r] += penalty.L1*p.sums[mode][r]/math.Sqrt(square) + penalty.Smooth*p.roughness[mode][r]/square
			}
		}
	}
	p.shares = productBut(1, p.sums, -1)
	p.total = max(floats.Sum(p.shares), leastTotal) // so that the zero model has shares
	floats.Scale(1/p.total, p.shares)
	p.value = floats.Dot(p.shares, p.costs)
	return p
}

// ProfileCost returns the profile penalties' part of the objective.
func (pr *Problem) ProfileCost(factors []linalg.Matrix) float64 {
	if pr.Given != nil {
		return pr.givenCost(factors)
	}
	if pr.Profiles == nil {
		return 0
	}
	return pr.ProfileUnit * pr.measureProfiles(factors).value
}

// profileSlopes returns the slope of ProfileCost by each column a of a mode, as level + ridge·a + rough·DᵀDa.
// D takes second differences.
func (pr *Problem) profileSlopes(p *profiles, mode int) (level, ridge, rough []float64) {
	penalty := pr.Profiles[mode]
	level = productBut(pr.ProfileUnit/p.total, p.sums, mode)
	ridge, rough = make([]float64, len(level)), make([]float64, len(level))
	for r, square := range p.squares[mode] {
		level[r] *= p.costs[r] - p.value // from the shares
		if square == 0 {
			continue
		}
		share := pr.ProfileUnit * p.shares[r]
		spread := share * penalty.L1 / math.Sqrt(square)
		level[r] += spread
		rough[r] = 2 * share * penalty.Smooth / square
		ridge[r] = -(spread*p.sums[mode][r] + rough[r]*p.roughness[mode][r]) / square
	}
	return level, ridge, rough
}

// addProfileSlopes adds the gradient of ProfileCost to those of grads that are not empty.
func (pr *Problem) addProfileSlopes(grads, factors []linalg.Matrix) {
	if pr.Given != nil {
		pr.addGivenSlopes(grads, factors)
	}
	if pr.Profiles == nil {
		return
	}
	p := pr.measureProfiles(factors)
	for mode, penalty := range pr.Profiles {
		n := pr.Factors[mode]
		if grads[n].Cols == 0 {
			continue
		}
		level, ridge, rough := pr.profileSlopes(p, mode)
		addToRows(pr.Pool, grads[n], level)
		addScaledColumns(pr.Pool, grads[n], factors[n], ridge)
		if penalty.Smooth > 0 {
			addScaledColumns(pr.Pool, grads[n], pr.roughnessSlopes(mode, factors[n]), rough)
		}
	}
}

// addRoughnessMetrics tells the metrics how much the smooth modes' penalties curve the
// objective. Beside the loss, that is Smooth·‖a‖₁/‖a‖₂² for a column a.
func (pr *Problem) addRoughnessMetrics(metrics []descent.Metric, factors []linalg.Matrix) {
	if pr.Profiles == nil {
		return
	}
	sums := pr.overRows(linalg.ColumnSums, factors)
	squares := pr.overRows(linalg.ColumnSquares, factors)
	for mode, penalty := range pr.Profiles {
		if penalty.Smooth > 0 {
			weights := linalg.Reciprocals(make([]float64, len(sums[mode])), squares[mode])
			floats.Mul(weights, sums[mode])
			floats.Scale(penalty.Smooth, weights)
			metrics[pr.Factors[mode]].Roughness = descent.Roughness{Weights: weights, Split: pr.Split, Mode: mode}
		}
	}
}

// roughnessSlopes returns this process's rows of DᵀDa.
func (pr *Problem) roughnessSlopes(mode int, a linalg.Matrix) linalg.Matrix {
	slopes := rowsolve.RoughnessSlopes(linalg.Whole(pr.Split, mode, a, 1))
	return linalg.Part(pr.Split, mode, slopes, a.Rows)
}

// Prune returns the factors with exact zeros where an L1 penalty is driving an element
// there, since square roots only approach zero. It drops the elements below the largest
// share of their row's amount that does not raise the objective.
func (pr *Problem) Prune(factors []linalg.Matrix) []linalg.Matrix {
	if !slices.ContainsFunc(pr.Profiles, func(p ProfilePenalty) bool { return p.L1 > 0 }) {
		return factors
	}
	before := pr.Measure(factors)
	sums := pr.overRows(linalg.ColumnSums, factors)
	for _, share := range []float64{1e-3, 1e-4, 1e-5, 1e-6, 1e-8} {
		pruned := linalg.CloneAll(factors)
		for mode, penalty := range pr.Profiles {
			if penalty.L1 > 0 {
				dropSmallAmounts(pruned[pr.Factors[mode]], productBut(1, sums, mode), share)
			}
		}
		const negligible = 1e-8
		if pr.Measure(pruned).Objective <= (1+negligible)*before.Objective+before.Noise {
			return pruned
		}
	}
	return factors
}

// dropSmallAmounts zeroes the elements that give their row less than a share of its
// amount. An element gives itself times its column's unit.
func dropSmallAmounts(a linalg.Matrix, units []float64, share float64) {
	for i := range a.Rows {
		row := a.Row(i)
		least := share * floats.Dot(row, units)
		for r, v := range row {
			if v*units[r] < least {
				row[r] = 0
			}
		}
	}
}
