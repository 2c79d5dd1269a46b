package layout

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// naiveCore returns the entries' product with all transposed factors, row-major.
func naiveCore(e Entries, factors []linalg.Matrix) []float64 {
	core := make([]float64, Width(factors, numbers.Below(len(e.Shape))))
	for entry, value := range e.Values {
		for at := range core {
			term, rest := value, at
			for n := len(factors) - 1; n >= 0; n-- {
				term *= factors[n].At(int(e.Index[n][entry]), rest%factors[n].Cols)
				rest /= factors[n].Cols
			}
			core[at] += term
		}
	}
	return core
}

func TestProjectorsAgreeWithTheDefinition(t *testing.T) {
	p := pool.New(3)
	defer p.Close()
	random := rand.New(rand.NewPCG(5, 6))
	for _, c := range []struct {
		shape, ranks []int
		density      float64
	}{
		{[]int{9, 7}, []int{2, 3}, 0.2},
		{[]int{5, 1, 4}, []int{2, 1, 2}, 0},
		{[]int{70, 90, 30}, []int{3, 35, 2}, 0.03},
		{[]int{6, 12, 5, 9}, []int{2, 3, 5, 2}, 0.5},
	} {
		values := make([]float64, numbers.Product(c.shape))
		e := Entries{Shape: c.shape, Index: make([][]int32, len(c.shape))}
		for at := range values {
			if random.Float64() < c.density {
				values[at] = random.NormFloat64()
				e.Values = append(e.Values, values[at])
				for n := range c.shape {
					e.Index[n] = append(e.Index[n], int32(at/numbers.Product(c.shape[n+1:])%c.shape[n]))
				}
			}
		}
		modes := numbers.Below(len(c.shape))
		trees := NewTrees(p, e, modes, [][]float64{e.Values}, []float64{2})[0]
		tolerances := map[Projector]float64{
			NewDenseProjector(p, NewArray(c.shape, values), 2): 1e-10,
			trees:          1e-10,
			trees.Single(): 1e-3,
		}
		factors := make([]linalg.Matrix, len(modes))
		for n := range factors {
			factors[n] = linalg.New(c.shape[n], c.ranks[n])
		}
		for step := range 3 * len(modes) { // as in sweeps, one factor changes at a time
			for i := range factors[step%len(modes)].Data {
				factors[step%len(modes)].Data[i] = random.NormFloat64()
			}
			mode, want := (step+1)%len(modes), naiveCore(e, factors)
			floats.Scale(2, want)
			for x, tolerance := range tolerances {
				core := Fold(Contract(p, x, mode, factors), mode, x.Others(mode), factors)
				if got := core.RowMajor(); !floats.EqualApprox(got.Values, want, tolerance) {
					t.Errorf("%T of %v, step %d: wrong core", x, c.shape, step)
				}
			}
		}
	}
}

func TestProjectorBytesBoundsWhatIsAllocated(t *testing.T) {
	for _, shape := range [][]int{{100, 90, 80}, {32, 25, 60, 50}, {9000, 12, 10}} {
		ranks, factors := slices.Repeat([]int{6}, len(shape)), make([]linalg.Matrix, len(shape))
		for mode, size := range shape {
			factors[mode] = linalg.New(size, ranks[mode])
		}
		x := NewDenseProjector(nil, NewArray(shape, make([]float64, numbers.Product(shape))), 1)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for mode := range shape {
			x.projection(mode, factors, false)
			factors[mode].Data[0]++
		}
		runtime.ReadMemStats(&after)
		held, most := ProjectorBytes(shape, ranks)
		if got := float64(after.TotalAlloc - before.TotalAlloc); got < held/3 || got > most {
			t.Errorf("%v: a sweep allocated %g bytes, but %g are held and %g is the most", shape, got, held, most)
		}
	}
}
