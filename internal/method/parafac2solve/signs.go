package parafac2solve

import (
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A signSearch fits amounts of either sign. The error has a ridge where an amount is zero,
// which descent does not cross, so the search tries the other sign of each from time to time.
type signSearch struct {
	driver.Method
	objective   *objective
	constraints Constraints
	// due is the step at which to try signs again.
	steps, due int
}

// DescendWithSigns is [Core.Descend] for amounts that may be negative.
func (c *Core) DescendWithSigns(start []linalg.Matrix, constraints Constraints) driver.Method {
	constraints.NonNegativeAmounts = false
	objective := c.newObjective(start[Amounts].Cols)
	return &signSearch{Method: c.Descend(start, constraints), objective: objective, constraints: constraints}
}

// Step implements driver.Method.
func (s *signSearch) Step() driver.Report {
	const interval = 5
	if s.steps == s.due {
		s.Escape()
		s.due += interval + s.steps/2
	}
	s.steps++
	return s.Method.Step()
}

// Escape implements driver.Escaper.
func (s *signSearch) Escape() bool {
	o, factors := s.objective, linalg.CloneAll(s.Model())
	a := factors[Amounts]
	o.setTargets(factors[Loadings])
	gram := gramOf(factors[CrossRoot])
	for k, v := range gramOf(factors[Loadings]).Data {
		gram.Data[k] *= v
	}
	gain := o.data.pool.Sum(a.Rows, float64(a.Cols)*o.sampleCost(a.Cols), func(lo, hi int) (gain float64) {
		for i := lo; i < hi; i++ {
			gain += o.flipSigns(i, a.Row(i), factors[CrossRoot], gram)
		}
		return gain
	})
	if gain <= rounding {
		return false
	}
	s.Method = o.Descend(factors, s.constraints)
	return true
}

// flipSigns changes the signs of one or two of a sample's amounts wherever that lowers its
// error, and returns the gain. gram is HᵀH ∘ CᵀC.
func (o *objective) flipSigns(i int, amounts []float64, h, gram linalg.Matrix) float64 {
	measure := func() float64 {
		squares := 0.0
		for r, amount := range amounts {
			squares += amount * linalg.Dot(gram.Row(r), amounts)
		}
		return squares - 2*o.solve(i, o.blockOf(i, o.bases), o.blockOf(i, o.targets), h, amounts)
	}
	flip := func(r, s int) {
		amounts[r] = -amounts[r]
		if s != r {
			amounts[s] = -amounts[s]
		}
	}
	before := measure()
	best := before
	for improved := true; improved; {
		improved = false
		for r := range amounts {
			for s := range r + 1 {
				flip(r, s)
				if trial := measure(); trial < best-rounding {
					best, improved = trial, true
				} else {
					flip(r, s)
				}
			}
		}
	}
	return before - best
}
