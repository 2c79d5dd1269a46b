package components

import (
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A Removal takes a component out, and lets the others make up for it as well as they
// can by changing their columns in one mode. So it costs little to remove a weak
// component, and also one that others duplicate in all modes but one.
//
// With Γ the product of the other modes' cosines, the squared error rises by w²/(Γ⁻¹)ᵣᵣ,
// as in the optimal brain surgeon of Hassibi and Stork (1993).
type Removal struct {
	Component int
	// Cost is that rise, for complete data and no constraint.
	Cost float64

	mode int
	// transfers holds the multiple of the component's column that each other column gets.
	transfers []float64
}

// CheapestRemoval returns the removal of least cost. Only the listed modes may change.
// If known is not nil, it holds the share of each component's square that counts.
func (g Geometry) CheapestRemoval(modes []int, known []float64) Removal {
	cheapest := Removal{Cost: math.Inf(1)}
	for _, mode := range modes {
		inverse := regularInverse(g.congruences(mode))
		for r, size := range g.Sizes {
			cost := size * size / inverse.At(r, r)
			if known != nil {
				cost *= known[r]
			}
			if cost < cheapest.Cost {
				cheapest = Removal{Component: r, Cost: cost, mode: mode, transfers: inverse.Row(r)}
			}
		}
	}
	g.scaleTransfers(&cheapest)
	return cheapest
}

// Independence returns the least share of a component's square that the others cannot
// make up for, by changing their columns in one mode. It is 1 if all are orthogonal.
func (g Geometry) Independence() float64 {
	least := 1.0
	for mode := range g.cosines {
		least = min(least, 1/slices.Max(linalg.DiagonalOf(regularInverse(g.congruences(mode)))))
	}
	return least
}

// scaleTransfers turns a row of Γ⁻¹ into multiples of the columns as they are.
func (g Geometry) scaleTransfers(removal *Removal) {
	if removal.transfers == nil {
		return
	}
	r, norms := removal.Component, g.norms[removal.mode]
	pivot := removal.transfers[r]
	for k, size := range g.Sizes {
		if size == 0 || g.Sizes[r] == 0 {
			removal.transfers[k] = 0
			continue
		}
		removal.transfers[k] *= -(g.Sizes[r] / norms[r]) / (size / norms[k]) / pivot
	}
}

// regularInverse inverts a matrix of congruences, which it overwrites. A ridge just
// above rounding error gives exact duplicates an inverse too.
func regularInverse(congruences linalg.Matrix) linalg.Matrix {
	rank := congruences.Rows
	for r := range rank {
		congruences.Row(r)[r] = 1 + 1e-13*float64(rank)
	}
	root := linalg.New(rank, rank)
	linalg.InverseRoot(root, congruences)
	return linalg.NewProduct(linalg.Form{TransB: true}, root, root)
}

// Remove carries out a removal. The set gets new factors, which may break constraints.
func (s *Set) Remove(removal Removal) {
	gone := removal.Component
	s.Factors = slices.Clone(s.Factors)
	for n, old := range s.Factors {
		s.Factors[n] = linalg.New(old.Rows, old.Cols-1)
		for i := range old.Rows {
			from, to := old.Row(i), s.Factors[n].Row(i)
			copy(to, from[:gone])
			copy(to[gone:], from[gone+1:])
		}
		if n == removal.mode && removal.transfers != nil {
			transfers := linalg.Wrap(1, s.Rank-1, slices.Delete(slices.Clone(removal.transfers), gone, gone+1))
			rest := s.Factors[n].ColRange(0, s.Rank-1)
			linalg.Product(s.Pool, linalg.Form{Add: true}, rest, 1, old.ColRange(gone, gone+1), transfers)
		}
	}
	s.Rank--
}
