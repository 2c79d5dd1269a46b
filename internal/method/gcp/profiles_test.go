package gcp

import (
	"math"
	"testing"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

func TestProfilePenaltiesMatchFiniteDifferences(t *testing.T) {
	f := newFixture(t, 3, 7, 2, 9)
	for name, terms := range map[string][]Term{"alone": nil, "with poisson": f.cases()["poisson"].terms} {
		pr := &Problem{
			Pool: f.pool, Terms: terms, Least: -1000, Unit: 200, Factors: f.modes,
			Profiles: []ProfilePenalty{{L1: 0.3, Smooth: 2}, {Smooth: 1}, {L1: 0.5}}, ProfileUnit: 7,
		}
		checkGradient(t, name, pr, f.factors)
	}
}

func TestProfilePenaltiesByHandAtAnyScale(t *testing.T) {
	pr := &Problem{Factors: []int{0, 1}, Profiles: []ProfilePenalty{{L1: 1, Smooth: 10}, {}}, ProfileUnit: 2}
	// The components have the amounts 3 and 9. The first is a spike, and the second is flat.
	want := 2 * (0.25*(1+10*4) + 0.75*math.Sqrt(3))
	for _, scale := range []float64{1, 1e-3, 50} {
		factors := []linalg.Matrix{
			linalg.Wrap(3, 2, []float64{0, 1, 3 * scale, 1, 0, 1}),
			linalg.Wrap(1, 2, []float64{1 / scale, 3}),
		}
		near(t, "cost", pr.ProfileCost(factors), want, 1e-12)
		linalg.Scale(factors[1], 5)
		near(t, "cost of a larger model", pr.ProfileCost(factors), want, 1e-12)
	}
}
