package cpsolve

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// A prior is the normal distribution of a factor's rows, itself learnt. With dᵢ
// for row i less the mean, dᵢ − Σₗ carry[l]∘dᵢ₋ₗ₋₁ has the given precision. So with
// no lags the rows are independent (Salakhutdinov and Mnih 2008), and with some
// each column is an autoregression (Chen and Sun, arXiv 1910.06366).
type prior struct {
	pool *pool.Pool
	// rows holds what is learnt of the factor.
	rows linalg.Matrix
	// unit is about the variance of each column's elements.
	unit []float64

	mean      []float64
	carry     [][]float64
	precision linalg.Matrix
	pull      []float64 // precision·mean

	// Cells are seldom missing at random: a film that many rate is one that they like.
	// So the mean of independent rows moves by trend times their popularity, the
	// centred logarithm of their number of known cells.
	popularity, trend, trendPull []float64
}

// smoothLags is how many earlier rows bear on one in a smooth mode.
const smoothLags = 2

func newPrior(threads *pool.Pool, rows linalg.Matrix, unit, counts []float64, smooth bool) *prior {
	p := &prior{pool: threads, rows: rows, unit: unit}
	p.mean = make([]float64, rows.Cols)
	p.pull = make([]float64, rows.Cols)
	for smooth && len(p.carry) < smoothLags {
		p.carry = append(p.carry, make([]float64, rows.Cols))
	}
	if !smooth && counts != nil {
		p.trend, p.trendPull = make([]float64, rows.Cols), make([]float64, rows.Cols)
		for _, count := range counts {
			p.popularity = append(p.popularity, math.Log1p(count))
		}
		floats.AddConst(-stat.Mean(p.popularity, nil), p.popularity)
	}
	return p
}

// looseness scales the residual of row i. The first rows have less to follow
// from, and so may stray further.
func (p *prior) looseness(i int) float64 {
	if i < len(p.carry) {
		return 0.3
	}
	return 1
}

// residual sets e to that of row i.
func (p *prior) residual(e []float64, i int) {
	floats.SubTo(e, p.rows.Row(i), p.mean)
	if p.trend != nil {
		floats.AddScaled(e, -p.popularity[i], p.trend)
	}
	for l, carry := range p.carry[:min(i, len(p.carry))] {
		for r, v := range p.rows.Row(i - l - 1) {
			e[r] -= carry[r] * (v - p.mean[r])
		}
	}
	if i < len(p.carry) {
		floats.Scale(p.looseness(i), e)
	}
}

// fill returns a matrix with a row, which set writes, for each of the factor's.
func (p *prior) fill(set func(row []float64, i int)) *linalg.Matrix {
	m := linalg.Borrow[float64](p.rows.Rows, p.rows.Cols)
	p.pool.Split(m.Rows, 20+float64(m.Cols), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			set(m.Row(i), i)
		}
	})
	return m
}

// update draws the precision, the mean, the carries and the trend in turn, given the rows.
func (p *prior) update(rng *rand.Rand) {
	p.drawPrecision(rng)
	p.drawCoefficients(rng, p.mean, func(r int) float64 { return p.unit[r] }, func(x []float64, i int) {
		for r := range x {
			x[r] = p.looseness(i)
			for _, carry := range p.carry[:min(i, len(p.carry))] {
				x[r] -= p.looseness(i) * carry[r]
			}
		}
	})
	for l, carry := range p.carry {
		p.drawCoefficients(rng, carry, func(int) float64 { return 1 }, func(x []float64, i int) {
			clear(x)
			if i > l {
				floats.Scale(p.looseness(i), floats.SubTo(x, p.rows.Row(i-l-1), p.mean))
			}
		})
	}
	if p.trend != nil {
		p.drawCoefficients(rng, p.trend, func(r int) float64 { return p.unit[r] }, func(x []float64, i int) {
			linalg.Wrap(1, len(x), x).Fill(p.popularity[i])
		})
	}
	for r := range p.trendPull {
		p.trendPull[r] = linalg.Dot(p.trend, p.precision.Row(r))
	}
	for r := range p.pull {
		p.pull[r] = linalg.Dot(p.mean, p.precision.Row(r))
	}
}

// drawPrecision draws from the Wishart distribution, by Bartlett's decomposition.
func (p *prior) drawPrecision(rng *rand.Rand) {
	k, e := p.rows.Cols, p.fill(p.residual)
	defer linalg.Return(e)
	scatter, root, triangle := linalg.New(k, k), linalg.New(k, k), linalg.New(k, k)
	linalg.Gram(p.pool, scatter, *e)
	for r := range k {
		scatter.Row(r)[r] += 2 * p.unit[r]
		triangle.Row(r)[r] = math.Sqrt(distuv.ChiSquared{K: float64(e.Rows + k - r), Src: rng}.Rand())
		fillNormal(rng, triangle.Row(r)[:r])
	}
	linalg.InverseRoot(root, scatter)
	half := linalg.NewProduct(linalg.Form{}, root, triangle)
	p.precision = linalg.NewProduct(linalg.Form{TransB: true}, half, half)
}

// drawCoefficients draws c, whose elements have those variances beforehand, where
// the residual of row i is linear in it: some vector less c∘x.
func (p *prior) drawCoefficients(
	rng *rand.Rand, c []float64, variance func(r int) float64, regressor func(x []float64, i int),
) {
	e, x := p.fill(p.residual), p.fill(regressor)
	defer linalg.Return(e)
	defer linalg.Return(x)
	g, cross := linalg.New(len(c), len(c)), linalg.New(len(c), len(c))
	linalg.Gram(p.pool, g, *x)
	linalg.MulTransA(p.pool, cross, *x, *e)
	floats.Mul(g.Data, p.precision.Data)
	b := linalg.New(1, len(c))
	for r := range c {
		b.Data[r] = linalg.Dot(cross.Row(r), p.precision.Row(r)) + linalg.Dot(c, g.Row(r))
		g.Row(r)[r] += 1 / variance(r)
	}
	fillNormal(rng, c)
	new(rowsolve.LeastSquares).Draw(nil, rowsolve.Block{A: linalg.Wrap(1, len(c), c), B: b, G: g})
}

// add adds the prior of row i, given the other rows, to the problem of cells with that variance.
func (p *prior) add(g linalg.Matrix, b []float64, i int, variance float64) {
	if p.carry == nil {
		floats.AddScaled(g.Data[:len(p.precision.Data)], variance, p.precision.Data)
		floats.AddScaled(b, variance, p.pull)
		if p.trend != nil {
			floats.AddScaled(b, variance*p.popularity[i], p.trendPull)
		}
		return
	}
	rest, slope := make([]float64, len(b)), make([]float64, len(b))
	for t := i; t <= min(i+len(p.carry), p.rows.Rows-1); t++ {
		p.residual(rest, t) // slope∘(row i) + rest
		for r, v := range p.rows.Row(i) {
			slope[r] = p.looseness(t)
			if t > i {
				slope[r] *= -p.carry[t-i-1][r]
			}
			rest[r] -= slope[r] * v
		}
		for r := range slope {
			u := variance * slope[r]
			b[r] -= u * linalg.Dot(rest, p.precision.Row(r))
			row := g.Row(r)
			for s, v := range p.precision.Row(r) {
				row[s] += u * v * slope[s]
			}
		}
	}
}

func fillNormal(rng *rand.Rand, values []float64) {
	for k := range values {
		values[k] = rng.NormFloat64()
	}
}
