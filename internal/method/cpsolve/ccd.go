package cpsolve

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// CCD is the CCD++ of Yu, Hsieh, Si and Dhillon (2012). It keeps the residuals of
// the known entries and refits one component at a time, so that a sweep's cost is
// linear in the rank. It honours nonnegativity, L2 and offsets.
type CCD struct {
	*Problem
	Known
	at        Point
	residuals []float64
	// columns holds the component at hand, and sums each part's Σ w·e·z and Σ w·z².
	columns [][]float64
	sums    [][][2]float64
}

// Known holds entries whose squared error is Weight·Σ w·(Scale·x − m)². Weights
// may be nil.
type Known struct {
	layout.Entries
	Weights       []float64
	Weight, Scale float64
}

// entryTime is about how many nanoseconds a pass spends on an entry.
const entryTime = 3

// NewCCD returns the method, which takes over the start.
func NewCCD(pr *Problem, x Known, start []linalg.Matrix) *CCD {
	m := &CCD{Problem: pr, Known: x, at: pr.newPoint(start, Direct), columns: make([][]float64, len(start))}
	m.residuals = floats.ScaleTo(make([]float64, len(x.Values)), x.Scale, x.Values)
	for range pr.Pool.Parts(len(x.Values), entryTime) {
		m.sums = append(m.sums, make([][2]float64, slices.Max(x.Shape)))
	}
	for r := range start[0].Cols {
		m.load(r)
		m.addComponent(-1)
	}
	return m
}

// Model implements driver.Method.
func (m *CCD) Model() []linalg.Matrix { return m.at.Factors }

// Step implements driver.Method. The offsets, which are the last columns, go first.
func (m *CCD) Step() driver.Report {
	rank := m.components(m.at.Factors[0])
	for r := m.at.Factors[0].Cols - 1; r >= 0; r-- {
		m.load(r)
		m.addComponent(1)
		for _, n := range m.Order {
			if r < rank || r == rank+n {
				m.solve(n, r, r >= rank)
			}
		}
		m.addComponent(-1)
	}
	for _, n := range m.Order {
		m.refresh(m.at, n)
	}
	report := m.measure(m.at)
	report.Monotone = true
	return report
}

func (m *CCD) load(r int) {
	for n, a := range m.at.Factors {
		m.columns[n] = column(a, r)
	}
}

// eachChunk calls use on consecutive entries from first on, with the component at
// each of them, less the mode skipped.
func (m *CCD) eachChunk(skip int, use func(part, first int, z []float64)) {
	m.Pool.Split(len(m.residuals), entryTime, func(part, lo, hi int) {
		buffer := make([]float64, 1024)
		for ; lo < hi; lo += len(buffer) {
			z, fresh := buffer[:min(len(buffer), hi-lo)], true
			for n, index := range m.Index {
				if n != skip {
					multiplyAt(z, m.columns[n], index[lo:], fresh)
					fresh = false
				}
			}
			use(part, lo, z)
		}
	})
}

// multiplyAt multiplies z[e], or 1 if it is fresh, by column[index[e]].
func multiplyAt(z, column []float64, index []int32, fresh bool) {
	index = index[:len(z)]
	if fresh {
		for e, i := range index {
			z[e] = column[i]
		}
		return
	}
	for e, i := range index {
		z[e] *= column[i]
	}
}

func (m *CCD) addComponent(sign float64) {
	m.eachChunk(-1, func(_, first int, z []float64) { floats.AddScaled(m.residuals[first:][:len(z)], sign, z) })
}

// solve sets column r of factor n to (Σ w·e·z + ridge·level) / (Σ w·z² + ridge).
func (m *CCD) solve(n, r int, offset bool) {
	ridge, level := m.L2, 0.0
	for k, other := range m.columns {
		if k != n {
			ridge *= floats.Dot(other, other)
		}
	}
	if offset {
		ridge, level = m.Offsets[n], stat.Mean(m.columns[n], nil)
	}
	m.gather(n)
	for i := range m.columns[n] {
		side := ridge * level
		curvature := ridge
		v := level
		for _, sums := range m.sums {
			side += m.Weight * sums[i][0]
			curvature += m.Weight * sums[i][1]
		}
		if curvature > 0 {
			v = side / curvature
		} else if !offset {
			v = m.columns[n][i] // a dead component may come back
		}
		if m.Modes[n].Constraint.NonNegative && !offset {
			v = max(v, 0)
		}
		m.columns[n][i], m.at.Factors[n].Row(i)[r] = v, v
	}
}

func (m *CCD) gather(n int) {
	for _, sums := range m.sums {
		clear(sums[:m.Shape[n]])
	}
	m.eachChunk(n, func(part, first int, z []float64) {
		sums := m.sums[part]
		index := m.Index[n][first:][:len(z)]
		residuals := m.residuals[first:][:len(z)]
		for e, v := range z {
			weighted, sum := v, &sums[index[e]]
			if m.Weights != nil {
				weighted *= m.Weights[first+e]
			}
			sum[0] += weighted * residuals[e]
			sum[1] += weighted * v
		}
	})
}
