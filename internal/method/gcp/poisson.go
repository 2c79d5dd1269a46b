package gcp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Alternating fits Poisson's loss one mode at a time: the CP-APR of Chi and Kolda
// (SIAM J. Matrix Anal. Appl. 33, 2012). The problem's terms are a LogTerm, whose
// gradient is −Φ, and then a Linear, whose gradient S is the rows' exposure.
type Alternating struct {
	*Problem
	Updates
	factors []linalg.Matrix

	minusPhi, exposure linalg.Matrix
	ready              bool // they are those of the first mode
}

// Updates says how Alternating updates a mode.
type Updates struct {
	// Newton, if not nil, holds the counts for damped Newton steps on each row.
	// Otherwise updates are multiplicative.
	Newton *Counts
	// KKT is the violation of the conditions for a minimum that ends the fit.
	KKT float64
}

// NewAlternating returns the method, which takes over the start.
func NewAlternating(pr *Problem, u Updates, start []linalg.Matrix) *Alternating {
	return &Alternating{Problem: pr, Updates: u, factors: start}
}

// Model implements driver.Method.
func (m *Alternating) Model() []linalg.Matrix { return m.factors }

// Step implements driver.Method.
func (m *Alternating) Step() driver.Report {
	violation := 0.0
	for k, v := range m.Free {
		if k > 0 || !m.ready {
			m.differentiate(v.Factor, false)
		}
		if m.Newton != nil {
			violation = max(violation, m.Newton.update(m.Pool, v.Factor, m.factors, m.exposure, m.KKT))
		} else {
			violation = max(violation, m.update(v.Factor))
		}
	}
	// The next sweep's first pass gives this one's objective.
	report := m.withError(m.report(m.differentiate(m.Free[0].Factor, true), m.factors), m.factors)
	m.ready = true
	if !m.Split.All().Any(!(violation < m.KKT)) {
		report.Verdict = driver.Settled
	}
	return report
}

// differentiate prepares the update of factor n, and returns the loss if asked.
func (m *Alternating) differentiate(n int, value bool) float64 {
	by := func(terms []Term, g *linalg.Matrix) float64 {
		grads := make([]linalg.Matrix, len(m.factors))
		if g != nil {
			g.Reshape(m.factors[n].Rows, m.factors[n].Cols)
			grads[n] = *g
		}
		return m.sum(terms, grads, m.factors, value)
	}
	if m.Newton != nil {
		return by(m.Terms[:1], nil) + by(m.Terms[1:], &m.exposure)
	}
	return by(m.Terms[:1], &m.minusPhi) + by(m.Terms[1:], &m.exposure)
}

// A component's share of its row's total, a·S/Σa·S, does not depend on any scale.
const (
	// negligibleShare is where a share becomes zero, before it turns subnormal.
	negligibleShare = 1e-30
	// liftedShare is the most that an inadmissible zero is raised to.
	liftedShare = 1e-3
	// leastTotal stands in for the total of a row of zeros.
	leastTotal = 1e-9
)

// violation returns |min(share, 1 − Φ/S)|, which is zero at a minimum.
func violation(share, ratio float64) float64 {
	if slope := 1 - ratio; slope < share {
		return math.Abs(slope)
	}
	return share
}

// update makes the multiplicative update of factor n. If k modes share it, the
// ratio's kth root is as far as it can safely go.
func (m *Alternating) update(n int) float64 {
	a, k := m.factors[n], 0.0
	for _, factor := range m.Factors {
		if factor == n {
			k++
		}
	}
	if k == 1 {
		return m.multiply(a)
	}
	before := a.Clone()
	worst := m.multiply(a)
	for i, was := range before.Data {
		if was > 0 {
			a.Data[i] = was * math.Pow(a.Data[i]/was, 1/k)
		}
	}
	return worst
}

// multiply sets a to a∘Φ/S, and returns the largest violation before that. An
// element near zero that should grow would take too long, so it is lifted.
func (m *Alternating) multiply(a linalg.Matrix) float64 {
	cost := 3 * float64(a.Cols)
	worst := make([]float64, m.Pool.Parts(a.Rows, cost))
	m.Pool.Split(a.Rows, cost, func(part, lo, hi int) {
		most := 0.0
		for i := lo; i < hi; i++ {
			if v := multiplyRow(a.Row(i), m.minusPhi.Row(i), m.exposure.Row(i)); v > most {
				most = v
			}
		}
		worst[part] = most
	})
	return slices.Max(worst)
}

func multiplyRow(a, minusPhi, exposure []float64) (worst float64) {
	total := floats.Dot(a, exposure)
	if !(total > 0) {
		total = leastTotal
	}
	perTotal := 1 / total
	for r, s := range exposure {
		if !(s > 0) {
			a[r] = 0
			continue
		}
		perS := 1 / s
		ratio, share := -minusPhi[r]*perS, a[r]*s*perTotal
		if v := violation(share, ratio); v > worst {
			worst = v
		}
		a[r] *= ratio
		share *= ratio
		if share >= liftedShare {
			continue
		}
		if lifted := liftedShare * min(ratio-1, 1); share < lifted {
			a[r] = lifted * total * perS
		} else if share < negligibleShare {
			a[r] = 0
		}
	}
	return worst
}
