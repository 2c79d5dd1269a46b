package cp_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/tensor"
)

// logCosh is like the squared error near zero, and like the absolute error beyond.
type logCosh struct{}

func (logCosh) Domain() cp.Domain { return cp.Domain{} }

func (logCosh) Value(dst, x, m []float64) {
	for i := range dst {
		d := math.Abs(m[i] - x[i])
		dst[i] = d + math.Log1p(math.Exp(-2*d)) - math.Ln2
	}
}

func (logCosh) Derivative(dst, x, m []float64) {
	for i := range dst {
		dst[i] = math.Tanh(m[i] - x[i])
	}
}

// A loss of one's own overlooks an outlier, the 90.
func ExampleLoss() {
	x, err := tensor.NewDense([]int{4, 4}, []float64{
		90, 20, 20, 20,
		20, 20, 20, 20,
		20, 20, 20, 20,
		20, 20, 20, 20,
	})
	if err != nil {
		log.Fatal(err)
	}
	res, err := cp.Fit(context.Background(), x, 1, cp.Options{Loss: logCosh{}})
	if err != nil {
		log.Fatal(err)
	}
	fitted, err := res.Model.Dense()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", fitted.At(0, 0))
	// Output: 21
}
