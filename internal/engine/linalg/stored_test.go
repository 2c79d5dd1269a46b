package linalg

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/kernel"
)

func TestStoredProductInFloat64(t *testing.T) { rapid.Check(t, checkStoredProduct[float64]) }
func TestStoredProductInFloat32(t *testing.T) { rapid.Check(t, checkStoredProduct[float32]) }

// wholeNumbers returns a matrix with gaps, whose products are exact in either precision.
func wholeNumbers[T kernel.Float](rng *rand.Rand, rows, cols int) Mat[T] {
	stride := cols + rng.IntN(2)
	m := Wrap(rows, stride, make([]T, rows*stride))
	for k := range m.Data {
		m.Data[k] = T(rng.IntN(7) - 3)
	}
	return m.ColRange(0, cols)
}

func checkStoredProduct[T kernel.Float](t *rapid.T) {
	rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	p := pool.New(1 + rng.IntN(3))
	defer p.Close()
	m, n := int(math.Pow(3000, rng.Float64())), 1+rng.IntN(60)
	k := 1 + rng.IntN(min(5000, 60000/m))
	form := Form{TransA: rng.IntN(2) == 0, Add: rng.IntN(2) == 0}
	a := Stored{Rows: m, Cols: k}
	if form.TransA {
		a.Rows, a.Cols = k, m
	}
	if rng.IntN(2) == 0 {
		wide := wholeNumbers[float64](rng, a.Rows, a.Cols)
		a.Stride, a.Values.Float64 = wide.Stride, wide.Data
	} else {
		narrow := wholeNumbers[float32](rng, a.Rows, a.Cols)
		a.Stride, a.Values.Float32 = narrow.Stride, narrow.Data
	}
	b, c := wholeNumbers[T](rng, k, n), wholeNumbers[T](rng, m, n)
	before, wide := c.Clone(), strided(a.Wide(new(Matrix)), form.TransA)
	StoredProduct(p, form, c, 0.5, a, b)
	for i := range m {
		for j := range n {
			want := 0.0
			if form.Add {
				want = float64(before.At(i, j))
			}
			for s := range k {
				want += 0.5 * wide.Data[i*wide.Row+s*wide.Col] * float64(b.At(s, j))
			}
			if float64(c.At(i, j)) != want {
				t.Fatalf("%d×%d×%d, %+v: element (%d, %d) is %v, not %v", m, k, n, form, i, j, c.At(i, j), want)
			}
		}
	}
}
