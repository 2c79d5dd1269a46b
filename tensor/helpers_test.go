package tensor_test

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

// Small whole numbers, so that every product is exact.
var (
	complete = []float64{0, 0, 0, 1, -1, 2, -3, 5}
	holed    = append(slices.Clone(complete), math.NaN())
)

func drawShape(t *rapid.T, leastOrder int) []int {
	return rapid.SliceOfN(rapid.IntRange(1, 4), leastOrder, 4).Draw(t, "shape")
}

func drawValues(t *rapid.T, n int, from []float64) []float64 {
	return rapid.SliceOfN(rapid.SampledFrom(from), n, n).Draw(t, "values")
}

func drawMatrix(t *rapid.T, rows, cols int) *mat.Dense {
	return mat.NewDense(rows, cols, drawValues(t, rows*cols, complete))
}

func drawMode(t *rapid.T, x tensor.Tensor) int {
	return rapid.IntRange(0, len(x.Shape())-1).Draw(t, "mode")
}

// drawTensor returns a tensor of any kind, with mode n named "mn" and labelled.
func drawTensor(t *rapid.T, shape []int, from []float64) tensor.Tensor {
	x := testkit.Must(tensor.NewDense(shape, drawValues(t, int(tensor.Size(shape)), from)))
	for mode, size := range shape {
		x.Axes()[mode] = tensor.Axis{Name: fmt.Sprint("m", mode), Labels: []string{"a", "b", "c", "d"}[:size]}
	}
	switch rapid.SampledFrom([]string{"dense", "sparse", "observed"}).Draw(t, "kind") {
	case "sparse":
		return testkit.Must(tensor.ToSparse(x))
	case "observed":
		return testkit.Must(tensor.ToObserved(x))
	}
	return x
}

// eachCell returns every position of a shape, in row-major order.
func eachCell(shape []int) [][]int {
	cells := [][]int{{}}
	for _, size := range shape {
		var longer [][]int
		for _, cell := range cells {
			for i := range size {
				longer = append(longer, append(slices.Clone(cell), i))
			}
		}
		cells = longer
	}
	return cells
}

func checkCells(t rapid.TB, x tensor.Tensor, shape []int, want func(index []int) float64) {
	t.Helper()
	if !slices.Equal(x.Shape(), shape) {
		t.Fatalf("shape %v, want %v", x.Shape(), shape)
	}
	for _, index := range eachCell(shape) {
		if got, want := x.At(index...), want(index); got != want && !(math.IsNaN(got) && math.IsNaN(want)) {
			t.Fatalf("%T at %v is %g, want %g", x, index, got, want)
		}
	}
}

func checkKind(t rapid.TB, got, want tensor.Tensor) {
	t.Helper()
	if fmt.Sprintf("%T", got) != fmt.Sprintf("%T", want) {
		t.Fatalf("got a %T, want a %T", got, want)
	}
}

func cellOf(x tensor.Tensor) func([]int) float64 {
	return func(index []int) float64 { return x.At(index...) }
}

func with(s []int, k, v int) []int { return slices.Replace(slices.Clone(s), k, k+1, v) }

func without(s []int, k int) []int { return slices.Delete(slices.Clone(s), k, k+1) }

func inserted(s []int, k, v int) []int { return slices.Insert(slices.Clone(s), k, v) }

func drawOrder(t *rapid.T, n int) []int {
	return rapid.Permutation([]int{0, 1, 2, 3}[:n]).Draw(t, "order")
}

func picked(s, places []int) []int {
	p := make([]int, len(places))
	for k, place := range places {
		p[k] = s[place]
	}
	return p
}
