package polyad_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/tensor"
)

func Example() {
	result, err := polyad.Run(context.Background(), &polyad.CP{
		Data:    polyad.File("example:fluorescence"),
		Rank:    polyad.Auto,
		Fitting: polyad.Fitting{Nonneg: []polyad.Mode{polyad.AllModes}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Model.Rank(), "components,", result.Model.Run.Stop)
	// Output: 3 components, converged
}

// Data and models may stay in memory from one request to the next.
func ExampleSource() {
	ctx := context.Background()
	x, err := tensor.NewDense([]int{2, 3}, []float64{1, 2, 3, 2, 4, math.NaN()})
	if err != nil {
		log.Fatal(err)
	}
	fitted, err := polyad.Run(ctx, &polyad.CP{Data: polyad.Source{Tensor: x}, Rank: 1})
	if err != nil {
		log.Fatal(err)
	}
	predicted, err := polyad.Run(ctx, &polyad.Predict{Model: polyad.Source{Model: fitted.Model}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", predicted.Tensor.At(1, 2))
	// Output: 6.00
}

func ExampleDecodeRequest() {
	const text = `{"command": "tucker", "data": "example:fluorescence", "rank": [3, 4, 3]}`
	request, err := polyad.DecodeRequest([]byte(text))
	if err != nil {
		log.Fatal(err)
	}
	result, err := polyad.Run(context.Background(), request)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Model.Core.Shape())
	// Output: [3 4 3]
}
