package tuckersolve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// quadratic is ½xᵀ(G + diag(ridge))x − side·x, for a G that is too large to
// factor in every sweep. Its methods go downhill from x, as far as is worth it
// before the factors move again.
type quadratic struct {
	times                 func(x []float64) []float64
	side, ridge, diagonal []float64
}

func (q quadratic) curve(x []float64) []float64 {
	y := q.times(x)
	for at, v := range x {
		y[at] += q.ridge[at] * v
	}
	return y
}

func reciprocals(d []float64) []float64 { return linalg.Reciprocals(make([]float64, len(d)), d) }

// minimise runs conjugate gradients, preconditioned by the diagonal.
func (q quadratic) minimise(x []float64) {
	const mostSteps, settled, rounding = 40, 1e-4, 1e-28
	n := len(x)
	scales := reciprocals(floats.AddTo(make([]float64, n), q.diagonal, q.ridge))
	floor := rounding * floats.Dot(floats.MulTo(make([]float64, n), scales, q.side), q.side)
	residual := floats.SubTo(make([]float64, n), q.side, q.curve(x))
	linalg.ConjugateGradients(q.curve, x, residual, scales, func(steps int, size float64) bool {
		if steps == 0 {
			floor = max(floor, settled*size)
		}
		return steps < mostSteps && size > floor
	})
}

// minimiseNonNegative runs projected gradient steps. If G has no negative element,
// diag(Gu/u) bounds it for any positive u (Lee and Seung, NIPS 2000). Posterior covariances
// can give it some, and if the steps then go uphill, n·diag(G) is a bound that always holds.
func (q quadratic) minimiseNonNegative(x []float64) {
	n := len(x)
	u := reciprocals(q.diagonal)
	for at, v := range u {
		u[at] = math.Sqrt(v)
	}
	diagonal := floats.AddTo(make([]float64, n), q.diagonal, q.ridge)
	bound := q.curve(u)
	for at, v := range reciprocals(u) {
		bound[at] = max(bound[at]*v, diagonal[at])
	}
	start := slices.Clone(x)
	q.descend(x, reciprocals(bound))
	if !(q.rise(start, x) <= 0) {
		copy(x, start)
		floats.Scale(float64(n), diagonal)
		q.descend(x, reciprocals(diagonal))
	}
}

// rise returns the change in value between two points: the move times the gradient midway.
func (q quadratic) rise(from, to []float64) float64 {
	move := floats.SubTo(make([]float64, len(from)), to, from)
	gradient := q.curve(floats.AddScaledTo(make([]float64, len(from)), from, 0.5, move))
	floats.Sub(gradient, q.side)
	return floats.Dot(move, gradient)
}

// descend takes projected steps of those lengths, with Nesterov's momentum, until one overshoots.
func (q quadratic) descend(x, steps []float64) {
	const mostSteps = 40
	ahead := slices.Clone(x)
	for k := 0.0; k < mostSteps; k++ {
		next, uphill := q.curve(ahead), 0.0
		for at, v := range ahead {
			next[at] = max(0, v+steps[at]*(q.side[at]-next[at]))
			if steps[at] > 0 {
				uphill += (v - next[at]) * (next[at] - x[at]) / steps[at]
			}
		}
		if uphill > 0 {
			return
		}
		for at, v := range next {
			ahead[at], x[at] = v+k/(k+3)*(v-x[at]), v
		}
	}
}
