package gcp

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/descent"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// cubic is m³ − x·m.
type cubic struct{}

func (cubic) Value(dst, x, m []float64) {
	for k := range dst {
		dst[k] = m[k]*m[k]*m[k] - x[k]*m[k]
	}
}

func (cubic) Derivative(dst, x, m []float64) {
	for k := range dst {
		dst[k] = 3*m[k]*m[k] - x[k]
	}
}

func uniform(rng *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for k := range values {
		values[k] = 0.1 + rng.Float64()
	}
	return values
}

// A fixture is a small tensor, about half of whose cells are listed.
type fixture struct {
	pool            *pool.Pool
	shape, modes    []int
	values, weights []float64
	entries         layout.Entries
	factors         []linalg.Matrix
}

func newFixture(t *testing.T, rank int, shape ...int) *fixture {
	rng, size := rand.New(rand.NewPCG(1, 0)), 1
	f := &fixture{
		pool:    pool.New(3),
		shape:   shape,
		entries: layout.Entries{Shape: shape, Index: make([][]int32, len(shape))},
	}
	t.Cleanup(f.pool.Close)
	for mode, rows := range shape {
		size, f.modes = size*rows, append(f.modes, mode)
		f.factors = append(f.factors, linalg.Wrap(rows, rank, uniform(rng, rows*rank)))
	}
	f.values, f.weights = uniform(rng, size), uniform(rng, size)
	for cell, v := range f.values {
		if v < 0.6 {
			f.values[cell] = 0
			continue
		}
		f.entries.Values = append(f.entries.Values, v)
		for mode := len(shape) - 1; mode >= 0; mode, cell = mode-1, cell/shape[mode] {
			f.entries.Index[mode] = append(f.entries.Index[mode], int32(cell%shape[mode]))
		}
	}
	return f
}

// naive sums a function of each cell and the model's value there.
func (f *fixture) naive(factors []linalg.Matrix, term func(cell int, m float64) float64) (sum float64) {
	for cell := range f.values {
		m := 0.0
		for r := range factors[0].Cols {
			product, rest := 1.0, cell
			for mode := len(f.shape) - 1; mode >= 0; mode, rest = mode-1, rest/f.shape[mode] {
				product *= factors[mode].At(rest%f.shape[mode], r)
			}
			m += product
		}
		sum += term(cell, m)
	}
	return sum
}

type termCase struct {
	terms []Term
	cell  func(cell int, m float64) float64
}

func (f *fixture) cases() map[string]termCase {
	dense := layout.NewDense(f.pool, layout.NewArray(f.shape, f.weights), 1, f.modes)
	plain := Custom(cubic{}, 2, 1, false)
	return map[string]termCase{
		"weighted array": {
			[]Term{&Array{dense, f.values, f.weights, plain}},
			func(k int, m float64) float64 { return f.weights[k] * (m*m*m - 2*f.values[k]*m) },
		},
		"zeros and entries": {
			[]Term{&Array{Layout: dense, F: plain}, NewListed(f.pool, f.entries, nil, Less(plain, plain))},
			func(k int, m float64) float64 { return m*m*m - 2*f.values[k]*m },
		},
		"poisson": {
			[]Term{NewListed(f.pool, f.entries, nil, LogTerm(3)), &Linear{f.pool, 0.5, dense}},
			func(k int, m float64) float64 { return (0.5+f.weights[k])*m - 3*f.values[k]*math.Log(m) },
		},
		"dense logarithms and squares": {
			[]Term{&Array{Layout: dense, Values: f.values, F: LogTerm(3)}, &Squares{f.pool, 0.5}},
			func(k int, m float64) float64 { return 0.5*m*m - 3*f.values[k]*math.Log(m) },
		},
	}
}

func zerosLike(factors []linalg.Matrix) (zeros []linalg.Matrix) {
	for _, f := range factors {
		zeros = append(zeros, linalg.New(f.Rows, f.Cols))
	}
	return zeros
}

func near(t *testing.T, what string, got, want, tol float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tol*math.Abs(want)) {
		t.Errorf("%s = %.15g, want %.15g", what, got, want)
	}
}

func checkGradient(t *testing.T, name string, pr *Problem, factors []linalg.Matrix) {
	const h = 1e-5
	rng, grads := rand.New(rand.NewPCG(2, 0)), zerosLike(factors)
	near(t, name+": value beside the gradient",
		pr.Gradient(grads, factors).Objective, pr.Measure(factors).Objective, 1e-12)
	for n, a := range factors {
		direction := uniform(rng, len(a.Data))
		at := func(step float64) float64 {
			moved := linalg.CloneAll(factors)
			floats.AddScaled(moved[n].Data, step, direction)
			return pr.Measure(moved).Objective
		}
		near(t, name+": slope", floats.Dot(grads[n].Data, direction), (at(h)-at(-h))/(2*h), 1e-6)
	}
}

func TestTermsMatchNaiveSumsAndFiniteDifferences(t *testing.T) {
	for _, f := range []*fixture{
		newFixture(t, 1, 1, 3), newFixture(t, 35, 60, 530),
		newFixture(t, 3, 700, 5, 6), newFixture(t, 5, 4, 3, 5, 2, 3),
	} {
		for name, c := range f.cases() {
			pr := &Problem{Pool: f.pool, Terms: c.terms, Least: -1000, Unit: 2, Factors: f.modes}
			near(t, name, pr.Measure(f.factors).Objective, (f.naive(f.factors, c.cell)+1000)/2, 1e-11)
			pr.L2 = 0.3
			checkGradient(t, name, pr, f.factors)
		}
	}
}

func TestModesMayShareAFactor(t *testing.T) {
	f := newFixture(t, 3, 6, 6, 4)
	for name, c := range f.cases() {
		tied := &Problem{Pool: f.pool, Terms: c.terms, Least: -1000, Unit: 1, L2: 0.1, Factors: []int{0, 0, 1}}
		checkGradient(t, name, tied, f.factors[1:])
	}
}

func TestBatchesEstimateTheGradientWithoutBias(t *testing.T) {
	f, plain := newFixture(t, 8, 4, 3, 5), Custom(cubic{}, 2, 1, false)
	for name, pop := range map[string]*Population{
		"weighted array":    {Entries: layout.Entries{Shape: f.shape, Values: f.values}, Weights: f.weights, F: plain},
		"zeros and entries": {Entries: f.entries, F: Less(plain, plain), Zeros: plain},
	} {
		pr := &Problem{
			Pool:    f.pool,
			Terms:   f.cases()[name].terms,
			Unit:    1,
			Factors: f.modes,
			Free:    []descent.Variable{{}},
		}
		pop.Shuffle(f.pool, 1)
		want, got, b := zerosLike(f.factors), zerosLike(f.factors), newBatch(pop, 1000)
		pr.Gradient(want, f.factors)
		const batches = 200
		for k := range uint64(batches) {
			b.draw(rand.New(rand.NewPCG(k, 3)))
			b.measure(f.pool, f.factors)
			for mode := range f.shape {
				b.scatter(got[mode], f.factors, mode, 0, len(b.slopes)) // rank 8 needs no padding
			}
		}
		for mode := range f.shape {
			linalg.Scale(got[mode], 1.0/batches)
			off := floats.Distance(got[mode].Data, want[mode].Data, 2) / floats.Norm(want[mode].Data, 2)
			if !(off < 0.05) {
				t.Errorf("%s: the estimate for mode %d is off by %.2g", name, mode, off)
			}
		}
	}
}
