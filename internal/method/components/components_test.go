package components

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

func randomSet(seed uint64, rank int, shape ...int) *Set {
	rng, s := rand.New(rand.NewPCG(seed, 0)), &Set{Order: len(shape), Rank: rank}
	for _, size := range shape {
		factor := linalg.New(size, rank)
		for k := range factor.Data {
			factor.Data[k] = rng.NormFloat64() + 0.5
		}
		s.Factors = append(s.Factors, factor)
	}
	return s
}

// cells returns a three-way model, cell by cell.
func cells(s *Set) (values []float64) {
	a, b, c := s.Factors[0], s.Factors[1], s.Factors[2]
	for i := range a.Rows {
		for j := range b.Rows {
			for k := range c.Rows {
				values = append(values, floats.Dot(floats.MulTo(make([]float64, a.Cols), a.Row(i), b.Row(j)), c.Row(k)))
			}
		}
	}
	return values
}

func TestARemovalCostsWhatItSays(t *testing.T) {
	for seed := range uint64(10) {
		s := randomSet(seed, 4, 5, 6, 4)
		before, removal := cells(s), s.Geometry().CheapestRemoval([]int{0, 1, 2}, nil)
		s.Remove(removal)
		testkit.Near(t, "cost", math.Pow(floats.Distance(before, cells(s), 2), 2)/removal.Cost, 1, 1e-9)
	}
}

func TestADuplicateInAllModesButOneIsRemovedForNothing(t *testing.T) {
	s := randomSet(1, 3, 5, 6, 4)
	for _, factor := range s.Factors[:2] {
		factor.ColRange(2, 3).CopyFrom(factor.ColRange(0, 1))
	}
	before, geometry := cells(s), s.Geometry()
	testkit.Near(t, "independence", geometry.Independence(), 0, 1e-9)
	s.Remove(geometry.CheapestRemoval([]int{0, 1, 2}, nil))
	testkit.Near(t, "change", floats.Distance(before, cells(s), 2), 0, 1e-6)
}

func TestThePeakOfOneComponentIsItsLargestCell(t *testing.T) {
	s := randomSet(2, 1, 5, 6, 4)
	testkit.Near(t, "peak", math.Abs(s.Peaks()[0]), floats.Norm(cells(s), math.Inf(1)), 1e-12)
}
