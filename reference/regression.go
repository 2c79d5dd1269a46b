package reference

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
	"github.com/polyad-go/polyad/internal/kernel"
)

// A regression is the problem of one slice: the amounts a for which Σᵣ a[r]·design[r] is
// nearest to its values.
type regression struct {
	criterion
	// design has a row for each component, and a column for each cell that counts.
	design          linalg.Matrix
	values, weights []float64
	// ofZeros holds, under Poisson's loss, each component's weighted sum over the cells that
	// are zero. They add only that to the loss, so the design leaves them out.
	ofZeros []float64
	// known counts the cells that are not missing, zeros included.
	known int
	// floor is added to each Poisson mean, so that a count that no component explains has a finite loss.
	floor float64
	// means and spare are room for a number for each cell, so a regression is for one thread.
	means, spare []float64
}

// A criterion is the loss and the constraint of a fit.
type criterion struct{ poisson, nonnegative bool }

// regress returns the problem of values that are NaN where missing. Weights may be nil.
func (c criterion) regress(design linalg.Matrix, values, weights []float64) *regression {
	g := &regression{criterion: c, design: design, ofZeros: make([]float64, design.Rows)}
	cells := make([]int, 0, len(values))
	zeroWeights := make([]float64, len(values))
	for i, v := range values {
		w := weightAt(weights, i)
		if math.IsNaN(v) || !(w > 0) {
			continue
		}
		g.known++
		if c.poisson && v == 0 {
			zeroWeights[i] = w
			continue
		}
		cells = append(cells, i)
	}
	g.values = numbers.Pick(values, cells)
	g.weights = make([]float64, len(cells))
	for k, i := range cells {
		g.weights[k] = weightAt(weights, i)
	}
	if c.poisson {
		g.floor = 1e-12 * floats.Sum(g.values) / float64(len(values))
	}
	g.means = make([]float64, len(cells))
	g.spare = make([]float64, len(cells))
	if len(cells) == len(values) {
		return g
	}
	g.design = linalg.New(design.Rows, len(cells))
	for r := range design.Rows {
		g.ofZeros[r] = linalg.Dot(design.Row(r), zeroWeights)
		from, to := design.Row(r), g.design.Row(r)
		for k, i := range cells {
			to[k] = from[i]
		}
	}
	return g
}

func weightAt(weights []float64, i int) float64 {
	if weights == nil {
		return 1
	}
	return weights[i]
}

// combine sets means to Σᵣ amounts[r]·design[r], and returns it.
func combine(means []float64, design linalg.Matrix, amounts []float64) []float64 {
	clear(means)
	for r, amount := range amounts {
		if amount != 0 {
			floats.AddScaled(means, amount, design.Row(r))
		}
	}
	return means
}

// loss returns half the squared error, or the generalised Kullback-Leibler divergence.
func (g *regression) loss(amounts []float64) float64 {
	loss := floats.Dot(g.ofZeros, amounts)
	means := combine(g.means, g.design, amounts)
	if !g.poisson {
		for i, x := range g.values {
			loss += g.weights[i] * (x - means[i]) * (x - means[i]) / 2
		}
		return loss
	}
	logRatios := g.spare
	for i, x := range g.values {
		logRatios[i] = x / (means[i] + g.floor)
	}
	kernel.Active.Log(logRatios, logRatios)
	for i, x := range g.values {
		loss += g.weights[i] * (x*logRatios[i] - x + means[i])
	}
	return loss
}

// A quadratic is the function ½aGaᵀ − a·b of some of the amounts.
type quadratic struct {
	gram linalg.Matrix
	b    []float64
}

// expand returns the loss to second order in a set of the amounts, and its gradient in them.
func (g *regression) expand(amounts []float64, set []int) (q quadratic, gradient []float64) {
	slopes, roots := combine(g.means, g.design, amounts), g.spare
	for i, mean := range slopes {
		x, w := g.values[i], g.weights[i]
		if g.poisson {
			slopes[i] = w * (1 - x/(mean+g.floor))
			roots[i] = math.Sqrt(w*x) / (mean + g.floor)
		} else {
			slopes[i] = w * (mean - x)
			roots[i] = math.Sqrt(w)
		}
	}
	scaled := linalg.Borrow[float64](len(set), len(roots))
	defer linalg.Return(scaled)
	gradient = make([]float64, len(set))
	for k, r := range set {
		floats.MulTo(scaled.Row(k), g.design.Row(r), roots)
		gradient[k] = g.ofZeros[r] + linalg.Dot(g.design.Row(r), slopes)
	}
	q = quadratic{linalg.New(len(set), len(set)), make([]float64, len(set))}
	linalg.MulTransB(nil, q.gram, *scaled, *scaled)
	current := numbers.Pick(amounts, set)
	for k := range set {
		if g.poisson { // there may be fewer counts than components
			q.gram.Row(k)[k] *= 1 + 1e-9
		}
		q.b[k] = linalg.Dot(q.gram.Row(k), current) - gradient[k]
	}
	return q, gradient
}

// restrict returns the function of some of q's amounts, when the rest are zero.
func (q quadratic) restrict(set []int) quadratic {
	part := quadratic{linalg.New(len(set), len(set)), numbers.Pick(q.b, set)}
	for k, r := range set {
		copy(part.gram.Row(k), numbers.Pick(q.gram.Row(r), set))
	}
	return part
}

// minimum returns the best amounts and their value, given amounts that are near them.
func (c criterion) minimum(q quadratic, near []float64) (amounts []float64, value float64) {
	n := len(near)
	if n == 0 {
		return nil, 0
	}
	// The references' units may differ by any factor, so each is given unit curvature.
	scales := linalg.DiagonalOf(q.gram)
	for k, curvature := range scales {
		scales[k] = 0
		if curvature > 0 {
			scales[k] = 1 / math.Sqrt(curvature)
		}
	}
	block := rowsolve.Block{A: linalg.New(1, n), B: linalg.New(1, n), G: linalg.New(n, n), Stacked: true}
	for k, scale := range scales {
		floats.MulTo(block.G.Row(k), q.gram.Row(k), scales)
		floats.Scale(scale, block.G.Row(k))
		block.G.Row(k)[k] = 1
		block.A.Data[k] = near[k] * scale * q.gram.At(k, k)
		block.B.Data[k] = q.b[k] * scale
	}
	method := rowsolve.Auto
	if c.nonnegative {
		method = rowsolve.ActiveSet
	}
	solver, _ := rowsolve.New(rowsolve.Constraint{NonNegative: c.nonnegative}, method, 0) // it takes both
	solver.Solve(nil, block)
	amounts = floats.MulTo(make([]float64, n), block.A.Data, scales)
	for k, scale := range scales {
		if scale == 0 && q.b[k] == 0 { // so a profile that no sample has may yet be taken up
			amounts[k] = near[k]
		}
	}
	return amounts, block.Value() / 2
}

// improve takes a step of Newton's method in a set of the amounts, cut back until the loss
// falls. It reports whether a further step may gain more.
func (g *regression) improve(amounts []float64, set []int) (unsettled bool) {
	const sufficient, mostHalvings, negligible = 1e-4, 40, 1e-11
	from := numbers.Pick(amounts, set)
	to := make([]float64, len(set))
	var gradient []float64
	if len(g.values) > 0 && len(set) > 0 {
		var q quadratic
		q, gradient = g.expand(amounts, set)
		to, _ = g.minimum(q, from)
	}
	move := func(share float64) {
		for k, r := range set {
			amounts[r] = (1-share)*from[k] + share*to[k]
		}
	}
	if !g.poisson || gradient == nil {
		move(1)
		return false
	}
	before := g.loss(amounts)
	slope := floats.Dot(gradient, to) - floats.Dot(gradient, from)
	for halvings := range mostHalvings {
		share := math.Ldexp(1, -halvings)
		move(share)
		if g.loss(amounts) <= before+sufficient*share*min(slope, 0) {
			return -slope > negligible*floats.Dot(g.weights, g.values)
		}
	}
	move(0)
	return false
}

// solve returns the best amounts of a set of components, from a guess that may be nil.
func (g *regression) solve(set []int, guess []float64) []float64 {
	const mostSteps = 200
	amounts := make([]float64, g.design.Rows)
	if guess != nil {
		for _, r := range set {
			amounts[r] = guess[r]
		}
	}
	if g.poisson && g.leavesCounts(amounts) {
		g.spread(amounts, set)
	}
	for range mostSteps {
		if !g.improve(amounts, set) {
			break
		}
	}
	return amounts
}

// leavesCounts reports whether some count has a mean near zero, which a step of Newton's
// method would only double.
func (g *regression) leavesCounts(amounts []float64) bool {
	means := combine(g.means, g.design, amounts)
	return slices.ContainsFunc(means, func(mean float64) bool { return mean < 1e6*g.floor })
}

// spread adds to each of a set of components an equal share of the data's sum.
func (g *regression) spread(amounts []float64, set []int) {
	share := floats.Dot(g.weights, g.values) / float64(len(set))
	for _, r := range set {
		if sum := g.ofZeros[r] + linalg.Dot(g.design.Row(r), g.weights); sum > 0 {
			amounts[r] = (amounts[r] + share/sum) / 2
		}
	}
}

// support lists the components whose amounts are not zero.
func support(amounts []float64) (set []int) {
	for r, amount := range amounts {
		if amount != 0 {
			set = append(set, r)
		}
	}
	return set
}
