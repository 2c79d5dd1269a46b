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

// A RowPenalty adds Σᵣ Squares[r]·y[r]² + Magnitudes[r]·|y[r]| for each row y of a factor,
// with the components' sizes moved into it. Either may be nil.
type RowPenalty struct{ Squares, Magnitudes []float64 }

// RowPenalty returns what the penalties come to for one row of factor n, but for those
// that tie it to other rows. It is empty if the problem has none.
func (pr *Problem) RowPenalty(factors []linalg.Matrix, n int) (penalty RowPenalty) {
	if !pr.penalised() {
		return penalty
	}
	at := pr.newPoint(factors, Direct)
	rank := pr.components(factors[n])
	penalty.Squares = pr.ridges(at, n)[:rank]
	for r, square := range pr.normProducts(at, 2, n)[:rank] {
		if square > 0 {
			penalty.Squares[r] /= square
		}
	}
	if l1 := pr.Modes[n].L1; l1 > 0 {
		penalty.Magnitudes = slices.Repeat([]float64{l1}, rank)
	}
	return penalty
}

// givenPenalty returns the value of a mode's given penalty.
func (pr *Problem) givenPenalty(at Point, n int) (sum float64) {
	given := pr.Modes[n].Given
	if given.Squares != nil {
		sum = floats.Dot(given.Squares, pr.normProducts(at, 2)[:len(given.Squares)])
	}
	if given.Magnitudes != nil {
		sums := pr.magnitudes(at, n, 1)
		floats.Mul(sums, pr.normProducts(at, 1, n))
		sum += floats.Dot(given.Magnitudes, sums[:len(given.Magnitudes)])
	}
	return sum
}

func (m Mode) quadratic() bool { return m.Smooth > 0 || m.Similar != nil }

// roughness returns the quadratic f of each column.
func (pr *Problem) roughness(at Point, n int) []float64 {
	m := pr.Modes[n]
	a := linalg.Whole(pr.Split, n, at.Factors[n], 1)
	f := make([]float64, a.Cols)
	if m.Smooth > 0 {
		floats.AddScaled(f, m.Smooth, rowsolve.Roughness(a))
	}
	if m.Similar != nil {
		floats.Add(f, m.Similar.Roughness(a))
	}
	return f
}

// magnitudes returns the L1 f of each column, under that weight.
func (pr *Problem) magnitudes(at Point, n int, weight float64) []float64 {
	a := at.Factors[n]
	f := make([]float64, a.Cols)
	for i := range a.Rows {
		for r, v := range a.Row(i) {
			f[r] += math.Abs(v)
		}
	}
	floats.Scale(weight, f)
	return pr.Split.OverRows(n).Sum(f)
}

func (pr *Problem) penalised() bool {
	return pr.L2 > 0 || slices.ContainsFunc(pr.Modes, func(m Mode) bool {
		return m.L1 > 0 || m.quadratic() || m.Given.Squares != nil
	})
}

// normProducts returns Π ‖column r‖ᵖ over the tensor's modes, but for those skipped, and
// 0 for the offsets.
func (pr *Problem) normProducts(at Point, p float64, skip ...int) []float64 {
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
	sum := pr.L2*floats.Sum(pr.normProducts(at, 2)) + pr.offsetPenalty(at)
	for n, m := range pr.Modes {
		sum += pr.givenPenalty(at, n)
		if m.quadratic() {
			sum += floats.Dot(pr.roughness(at, n), pr.normProducts(at, 2, n))
		}
		if m.L1 > 0 {
			sum += floats.Dot(pr.magnitudes(at, n, m.L1), pr.normProducts(at, 1, n))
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
	own, squares := pr.Modes[n], pr.normProducts(at, 2, n)
	if own.L1 > 0 {
		eq.L1 = scaled(own.L1/2, pr.normProducts(at, 1, n))
	}
	if given := own.Given.Magnitudes; given != nil {
		eq.L1 = scaled(0.5, pr.normProducts(at, 1, n))
		floats.Mul(eq.L1[:len(given)], given)
	}
	if own.Smooth > 0 {
		eq.Rough = scaled(own.Smooth, squares)
	}
	if own.Similar != nil {
		eq.AddOwn(own.Similar.Pull(at.Factors[n], squares))
	}
	diagonal := pr.ridges(at, n)
	eq.AddDiagonal(diagonal)
	return diagonal
}

// ridges returns the weight that the penalties put on the squares in each column of factor n.
func (pr *Problem) ridges(at Point, n int) []float64 {
	squares := pr.normProducts(at, 2, n)
	diagonal := scaled(pr.L2, squares)
	for r, weight := range pr.Modes[n].Given.Squares {
		diagonal[r] += weight * squares[r]
	}
	for k, m := range pr.Modes {
		if k != n && m.quadratic() {
			f := pr.roughness(at, k)
			floats.Mul(f, pr.normProducts(at, 2, n, k))
			floats.Add(diagonal, f)
		}
		if k != n && m.L1 > 0 {
			// ‖a‖ ≤ ‖a‖²/2‖a₀‖ + ‖a₀‖/2, with equality at the present column a₀.
			f := pr.magnitudes(at, k, m.L1)
			rest := pr.normProducts(at, 1, n, k)
			for r := range diagonal {
				diagonal[r] += f[r] * rest[r] / (2 * max(math.Sqrt(at.Grams[n].At(r, r)), 1e-30))
			}
		}
	}
	return diagonal
}

func scaled(c float64, v []float64) []float64 { return floats.ScaleTo(make([]float64, len(v)), c, v) }
