package tuckersolve

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// NonNegativeStart improves a start for a problem with nonnegative factors. Sweeps
// under that constraint crawl, and lose weak components to strong ones. So it finds
// each factor's span without the constraint, and then a nonnegative basis of it. The
// data is on a level if its mean is most of it.
func NonNegativeStart(ctx context.Context, p *Problem, start Start, onLevel bool) Start {
	const mostSweeps = 30
	free := NewALS(p.unconstrained(), start)
	for range mostSweeps {
		before := free.terms[0].misfit
		free.Step()
		if !(free.terms[0].misfit < slow*before) || p.Split.All().Cancelled(ctx) != nil {
			break
		}
	}
	var improved Start
	for k, f := range free.factors {
		if p.Factors[k].NonNegative {
			f.changeBasis(false)
			f.turnNonNegative(onLevel)
		}
		improved.Factors = append(improved.Factors, f.rows)
	}
	for k, t := range free.terms {
		if p.Terms[k].NonNegative {
			clipNegatives(t.core.Values)
		}
		improved.Cores = append(improved.Cores, t.core.Values)
	}
	return improved
}

// unconstrained returns the problem without its nonnegativity and fixed ridge.
func (p *Problem) unconstrained() *Problem {
	free := *p
	free.Ridge = 0
	free.Terms = slices.Clone(p.Terms)
	free.Factors = slices.Clone(p.Factors)
	for k := range free.Terms {
		free.Terms[k].NonNegative = false
	}
	for k := range free.Factors {
		free.Factors[k].NonNegative = false
	}
	return &free
}

// turnNonNegative changes the basis of a factor whose columns are orthogonal, and whose
// first is the strongest, so that they are nonnegative and as unlike as can be. Each
// becomes 1 at an extreme row and 0 at the other such rows. If it lifts, which suits data on
// a level, it then adds enough of the first. What is still negative is clipped.
func (f *factor) turnNonNegative(lifts bool) {
	whole := linalg.Whole(f.split, f.index, f.rows, 1)
	var forth, back mat.Dense
	if forth.Inverse(extremeRows(whole)) != nil {
		clipNegatives(f.rows.Data)
		return
	}
	strongest := mat.Col(nil, 0, linalg.Gonum(whole))
	sign := math.Copysign(1, floats.Sum(strongest))
	floats.Scale(sign, strongest)
	turned := linalg.NewProduct(plain, whole, linalg.View(&forth))
	for r := range whole.Cols {
		column := mat.Col(nil, r, linalg.Gonum(turned))
		if lifts {
			lift := leastLift(column, strongest)
			floats.AddScaled(column, lift, strongest)
			forth.Set(0, r, forth.At(0, r)+sign*lift)
		}
		unit := math.Sqrt(float64(len(column))) / floats.Norm(column, 2)
		linalg.Scale(linalg.View(&forth).ColRange(r, r+1), unit)
	}
	if back.Inverse(forth.T()) == nil {
		linalg.Transform(f.pool, f.rows, linalg.View(&forth))
		for _, u := range f.uses {
			u.changeBasis(u.mode, linalg.View(&back))
		}
	}
	clipNegatives(f.rows.Data)
}

// extremeRows returns as many rows as m has columns, each the farthest from the span of
// those before: the successive projection algorithm (Gillis and Vavasis, TPAMI 36(4), 2014).
func extremeRows(m linalg.Matrix) *mat.Dense {
	extremes := mat.NewDense(m.Cols, m.Cols, nil)
	rest := m.Clone()
	squares := make([]float64, m.Rows)
	for r := range m.Cols {
		for i := range squares {
			squares[i] = linalg.Dot(rest.Row(i), rest.Row(i))
		}
		farthest := floats.MaxIdx(squares)
		if !(squares[farthest] > 0) {
			break
		}
		extremes.SetRow(r, m.Row(farthest))
		direction := slices.Clone(rest.Row(farthest))
		for i := range squares {
			floats.AddScaled(rest.Row(i), -linalg.Dot(rest.Row(i), direction)/squares[farthest], direction)
		}
	}
	return extremes
}

// leastLift returns the least multiple of by, whose RMS is about 1, that makes a column
// nonnegative when it is added. Rows where by is near zero would need too much.
func leastLift(column, by []float64) (lift float64) {
	const nearZero = 0.1
	for i, v := range column {
		if by[i] > nearZero {
			lift = max(lift, -v/by[i])
		}
	}
	return lift
}

func clipNegatives(values []float64) {
	for k, v := range values {
		values[k] = max(v, 0)
	}
}
