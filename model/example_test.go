package model_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func Example() {
	m, err := model.NewCP(nil,
		mat.NewDense(2, 2, []float64{1, 3, 0, 4}),
		mat.NewDense(2, 2, []float64{2, 0, 0, -1}))
	if err != nil {
		log.Fatal(err)
	}
	original := m.Clone()
	m.Arrange(nil)
	m.FixSigns(nil)
	fmt.Println("weights:", m.Weights)

	values, err := m.Predict(tensor.Cells{Index: [][]int32{{0, 1}, {0, 1}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("diagonal:", values)

	match, err := model.Compare(m, original, model.CompareOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("match: %.3f, and component 0 was %d\n", match.Score, match.Pairs[0].B)
	// Output:
	// weights: [5 2]
	// diagonal: [2 -4]
	// match: 1.000, and component 0 was 1
}

func ExamplePreprocess() {
	x, err := tensor.NewDense([]int{2, 2}, []float64{1, 100, 3, 300})
	if err != nil {
		log.Fatal(err)
	}
	y, p, err := model.Preprocess(x, model.Steps{Center: []int{0}, Scale: []int{1}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(y.Values(), p.Means, p.Scales)
	// Output: [-1 -1 1 1] [[2 200]] [[1 100]]
}
