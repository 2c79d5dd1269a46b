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

// everyCell lists all cells of a shape, with random values.
func everyCell(rng *rand.Rand, shape []int) Entries {
	e := Entries{Shape: shape, Index: make([][]int32, len(shape)), Values: make([]float64, numbers.Product(shape))}
	gaussian.Fill(rng, e.Values)
	for cell := range e.Values {
		for n := range shape {
			e.Index[n] = append(e.Index[n], int32(cell/numbers.Product(shape[n+1:])%shape[n]))
		}
	}
	return e
}

// skewedCells lists cells, some of them twice, most of them in the first slices.
func skewedCells(rng *rand.Rand, shape []int, count int) Entries {
	e, whole := Entries{Shape: shape, Index: make([][]int32, len(shape))}, rng.IntN(2) == 0
	for range count {
		for n, size := range shape {
			e.Index[n] = append(e.Index[n], int32(float64(size)*math.Pow(rng.Float64(), 6)))
		}
		v := 5 * rng.NormFloat64()
		if whole {
			v = math.Round(v)
		}
		e.Values = append(e.Values, v)
	}
	return e
}

// rowProduct is the product over modes but one of an entry's factor rows.
func rowProduct(e Entries, entry, skip int, factors []linalg.Matrix) []float64 {
	z := slices.Repeat([]float64{1}, factors[0].Cols)
	for n, f := range factors {
		if n != skip {
			floats.Mul(z, f.Row(int(e.Index[n][entry])))
		}
	}
	return z
}

// checkSweeps compares two sweeps of MTTKRPs, between which the factors change,
// with the definition.
func checkSweeps(t *rapid.T, rng *rand.Rand, x Complete, e Entries, order []int, rank int) {
	factors := gaussian.Factors(rng, e.Shape, rank)
	for _, mode := range slices.Repeat(order, 2) {
		got, want := linalg.New(e.Shape[mode], rank), linalg.New(e.Shape[mode], rank)
		got.Fill(math.NaN())
		x.MTTKRP(got, mode, factors)
		for entry, v := range e.Values {
			floats.AddScaled(want.Row(int(e.Index[mode][entry])), v/2, rowProduct(e, entry, mode, factors))
		}
		if !floats.EqualApprox(got.Data, want.Data, 1e-9) {
			t.Fatalf("shape %v, rank %d, order %v: wrong MTTKRP in mode %d", e.Shape, rank, order, mode)
		}
		gaussian.Fill(rng, factors[mode].Data)
	}
}

func check(t *testing.T, property func(*rapid.T, *rand.Rand, *pool.Pool)) {
	rapid.Check(t, func(t *rapid.T) {
		p := pool.New(rapid.IntRange(1, 4).Draw(t, "threads"))
		defer p.Close()
		property(t, rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), p)
	})
}

func TestDense(t *testing.T) {
	check(t, func(t *rapid.T, rng *rand.Rand, p *pool.Pool) {
		shape := make([]int, 2+rng.IntN(5))
		for n := range shape {
			room := 40000 / float64(numbers.Product(shape[:n]))
			shape[n] = 1 + rng.IntN(int(math.Pow(room, 1.2/float64(len(shape)-n+1)))+1)
		}
		rank, e, order := 1+rng.IntN(40), everyCell(rng, shape), rng.Perm(len(shape))
		order = order[rng.IntN(2):]
		x := NewDense(p, NewArray(shape, e.Values), 0.5, order)
		checkSweeps(t, rng, x, e, order, rank)

		factors, want := gaussian.Factors(rng, shape, rank), 0.0
		for entry, v := range e.Values {
			want += math.Pow(v/2-floats.Sum(rowProduct(e, entry, -1, factors)), 2)
		}
		if got := x.SquaredError(factors); math.Abs(got-want) > 1e-11*want {
			t.Fatalf("squared error %g, want %g", got, want)
		}
	})
}

func TestThreeWaySweepTakesOneAndAHalfPasses(t *testing.T) {
	rng, shape := rand.New(rand.NewPCG(1, 0)), []int{60, 60, 60}
	x := NewDense(nil, NewArray(shape, make([]float64, numbers.Product(shape))), 1, []int{0, 1, 2})
	factors, passes := gaussian.Factors(rng, shape, 3), 0
	for update := range 12 {
		if !(densePass[float64]{Dense: x}).canServe(update%3, factors) {
			passes++
		}
		x.MTTKRP(linalg.New(60, 3), update%3, factors)
		gaussian.Fill(rng, factors[update%3].Data)
	}
	if passes != 6 {
		t.Errorf("four sweeps took %d passes, want 6", passes)
	}
}

func TestSparse(t *testing.T) {
	check(t, func(t *rapid.T, rng *rand.Rand, p *pool.Pool) {
		shape := make([]int, 2+rng.IntN(7))
		for n := range shape {
			shape[n] = 1 + rng.IntN([]int{3, 40, 5000}[rng.IntN(3)])
		}
		rank, e, order := 1+rng.IntN(36), skewedCells(rng, shape, rng.IntN(3000)), rng.Perm(len(shape))[:2]
		checkSweeps(t, rng, NewSparse(p, e, 0.5, order, rank), e, order, rank)
	})
}

func TestSlicesHoldEveryEntryInOrder(t *testing.T) {
	check(t, func(t *rapid.T, rng *rand.Rand, p *pool.Pool) {
		shape, mode := []int{30, 1 + rng.IntN(900), 7}, rng.IntN(3)
		e, factors := skewedCells(rng, shape, 2500), gaussian.Factors(rng, shape, 3)
		rows := NewSlices(p, e, e.Values, []int{mode}).Mode(mode)
		gather, seen := rows.Gatherer(factors), make([]int, shape[mode])
		value, z := make([]float64, 1), linalg.New(1, 3)
		for entry, i := range e.Index[mode] {
			at, _ := rows.Span(int(i))
			at, seen[i] = at+seen[i], seen[i]+1
			rows.Values(value, at)
			gather(z, at)
			other := (mode + 1) % 3
			if value[0] != e.Values[entry] || rows.Weights[at] != value[0] ||
				rows.Index(at, other) != int(e.Index[other][entry]) ||
				!slices.Equal(z.Data, rowProduct(e, entry, mode, factors)) {
				t.Fatalf("entry %d is not at place %d", entry, at)
			}
		}
		got := rows.Sum(p, 100, 1, func(lo, hi int) float64 { return float64(hi - lo) })
		if got != float64(shape[mode]) {
			t.Fatalf("Sum covered %v of %d rows", got, shape[mode])
		}
	})
}
