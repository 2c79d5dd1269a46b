package cp_test

import (
	"context"
	"fmt"
	"log"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/synth"
)

func ExampleFit() {
	mixture, err := synth.Example("fluorescence")
	if err != nil {
		log.Fatal(err)
	}
	r, err := cp.Fit(context.Background(), mixture.Data, 3, cp.Options{Constraint: cp.NonNegative})
	if err != nil {
		log.Fatal(err)
	}
	match, err := model.Compare(r.Model, mixture.Truth, model.CompareOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Stop, "and finds the compounds:", match.Score > 0.99)
	// Output: converged and finds the compounds: true
}
