package polyad_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/modelfile"
	"github.com/polyad-go/polyad/tensor"
)

// A program's own records become a labelled tensor.
func ExampleRun_records() {
	ctx := context.Background()
	sales := []struct {
		shop, day string
		units     float64
	}{
		{"north", "Mon", 10}, {"north", "Tue", 20}, {"north", "Wed", 30},
		{"south", "Mon", 20}, {"south", "Tue", 40},
	}
	builder := tensor.NewBuilder("shop", "day")
	for _, sale := range sales {
		if err := builder.Add(sale.units, sale.shop, sale.day); err != nil {
			log.Fatal(err)
		}
	}
	x, err := builder.Observed() // the other cells are missing
	if err != nil {
		log.Fatal(err)
	}
	request := &polyad.CP{Data: polyad.Source{Tensor: x}, Rank: 1}
	request.L2 = new(0.0)
	result, err := polyad.Run(ctx, request)
	if err != nil {
		log.Fatal(err)
	}
	predicted, err := polyad.Run(ctx, &polyad.Predict{Model: polyad.Source{Model: result.Model}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", predicted.Tensor.At(1, 2))
	// Output: 60
}

// The packages beside this one take the steps one at a time.
func Example_packages() {
	ctx := context.Background()
	x, err := tensor.NewDense([]int{2, 3}, []float64{1, 2, 3, 2, 4, 6})
	if err != nil {
		log.Fatal(err)
	}
	fit, err := cp.Fit(ctx, x, 1, cp.Options{Constraint: cp.NonNegative})
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := modelfile.Write(&file, fit.Model); err != nil {
		log.Fatal(err)
	}
	m, err := modelfile.Read(&file)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("fit %.3f, weight %.3f\n", fit.Fit, m.Weights[0])
	// Output: fit 1.000, weight 8.367
}
