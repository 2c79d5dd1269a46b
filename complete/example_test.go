package complete_test

import (
	"context"
	"fmt"
	"log"

	"github.com/polyad-go/polyad/complete"
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/synth"
)

func Example() {
	ratings, err := synth.Example("ratings")
	if err != nil {
		log.Fatal(err)
	}
	r, err := complete.Fit(
		context.Background(), ratings.Data, complete.Options{Rank: 3, Fit: cp.Options{Method: cp.ALS}},
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("model: %.1f\n", r.Chosen.RMSE)
	for _, baseline := range r.Baselines {
		fmt.Printf("%s: %.1f\n", baseline.Name, baseline.RMSE)
	}
	// Output:
	// model: 0.4
	// mean: 0.8
	// offsets: 0.7
}
