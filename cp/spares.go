package cp

import (
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/method/components"
)

// spares returns how many components a probe adds.
func (m *mending) spares() int {
	const least, most = 2, 8
	rank := m.current.Rank
	spares := min(max(least, (rank+3)/4), most)
	for mode, size := range m.Data.WholeShape() {
		if m.constraints[mode].Has(Orthogonal) {
			spares = min(spares, size-rank)
		}
	}
	return spares
}

// randomStarter returns a starter for the search's next draw.
func (s *search) randomStarter() *starter {
	const stream = -6 // of the seed's
	s.draws++
	random := *s.starts
	random.given, random.first = nil, nil
	random.key = random.key.With(stream)
	return &random
}

// randomComponents returns the search's next random start, of a rank.
func (s *search) randomComponents(rank int) *components.Set {
	random := s.randomStarter()
	return s.componentsOf(s.tie(random.factors(s.Pool, s.draws-1, rank)))
}

// widened returns some components with further random ones, which are small beside the
// residual that leaves that objective.
func (s *search) widened(set *components.Set, count int, objective float64) *components.Set {
	const share = 0.1
	random := s.randomStarter()
	random.constant = nil
	random.positive = false // small columns of either sign do not overflow a link
	random.size *= share * math.Sqrt(min(objective, 1))
	spare := random.factors(s.Pool, s.draws-1, count)
	for mode, c := range s.constraints {
		if c.Has(Simplex) {
			linalg.Scale(spare[mode], share)
		}
	}
	wider := set.With(spare)
	s.makeFeasible(wider)
	return wider
}

// adjustable lists the modes in which components can make up for one that is removed.
func (m *mending) adjustable() []int {
	return slices.DeleteFunc(slices.Clone(m.FreeModes), func(mode int) bool {
		return m.constraints[mode].Has(Simplex)
	})
}

// weakestCost returns how much the objective would rise without the component that the
// model needs least.
func (m *mending) weakestCost() float64 {
	if m.current.Rank == 1 {
		return 1 - m.Run.Best.Objective
	}
	removal := m.current.Geometry().CheapestRemoval(m.adjustable(), m.engine.knownShares(m.current.Factors))
	return m.engine.removalCost(removal, m.Run.Best.Objective, func() []linalg.Matrix {
		rest := *m.current
		rest.Remove(removal)
		m.makeFeasible(&rest)
		return m.tie(rest.Factors)
	})
}

// prune takes a probe's factors back to the model's rank. It also returns how many of
// the spare components have stayed.
func (m *mending) prune(factors []linalg.Matrix) (pruned *components.Set, replaced int) {
	pruned = m.componentsOf(factors)
	rank := m.current.Rank
	known := m.engine.knownShares(factors)
	origins := numbers.Below(pruned.Rank)
	for pruned.Rank > rank {
		removal := pruned.Geometry().CheapestRemoval(m.adjustable(), known)
		pruned.Remove(removal)
		origins = slices.Delete(origins, removal.Component, removal.Component+1)
		if known != nil {
			known = slices.Delete(known, removal.Component, removal.Component+1)
		}
	}
	m.makeFeasible(pruned)
	old, _ := slices.BinarySearch(origins, rank)
	return pruned, rank - old
}

// makeFeasible makes each row meet its constraints. The first sweep sees to those that
// tie rows together.
func (m *mending) makeFeasible(set *components.Set) {
	for mode, c := range m.constraints {
		rowwise := c & (NonNegative | Simplex)
		if c.Has(Unimodal) {
			rowwise = NonNegative
		}
		factor := set.Factors[mode]
		forSolver(rowwise).Project(factor.ColRange(0, set.Rank))
		if m.loss().Domain().NonNegative {
			m.blur(mode, factor)
		}
	}
}

// blur adds a little of each column's mean to it, since a loss of positive amounts is
// infinite where the model is wrongly zero.
func (m *mending) blur(mode int, factor linalg.Matrix) {
	const share = 1e-3
	processes := m.Data.Split.OverRows(mode)
	sums := processes.Sum(linalg.ColumnSums(m.Pool, factor))
	linalg.AddScaled(factor, share/processes.Total(float64(factor.Rows)), linalg.Repeated(sums, factor.Rows))
}
