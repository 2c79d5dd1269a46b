package gcp

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// Counts holds the listed counts, weights folded in, for the projected damped
// Newton method of Hansen, Plantenga and Kolda (Optim. Methods Softw. 30, 2015).
// A row a minimises a·S − Σ Scale·x·log(a·z) over its own entries.
type Counts struct {
	Slices *layout.Slices
	Scale  float64
}

const (
	newtonSteps   = 2 // for each row in a sweep
	armijo        = 1e-4
	mostHalvings  = 10
	firstDamping  = 1e-5
	dampingFactor = 10
)

// update improves every row of a mode, and returns the largest violation before that.
func (c *Counts) update(
	p *pool.Pool, mode int, factors []linalg.Matrix, exposure linalg.Matrix, tol float64,
) (worst float64) {
	rows, a := c.Slices.Mode(mode), factors[mode]
	var mu sync.Mutex
	rows.Sum(p, 12*EntryCost(a.Cols), 1000, func(lo, hi int) float64 {
		row := newRowProblem(rows, rows.Gatherer(factors), c.Scale, a.Cols)
		most := 0.0
		defer linalg.Return(row.z)
		for i := lo; i < hi; i++ {
			most = max(most, row.solve(i, a.Row(i), exposure.Row(i), tol))
		}
		mu.Lock()
		defer mu.Unlock()
		worst = max(worst, most)
		return 0
	})
	return worst
}

// A rowProblem is the workspace for one row at a time.
type rowProblem struct {
	rows   *layout.Rows
	gather layout.Gatherer
	scale  float64

	lo, hi, held int // the row's entries, and the first one in z and x
	z            *linalg.Matrix
	x, m, q      []float64

	exposure, phi, step, trial, right []float64
	weighted, hessian, system         linalg.Matrix
	free                              []int
}

// chunkRows is how many entries' z stay in the first-level cache.
func chunkRows(rank int) int { return max(48, min(512, 3072/rank)) }

// heldElements is how much of a row's z stays in the second-level cache between passes.
const heldElements = 1 << 16

func newRowProblem(rows *layout.Rows, gather layout.Gatherer, scale float64, rank int) *rowProblem {
	n := max(chunkRows(rank), min(rows.Len(), heldElements/rank))
	cells, vectors := linalg.New(3, n), linalg.New(4, rank)
	return &rowProblem{
		rows:    rows,
		gather:  gather,
		scale:   scale,
		held:    -1,
		z:       linalg.Borrow[float64](n, rank),
		x:       cells.Row(0),
		m:       cells.Row(1),
		q:       cells.Row(2),
		phi:     vectors.Row(0),
		step:    vectors.Row(1),
		trial:   vectors.Row(2),
		right:   vectors.Row(3),
		hessian: linalg.New(rank, rank),
	}
}

// each calls use on the row's entries, some at a time, with m = z·a.
func (p *rowProblem) each(a []float64, use func(z linalg.Matrix, x, m []float64, run []kernel.Run)) {
	for at := p.lo; at < p.hi; at += p.z.Rows {
		n := min(p.z.Rows, p.hi-at)
		z := p.z.RowRange(0, n)
		run := []kernel.Run{{Count: uint32(n)}}
		if p.held != at {
			p.gather(z, at)
			p.rows.Values(p.x[:n], at)
			p.held = at
		}
		kernel.Active.Dots(p.m[:n], z.Data, a, run, z.Cols)
		use(z, p.x[:n], p.m[:n], run)
	}
}

func (p *rowProblem) value(a []float64) float64 {
	sum := floats.Dot(a, p.exposure)
	p.each(a, func(_ linalg.Matrix, x, m []float64, _ []kernel.Run) {
		sum -= p.scale * kernel.Active.SumLogs(x, m, kernel.Floor)
	})
	return sum
}

// differentiate sets Φ = Σ x·z/m and the Hessian Σ x·zᵀz/m², and returns the value.
func (p *rowProblem) differentiate(a []float64) float64 {
	sum := floats.Dot(a, p.exposure)
	clear(p.phi)
	p.hessian.Zero()
	p.each(a, func(z linalg.Matrix, x, m []float64, run []kernel.Run) {
		q := p.q[:len(x)]
		sum -= p.scale * kernel.Active.SumLogs(x, m, kernel.Floor)
		kernel.Active.Quotient(q, x, m, p.scale, kernel.Floor)
		kernel.Active.Combine(p.phi, z.Data, q, run, z.Cols)
		kernel.Active.Quotient(q, q, m, 1, kernel.Floor)
		for lo, step := 0, chunkRows(z.Cols)/2; lo < z.Rows; lo += step {
			part := z.RowRange(lo, min(lo+step, z.Rows))
			w := &p.weighted
			w.Reshape(part.Rows, part.Cols)
			for e, weight := range q[lo:][:part.Rows] {
				floats.ScaleTo(w.Data[e*w.Cols:][:w.Cols], weight, part.Data[e*w.Cols:][:w.Cols])
			}
			linalg.AddLower(p.hessian, 1, *w, part)
		}
	})
	linalg.Mirror(p.hessian)
	return sum
}

// solve improves row i, and returns its violation before that.
func (p *rowProblem) solve(i int, a, exposure []float64, tol float64) (first float64) {
	p.lo, p.hi = p.rows.Span(i)
	p.exposure = exposure
	for k := range newtonSteps {
		value := p.differentiate(a)
		// The multiplicative update is safe from any distance, and measures that distance.
		copy(p.trial, a)
		violation := multiplyRow(p.trial, floats.ScaleTo(p.right, -1, p.phi), exposure)
		if k == 0 {
			first = violation
		}
		if violation < tol/100 {
			break
		}
		total, best := floats.Dot(a, exposure), floats.Dot(p.trial, exposure)
		far := !(math.Abs(total-best) < best/2) || violation > 1e3
		if far || !p.newtonStep(a, value) {
			multiplyRow(a, floats.ScaleTo(p.right, -1, p.phi), exposure)
		}
	}
	return first
}

// newtonStep moves a to a point along the projected Newton direction that is good
// enough, if it finds one.
func (p *rowProblem) newtonStep(a []float64, value float64) bool {
	for damping := firstDamping; !p.direction(a, damping); damping *= dampingFactor {
		if damping > 1 {
			return false
		}
	}
	for halvings := range mostHalvings {
		length, expected := math.Ldexp(1, -halvings), 0.0
		for r, v := range a {
			p.trial[r] = max(0, v+length*p.step[r])
			expected += (p.exposure[r] - p.phi[r]) * (p.trial[r] - v)
		}
		if expected < 0 && p.value(p.trial) <= value+armijo*expected+1e-15*math.Abs(value) {
			copy(a, p.trial)
			return true
		}
	}
	return false
}

// direction sets the step. An element that its own slope and curvature would take
// past zero goes to zero, and the others solve Newton's equations given that.
func (p *rowProblem) direction(a []float64, damping float64) bool {
	p.free = p.free[:0]
	for r, v := range a {
		if slope := p.exposure[r] - p.phi[r]; slope >= v*p.hessian.At(r, r) {
			p.step[r] = -v
		} else {
			p.step[r], p.free = 0, append(p.free, r)
		}
	}
	p.system.Reshape(len(p.free), len(p.free))
	right := p.right[:len(p.free)]
	for k, r := range p.free {
		row, h := p.system.Row(k), p.hessian.Row(r)
		for l, s := range p.free[:k+1] {
			row[l] = h[s]
		}
		row[k] *= 1 + damping
		right[k] = p.phi[r] - p.exposure[r] - linalg.Dot(p.step, h)
	}
	if !linalg.Cholesky(p.system) {
		return false
	}
	linalg.SolveLower(p.system, right)
	linalg.SolveUpper(p.system, right)
	for k, r := range p.free {
		p.step[r] = right[k]
	}
	return !slices.ContainsFunc(right, math.IsNaN)
}
