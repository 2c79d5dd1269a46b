package tensor_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/tensor"
)

// The same two cells mean different tensors.
func Example() {
	cells := func() tensor.Cells { return tensor.Cells{Index: [][]int32{{0, 1}, {0, 2}}, Values: []float64{4, 3}} }
	counts, err := tensor.NewSparse([]int{2, 3}, cells())
	if err != nil {
		log.Fatal(err)
	}
	ratings, err := tensor.NewObserved([]int{2, 3}, cells())
	if err != nil {
		log.Fatal(err)
	}
	for _, x := range []tensor.Tensor{counts, ratings} {
		fmt.Println(x.At(0, 0), x.At(0, 1), x.Missing(), x.Norm())
	}
	// Output:
	// 4 0 0 5
	// 4 NaN 4 5
}

func ExampleUnfold() {
	x, err := tensor.NewDense([]int{2, 3, 4}, nil)
	if err != nil {
		log.Fatal(err)
	}
	for k := range x.Values() {
		x.Values()[k] = float64(k)
	}
	unfolding, err := tensor.Unfold(x, 1)
	if err != nil {
		log.Fatal(err)
	}
	matrix, err := unfolding.Matrix()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(mat.Formatted(matrix))
	// Output:
	// ⎡ 0   1   2   3  12  13  14  15⎤
	// ⎢ 4   5   6   7  16  17  18  19⎥
	// ⎣ 8   9  10  11  20  21  22  23⎦
}

// Count visits by person, shop and day, and then add up the days.
func ExampleTimesVector() {
	visits, err := tensor.NewSparse([]int{1_000_000, 50_000, 2}, tensor.Cells{
		Index:  [][]int32{{7, 3, 7, 7}, {20, 41, 20, 20}, {0, 1, 1, 0}},
		Values: []float64{1, 1, 1, 1},
	})
	if err != nil {
		log.Fatal(err)
	}
	totals, err := tensor.TimesVector(visits, 2, []float64{1, 1})
	if err != nil {
		log.Fatal(err)
	}
	for index, count := range totals.All() {
		fmt.Println(index, count)
	}
	// Output:
	// [3 41] 1
	// [7 20] 3
}
