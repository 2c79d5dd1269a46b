package tucker_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tucker"
)

// Compress a smooth function of three variables to a chosen accuracy.
func ExampleFit() {
	x, err := tensor.NewDense([]int{60, 50, 40}, nil)
	if err != nil {
		log.Fatal(err)
	}
	for index := range x.All() {
		x.Set(math.Sin(float64(index[0]+index[1]+index[2])/10), index...)
	}
	r, err := tucker.Fit(context.Background(), x, nil, tucker.Options{Error: 1e-9})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("ranks %v, %.0f times smaller\n", r.Model.Ranks(), tucker.Compression(r.Model))
	// Output: ranks [2 2 2], 390 times smaller
}

// Estimate a row with no observation from its features.
func ExampleFit_coupled() {
	nan := math.NaN()
	x, _ := tensor.NewDense([]int{4, 3}, []float64{1, 2, 3, 2, 4, 6, 3, 6, 9, nan, nan, nan})
	features, _ := tensor.NewDense([]int{4, 1}, []float64{10, 20, 30, 50})
	r, err := tucker.Fit(
		context.Background(), x, []int{1}, tucker.Options{Sides: []tensor.Side{{Modes: []int{0}, Data: features}}},
	)
	if err != nil {
		log.Fatal(err)
	}
	filled, _ := r.Model.Dense()
	fmt.Printf("%.1f\n", filled.Values()[9:])
	// Output: [5.0 10.0 15.0]
}
