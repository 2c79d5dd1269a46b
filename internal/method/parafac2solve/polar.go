package parafac2solve

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// polar overwrites g = UΣVᵀ with UVᵀ, the nearest matrix with orthonormal columns, and returns
// the sum of Σ. Columns of U whose singular value is lost in rounding are taken for zero.
//
// vt holds Vᵀ afterwards. It must hold an orthogonal guess at it, or zeros. From a good guess,
// one-sided Jacobi rotations (Hestenes 1958) end in a sweep or two, and they resolve the small
// singular values of components that a sample nearly lacks.
func polar(g, vt linalg.Matrix) (nuclearNorm float64) {
	const mostSweeps, settled, negligible = 30, 1e-6, 1e-14
	if linalg.Dot(vt.Row(0), vt.Row(0)) == 0 {
		_, vectors := linalg.Eigen(gramOf(g))
		vt.TransposeFrom(vectors)
	}
	scratch := linalg.Borrow[float64](g.Cols+1, g.Rows)
	defer linalg.Return(scratch)
	ut, squares := scratch.RowRange(0, g.Cols), scratch.Row(g.Cols)[:g.Cols]
	linalg.MulTransB(nil, ut, vt, g)
	measure := func() {
		for r := range squares {
			squares[r] = floats.Dot(ut.Row(r), ut.Row(r))
		}
	}
	measure()
	floor := negligible * negligible * floats.Max(squares)
	for cosine, sweeps := 1.0, 0; cosine > settled && sweeps < mostSweeps; sweeps++ {
		cosine = rotatePairs(ut, vt, squares, floor)
		measure()
	}
	for r, square := range squares {
		scale := 0.0
		if square > floor {
			scale = 1 / math.Sqrt(square)
		}
		nuclearNorm += square * scale
		floats.Scale(scale, ut.Row(r))
	}
	linalg.MulTransA(nil, g, ut, vt)
	return nuclearNorm
}

// rotatePairs makes each pair of ut's rows orthogonal in turn, and turns those of vt alike. It
// keeps squares, the rows' squared norms, up to date, and returns the largest cosine that it met.
func rotatePairs(ut, vt linalg.Matrix, squares []float64, floor float64) float64 {
	const orthogonal = 1e-20 // as a squared cosine
	largest := 0.0
	for r := range ut.Rows {
		for s := range r {
			if squares[r] <= floor || squares[s] <= floor {
				continue
			}
			product := floats.Dot(ut.Row(r), ut.Row(s))
			squaredCosine := product * product / (squares[r] * squares[s])
			if !(squaredCosine > orthogonal) {
				continue
			}
			largest = max(largest, squaredCosine)
			half := (squares[s] - squares[r]) / 2
			tangent := product / (half + math.Copysign(math.Sqrt(half*half+product*product), half))
			cos := 1 / math.Sqrt(1+tangent*tangent)
			rotate(ut.Row(r), ut.Row(s), cos, cos*tangent)
			rotate(vt.Row(r), vt.Row(s), cos, cos*tangent)
			squares[r] -= tangent * product
			squares[s] += tangent * product
		}
	}
	return math.Sqrt(largest)
}

func rotate(x, y []float64, cos, sin float64) {
	y = y[:len(x)]
	for k, v := range x {
		x[k], y[k] = cos*v-sin*y[k], sin*v+cos*y[k]
	}
}

// A procrustes finds each sample's Pᵢ, and remembers what speeds up the next time.
type procrustes struct {
	// guesses holds the Vᵀ of one sample after another.
	guesses linalg.Matrix
}

func newProcrustes(samples, rank int) procrustes { return procrustes{linalg.New(samples*rank, rank)} }

// solve sets p to the P that maximises ⟨target, P·h·diag(amounts)⟩, and returns that maximum.
// An amount of zero counts as a tiny one. That gives its component the profile that would
// gain most, and so the gradient on the side to which the amount can move.
func (s procrustes) solve(i int, p, target, h linalg.Matrix, amounts []float64) float64 {
	const tiny = 1e-9
	rank := len(amounts)
	scaled := linalg.Borrow[float64](rank, rank)
	defer linalg.Return(scaled)
	least := tiny * floats.Norm(amounts, math.Inf(1))
	if least == 0 {
		least = tiny
	}
	for r, amount := range amounts {
		if amount == 0 {
			amount = least
		}
		row := scaled.Row(r)
		for k := range row {
			row[k] = amount * h.At(k, r)
		}
	}
	linalg.Mul(nil, p, target, *scaled)
	return polar(p, s.guesses.RowRange(i*rank, (i+1)*rank))
}
