package rowsolve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// simplex keeps each row nonnegative and summing to one. It descends by moving
// mass between two columns at a time, chosen as in Fan, Chen and Lin (2005). That finds
// which elements are zero, and a linear system then gives the rest.
type simplex struct{}

// Solve implements Solver.
func (simplex) Solve(p *pool.Pool, b Block) {
	rank := b.A.Cols
	p.Split(b.A.Rows, 10*float64(rank*rank), func(_, lo, hi int) {
		gradient := make([]float64, rank)
		face := newFace(rank)
		for i := lo; i < hi; i++ {
			a, g := b.A.Row(i), b.Gram(i)
			projectSimplex(a)
			for r := range gradient {
				gradient[r] = linalg.Dot(a, g.Row(r)) - b.B.At(i, r) + strength(b.L1, r)
			}
			first := exchange(a, gradient, g)
			for k := 0; k < 10*rank && exchange(a, gradient, g) > 1e-6*first; k++ {
			}
			if face.solve(b, i) {
				face.approach(a)
			}
		}
	})
}

// A face is a row's problem with its zeros held, and the others free to take any sign.
type face struct {
	// support lists the columns that are not zero, and minimum holds their best values.
	support []int
	minimum []float64
	// multiplier is the μ of the sum, by which aG − b + μ = 0, and compliance is 1ᵀG⁻¹1:
	// how far the sum would move for a unit change in μ.
	multiplier, compliance float64

	g     linalg.Matrix
	slack []float64
}

func newFace(rank int) *face {
	return &face{minimum: make([]float64, rank), slack: make([]float64, rank)}
}

// solve finds the minimum on the face of row i. It reports false if there are many.
func (f *face) solve(b Block, i int) bool {
	f.support = f.support[:0]
	for r, v := range b.A.Row(i) {
		if v > 0 {
			f.support = append(f.support, r)
		}
	}
	size, g := len(f.support), b.Gram(i)
	f.g.Reshape(size, size)
	f.minimum, f.slack = f.minimum[:size], f.slack[:size]
	for k, r := range f.support {
		f.minimum[k] = b.B.At(i, r) - strength(b.L1, r)
		f.slack[k] = 1
		for l, s := range f.support {
			f.g.Row(k)[l] = g.At(r, s)
		}
	}
	if size == 0 || !linalg.Cholesky(f.g) {
		return false
	}
	for _, side := range [][]float64{f.minimum, f.slack} {
		linalg.SolveLower(f.g, side)
		linalg.SolveUpper(f.g, side)
	}
	f.compliance = floats.Sum(f.slack)
	f.multiplier = (floats.Sum(f.minimum) - 1) / f.compliance
	floats.AddScaled(f.minimum, -f.multiplier, f.slack)
	return math.Abs(floats.Sum(f.minimum)-1) < 1e-12 // or else rounding has spoilt it
}

// approach moves a row toward the face's minimum, as far as it stays nonnegative.
func (f *face) approach(a []float64) {
	step := 1.0
	for k, r := range f.support {
		if f.minimum[k] < 0 {
			step = min(step, a[r]/(a[r]-f.minimum[k]))
		}
	}
	for k, r := range f.support {
		a[r] += step * (f.minimum[k] - a[r])
		if a[r] < roundedZero {
			a[r] = 0
		}
	}
}

// roundedZero is what rounding may leave of a zero in a row that sums to one.
const roundedZero = 1e-15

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
				sum += v - top
				count++
			}
		}
		if sum/count <= level {
			break
		}
		level = sum / count
	}
	for r, v := range x {
		x[r] = v - top - level
		if x[r] < roundedZero {
			x[r] = 0
		}
	}
}
