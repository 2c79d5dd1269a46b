package gcp

import (
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A RowSlope is how the profile penalties change with a row y of one factor, into which the components'
// sizes have been moved. The slope by y[r] is Levels[r] − Falls[r]·min(y[r], Limits[r]).
//
// A row that is fitted on its own under that slope comes to rest where it did in the whole fit. The limit is
// the largest element of that fit, and keeps a far larger row from gaining without bound.
type RowSlope struct{ Levels, Falls, Limits []float64 }

// A GivenSlope is a RowSlope on a mode, while all others are fixed.
type GivenSlope struct {
	RowSlope
	Mode int
	// Offset is added to the cost, so that the objective stays positive.
	Offset float64
}

// RowSlope returns that of a mode at some factors. It leaves out the mode's own smoothness, which ties rows together.
func (pr *Problem) RowSlope(factors []linalg.Matrix, mode int) RowSlope {
	untied := *pr
	untied.Profiles = slices.Clone(pr.Profiles)
	untied.Profiles[mode].Smooth = 0
	levels, ridges, _ := untied.profileSlopes(untied.measureProfiles(factors), mode)

	a := factors[pr.Factors[mode]]
	peaks := make([]float64, a.Cols)
	for k, v := range a.Data {
		peaks[k%a.Cols] = max(peaks[k%a.Cols], v)
	}
	slope := RowSlope{Levels: levels, Falls: ridges, Limits: pr.Split.OverRows(mode).Max(peaks)}
	sizes := pr.otherSizes(factors, mode)
	for r, reciprocal := range linalg.Reciprocals(make([]float64, a.Cols), sizes) {
		slope.Levels[r] *= reciprocal
		slope.Falls[r] *= -reciprocal * reciprocal
		slope.Limits[r] *= sizes[r]
	}
	return slope
}

// otherSizes returns the product of each component's norms in all modes but one.
func (pr *Problem) otherSizes(factors []linalg.Matrix, mode int) []float64 {
	sizes := productBut(1, pr.overRows(linalg.ColumnSquares, factors), mode)
	for r, squares := range sizes {
		sizes[r] = math.Sqrt(squares)
	}
	return sizes
}

// givenCost returns the integral of the given slope, over all rows.
func (pr *Problem) givenCost(factors []linalg.Matrix) (cost float64) {
	g := pr.Given
	a, sizes := factors[pr.Factors[g.Mode]], pr.otherSizes(factors, g.Mode)
	for i := range a.Rows {
		for r, v := range a.Row(i) {
			y := v * sizes[r]
			held := min(y, g.Limits[r])
			cost += g.Levels[r]*y - g.Falls[r]*held*(y-held/2)
		}
	}
	return g.Offset + pr.Split.OverRows(g.Mode).Total(cost)
}

func (pr *Problem) addGivenSlopes(grads, factors []linalg.Matrix) {
	g := pr.Given
	n, sizes := pr.Factors[g.Mode], pr.otherSizes(factors, g.Mode)
	for i := range grads[n].Rows {
		for r, v := range factors[n].Row(i) {
			grads[n].Row(i)[r] += sizes[r] * (g.Levels[r] - g.Falls[r]*min(v*sizes[r], g.Limits[r]))
		}
	}
}
