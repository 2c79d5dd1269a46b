package cpsolve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// A penalty on mode n is Σᵣ f(column r) · Π (the other modes' column norms)ᵖ,
// where p is the degree of f: 1 for L1, and otherwise 2. So moving scale
// between modes leaves it as it is.

func (m Mode) quadratic() bool { return m.Smooth > 0 || m.Similar != nil }

// roughness returns the quadratic f of each column.
func (pr *Problem) roughness(at Point, n int) []float64 {
	m, a := pr.Modes[n], linalg.Whole(pr.Split, n, at.Factors[n], 1)
	f := make([]float64, a.Cols)
	if m.Smooth > 0 {
		floats.AddScaled(f, m.Smooth, rowsolve.Roughness(a))
	}
	if m.Similar != nil {
		floats.Add(f, m.Similar.Roughness(a))
	}
	return f
}

// magnitudes returns the L1 f of each column.
func (pr *Problem) magnitudes(at Point, n int) []float64 {
	a := at.Factors[n]
	f := make([]float64, a.Cols)
	for i := range a.Rows {
		for r, v := range a.Row(i) {
			f[r] += math.Abs(v)
		}
	}
	floats.Scale(pr.Modes[n].L1, f)
	return pr.Split.OverRows(n).Sum(f)
}

func (pr *Problem) penalised() bool {
	return pr.L2 > 0 || slices.ContainsFunc(pr.Modes, func(m Mode) bool { return m.L1 > 0 || m.quadratic() })
}

// others returns Π ‖column r‖ᵖ over the tensor's modes, but for those skipped, and
// 0 for the offsets.
func (pr *Problem) others(at Point, p float64, skip ...int) []float64 {
	product := slices.Repeat([]float64{1}, at.Grams[0].Cols)
	clear(product[pr.components(at.Grams[0]):])
	for _, n := range pr.Terms[0].Factors {
		if !slices.Contains(skip, n) {
			for r := range product {
				product[r] *= math.Pow(at.Grams[n].At(r, r), p/2)
			}
		}
	}
	return product
}

// penalty returns the sum of all penalties.
func (pr *Problem) penalty(at Point) float64 {
	if !pr.penalised() {
		return 0
	}
	sum := pr.L2*floats.Sum(pr.others(at, 2)) + pr.offsetPenalty(at)
	for n, m := range pr.Modes {
		if m.quadratic() {
			sum += floats.Dot(pr.roughness(at, n), pr.others(at, 2, n))
		}
		if m.L1 > 0 {
			sum += floats.Dot(pr.magnitudes(at, n), pr.others(at, 1, n))
		}
	}
	return sum
}

// penalise adds half of the penalties to the row problems of factor n, and
// returns what it has added to the diagonal of G.
func (pr *Problem) penalise(eq *normal.Equations, at Point, n int) []float64 {
	if !pr.penalised() || !slices.Contains(pr.Terms[0].Factors, n) {
		return nil
	}
	own, squares := pr.Modes[n], pr.others(at, 2, n)
	scaled := func(c float64, v []float64) []float64 { return floats.ScaleTo(make([]float64, len(v)), c, v) }
	if own.L1 > 0 {
		eq.L1 = scaled(own.L1/2, pr.others(at, 1, n))
	}
	if own.Smooth > 0 {
		eq.Rough = scaled(own.Smooth, squares)
	}
	if own.Similar != nil {
		eq.AddOwn(own.Similar.Pull(at.Factors[n], squares))
	}
	diagonal := scaled(pr.L2, squares)
	for k, m := range pr.Modes {
		if k != n && m.quadratic() {
			f := pr.roughness(at, k)
			floats.Mul(f, pr.others(at, 2, n, k))
			floats.Add(diagonal, f)
		}
		if k != n && m.L1 > 0 {
			// ‖a‖ ≤ ‖a‖²/2‖a₀‖ + ‖a₀‖/2, with equality at the present column a₀.
			f, rest := pr.magnitudes(at, k), pr.others(at, 1, n, k)
			for r := range diagonal {
				diagonal[r] += f[r] * rest[r] / (2 * max(math.Sqrt(at.Grams[n].At(r, r)), 1e-30))
			}
		}
	}
	eq.AddDiagonal(diagonal)
	return diagonal
}
