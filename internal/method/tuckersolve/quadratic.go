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

// minimiseNonNegative runs projected gradient steps with Nesterov's momentum,
// until one overshoots. G has no negative element, so diag(Gu/u) bounds it for
// any positive u (Lee and Seung, NIPS 2000).
func (q quadratic) minimiseNonNegative(x []float64) {
	const mostSteps = 40
	u := reciprocals(q.diagonal)
	for at, v := range u {
		u[at] = math.Sqrt(v)
	}
	steps := reciprocals(q.curve(u))
	floats.Mul(steps, u)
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
