package layout

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/dev/testkit/gaussian"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// checkBothPrecisions compares sweeps that change precision at random with the definition,
// for a layout of scale times the entries. Columns differ in size by up to 10¹⁰⁰.
func checkBothPrecisions(t testing.TB, rng *rand.Rand, x Narrowable, e Entries, scale float64, rank int) {
	factors := gaussian.Factors(rng, e.Shape, rank)
	sizes, inverses := make([]float64, rank), make([]float64, rank)
	for r := range sizes {
		sizes[r] = math.Pow(1e50, 2*rng.Float64()-1)
		inverses[r] = 1 / sizes[r]
	}
	linalg.ScaleColumns(nil, factors[0], factors[0], sizes)
	for _, mode := range slices.Repeat(numbers.Below(len(e.Shape)), 2) {
		got, want := linalg.New(e.Shape[mode], rank), linalg.New(e.Shape[mode], rank)
		got.Fill(math.NaN())
		pass, share := Complete(x), 1e-12
		if rng.IntN(3) > 0 {
			pass, share = x.Single(), 2e-5
		}
		pass.MTTKRP(got, mode, factors)
		magnitude := 0.0
		for entry, v := range e.Values {
			term := rowProduct(e, entry, mode, factors)
			floats.AddScaled(want.Row(int(e.Index[mode][entry])), scale*v, term)
			if mode > 0 {
				floats.Mul(term, inverses)
			}
			magnitude = math.Hypot(magnitude, scale*v*floats.Norm(term, 2))
		}
		linalg.AddScaled(got, -1, want)
		if mode > 0 {
			linalg.ScaleColumns(nil, got, got, inverses)
			gaussian.Fill(rng, factors[mode].Data)
		}
		if off := floats.Norm(got.Data, 2); !(off <= share*magnitude) {
			t.Fatalf("shape %v, rank %d, %T: mode %d is off by %g of %g", e.Shape, rank, pass, mode, off, magnitude)
		}
	}
}

func TestDenseInEveryStorageAndPrecision(t *testing.T) {
	check(t, func(_ *rapid.T, rng *rand.Rand, p *pool.Pool) {
		shape := make([]int, 2+rng.IntN(3))
		for n := range shape {
			shape[n] = 1 + rng.IntN(int(math.Pow(8000, 1/float64(len(shape)))))
		}
		e, single := everyCell(rng, shape), rng.IntN(2) == 0
		unit := math.Pow(1e150, 2*rng.Float64()-1)
		if single {
			unit = math.Pow(1e30, 2*rng.Float64()-1)
		}
		for k, v := range e.Values {
			e.Values[k] = unit * v
			if single {
				e.Values[k] = float64(float32(unit * v))
			}
		}
		a := NewArray(shape, e.Values).Arranged(rng.Perm(len(shape)))
		if single {
			for _, v := range a.Values {
				a.Singles = append(a.Singles, float32(v))
			}
			a.Values = nil
		}
		checkBothPrecisions(t, rng, NewDense(p, a, 1/unit, numbers.Below(len(shape))), e, 1/unit, 1+rng.IntN(40))
	})
}

func TestSparseInBothPrecisions(t *testing.T) {
	check(t, func(_ *rapid.T, rng *rand.Rand, p *pool.Pool) {
		shape := make([]int, 2+rng.IntN(5))
		for n := range shape {
			shape[n] = 1 + rng.IntN([]int{3, 40, 2000}[rng.IntN(3)])
		}
		rank, e := 1+rng.IntN(70), skewedCells(rng, shape, rng.IntN(600))
		checkBothPrecisions(t, rng, NewSparse(p, e, 0.5, numbers.Below(len(shape)), rank), e, 0.5, rank)
	})
}

func TestLongFibresShareTheirProducts(t *testing.T) {
	rng, p := rand.New(rand.NewPCG(1, 0)), pool.New(3)
	defer p.Close()
	for _, shape := range [][]int{{30, 40, 9000}, {20, 10, 300, 400}} {
		e, modes := skewedCells(rng, shape, fibresFrom), numbers.Below(len(shape))
		order := e.sortedPlaces()
		for n, index := range e.Index {
			e.Index[n] = numbers.Pick(index, order)
		}
		x := NewSparse(p, e, 0.5, modes, 5)
		for mode, copied := range x.modes {
			if !slices.ContainsFunc(copied.parts, part.hasFibres) {
				t.Errorf("shape %v: mode %d has no fibres", shape, mode)
			}
		}
		checkBothPrecisions(t, rng, x, e, 0.5, 5)
	}
}

func (p part) hasFibres() bool {
	for _, b := range p.batches {
		if b.Fibres {
			return true
		}
	}
	return false
}

// sortedPlaces returns the entries' places in the order of their first two indices.
func (e *Entries) sortedPlaces() []int {
	order := numbers.Below(len(e.Values))
	key := func(k int) int { return int(e.Index[0][k])*e.Shape[1] + int(e.Index[1][k]) }
	slices.SortFunc(order, func(a, b int) int { return key(a) - key(b) })
	return order
}
