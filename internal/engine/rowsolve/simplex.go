package rowsolve

import (
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// simplex keeps each row nonnegative and summing to one. It descends by moving
// mass between two columns at a time, chosen as in Fan, Chen and Lin (2005).
type simplex struct{}

// Solve implements Solver.
func (simplex) Solve(p *pool.Pool, b Block) {
	rank := b.A.Cols
	p.Split(b.A.Rows, 10*float64(rank*rank), func(_, lo, hi int) {
		gradient := make([]float64, rank)
		for i := lo; i < hi; i++ {
			a, g := b.A.Row(i), b.Gram(i)
			projectSimplex(a)
			for r := range gradient {
				gradient[r] = linalg.Dot(a, g.Row(r)) - b.B.At(i, r) + strength(b.L1, r)
			}
			first := exchange(a, gradient, g)
			for k := 0; k < 10*rank && exchange(a, gradient, g) > 1e-6*first; k++ {
			}
		}
	})
}

// exchange moves mass to the column of least gradient from the one that gains
// most by it. It keeps the gradient up to date and returns the gain.
func exchange(a, gradient []float64, g linalg.Matrix) (gain float64) {
	to := slices.Index(gradient, slices.Min(gradient))
	from := 0
	mass := 0.0
	if to < 0 {
		return 0
	}
	for r, held := range a {
		slope := gradient[r] - gradient[to]
		if held == 0 || slope == 0 {
			continue
		}
		curvature := max(g.At(r, r)+g.At(to, to)-2*g.At(to, r), 0)
		moved := min(held, slope/curvature)
		if fall := moved * (slope - curvature*moved/2); fall > gain {
			from, mass, gain = r, moved, fall
		}
	}
	a[from] -= mass
	a[to] += mass
	for r := range gradient {
		gradient[r] += mass * (g.At(to, r) - g.At(from, r))
	}
	return gain
}

// projectSimplex moves x to the nearest point of the simplex (Michelot 1986).
func projectSimplex(x []float64) {
	top := slices.Max(x) // measuring from it keeps a huge x from swallowing the 1
	level := math.Inf(-1)
	for range len(x) + 1 {
		sum, count := -1.0, 0.0
		for _, v := range x {
			if v-top > level {
				sum, count = sum+(v-top), count+1
			}
		}
		if sum/count <= level {
			break
		}
		level = sum / count
	}
	for r, v := range x {
		// What is left of a zero after rounding is still zero.
		x[r] = v - top - level
		if x[r] < 1e-15 {
			x[r] = 0
		}
	}
}
