package cpsolve

import (
	"slices"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// A scaleTrade lets a simplex mode trade its columns' scales with another mode, the partner.
type scaleTrade struct {
	solver  *rowsolve.ScaledSimplex
	partner int
}

// tradeScales has each simplex mode solve for its columns' scales too, where a free mode
// can take them up and no side matrix would notice.
func (m *Alternating) tradeScales() {
	partner := slices.IndexFunc(m.Order, func(n int) bool {
		c := m.Modes[n].Constraint
		return c.Shape == rowsolve.Free || c.Shape == rowsolve.Unimodal || c.Scaled
	})
	if partner < 0 || len(m.Terms) > 1 {
		return
	}
	m.trades = map[int]scaleTrade{}
	for _, n := range m.Order {
		if c := m.Modes[n].Constraint; c.Shape == rowsolve.Simplex && !c.Smooth {
			m.trades[n] = scaleTrade{new(rowsolve.ScaledSimplex), m.Order[partner]}
			m.setSolver(n, m.trades[n].solver)
		}
	}
}

// settleTrade puts the rows of factor n back on the simplex, if its solver has scaled them.
// The model stays as it is.
func (m *Alternating) settleTrade(n int) {
	trade, trades := m.trades[n]
	if !trades {
		return
	}
	scales := trade.solver.Scales
	inverse := linalg.Reciprocals(make([]float64, len(scales)), scales)
	linalg.ScaleColumns(m.Pool, m.at.Factors[n], m.at.Factors[n], scales)
	linalg.ScaleColumns(m.Pool, m.at.Factors[trade.partner], m.at.Factors[trade.partner], inverse)
	m.refresh(m.at, n)
	m.refresh(m.at, trade.partner)
	m.traded(trade.partner, inverse)
}
