package cpsolve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/descent"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// NewAllAtOnce returns the method that descends on all factors together, and takes
// over the start. The only constraint may be nonnegativity.
func NewAllAtOnce(pr *Problem, rule descent.Rule, start []linalg.Matrix, pass Pass) *descent.Method {
	var free []descent.Variable
	for _, n := range pr.Order {
		free = append(free, descent.Variable{Factor: n, Group: pr.Split.OverRows(n)})
		if pr.Modes[n].Constraint.NonNegative {
			free[len(free)-1].Bound = descent.Projected
		}
	}
	objective := &differentiable{
		Problem: pr,
		pass:    pass,
		metrics: make([]descent.Metric, len(start)),
		last:    math.Inf(1),
	}
	return descent.New(pr.Pool, objective, free, rule, start)
}

// differentiable takes a problem's gradient from its row problems: 2(aG − b).
type differentiable struct {
	*Problem
	pass    Pass
	eq      normal.Equations
	metrics []descent.Metric
	last    float64
}

// Gradient implements descent.Objective.
func (d *differentiable) Gradient(grads, factors []linalg.Matrix) driver.Report {
	at := d.newPoint(factors, d.pass)
	squared := math.NaN()
	for _, n := range d.Order {
		diagonal := d.build(&d.eq, at, n)
		sum := d.Split.OverRows(n).Total(d.differentiate(grads[n], at, n))
		for r, v := range diagonal {
			sum -= v * at.Grams[n].At(r, r)
		}
		if len(d.Terms) == 1 && d.Modes[n].Similar == nil {
			squared = 1 + sum
		}
	}
	if math.IsNaN(squared) {
		return d.measure(at)
	}
	report := d.estimate(at, squared, d.last)
	d.last = report.Objective
	return report
}

// differentiate sets the gradient and the metric of factor n from its row
// problems, and returns Σ aGaᵀ − 2a·b.
func (d *differentiable) differentiate(grad linalg.Matrix, at Point, n int) float64 {
	a, metric := at.Factors[n], &d.metrics[n]
	metric.G = d.eq.G.Clone()
	if d.eq.Shared() {
		linalg.Product(d.Pool, linalg.Form{}, grad, 2, a, d.eq.G)
		linalg.AddScaled(grad, -2, d.eq.B())
		return linalg.Inner(d.Pool, a, grad)/2 - linalg.Inner(d.Pool, a, d.eq.B())
	}
	// Each row's G is taken for a multiple of that of complete data.
	term := d.Terms[slices.IndexFunc(d.Terms, func(t Term) bool { return slices.Contains(t.Factors, n) })]
	at.of(term).gamma(metric.G, slices.Index(term.Factors, n))
	metric.Rows = slices.Grow(metric.Rows[:0], a.Rows)[:a.Rows]
	trace := linalg.Trace(metric.G) + math.SmallestNonzeroFloat64
	return d.eq.Solve(d.Pool, unsolved{}, a, func(block rowsolve.Block) (sum float64) {
		for i := range block.A.Rows {
			row := block.A.Row(i)
			g := block.Gram(i)
			b := block.B.Row(i)
			out := grad.Row(block.First + i)
			for r := range out {
				out[r] = 2 * (linalg.Dot(row, g.Row(r)) - b[r])
			}
			sum += floats.Dot(row, out)/2 - floats.Dot(row, b)
			metric.Rows[block.First+i] = linalg.Trace(g) / trace
		}
		return sum
	})
}

// Metrics implements descent.Objective.
func (d *differentiable) Metrics([]linalg.Matrix) []descent.Metric { return d.metrics }

// unsolved leaves the rows as they are.
type unsolved struct{}

func (unsolved) Solve(*pool.Pool, rowsolve.Block) {}
