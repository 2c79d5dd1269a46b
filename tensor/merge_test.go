package tensor_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/polyad-go/polyad/tensor"
)

var naiveRules = map[tensor.Repeats]func([]float64) float64{
	tensor.Sum:   floats.Sum,
	tensor.Mean:  func(v []float64) float64 { return stat.Mean(v, nil) },
	tensor.Min:   floats.Min,
	tensor.Max:   floats.Max,
	tensor.First: func(v []float64) float64 { return v[0] },
	tensor.Last:  func(v []float64) float64 { return v[len(v)-1] },
}

// skewedCells crowds towards index 0 as skew grows from 1.
func skewedCells(shape []int, n int, skew float64, seed uint64) tensor.Cells {
	rng := rand.New(rand.NewPCG(seed, 0))
	c := tensor.Cells{Values: make([]float64, n)}
	for e := range c.Values {
		c.Values[e] = float64(rng.IntN(1000))
	}
	for _, size := range shape {
		index := make([]int32, n)
		for e := range index {
			index[e] = int32(math.Pow(rng.Float64(), skew) * float64(size))
		}
		c.Index = append(c.Index, index)
	}
	return c
}

func checkMerge(t rapid.TB, shape []int, c tensor.Cells, rule tensor.Repeats) {
	type key [5]int
	keyOf := func(index []int) (k key) { copy(k[:], index); return k }
	groups := map[key][]float64{}
	for index, v := range c.All() {
		groups[keyOf(index)] = append(groups[keyOf(index)], v)
	}
	n := c.Len()
	repeats, err := c.Merge(shape, rule)
	if err != nil || repeats != n-len(groups) || c.Len() != len(groups) {
		t.Fatalf("%v: %d repeats, %d cells, %v; want %d cells", shape, repeats, c.Len(), err, len(groups))
	}
	var previous []int
	for index, v := range c.All() {
		if want := naiveRules[rule](groups[keyOf(index)]); slices.Compare(previous, index) >= 0 ||
			math.Abs(v-want) > 1e-9 {
			t.Fatalf("%v: %v = %g follows %v; want %g", shape, index, v, previous, want)
		}
		previous = append(previous[:0], index...)
	}
}

func TestMergeAgreesWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shape := rapid.SliceOfN(rapid.SampledFrom([]int{1, 2, 3, 100, 4097, tensor.MaxSize}), 1, 5).Draw(t, "shape")
		c := skewedCells(shape, rapid.IntRange(0, 2000).Draw(t, "n"), rapid.Float64Range(1, 60).Draw(t, "skew"), 1)
		rule := rapid.SampledFrom([]tensor.Repeats{"sum", "mean", "min", "max", "first", "last"}).Draw(t, "rule")
		checkMerge(t, shape, c, rule)
	})
}

func TestMergeOfManyCellsIsStable(t *testing.T) {
	const huge = tensor.MaxSize
	for _, shape := range [][]int{{1, 1}, {3, 2}, {300, 70, 50}, {huge, 5, huge, huge}} {
		for _, skew := range []float64{1, 50} {
			checkMerge(t, shape, skewedCells(shape, 90_000, skew, 2), tensor.Last)
		}
	}
}

func TestMergeIgnoresMissingRepeats(t *testing.T) {
	nan := math.NaN()
	for rule := range naiveRules {
		c := tensor.Cells{Index: [][]int32{{1, 0, 1, 0, 1}}, Values: []float64{nan, nan, 4, nan, nan}}
		if _, err := c.Merge([]int{2}, rule); err != nil || !floats.Same(c.Values, []float64{nan, 4}) {
			t.Errorf("%s: %v, %v", rule, c.Values, err)
		}
	}
}

func TestMergeOfModesThatShareASlice(t *testing.T) {
	diagonal := []int32{2, 0, 1, 2}
	c := tensor.Cells{Index: [][]int32{diagonal, diagonal}, Values: []float64{1, 2, 3, 4}}
	checkMerge(t, []int{3, 3}, c, tensor.Sum)
}

func BenchmarkMerge(b *testing.B) {
	shape := []int{12_000, 9_000, 29_000}
	for name, skew := range map[string]float64{"uniform": 1, "skewed": 4} {
		b.Run(name, func(b *testing.B) {
			source := skewedCells(shape, 20_000_000, skew, 1)
			for b.Loop() {
				b.StopTimer()
				c := tensor.Cells{Values: slices.Clone(source.Values)}
				for _, index := range source.Index {
					c.Index = append(c.Index, slices.Clone(index))
				}
				b.StartTimer()
				if _, err := c.Merge(shape, tensor.Sum); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
